"""Data sets: download, reading and splits. Images are uint8, (N, C, H, W)."""
