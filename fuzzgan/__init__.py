"""FuzzGAN: generate the inputs that an image classifier gets wrong."""
