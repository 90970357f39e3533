"""Real analysis: monotonicity, changes of variable, roots of polynomials, and intervals."""
