"""Ortega, *Bounded-Rationality, Hedging, and Generalization*, arXiv:2605.15340.

The formulas are reconstructed from the paper's prose, and keep its equation numbers.
"""
