"""Statements in and out, as text and LaTeX; proofs out, as prose, certificates and Coq."""

from verify.notation.points import point_of_law, vector_of
from verify.notation.printing import latex, text
from verify.notation.reading import Reading, read_statement

__all__ = ["Reading", "latex", "point_of_law", "read_statement", "text", "vector_of"]
