"""Derive, certify and fuzz what information can buy. `__init__.pyi` lists the public API."""

import lazy_loader

# Names load on first use, so that `verify --help` does not wait for sympy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
