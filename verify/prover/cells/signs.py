"""The sign of an irreducible polynomial on a cell, by removing its outermost atom.

A root goes by taking the norm. A logarithm or an exponential goes by differentiating, after dividing by a coefficient:
where the derivative has one sign, the function is monotone, and its value at one end decides.
"""

import math
from collections.abc import Callable
from contextlib import suppress

from verify.errors import Undecided
from verify.exact.functions import number
from verify.prover.cells import elementary, zeros
from verify.prover.cells.formulas import Formula
from verify.prover.cells.limits import eventual_sign, limit
from verify.prover.cells.model import Cell, Finding, Show, Split, Value
from verify.prover.cells.polynomials import CONSTANT_LEVEL, ONE, ZERO, Atom, Polynomial

SIGN_WORDS = {-1: "negative", 0: "zero", 1: "positive"}
_GLANCE_BITS = 256


def find_sign(polynomial: Polynomial, cell: Cell) -> Finding:
    if (atom := polynomial.atom) and atom.kind in ("exp", "root", "lambertw"):
        return 1, None
    if cell.level == CONSTANT_LEVEL:
        return _of_constant(polynomial, cell)
    if cell.shape == "germ":
        return eventual_sign(polynomial, cell), None
    assert cell.shape == "interval"
    if atom and atom.kind == "log":
        return cell.sign(atom.argument - 1), None
    rules: list[Callable[[Polynomial, Cell], Finding | None]]
    rules = [_term_by_term, _of_linear, _by_real_roots, _by_discriminant, _by_algebra, _by_norm, _by_logs, _by_slope]
    failure = Undecided("a sign could not be found")
    for rule in rules:
        try:
            if (finding := rule(polynomial, cell)) is not None:
                return finding
        except Undecided as error:
            failure = error
    raise failure


def _of_constant(polynomial: Polynomial, cell: Cell) -> Finding:
    value = Formula(polynomial)
    sign = cell.sample_sign(value, _GLANCE_BITS)
    if sign is None:
        with suppress(Undecided):
            if finding := _by_norm(polynomial, cell):
                return finding
        sign = cell.sample_sign(value)
    if sign is None:
        raise Undecided("a value could not be told from zero")
    known = sign
    return sign, None if _is_plain(
        polynomial
    ) else lambda show: f"{show(value)} is {SIGN_WORDS[known]}, by an enclosure"


def _is_plain(polynomial: Polynomial) -> bool:
    """Whether a reader sees its sign without being told."""
    short = len(polynomial) <= 3 and all(atom.term is not None for atom in polynomial.atoms)
    return len(polynomial) == 1 or (short and polynomial.raw.total_degree() == 1)


def _term_by_term(polynomial: Polynomial, cell: Cell) -> Finding | None:
    if len(polynomial) == 1:
        return None
    signs = {atom: cell.sign_if_known(Formula.of(atom)) for atom in polynomial.atoms}
    found, strict = set(), False
    for coefficient, powers in polynomial.terms:
        if any(not signs[atom] and power % 2 for atom, power in powers):
            return None
        found.add(math.prod((signs[atom] or 1) ** power for atom, power in powers) * (1 if coefficient > 0 else -1))
        strict |= all(signs[atom] for atom, _ in powers)
    return (found.pop(), None) if strict and len(found) == 1 else None


def _in_variable(polynomial: Polynomial, cell: Cell) -> dict[int, Formula]:
    """The coefficients, if the last variable is inside no other atom."""
    if zeros.outermost(polynomial) is not cell.variable:
        return {}
    return {power: Formula(part) for power, part in polynomial.coefficients(cell.variable).items()}


def _of_linear(polynomial: Polynomial, cell: Cell) -> Finding | None:
    parts = _in_variable(polynomial, cell)
    if max(parts, default=0) != 1:
        return None
    slope, intercept = parts[1], parts.get(0, Formula(ZERO))
    first, last = (
        cell.base.sign(slope) * cell.sign(end) if isinstance(end, float) else cell.base.sign(slope * end + intercept)
        for end in elementary.ends(cell)
    )
    if first * last < 0:
        raise Split(cell, -intercept / slope)
    sign = first or last or (0 if cell.base.sign(slope) else cell.base.sign(intercept))
    if _is_plain(polynomial):
        return sign, None
    return (
        sign,
        lambda show: f"{show(polynomial)} is linear in {cell.name}, and its two ends show it {SIGN_WORDS[sign]}",
    )


