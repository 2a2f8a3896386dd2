"""What only the reproduction of the paper needs. The tool never imports it."""
