"""The default search: a learned, bounded edit of generated or real images."""
