"""The measures behind each table and figure."""
