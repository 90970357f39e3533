"""The tolerance that numpy and mpmath meet against Arb's enclosures, hard inputs included."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction

import mpmath
import numpy as np
import sympy

from verify.exact.evaluators import MPMATH, evaluator
from verify.exact.functions import computed, number
from verify.exact.quantity import Quantity, enclose
from verify.exact.terms import Term
from verify.generators.algebra import R, Y, term_of
from verify.generators.conjugates import Branch
from verify.generators.fast_tails import tail_fast
from verify.generators.model import Generator
from verify.generators.reading import NAMED, generator
from verify.generators.tail_terms import tail_branch, tail_root
from verify.generators.tails import enclose_probability
from verify.report.table import Table

GENERATORS = [*NAMED, "hockey-stick:2", "alpha:1/3", "alpha:3"]
RATIOS = [1e-100, 1e-9, 0.3, 1 - 2.0**-40, 1 + 2.0**-40, 1.7, 3.0, 1e9, 1e100]
SLOPES = [-100.0, -2.5, -0.3, -1e-12, 1e-12, 0.3, 100.0]
EDGE_GAPS = [2.0**-power for power in (20, 24, 27, 28, 29, 30)]
TAIL_INPUTS = [
    *((0.3, info) for info in (0.0, 1e-300, 1e-12, 0.05, 30.0, math.inf)),
    *((q, 0.05) for q in (0.0, 1e-300, 1e-12, 0.999, 1 - 1e-12, 1.0)),
]

_DIGITS, _MPMATH_DIGITS = 55, 70
# The rungs are far apart, so that a machine's last bits cannot change which one is met.
_NUMPY_RUNGS, _MPMATH_RUNGS = (12, 6), (50, 25)


def tables() -> list[Table]:
    caption = (
        "Each cell is a tolerance met at every trial input, on the error divided by max(1, |value|), or for a tail by "
        "max(P, q). The reference is an Arb enclosure; for a curved branch of f* and for a tail it is a root, found "
        f"without the closed form. mpmath works at {_MPMATH_DIGITS} digits. Ratios run from 1e-100 to 1e100 and to "
        "within 1e-12 of 1, and y to within 1e-9 of the edge of f*. Tails are taken at q = 0, 1e-300, 1 − 1e-12 and 1, "
        "at I = 0, 1e-300 and ∞, and within a part in 1e9 of saturation."
    )
    columns = ["generator", "numpy f, f′, ψ", "numpy f*", "mpmath f, f′, ψ", "mpmath f*", "tail_fast", "safe side"]
    with mpmath.workdps(_MPMATH_DIGITS):
        rows = [_row(generator(name)) for name in GENERATORS]
    return [Table("crosscheck", "numpy and mpmath against enclosures", caption, columns, rows)]


def _row(found: Generator) -> list[str]:
    (numpy_f, mpmath_f), (numpy_conjugate, mpmath_conjugate) = (
        zip(*comparisons, strict=True) for comparisons in (_on_ratios(found), _on_slopes(found))
    )
    tail_errors, safe = zip(*_on_tails(found), strict=True)
    return [
        found.name,
        *(_met(errors, _NUMPY_RUNGS) for errors in (numpy_f, numpy_conjugate)),
        *(_met(errors, _MPMATH_RUNGS) for errors in (mpmath_f, mpmath_conjugate)),
        _met(tail_errors, _NUMPY_RUNGS),
        "always" if all(safe) else "NOT ALWAYS",
    ]


def _on_ratios(found: Generator) -> Iterator[tuple[mpmath.mpf, mpmath.mpf]]:
    for r in RATIOS:
        piece = next(piece for piece in found.pieces if _exact(r) < term_of(piece.high))
        for part in ("f", "derivative", "psi"):
            truth = enclose(getattr(found, part)(_exact(r)), _DIGITS)
            yield _error(getattr(found.floats, part)(r), truth), _error(_by_mpmath(getattr(piece, part), R, r), truth)


def _on_slopes(found: Generator) -> Iterator[tuple[mpmath.mpf, mpmath.mpf]]:
    edge = float(enclose(found.slope_at_infinity, 20))
    for y in [*SLOPES, *(edge - gap for gap in EDGE_GAPS if edge < math.inf)]:
        branch = next(branch for branch in found.branches if _exact(y) < term_of(branch.high))
        truth = enclose(_supremum(found, branch, _exact(y)), _DIGITS)
        yield _error(found.floats.conjugate(y), truth), _error(_by_mpmath(branch.value, Y, y), truth)


def _supremum(found: Generator, branch: Branch, y: Term) -> Term:
    return computed(lambda: found.balls.conjugate_by_root(branch, y.ball)) if branch.piece else found.conjugate(y)


def _on_tails(found: Generator) -> Iterator[tuple[mpmath.mpf, bool]]:
    for lower in (False, True):
        saturation = float(enclose(found.saturation("3/10", lower), 20))
        inputs = [*TAIL_INPUTS, (0.3, saturation * (1 - 1e-9))]
        qs, infos = np.transpose(inputs)
        for (q, info), fast in zip(inputs, tail_fast(found, qs, infos, lower).tolist(), strict=True):
            truth = _tail(found, q, info, lower)
            moved = _tail(found, math.nextafter(q, 1 - lower) if 0 < q < 1 else q, info, lower)
            error = abs(fast - moved.value) / (max(moved.value, q) or 1)
            yield error, bool(fast <= truth.lower if lower else fast >= truth.upper)


def _tail(found: Generator, q: float, info: float, lower: bool) -> Quantity:
    point = found, _exact(q), _exact(info), lower
    return enclose_probability(
        tail_root(*point) if tail_branch(*point) == "closed form" else found.tail(*point[1:]), 20
    )


def _exact(x: float) -> Term:
    return number(Fraction(x) if math.isfinite(x) else x)


def _by_mpmath(expression: sympy.Expr, symbol: sympy.Symbol, x: float) -> mpmath.mpf:
    return mpmath.inf if expression == sympy.oo else evaluator(expression, [symbol], MPMATH)(mpmath.mpf(x))


def _error(value: mpmath.mpf | np.ndarray, truth: Quantity) -> mpmath.mpf:
    value = mpmath.mpf(float(value)) if isinstance(value, np.ndarray) else value
    if value == truth.lower == truth.upper:
        return mpmath.mpf(0)
    return max(abs(value - truth.lower), abs(value - truth.upper)) / max(1, abs(truth.value))


def _met(errors: Iterable[mpmath.mpf], rungs: tuple[int, ...]) -> str:
    errors = list(errors)
    return next((f"1e-{rung}" for rung in rungs if all(error <= 10.0**-rung for error in errors)), "NONE")
