"""Proof by cutting the domain into cells, on each of which every sign that matters is constant.

It is cylindrical decomposition, made on demand, and carried over to logarithms and exponentials by Rolle's theorem.
"""
