"""The continuous algorithmic search framework of Knell et al. (2024). `__init__.pyi` lists the public names."""

import lazy_loader

# Names load on first use, so that a count does not wait for sympy or scipy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
