"""FuzzGAN as a library. The command calls these functions, and they the pipeline's steps."""
