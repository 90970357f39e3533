"""Knell, Rane, Bicker, Che, Wu and Montañez, "From Targets to Rewards", ICAART 2024, doi:10.5220/0012370600003636.

A statement as printed, its repair, and a sharper result of ours are separate claims. Logarithms are natural: the
theorems' ratios are the same in any unit.
"""
