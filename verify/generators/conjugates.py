"""The conjugate f*(y) = sup over r ≥ 0 of ry − f(r), branch by branch."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import sympy

from verify.errors import Undecided, Undefined
from verify.exact import balls
from verify.exact.functions import number
from verify.generators import algebra
from verify.generators.algebra import INFINITY, ONE, ZERO, R, Y, compare, inside, term_of
from verify.generators.calculus import limit
from verify.generators.inverses import invert
from verify.generators.pieces import Piece
from verify.generators.rewriting import size, split_factors, tidy
from verify.generators.zeros import keeps_sign


@dataclass(frozen=True)
class Branch:
    """f* between `low` and `high`, as an expression in y, and `ratio` = (f*)′, the r that attains the supremum.

    `kind` is flat, curved, linear (at a kink of f), point or infinite. A curved branch comes from `piece`. If its f′
    has no closed inverse, `value` and `ratio` are None: the ratio is then the root of f′(r) = y on that piece.
    """

    kind: str
    low: sympy.Expr
    high: sympy.Expr
    value: sympy.Expr | None
    ratio: sympy.Expr | None
    low_closed: bool = False
    high_closed: bool = True
    piece: Piece | None = None


def conjugate_branches(pieces: Sequence[Piece], closed_forms: bool = True) -> tuple[Branch, ...]:
    """Branches that cover the real line once, from left to right."""
    branches: list[Branch] = []
    if (first := pieces[0]).low_slope != -INFINITY:
        branches.append(Branch("flat", -INFINITY, first.low_slope, -limit(first.f, ZERO, 1), ZERO))
    for before, piece in zip([None, *pieces], pieces, strict=False):
        if before and is_kink(before, piece):
            value = tidy(piece.low * Y - limit(piece.f, piece.low, 1))
            branches.append(Branch("linear", before.high_slope, piece.low_slope, value, piece.low))
        if not piece.linear:
            for branch in _curved(piece) if closed_forms else [_by_root(piece)]:
                branches += _with_top_end(branch)
    if (last := branches[-1]).high != INFINITY:
        branches.append(Branch("infinite", last.high, INFINITY, INFINITY, INFINITY, not last.high_closed, False))
    return tuple(branches)


def is_kink(before: Piece, after: Piece) -> bool:
    try:
        return compare(before.high_slope, after.low_slope) < 0
    except Undecided:
        return False


def _by_root(piece: Piece) -> Branch:
    return Branch("curved", piece.low_slope, piece.high_slope, None, None, piece=piece)


def _curved(piece: Piece) -> list[Branch]:
    whole = _closed_form(piece)
    if whole.value is not None:
        return [whole]
    # An odd power, such as (r − 1)³, has one inverse on each side of its zero.
    for point in _odd_points(piece):
        slope = limit(piece.derivative, point, 1)
        halves = replace(piece, high=point, high_slope=slope), replace(piece, low=point, low_slope=slope)
        branches = [_closed_form(half) for half in halves]
        if all(branch.value is not None for branch in branches):
            return branches
    return [whole]


def _odd_points(piece: Piece) -> list[sympy.Expr]:
    bases = [power.base.as_poly(R) for power in sympy.ordered(piece.derivative.atoms(sympy.Pow)) if power.exp.is_odd]
    lines = (base for base in bases if base is not None and base.degree() == 1)
    points = dict.fromkeys(itertools.chain([ONE], (-line.nth(0) / line.nth(1) for line in lines)))
    return [point for point in points if compare(piece.low, point) < 0 < compare(piece.high, point)]


def _closed_form(piece: Piece) -> Branch:
    branch = _by_root(piece)
    try:
        ratio = invert(piece.derivative, Y, lambda it: keeps_sign(it, piece.low, piece.high))
        if ratio is None:
            return branch
        ratio = min(_simpler(ratio, branch), key=size)
        in_r = [-piece.psi] if piece.psi.count(R) == 1 else [-piece.psi, Y * R - piece.f]
        value = min((form for it in in_r for form in _simpler(it.subs(R, ratio), branch)), key=size)
        trusted = piece.f.has(algebra.Parameter) or _maps_back(piece, ratio, value)
        return replace(branch, value=value, ratio=ratio) if trusted else branch
    except (Undecided, Undefined):
        return branch


def _maps_back(piece: Piece, ratio: sympy.Expr, value: sympy.Expr) -> bool:
    """A guard on sympy's rewriting: at y = f′(r), across the piece, the ratio is r and f*(y) = ry − f(r)."""
    low, high = term_of(piece.low), term_of(piece.high)
    for share in (number("1/53"), number("7/13"), number("46/47")):
        r = low + (share / (1 - share) if high.infinite else share * (high - low))
        y, f = (term_of(formula, {R: r}) for formula in (piece.derivative, piece.f))
        with balls.precision(256):
            for derived, expected in ((ratio, r), (value, r * y - f)):
                if not term_of(derived, {Y: y}).ball().overlaps(expected.ball()):
                    return False
    return True


def _simpler(expression: sympy.Expr, branch: Branch) -> Iterator[sympy.Expr]:
    """Spellings of an expression in y that are right inside the branch."""
    point = inside(branch.low, branch.high)

    def sign_of(factor: sympy.Expr) -> int:
        # Each factor of a logarithm's or a root's argument keeps its sign, as the argument is finite and not zero.
        if not (sign := algebra.sign_at(factor, point, Y)):
            raise Undecided("a factor is zero")
        return sign

    def plain(form: sympy.Expr) -> sympy.Expr:
        form = form.replace(sympy.LambertW, lambda inner: sympy.LambertW(sympy.powsimp(inner, combine="exp")))
        return form.replace(sympy.Abs, lambda inner: sign_of(inner) * inner)

    expression = plain(sympy.bottom_up(expression, _denested))
    yield plain(tidy(expression))
    with suppress(Undecided):
        if not expression.has(algebra.Parameter) and (split := split_factors(expression, sign_of)) != expression:
            yield plain(tidy(split))


def _denested(node: sympy.Expr) -> sympy.Expr:
    """(xᵃ)ᵇ as xᵃᵇ, where a is fractional, so that x is not negative."""
    if node.is_Pow and node.base.is_Pow and not node.base.exp.is_Integer:
        return node.base.base ** sympy.cancel(node.base.exp * node.exp)
    return node


def _with_top_end(branch: Branch) -> list[Branch]:
    """Settle the value at the top of a curved branch, where its formula may fail and f* may be infinite."""
    piece = branch.piece
    assert piece is not None
    if branch.high != INFINITY:
        value = limit(-piece.psi, piece.high, -1)  # f*(f′(r)) = −ψ(r), and f* is continuous from the left
        if value != INFINITY:
            if branch.value is not None and algebra.defined_at(branch.value, branch.high, Y):
                return [branch]
            point = Branch("point", branch.high, branch.high, value, piece.high, low_closed=True)
            return [replace(branch, high_closed=False), point]
    return [replace(branch, high_closed=False)]
