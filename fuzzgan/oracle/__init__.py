"""Oracle: whether a candidate still shows its class, and whether it is new."""
