"""From a generator f to its conjugate, its divergences and its tail bounds."""
