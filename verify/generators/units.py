"""The unit of a divergence. Only one that is made of logarithms has any: total variation is not in nats."""

from collections.abc import Sequence

import sympy

from verify.errors import InputError
from verify.exact.numbers import quoted
from verify.generators.algebra import R
from verify.generators.pieces import Piece

# How many nats each unit holds.
UNITS = {"nats": sympy.S.One, "bits": sympy.log(2)}


def checked_unit(unit: object) -> str:
    if (name := str(unit).lower()) not in UNITS:
        raise InputError(f"the unit must be nats or bits, not {quoted(name)}")
    return name


def unit_of(pieces: Sequence[Piece]) -> str | None:
    """The unit, if a change in the base of f's logarithms would only rescale its divergence."""
    if len(pieces) > 1 or not (logs := [it for it in pieces[0].f.atoms(sympy.log) if it.has(R)]):
        return None
    without_logs = pieces[0].f.xreplace(dict.fromkeys(logs, sympy.S.Zero))
    if without_logs.diff(R, 2) != 0:
        return None
    return next((unit for unit, nats in UNITS.items() if _is_rational(pieces[0].curvature * nats)), None)


def _is_rational(expression: sympy.Expr) -> bool:
    return bool(expression.is_rational_function(R)) and not sympy.factor_terms(expression).atoms(sympy.Function)
