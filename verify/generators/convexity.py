"""Deciding whether f is convex: f″ ≥ 0 inside each piece, and no fall in slope where two pieces meet."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

import sympy

from verify.errors import InputError, Undecided
from verify.exact import balls
from verify.exact.evaluators import ARB
from verify.exact.functions import number, variable
from verify.exact.numbers import short_text
from verify.exact.quantity import enclose
from verify.exact.terms import Term
from verify.exact.trees import tree
from verify.generators import algebra
from verify.generators.algebra import INFINITY, R, Root, compare, inside, sign_at, term_of
from verify.generators.pieces import Piece
from verify.generators.printing import point_text
from verify.generators.rewriting import degree, size
from verify.generators.zeros import zeros
from verify.kernel.verdict import Statement

# Where no proof is found, f″ is tried at these ratios before convexity is assumed.
_TRIAL_POINTS = [Fraction(k, 64) for k in range(1, 1025)] + [
    Fraction(k, 4) * Fraction(2) ** power for power in range(-128, 129) for k in (4, 5, 6, 7)
]
_LONG_CURVATURE = 40
_FEATURE_DEGREE = 8
_FEATURE_BITS = 200
_PROVER_SECONDS = 5
_WITNESS_BITS = [*range(1, 64), *(1 << power for power in range(6, 17))]


def prove_convex(pieces: Sequence[Piece], f: Callable[[Term], Term]) -> bool:
    """True if f is proved convex, and False if that is undecided. If it is not convex, raise with a witness."""
    proved = True
    for before, after in itertools.pairwise(pieces):
        try:
            if compare(before.high_slope, after.low_slope) > 0:
                raise _refusal(f, after.low, "its slope falls")
        except Undecided:
            proved = False
    for piece in pieces:
        try:
            point = _concave_point(piece)
        except Undecided:
            if algebra.parameters(piece.f) - {R}:
                raise  # for a family, convexity is never assumed
            point = _concave_trial_point(piece)
            proved = proved and point is None and _prover_agrees(piece)
        if point is not None:
            raise _refusal(f, point, "f″ < 0")
    return proved


def _concave_point(piece: Piece) -> sympy.Expr | None:
    if piece.linear:
        return None
    # The zeros of a long f″ take seconds to find, and trial points much less.
    long = size(piece.curvature) > _LONG_CURVATURE and algebra.parameters(piece.f) == {R}
    if long and (point := _concave_trial_point(piece)) is not None:
        return point
    ends = [piece.low, *zeros(piece.curvature, piece.low, piece.high), piece.high]
    points = (inside(low, high) for low, high in itertools.pairwise(ends))
    return next((point for point in points if sign_at(piece.curvature, point) < 0), None)


def _concave_trial_point(piece: Piece) -> sympy.Expr | None:
    curvature = algebra.compiled(piece.curvature, (R,), ARB, Term.ball)
    with balls.precision(512):
        low, high = term_of(piece.low).ball(), term_of(piece.high).ball()
        for point in itertools.chain(_TRIAL_POINTS, _near_features(piece.f)):
            if low < (r := balls.ball(point)) < high and curvature(r) < 0:
                return sympy.Rational(point)
    return None


def _near_features(f: sympy.Expr) -> Iterator[Fraction]:
    """Points ever nearer to where a polynomial inside f vanishes or turns. A narrow dent is there, if anywhere."""
    centres: dict[Fraction, None] = {}
    for part in sympy.ordered(f.atoms(sympy.Add)):
        polynomial = part.as_poly(R) if degree(part) <= _FEATURE_DEGREE and part.is_polynomial(R) else None
        if polynomial is not None and (polynomial.domain.is_ZZ or polynomial.domain.is_QQ):
            roots = (polynomial * polynomial.diff()).intervals(inf=0, eps=sympy.Rational(1, 2**_FEATURE_BITS))
            centres |= {Fraction(int(low.p), int(low.q)): None for (low, _), _ in roots}
    for bits, centre, side in itertools.product(range(1, _FEATURE_BITS), centres, (-1, 1)):
        yield centre + Fraction(side, 2**bits)


def _prover_agrees(piece: Piece) -> bool:
    from verify.prover.settling import settle  # it loads only when the quick route fails

    if piece.curvature.has(Root) or piece.low.has(Root) or piece.high.has(Root):
        return False
    r = variable(R.name)
    ends = [r > term_of(piece.low)] + [r < term_of(piece.high)] * (piece.high != INFINITY)
    statement = Statement(tuple(map(tree, ends)), tree(term_of(piece.curvature) >= 0))
    verdict = settle(statement, seconds=_PROVER_SECONDS).verdict
    return verdict is not None and verdict.proof is not None


def _refusal(f: Callable[[Term], Term], point: sympy.Expr, cause: str) -> InputError:
    """The error for an f that is not convex at the point, with a chord that passes below its graph."""
    if not f(number(2)).closed:
        return InputError(f"f is not convex: {cause} at r = {point_text(point)}")
    for bits in _WITNESS_BITS:
        with balls.precision(2 * bits + 256):
            centre = balls.fraction(term_of(point).ball().mid())
        step = Fraction(2) ** (centre.numerator.bit_length() - centre.denominator.bit_length() - bits)
        middle = round(4 * centre / step) * step / 4
        if middle <= step:
            continue
        value, chord = f(number(middle)), (f(number(middle - step)) + f(number(middle + step))) / 2
        try:
            if (value - chord).sign(4 * bits + 1024) <= 0:
                continue
        except Undecided:
            continue
        a, m, b = (short_text(middle + side * step) for side in (-1, 0, 1))
        excess = enclose(value - chord, 6).text()
        return InputError(f"f is not convex; witness: f({m}) is above the mean of f({a}) and f({b}), by {excess}")
    return InputError(f"f is not convex; witness: {cause} at r = {point_text(point)}")
