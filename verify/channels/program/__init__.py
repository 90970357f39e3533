"""The dual program that both the search and the proofs evaluate, in float64 or in balls."""
