"""From a typed f to its checked pieces, in canonical form."""

from collections.abc import Mapping
from dataclasses import dataclass

import sympy

from verify.errors import InputError
from verify.exact.functions import substitute
from verify.exact.terms import Term
from verify.generators import algebra
from verify.generators.algebra import INFINITY, ONE, ZERO, R, compare
from verify.generators.calculus import limit
from verify.generators.convexity import prove_convex
from verify.generators.pieces import Piece, Splitter, slopes_at_one
from verify.generators.printing import text
from verify.generators.rewriting import tidy

ASSUMED_NOTE = "convexity is assumed: it could be neither proved nor refuted, and every result rests on it"


@dataclass(frozen=True)
class Derivation:
    """The canonical f, which is the typed one less `gauge`·(r − 1). It is never negative, and f(1) = 0."""

    pieces: tuple[Piece, ...]
    at_zero: sympy.Expr
    slope_at_infinity: sympy.Expr
    gauge: sympy.Expr
    assumed_convex: bool

    @property
    def notes(self) -> tuple[str, ...]:
        shift = text(sympy.Mul(self.gauge, R - 1, evaluate=False) if self.gauge != 1 else R - 1)
        gauge_note = f"put in canonical form, with f′(1) = 0, by subtracting {shift}; no divergence changes"
        return (gauge_note,) * (self.gauge != 0) + (ASSUMED_NOTE,) * self.assumed_convex


def derive(term: Term, values: Mapping[str, sympy.Expr] | None = None) -> Derivation:
    """Raises `InputError` unless the term is a generator. `values` are those of a family's parameter."""
    splitter = Splitter(term, values or {})
    pieces = tuple(Piece.of(span.low, span.high, span.f) for span in splitter.spans())
    given = {name: algebra.term_of(value) for name, value in (values or {}).items()}
    proved = prove_convex(pieces, lambda r: substitute(term, {"r": r, **given}))
    at_one = limit(next(piece for piece in pieces if compare(piece.high, ONE) >= 0).f, ONE, -1)
    if algebra.sign(at_one):
        raise InputError(f"f(1) must be 0, but it is {text(at_one)}; subtract that from f")
    left, right = slopes_at_one(pieces)
    gauge = left if algebra.sign(left) > 0 else right if algebra.sign(right) < 0 else ZERO
    if gauge != 0:
        pieces = tuple(Piece.of(piece.low, piece.high, tidy(piece.f - gauge * (R - 1))) for piece in pieces)
    at_zero, slope = limit(pieces[0].f, ZERO, 1), limit(pieces[-1].derivative, INFINITY, -1)
    return Derivation(pieces, at_zero, slope, gauge, assumed_convex=not proved or bool(splitter.doubts))
