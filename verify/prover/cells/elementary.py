"""The elementary functions of formulas on a cell. Each checks its side condition there, or raises `Undefined`.

Each irreducible factor has one sign on the cell, so the logarithm or root of a product splits over the sizes of its
factors. That gives equal functions the same spelling, nearly always; where it does not, a proof is only harder.
"""

import math
from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction

from flint import fmpz
from gmpy2 import remove

from verify.errors import Undecided, Undefined
from verify.prover.cells.formulas import Formula, add_up, as_fraction
from verify.prover.cells.model import Cell, Respell, Value
from verify.prover.cells.polynomials import ZERO, Atom, Polynomial

# Past these, a power is kept as an exponential, and is not multiplied out.
_MAX_POWER = 128
_MAX_ORDER = 60
_MAX_EXPANDED_BITS = 1 << 19
_SMALL_PRIMES = [n for n in range(2, 100) if fmpz(n).is_prime()]
_ONE = Formula.of(1)


def divide(top: Formula, bottom: Formula, cell: Cell) -> Formula:
    if not cell.sign(bottom):
        raise Undefined("division by zero")
    return top / bottom


def log(value: Formula, cell: Cell) -> Formula:
    if cell.sign(value) <= 0:
        raise Undefined("the logarithm of a number that is not positive")
    return add_up(_log_of_factor(factor, cell) * power for factor, power in _positive_factors(value, cell))


def exp(value: Formula, cell: Cell) -> Formula:
    result = _ONE
    for coefficient, monomial in value.top.monomials():
        part = Formula(monomial, value.bottom)
        result *= _exp_of_multiple(part, as_fraction(coefficient), cell)
    return result


def lambertw(value: Formula, cell: Cell) -> Formula:
    if (sign := cell.sign(value)) < 0:
        raise Undecided("Lambert's W is evaluated only from zero up")
    return cell.workspace.applied("lambertw", value) if sign else Formula(ZERO)


def power(base: Formula, exponent: Fraction, cell: Cell) -> Formula:
    whole = exponent.denominator == 1
    if whole and 0 <= exponent <= _MAX_POWER:
        return base ** int(exponent)
    sign = cell.sign(base)
    if sign == 0 and exponent > 0:
        return Formula(ZERO)
    if sign == 0 or (sign < 0 and not whole):
        raise Undefined("a root of a negative number" if sign else "division by zero")
    if whole and abs(exponent) <= _MAX_POWER:
        return base ** int(exponent)
    factors = (_power_of_factor(factor, times * exponent, cell) for factor, times in _positive_factors(base, cell))
    return math.prod(factors, start=Formula.of(sign if exponent.numerator % 2 else 1))


def substituted(value: Formula, image: Callable[[Atom], Formula | None], cell: Cell) -> Formula:
    """The formula on another cell: `image` gives some atoms anew, and the rest are rebuilt from their arguments."""
    images: dict[Atom, Formula] = {}

    def of_atom(atom: Atom) -> Formula:
        if atom not in images:
            given = image(atom)
            images[atom] = given if given is not None else _rebuilt(atom, of_formula, cell)
        return images[atom]

    def of_polynomial(polynomial: Polynomial) -> Formula:
        moved = next(
            (atom for atom in polynomial.atoms if of_atom(atom).top.atom is not atom or images[atom].bottom), None
        )
        if moved is None:
            return Formula(polynomial)
        return add_up(of_polynomial(part) * images[moved] ** n for n, part in polynomial.coefficients(moved).items())

    def of_formula(formula: Formula) -> Formula:
        result = of_polynomial(formula.top)
        for factor, times in formula.bottom.items():
            result *= divide(_ONE, of_polynomial(factor), cell) ** times
        return result

    return of_formula(value)


def evaluated(value: Formula, variable: Atom, at: Formula, cell: Cell) -> Formula:
    def image(atom: Atom) -> Formula | None:
        return at if atom is variable else None if variable in atom.below else Formula.of(atom)

    return substituted(value, image, cell)


def resolved(value: Formula, cell: Cell) -> Formula:
    """With each variable that has a single value on the cell replaced by that value."""

    if all(level.shape != "point" for level in cell.chain()):
        return value

    def image(atom: Atom) -> Formula | None:
        pinned = cell.at(atom.level)
        if atom.kind != "variable" or pinned.shape != "point":
            return None
        assert isinstance(pinned.lower, Formula)
        return resolved(pinned.lower, pinned.base)

    return substituted(value, image, cell)


def ends(cell: Cell) -> tuple[Value, Value]:
    lower, upper = (end if isinstance(end, float) else resolved(end, cell.base) for end in (cell.lower, cell.upper))
    return lower, upper


