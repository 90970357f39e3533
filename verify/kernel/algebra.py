"""The rule of algebra: a difference equals a form, as rational functions of atoms, and the form's sign is plain.

An atom is any term that is not built by +, −, ×, ÷ or a whole power. So is 1/x, unless x is plainly not zero.
"""

import functools
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from flint import fmpz, fmpz_mpoly, fmpz_mpoly_ctx

from verify.kernel.guards import require, spend
from verify.kernel.syntax import FALSE, ZERO, Node

MAX_EXPONENT = 1000
MAX_ATOMS = 5000
MAX_CANCELLED_TERMS = 5_000_000
MAX_DEGREE = 10_000

Signs: TypeAlias = frozenset[int]  # the signs that a term may have
ANY_SIGN: Signs = frozenset({-1, 0, 1})
_SIGNS_OF_DIFFERENCE = {"lt": frozenset({1}), "le": frozenset({0, 1}), "eq": frozenset({0})}


def check(goal: Node, form: Node, facts: Sequence[Node], rewrites: Sequence[Node], powers: Sequence[Node]) -> None:
    """The goal compares a with b, and b − a = form. If the goal is falsehood, then 0 = form, which cannot be zero.

    `facts` give signs. `rewrites` are equations that replace their left sides. `powers` are equations atomⁿ = value.
    """
    signs = SignReader(facts)
    left, right, allowed = (ZERO, ZERO, ANY_SIGN - {0}) if goal is FALSE else comparison(goal)
    require(signs.of(form) <= allowed, "the form does not show the sign that is needed")
    require(all(it.op == "eq" for it in (*rewrites, *powers)), "only an equation can rewrite a term")
    difference = right - left - form
    replacements = {it.args[0]: it.args[1] for it in rewrites}
    field = _Field(signs, replacements, [difference, *(side for it in powers for side in it.args)])
    remainder = field.value(difference).top
    for equation in powers:
        remainder = field.reduced(remainder, *equation.args)
    require(remainder.is_zero(), "the form is not equal to the difference")


def comparison(formula: Node) -> tuple[Node, Node, Signs]:
    """Its two sides, and the signs of right − left at which it holds."""
    if formula.op == "implies" and formula.args[1] is FALSE:
        left, right, signs = comparison(formula.args[0])
        return left, right, ANY_SIGN - signs
    require(formula.op in _SIGNS_OF_DIFFERENCE, "a comparison is needed")
    return formula.args[0], formula.args[1], _SIGNS_OF_DIFFERENCE[formula.op]


def whole_exponent(node: Node) -> int | None:
    """n, if the node is a power xⁿ that is multiplied out."""
    exponent = node.args[1] if node.op == "pow" else node
    if node.op == "pow" and exponent.op == "number" and exponent.data.q == 1 and abs(exponent.data) <= MAX_EXPONENT:
        return int(exponent.data)
    return None


class SignReader:
    """Signs that can be read off a term's shape. A fact a ≤ b signs b − a; and b or a too, if the other is 0."""

    def __init__(self, facts: Iterable[Node]) -> None:
        self._given: dict[Node, Signs] = {}
        self._known: dict[Node, Signs] = {}
        for left, right, signs in map(comparison, facts):
            self._learn(right - left, signs)
            if left is ZERO:
                self._learn(right, signs)
            if right is ZERO:
                self._learn(left, frozenset(-sign for sign in signs))

    def _learn(self, node: Node, signs: Signs) -> None:
        self._given[node] = self._given.get(node, ANY_SIGN) & signs

    def of(self, node: Node) -> Signs:
        spend(2)
        if node not in self._known:
            self._known[node] = frozenset(self._from_shape(node)) & self._given.get(node, ANY_SIGN)
        return self._known[node]

    def _from_shape(self, node: Node) -> Iterable[int]:
        match node.op:
            case "number":
                return {(node.data > 0) - (node.data < 0)}
            case "pi" | "exp" | "factorial":
                return {1}
            case "neg":
                return {-sign for sign in self.of(node.args[0])}
            case "abs":
                return {abs(sign) for sign in self.of(node.args[0])}
            case "add":
                return functools.reduce(_signs_of_sum, map(self.of, node.args))
            case "mul" | "div":
                return functools.reduce(_signs_of_product, map(self.of, node.args))
            case "pow" if (exponent := whole_exponent(node)) is not None:
                return {sign ** abs(exponent) for sign in self.of(node.args[0])}
            case "pow" if -1 not in (base := self.of(node.args[0])):
                return base | {1}
        return ANY_SIGN


def _signs_of_sum(first: Signs, second: Signs) -> Signs:
    return frozenset(sign for a in first for b in second for sign in (ANY_SIGN if a * b < 0 else {a or b}))


def _signs_of_product(first: Signs, second: Signs) -> Signs:
    return frozenset(a * b for a in first for b in second)


class _Quotient(NamedTuple):
    """Two polynomials in the atoms. The bottom one is not zero at the atoms' values."""

    top: fmpz_mpoly
    bottom: fmpz_mpoly


