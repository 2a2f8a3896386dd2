"""The classifier under test and its neurons."""
