"""Search: what proposes candidates."""
