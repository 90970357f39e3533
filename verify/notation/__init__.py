"""Statements in and out, as text and LaTeX; proofs out, as prose, certificates and Coq."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
