"""Coverage criteria."""
