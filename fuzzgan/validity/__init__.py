"""Whether a test is real: confirmed, distinct, natural."""
