"""What a verdict may rest on beyond the kernel. docs/trust.md explains each."""

PYTHON = "the claim's Python code"
TERMS = "the arithmetic of terms"
ENUMERATION = "a Python enumeration"
ENCLOSURES = "enclosures of values with no formula"
EVENNESS = "that the claim's code treats all cells alike"
CELLS = "the cell prover"
