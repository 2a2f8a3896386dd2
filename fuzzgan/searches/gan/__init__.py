"""The conditional GAN that both generating searches start from."""
