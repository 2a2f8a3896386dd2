"""Batched image operations on floats in [0, 1], (N, C, H, W)."""
