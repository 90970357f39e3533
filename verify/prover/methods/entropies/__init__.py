"""Linear statements about the entropies of finite random variables."""
