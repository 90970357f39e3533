"""Closed forms for the marginal correction G and for the product-law step of A.5."""

from collections.abc import Sequence

import sympy

from verify.generators.algebra import INFINITY, ZERO, R, sign
from verify.generators.conjugates import Branch
from verify.generators.pieces import Piece
from verify.generators.rewriting import size, tidy

PRIOR_MEAN = sympy.Function("E_s")
PENALTY = sympy.Symbol("Phi", real=True)


def derive_correction(pieces: Sequence[Piece]) -> sympy.Expr | None:
    """G = Eₛ ψ(r), simplified by Eₛ r = 1. None if f has several pieces."""
    if len(pieces) > 1:
        return None
    terms = (term.as_independent(R, as_Add=False) for term in sympy.Add.make_args(sympy.expand_mul(pieces[0].psi)))
    mean = sympy.Add(*(weight if varying in (1, R) else weight * PRIOR_MEAN(varying) for weight, varying in terms))
    return min(mean, sympy.factor_terms(mean), key=size)


def derive_product_steps(branches: Sequence[Branch], at_zero: sympy.Expr) -> tuple[Branch, ...]:
    """(Φ + f(0))/(f*(y) + f(0)) for y = βu > 0, as the `value` of each branch. There is none if f(0) is infinite."""

    def step(branch: Branch) -> Branch:
        if branch.value is None or branch.value == INFINITY:
            value = None if branch.value is None else ZERO
        else:
            value = (PENALTY + at_zero) / tidy(branch.value + at_zero)
        low, low_closed = (branch.low, branch.low_closed) if sign(branch.low) > 0 else (ZERO, False)
        return Branch(branch.kind, low, branch.high, value, None, low_closed, branch.high_closed)

    return () if at_zero == INFINITY else tuple(step(branch) for branch in branches if sign(branch.high) > 0)