def _rebuilt(atom: Atom, of_formula: Callable[[Formula], Formula], cell: Cell) -> Formula:
    if atom.term is not None:
        return Formula.of(atom)
    inner = of_formula(atom.argument)
    if atom.kind == "root":
        return power(inner, Fraction(1, atom.order), cell)
    return {"log": log, "exp": exp, "lambertw": lambertw}[atom.kind](inner, cell)


def _positive_factors(value: Formula, cell: Cell) -> Iterator[tuple[Formula, int]]:
    """|value| as a product of powers of positive formulas."""
    for whole, direction in zip(abs(value.content).as_integer_ratio(), (1, -1), strict=True):
        yield from ((Formula.of(factor), direction * times) for factor, times in _integer_factors(whole))
    for factor, times in value.factors:
        yield Formula(factor) * cell.sign(Formula(factor)), times


def _integer_factors(whole: int) -> list[tuple[int, int]]:
    factors = []
    for prime in _SMALL_PRIMES:
        if whole % prime == 0:
            rest, times = remove(whole, prime)
            whole = int(rest)
            factors.append((prime, int(times)))
    rest = fmpz(whole).factor() if whole.bit_length() <= 64 else [(whole, 1)]
    return factors + [(int(factor), int(times)) for factor, times in rest]


def _log_of_factor(factor: Formula, cell: Cell) -> Formula:
    atom = factor.top.atom
    if atom and atom.kind == "exp":
        return atom.argument
    if atom and atom.kind == "root":
        return log(atom.argument, cell) / atom.order
    if atom and atom.kind == "lambertw":
        return log(atom.argument, cell) - factor
    return cell.workspace.applied("log", factor)


def _exp_of_multiple(part: Formula, times: Fraction, cell: Cell) -> Formula:
    atom = None if part.bottom else part.top.atom
    if atom and atom.kind == "log" and _is_moderate(atom.argument, times):
        return power(atom.argument, times, cell)
    if atom and atom.kind == "lambertw" and _is_moderate(atom.argument, times):
        return power(atom.argument / part, times, cell)
    unit = _unit(("exp", part), abs(times), _MAX_POWER, cell)
    return cell.workspace.applied("exp", part * unit) ** int(times / unit)


def _power_of_factor(factor: Formula, exponent: Fraction, cell: Cell) -> Formula:
    atom = factor.top.atom
    if atom and atom.kind == "root":
        return power(atom.argument, exponent / atom.order, cell)
    if (atom and atom.kind == "exp") or not _is_moderate(factor, exponent):
        return exp(_log_of_factor(factor, cell) * exponent, cell)
    whole, rest = divmod(exponent, 1)
    if not rest:
        return factor**whole
    if rest.denominator == 2 and (denested := _denested(factor, cell)) is not None:
        return factor**whole * denested
    unit = _unit(("root", factor), Fraction(1, rest.denominator), _MAX_ORDER // rest.denominator, cell)
    return factor**whole * cell.workspace.applied("root", factor, unit.denominator) ** int(rest / unit)


def _is_moderate(base: Formula, exponent: Fraction) -> bool:
    bits = None if base.rational is None else base.rational.numerator.bit_length()
    small = abs(exponent) <= _MAX_POWER if bits is None else abs(exponent) * bits <= _MAX_EXPANDED_BITS
    return small and exponent.denominator <= _MAX_ORDER


def _unit(key: Hashable, wanted: Fraction, most: int, cell: Cell) -> Fraction:
    """A rational that goes into `wanted` at most `most` times, so that exp(x) and exp(x/2) are powers of one atom."""
    units = cell.workspace.units.setdefault(key, [])
    for unit in units:
        if wanted % unit == 0 and wanted / unit <= most:
            return unit
    for index, unit in enumerate(units):
        ratio = wanted / unit
        if max(ratio.numerator, ratio.denominator) <= most:
            units[index] = unit / ratio.denominator
            raise Respell
    units.append(wanted)
    return wanted


def _denested(radicand: Formula, cell: Cell) -> Formula | None:
    """√(a + b√c) = |√((a + d)/2) ± √((a − d)/2)|, with the sign of b, if a² − b²c is a square d²."""
    root = next((atom for atom in radicand.top.atoms if atom.kind == "root" and atom.order == 2), None)
    if root is None or not (norm := Formula(radicand.top.norm(root))).content > 0:
        return None
    scale = Fraction(*map(math.isqrt, norm.content.as_integer_ratio()))
    if scale**2 != norm.content or any(times % 2 for _, times in norm.factors):
        return None
    d = math.prod((Formula(factor) ** (times // 2) for factor, times in norm.factors), start=Formula.of(scale))
    parts = radicand.top.coefficients(root)
    a, half = Formula(parts.get(0, ZERO)), Fraction(1, 2)
    larger, smaller = power((a + d) / 2, half, cell), power((a - d) / 2, half, cell)
    return larger + smaller if cell.sign(Formula(parts[1])) >= 0 else (larger - smaller) * cell.sign(d)
