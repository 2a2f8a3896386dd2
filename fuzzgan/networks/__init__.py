"""Layers, backbones and weight files, and the paper's two targets."""
