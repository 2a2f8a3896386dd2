"""A run's report and its fault browser."""
