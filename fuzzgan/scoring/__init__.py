"""The rates that reports give, taken alike for every search."""
