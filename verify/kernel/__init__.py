"""The proof checker: all that a verdict with `trusts == []` rests on, beside python-flint. It does no search.

Read it in this order: `syntax`, `meaning`, `verdict`, `theorem`, and then what its rules call: `laws`, `algebra`,
`calculus` and `evaluation`.
"""
