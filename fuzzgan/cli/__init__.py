"""The fuzzgan command."""
