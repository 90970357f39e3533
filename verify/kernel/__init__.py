"""The proof checker: all that a verdict with `trusts == []` rests on, beside python-flint. It does no search.

Read it in this order: `guards`, `syntax`, `connectives`, `meaning`, `verdict`, `theorem`, and then what its rules call:
`laws`, `algebra`, `calculus` and `evaluation`.
"""
