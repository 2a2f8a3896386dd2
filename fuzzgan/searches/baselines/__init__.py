"""Searches from the literature, which change real images."""
