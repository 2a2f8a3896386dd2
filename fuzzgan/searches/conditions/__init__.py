"""The search by named conditions. It needs no training, and only a classifier's scores."""
