"""Statements in and out, as text and LaTeX; proofs out, as prose, certificates and Coq."""