def _by_real_roots(polynomial: Polynomial, cell: Cell) -> Finding | None:
    if polynomial.atoms != (cell.variable,):
        return None
    for root in zeros.real_roots(polynomial, cell):
        zeros.split_if_inside(cell, root)
    sign = _sign_at_sample(polynomial, cell)
    return sign, lambda show: f"the polynomial {show(polynomial)} has no root, and {_at_sample(sign, cell)}"


def _by_discriminant(polynomial: Polynomial, cell: Cell) -> Finding | None:
    parts = _in_variable(polynomial, cell)
    if max(parts, default=0) != 2 or 0 not in parts:
        return None
    discriminant = parts.get(1, Formula(ZERO)) ** 2 - parts[0] * parts[2] * 4
    if cell.base.sign_if_known(discriminant) != -1:
        return None
    sign = cell.base.sign(parts[2])
    return (
        sign,
        lambda show: (
            f"{show(polynomial)} is a quadratic in {cell.name} with the negative discriminant {show(discriminant)}, "
            f"so it is {SIGN_WORDS[sign]}"
        ),
    )


def _by_algebra(polynomial: Polynomial, cell: Cell) -> Finding | None:
    """Z3, for a curve in several variables that may have no formula."""
    value = Formula(polynomial)
    atoms, moving = value.closure(), [atom for atom in polynomial.atoms if atom.level == cell.level]
    if sum(atom.kind == "variable" for atom in atoms) < 2 or any(a.kind not in ("variable", "root") for a in atoms):
        return None
    zeros.split_at_plain_zero(polynomial, cell)
    if sum(polynomial.degrees[atom] for atom in moving) < 3 or not (sign := cell.sample_sign(value, _GLANCE_BITS)):
        return None
    from verify.prover.algebra import is_impossible  # Z3 loads only when it is needed

    if not is_impossible([*cell.bounds(), value.term() * sign <= 0], cell.workspace.budget):
        return None
    return sign, lambda show: f"{show(value)} is {SIGN_WORDS[sign]}, by Z3's decision procedure for real arithmetic"


def _by_logs(polynomial: Polynomial, cell: Cell) -> Finding | None:
    """Compare the logarithms of two terms, where the exponents are worse than their coefficients."""
    atom = zeros.outermost(polynomial)
    nested = any(inner.level == cell.level and inner.kind == "log" for inner in atom.below)
    if atom.kind != "exp" or not nested or len(parts := polynomial.coefficients(atom)) != 2:
        return None
    first, second = (Formula(part) * Formula.of(atom) ** power for power, part in parts.items())
    if cell.sign(first) * cell.sign(second) >= 0:
        return cell.sign(first) or cell.sign(second), None
    gap = elementary.log(-first / second, cell)
    sign = cell.sign(first) * cell.sign(gap)
    return (
        sign,
        lambda show: (
            f"the two terms of {show(polynomial)} have opposite signs, and the logarithms of their sizes differ by "
            f"{show(gap)}; so it is {SIGN_WORDS[sign]}"
        ),
    )


def _by_norm(polynomial: Polynomial, cell: Cell) -> Finding | None:
    root = zeros.removable_root(polynomial)
    if root is None:
        return None
    value, norm = Formula(polynomial), Formula(polynomial.norm(root))

    def opening(show: Show) -> str:
        return f"{show(value)} times its conjugate{'s' * (root.order > 2)} in {Formula.of(root)} is {show(norm)}"

    if cell.sign(norm):
        sign = _sign_at_sample(polynomial, cell)
        return sign, lambda show: f"{opening(show)}, which has no zero; and it {_at_sample(sign, cell)}"
    if root.order > 2:
        return None
    # One of the two conjugates is zero throughout, as both are analytic.
    even = Formula(polynomial.coefficients(root).get(0, ZERO))
    if cell.sample_sign(even * 2 - value, _GLANCE_BITS):
        return 0, lambda show: f"{opening(show)}, which is zero; the conjugate is not, so it is zero itself"
    _sign_at_sample(polynomial, cell)
    sign = cell.sign(even)
    return sign, lambda show: f"{opening(show)}, which is zero; so it is twice {show(even)}, and {SIGN_WORDS[sign]}"


