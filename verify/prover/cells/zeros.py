"""Finding where to cut a cell. A cut may be anywhere inside it, so a closed form needs no trust: it is a guess.

Only an enclosed zero carries a fact, which comes from the intermediate value theorem.
"""

import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction

from flint import arb

from verify.errors import Undecided, Undefined
from verify.exact import balls
from verify.exact.functions import computed, named
from verify.prover.cells import elementary
from verify.prover.cells.bracketing import Bracket
from verify.prover.cells.formulas import Formula
from verify.prover.cells.isolation import isolating_intervals
from verify.prover.cells.model import Cell, Fact, Split
from verify.prover.cells.polynomials import CONSTANT_LEVEL, ZERO, Atom, Polynomial
from verify.prover.rationals import bounds_of

_MAX_NORM_ORDER = 6
_GUESS_BITS = 192


def split_if_inside(cell: Cell, cut: Formula) -> None:
    lower, upper = elementary.ends(cell)
    if (isinstance(lower, float) or cell.base.sign(cut - lower) > 0) and (
        isinstance(upper, float) or cell.base.sign(upper - cut) > 0
    ):
        raise Split(cell, cut)


def split_at_plain_zero(polynomial: Polynomial, cell: Cell) -> None:
    """Cut along the diagonal, or at 0 or 1, if the polynomial vanishes there: that is where inequalities are tight."""
    others = [Formula.of(a) for a in Formula(polynomial).closure() if a.kind == "variable" and a.level < cell.level]
    for guess in (*others, *(-x for x in others), *(-x + 1 for x in others), Formula.of(0), Formula.of(1)):
        try:
            vanishes = _looks_like_zero(polynomial, guess, cell) and _value_at(polynomial, guess, cell).is_zero
        except (Split, Undecided, Undefined):
            continue
        if vanishes:
            split_if_inside(cell, guess)


def split_at_zero(polynomial: Polynomial, cell: Cell, toward: int) -> None:
    """Cut at a zero of a function that has at most one in each interval, on the side `toward` of the sample."""
    split_at_plain_zero(polynomial, cell)
    for guess in itertools.chain(_solutions(Formula(polynomial), cell), _guesses(polynomial, cell)):
        if _looks_like_zero(polynomial, guess, cell):
            split_if_inside(cell, guess)
    if [atom for atom in Formula(polynomial).closure() if atom.kind == "variable"] != [cell.variable]:
        return
    bracket = Bracket.around_zero(Formula(polynomial), cell, toward)
    simple = Formula.of(bracket.simplest())
    with suppress(Undecided):
        if not cell.base.sign(_value_at(polynomial, simple, cell)):
            split_if_inside(cell, simple)
    split_if_inside(cell, _enclosed(polynomial, cell, object(), bracket.ball))


def real_roots(polynomial: Polynomial, cell: Cell) -> list[Formula]:
    """Every real root of an irreducible polynomial with rational coefficients in the cell's variable."""
    parts = polynomial.coefficients(cell.variable)
    if max(parts) == 2 or (len(parts) == 2 and 0 in parts):
        return _radicals(parts, cell.base)
    if not polynomial.can_be_factored:
        raise Undecided("the polynomial is not known to be irreducible")
    coefficients = tuple(parts.get(power, ZERO).rational for power in range(max(parts) + 1))
    known = cell.workspace.isolated
    if coefficients not in known:
        known[coefficients] = isolating_intervals(coefficients, cell.workspace.budget)
    return [
        _enclosed(polynomial, cell, (coefficients, ends), Bracket(Formula(polynomial), cell, *ends).ball)
        for ends in known[coefficients]
    ]


def removable_root(polynomial: Polynomial) -> Atom | None:
    """A root of its own level that the norm would remove, if no logarithm or exponential should go first."""
    outer = outermost(polynomial)
    return outer if outer.kind == "root" and outer.order <= _MAX_NORM_ORDER else None


def outermost(polynomial: Polynomial) -> Atom:
    """An atom of its level that is inside none of its others."""
    atoms = [atom for atom in polynomial.atoms if atom.level == polynomial.level]
    outer = [atom for atom in atoms if not any(atom in other.below for other in atoms)]
    return min(outer, key=lambda atom: (atom.kind == "root", atom.kind != "log"))


def _value_at(polynomial: Polynomial, place: Formula, cell: Cell) -> Formula:
    return elementary.evaluated(Formula(polynomial), cell.variable, place, cell.base)


