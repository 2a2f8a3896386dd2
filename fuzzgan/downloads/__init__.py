"""Getting MNIST and LSUN."""
