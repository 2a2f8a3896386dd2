"""Methods that start from real seed images, for comparison."""