def _enclosed(polynomial: Polynomial, cell: Cell, key: object, enclosure: Callable[[], arb]) -> Formula:
    workspace, constants = cell.workspace, cell.at(CONSTANT_LEVEL)
    label = f"zero{len(workspace.enclosed_zeros) + 1}"
    zero = Formula.of(workspace.leaf(key, named(label, computed(enclosure))))
    if zero not in workspace.enclosed_zeros:
        value = _value_at(polynomial, zero, cell)
        vanishing = [f for f, _ in value.top.factors[1] if not constants.sample_sign(Formula(f), _GUESS_BITS)]
        if len(vanishing) == 1:
            constants.facts[vanishing[0]] = Fact(0, constants, None)
        workspace.enclosed_zeros[zero] = Formula(polynomial)
    return zero


def _looks_like_zero(polynomial: Polynomial, guess: Formula, cell: Cell) -> bool:
    """Whether it seems so over the sample of the base."""
    with balls.precision(cell.workspace.max_bits // 4):
        at = cell.base.ball(guess)
        low, high = bounds_of(at)
        if high < cell.base.range_of(cell.lower)[0] or low > cell.base.range_of(cell.upper)[1]:
            return False
        value = Formula(polynomial).ball(cell.base.sample_balls() | {cell.variable: at})
    return bool(value.is_finite() and value.contains(0))


def _guesses(polynomial: Polynomial, cell: Cell) -> Iterator[Formula]:
    yield from (Formula.of(cell.sample), *cell.workspace.enclosed_zeros)
    atoms = Formula(polynomial).closure()
    logs = [atom.argument for atom in atoms if atom.kind == "log"]
    exponents = [atom.argument for atom in atoms if atom.kind == "exp"]
    for group in ([*logs, Formula.of(1)], [*exponents, Formula.of(0)]):
        for first, second in itertools.combinations(group, 2):
            with suppress(Split):
                yield from _solutions(first - second, cell)


def _solutions(value: Formula, cell: Cell) -> Iterator[Formula]:
    for factor, _ in value.top.factors[1]:
        if factor.level == cell.level:
            with suppress(Undefined, Undecided):
                for simpler in _unwrapped(factor, cell):
                    yield from [simpler] if simpler.level < cell.level else _solutions(simpler, cell)


def _unwrapped(polynomial: Polynomial, cell: Cell) -> Iterator[Formula]:
    """Solutions, or simpler equations, which still hold the variable."""
    moving = [atom for atom in polynomial.atoms if atom.level == cell.level]
    if len(moving) == 1:
        atom = moving[0]
        for value in _radicals(polynomial.coefficients(atom), cell.base):
            with suppress(Undefined):
                yield value if atom.kind == "variable" else atom.argument - _inverse(atom, value, cell.base)
    elif root := removable_root(polynomial):
        if (norm := Formula(polynomial.norm(root))).level == cell.level:
            yield norm
    elif all(atom.kind == "log" and polynomial.partial(atom).level < cell.level for atom in moving):
        scaled = elementary.divide(Formula(polynomial), Formula(polynomial.partial(moving[0])), cell.base)
        equation = elementary.exp(scaled, cell) - 1
        if not any(atom.kind == "exp" and atom.level == cell.level for atom in equation.top.atoms):
            yield equation


def _inverse(atom: Atom, value: Formula, base: Cell) -> Formula:
    match atom.kind:
        case "log":
            return elementary.exp(value, base)
        case "exp":
            return elementary.log(value, base)
        case "root":
            return value**atom.order
    return value * elementary.exp(value, base)


def _radicals(parts: dict[int, Polynomial], base: Cell) -> list[Formula]:
    """The real roots of a binomial or a quadratic."""
    degree = max(parts)
    if len(parts) == 1:
        return [Formula(ZERO)]
    if len(parts) == 2 and 0 in parts:
        value = elementary.divide(-Formula(parts[0]), Formula(parts[degree]), base)
        if degree == 1:
            return [value]
        size = elementary.power(value * base.sign(value), Fraction(1, degree), base)
        return [size * base.sign(value)] if degree % 2 else [-size, size] if base.sign(value) >= 0 else []
    if degree != 2:
        return []
    a, b, c = (Formula(parts.get(power, ZERO)) for power in (2, 1, 0))
    if base.sign(discriminant := b * b - a * c * 4) < 0:
        return []
    offset = elementary.power(discriminant, Fraction(1, 2), base)
    return [elementary.divide(offset * side - b, a * 2, base) for side in (-1, 1)]
