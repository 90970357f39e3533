"""Guesses at an optimal channel. Nothing here is trusted."""
