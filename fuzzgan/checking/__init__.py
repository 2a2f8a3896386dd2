"""Fitting a user's model to their data or to a suite, and choosing a recipe."""
