"""Self-contained HTML pages, which work offline from a file."""
