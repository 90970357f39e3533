"""Exact numbers, safe parsing, enclosures, and the evaluation of expressions."""