class _Field:
    def __init__(self, signs: SignReader, rewrites: dict[Node, Node], roots: list[Node]) -> None:
        self._signs, self._rewrites = signs, rewrites
        atoms, seen = [], set()
        while roots:
            if (node := roots.pop()) not in seen:
                seen.add(node)
                parts = self._parts(node)
                spend(10 + len(parts or ()))
                roots += parts or ()
                atoms += [node] * (parts is None)
        require(len(atoms) <= MAX_ATOMS, f"there are more than {MAX_ATOMS} atoms")
        self._ring = fmpz_mpoly_ctx.get(("x", len(atoms) or 1), "lex")
        spend(len(atoms) ** 2 // 100)
        self._one = self._ring.constant(1)
        self._position = {atom: index for index, atom in enumerate(atoms)}
        self._known: dict[Node, _Quotient | None] = {}

    def _parts(self, node: Node) -> Sequence[Node] | None:
        """The terms from which a node's value is worked out, or None for an atom."""
        if node in self._rewrites:
            return [self._rewrites[node]]
        if node.op == "div" and 0 in self._signs.of(node.args[1]):
            inverse = 1 / node.args[1]
            return None if node is inverse else [node.args[0] * inverse]
        if (exponent := whole_exponent(node)) is not None:
            return [node.args[0]] if exponent >= 0 else [1 / node.args[0]]
        return node.args if node.op in ("number", "add", "mul", "neg", "div") else None

    def value(self, node: Node) -> _Quotient:
        if node not in self._known:
            self._known[node] = None
            self._known[node] = self._worked_out(node)
        found = self._known[node]
        require(found is not None, "the rewrites run in a circle")
        return found  # type: ignore[return-value]

    def _worked_out(self, node: Node) -> _Quotient:
        if (parts := self._parts(node)) is None:
            return _Quotient(self._ring.gen(self._position[node]), self._one)
        values = [self.value(part) for part in parts]
        match "rewritten" if node in self._rewrites else node.op, values:
            case "number", _:
                return _Quotient(self._ring.constant(node.data.p), self._ring.constant(node.data.q))
            case "add", _:
                return _total(values)
            case "mul", _:
                return functools.reduce(_product, values)
            case "neg", [x]:
                return _Quotient(-_copied(x.top), x.bottom)
            case "div", [x, y]:
                require(not y.top.is_zero(), "a divisor is zero, though its facts deny it")
                return _product(x, _Quotient(y.bottom, y.top))
            case "pow", [x]:
                power = [self._one, *[x.top] * abs(int(node.args[1].data))]
                bottom = [self._one, *[x.bottom] * abs(int(node.args[1].data))]
                return _Quotient(functools.reduce(_times, power), functools.reduce(_times, bottom))
        return values[0]

    def reduced(self, polynomial: fmpz_mpoly, power: Node, equal: Node) -> fmpz_mpoly:
        """The polynomial times something that is not zero, with the atom's degree brought below that of `power`."""
        degree = whole_exponent(power) or 0
        require(degree > 0 and power.args[0] in self._position, "a positive whole power of an atom is needed")
        position, (top, bottom) = self._position[power.args[0]], self.value(equal)
        require(max(top.degrees()[position], bottom.degrees()[position]) <= 0, "the atom's power depends on the atom")
        while polynomial.degrees()[position] >= degree:
            high, low = divmod(polynomial, self._ring.gen(position) ** degree)
            polynomial = _times(high, top) + _times(low, bottom)
        return polynomial


def _total(values: list[_Quotient]) -> _Quotient:
    """By halves, so that a long sum is not copied once for each term."""
    if len(values) == 1:
        return values[0]
    x, y = _total(values[: len(values) // 2]), _total(values[len(values) // 2 :])
    if x.bottom == y.bottom:
        return _Quotient(_copied(x.top) + _copied(y.top), x.bottom)
    to_y, to_x = _cancelled(x.bottom, y.bottom)
    return _Quotient(_times(x.top, to_x) + _times(y.top, to_y), _times(x.bottom, to_x))


def _product(x: _Quotient, y: _Quotient) -> _Quotient:
    return _Quotient(*_cancelled(_times(x.top, y.top), _times(x.bottom, y.bottom)))


def _cancelled(x: fmpz_mpoly, y: fmpz_mpoly) -> tuple[fmpz_mpoly, fmpz_mpoly]:
    """Both over a common factor. It is left in if the quotients could be huge, as (xⁿ − 1)/(x − 1) is long."""
    if x.is_one() or y.is_one():
        return x, y
    room = max(len(x), len(y))
    if min(len(x), len(y)) > 1:
        shared = [int(max(pair)) for pair in zip(x.degrees(), y.degrees(), strict=True) if min(pair) > 0]
        degree = int(max(x.total_degree(), y.total_degree()))
        room *= min(math.prod(it + 1 for it in shared), math.comb(degree + len(shared), degree))
    if room * (width := _width(x) + _width(y)) > 2 * MAX_CANCELLED_TERMS:
        return x, y
    spend(room * width // 100 + width**2 // 10)
    common = x.gcd(y)
    return (x, y) if common.is_one() else (x / common, y / common)


def _times(x: fmpz_mpoly, y: fmpz_mpoly) -> fmpz_mpoly:
    if x.is_one() or y.is_one():
        return _copied(y if x.is_one() else x)
    require(x.total_degree() + y.total_degree() <= MAX_DEGREE, f"a polynomial's degree is above {MAX_DEGREE}")
    width = _width(x) + _width(y)
    spend(len(x) * len(y) * width * (1 + math.isqrt(width) // 16) // 2)
    return x * y


def _copied(x: fmpz_mpoly) -> fmpz_mpoly:
    spend(len(x) * _width(x) // 4)
    return x


def _width(x: fmpz_mpoly) -> int:
    """The memory that one term may take, in units of 32 bytes."""
    spend(2 + len(x) // 4)
    return 1 + max(map(fmpz.bit_length, x.coeffs()), default=0) // 256 + x.context().nvars() // 32
