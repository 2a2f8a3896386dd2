"""What all else stands on: errors, files, settings and devices."""
