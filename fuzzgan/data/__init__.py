"""Labelled images, and the stores that hold them. Images are uint8, (N, C, H, W)."""
