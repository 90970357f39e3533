"""Plots. Each is a function that returns a matplotlib Figure; `style.save_figure` writes it."""
