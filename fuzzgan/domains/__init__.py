"""Domain: which changes keep a class. Images are floats in [0, 1], (N, C, H, W)."""
