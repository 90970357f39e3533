"""The curve that the optimum traces as β grows, with its transitions and targets."""
