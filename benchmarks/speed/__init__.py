"""`make bench`. docs/baselines.md has the method."""
