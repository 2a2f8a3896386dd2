"""Algorithm 1 and the suites that it makes."""
