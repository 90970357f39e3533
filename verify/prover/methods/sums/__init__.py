"""Inequalities between sums over a set of any size, each reduced to questions about a few real numbers."""
