"""A user's own model and data: checking them, and choosing a recipe."""
