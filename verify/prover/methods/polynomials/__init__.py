"""Inequalities between polynomials and radicals in several variables."""
