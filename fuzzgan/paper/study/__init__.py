"""Table IV: whether people, or a model, can tell generated images from real ones."""
