"""What a journal asks of a latent class or profile analysis."""
