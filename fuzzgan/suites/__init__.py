"""Suite: tests on disk."""