def _sign_at_sample(polynomial: Polynomial, cell: Cell) -> int:
    if not (sign := cell.sample_sign(Formula(polynomial))):
        raise Undecided("a value could not be told from zero")
    return sign


def _at_sample(sign: int, cell: Cell) -> str:
    place = ", ".join(f"{part.name} = {number(part.sample)!r}" for part in cell.chain() if part.shape == "interval")
    return f"is {SIGN_WORDS[sign]} at {place}" if place else f"is {SIGN_WORDS[sign]}"


def _by_slope(polynomial: Polynomial, cell: Cell) -> Finding | None:
    divisor = Formula(_divisor(polynomial, cell.variable))
    if not (divisor_sign := cell.sign(divisor)):
        return None
    function = Formula(polynomial) / divisor
    derivative = function.derivative(cell.variable)
    slope = cell.sign_between_zeros(derivative)
    inward = 1
    with suppress(Undecided):
        # If it is positive at the sample and rises, only the lower end can tell against that; and so on.
        inward = -1 if slope and cell.sample_sign(function) == -slope else 1
    end = elementary.ends(cell)[inward < 0]
    try:
        at_zero = isinstance(end, Formula) and cell.workspace.enclosed_zeros.get(end) == Formula(polynomial)
        if at_zero and cell.base.sign(limit(divisor, cell, end, inward)):
            value: Value = Formula(ZERO)  # the quotient may be spelt so that its zero would not be seen
        else:
            value = limit(function, cell, end, inward) if slope else _inside(function, cell)
        end_sign = cell.base.sign(value)
    except Undecided:
        if slope:
            zeros.split_at_zero(polynomial, cell, -inward)
        raise
    if slope and end_sign == -inward * slope:
        zeros.split_at_zero(polynomial, cell, -inward)
        return None
    sign = inward * slope or end_sign

    def reason(show: Show) -> str:
        name, conclusion = cell.name, f"so it is {SIGN_WORDS[sign]}"
        if divisor.rational is None:
            conclusion += f", and {show(polynomial)} is {SIGN_WORDS[sign * divisor_sign]}"
        if not slope:
            return f"{show(function)} does not change with {name}, and equals {show(value)}; {conclusion}"
        tends_to = "0" if not end_sign else show(value)
        return (
            f"{show(function)} {'rises' if slope > 0 else 'falls'} with {name}, as its derivative is "
            f"{show(derivative)}; it tends to {tends_to} as {name} → {show(end)}; {conclusion}"
        )

    return sign * divisor_sign, reason


def _inside(function: Formula, cell: Cell) -> Formula:
    """The value of a function that does not change with the last variable."""
    lower, upper = elementary.ends(cell)
    if isinstance(lower, float):
        middle = Formula(ZERO) if isinstance(upper, float) else upper - 1
    else:
        middle = lower + 1 if isinstance(upper, float) else (lower + upper) / 2
    return elementary.evaluated(function, cell.variable, middle, cell.base)


def _divisor(polynomial: Polynomial, variable: Atom) -> Polynomial:
    """What to divide by, so that the derivative is simpler. Nothing, if it is simpler as it is."""
    atom = zeros.outermost(polynomial)
    if atom is variable:
        return ONE
    derivative = Formula(polynomial).derivative(variable)
    if all(_weight(factor, variable) < _weight(polynomial, variable) for factor, _ in derivative.top.factors[1]):
        return ONE
    parts = polynomial.coefficients(atom)
    coefficient = parts[max(parts) if atom.kind in ("log", "lambertw") else min(parts)]
    moving = (factor**power for factor, power in coefficient.factors[1] if factor.level == variable.level)
    return math.prod(moving, start=ONE)


def _weight(polynomial: Polynomial, variable: Atom) -> tuple[int, int, int]:
    """The number of different products of logarithms and exponentials, and the degrees of their coefficients."""
    degrees: dict[tuple[tuple[Atom, int], ...], int] = {}
    for _, powers in polynomial.terms if polynomial.level == variable.level else ():
        key = tuple((atom, n) for atom, n in powers if atom.level == variable.level and atom is not variable)
        degrees[key] = max(degrees.get(key, 0), dict(powers).get(variable, 0))
    transcendental = sum(any(atom.kind != "root" for atom, _ in key) for key in degrees)
    return transcendental, len(degrees), sum(degrees.values())
