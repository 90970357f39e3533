"""The value of one operation on closed terms: whether it is defined, its exact value, and its ball."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from flint import arb
from gmpy2 import iroot

from verify.errors import Undecided, Undefined
from verify.exact import balls
from verify.exact.numbers import Extended

if TYPE_CHECKING:
    from verify.exact.terms import Term

# A rational result with more bits than this is left to Arb: the time to reduce a fraction grows as its square.
MAX_EXACT_BITS = 1 << 19

_ZERO, _ONE = Fraction(0), Fraction(1)


def fold(op: str, args: Sequence[Term]) -> Extended | None:
    """The exact value if it is plainly rational or infinite. Raises `Undefined` if there is no value."""
    value = _FOLDS[op](*args)
    return None if op in ("add", "mul", "div") and isinstance(value, Fraction) and _too_long(value) else value


def enclose_node(node: Term, args: Sequence[arb]) -> arb:
    """The ball of a closed node, from those of its arguments."""
    if node.exact is not None:
        return balls.ball(node.exact)
    if node.op == "computed":
        return node.data()
    if node.op in ("min", "max"):
        args = [x for x, arg in zip(args, node.args, strict=True) if not arg.infinite]
    if not all(x.is_finite() for x in args):
        return balls.NAN
    if node.op == "pow":
        exponent = node.args[1].exact
        return balls.power(args[0], exponent if isinstance(exponent, Fraction) else args[1])
    return _BALLS[node.op](*args)


def _size(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _too_long(value: Fraction) -> bool:
    # Whole numbers need no reducing, and counts of search spaces can be very long.
    return _size(value) > MAX_EXACT_BITS * (64 if value.denominator == 1 else 1)


def _add(*terms: Term) -> Extended | None:
    values = [term.exact for term in terms if term.exact is not None]
    infinities = {value for value in values if isinstance(value, float)}
    if len(infinities) == 2:
        raise Undefined("∞ − ∞ is undefined")
    if infinities:
        return infinities.pop()
    return sum(values[1:], values[0]) if len(values) == len(terms) else None


def _mul(left: Term, right: Term) -> Extended | None:
    if left.infinite or right.infinite:
        if direction := left.sign() * right.sign():
            return direction * math.inf
        raise Undefined("0·∞ is undefined")
    if left.exact is not None and right.exact is not None:
        return left.exact * right.exact
    return _ZERO if left.exact == 0 or right.exact == 0 else None


def _div(top: Term, bottom: Term) -> Extended | None:
    if bottom.sign() == 0:
        raise Undefined("division by zero")
    if top.infinite and bottom.infinite:
        raise Undefined("∞/∞ is undefined")
    if top.infinite:
        return top.sign() * bottom.sign() * math.inf
    if bottom.infinite or top.exact == 0:
        return _ZERO
    return None if top.exact is None or bottom.exact is None else top.exact / bottom.exact


def _pow(base: Term, exponent: Term) -> Extended | None:
    if base.infinite or exponent.infinite:
        if base.exact == math.inf and exponent.sign():
            return math.inf if exponent.sign() > 0 else _ZERO
        raise Undefined("this power of an infinity is undefined")
    value, power = base.exact, exponent.exact
    whole = isinstance(power, Fraction) and power.denominator == 1
    if power == 0 or value == 1:
        return _ONE
    if value is not None or not whole or exponent.sign() < 0:
        if base.sign() == 0:
            if exponent.sign() < 0:
                raise Undefined("division by zero")
            return _ZERO if exponent.sign() else _ONE
        if base.sign() < 0 and not whole:
            if power is None:
                raise Undecided("a negative number has a power only if the exponent is plainly a whole number")
            raise Undefined("a root of a negative number is undefined")
    return _rational_power(value, power) if isinstance(value, Fraction) and isinstance(power, Fraction) else None


def _rational_power(base: Fraction, exponent: Fraction) -> Fraction | None:
    size = _size(base)
    if size * abs(exponent) > MAX_EXACT_BITS or exponent.denominator > size:
        return None
    if exponent.denominator > 1:
        (top, top_exact), (bottom, bottom_exact) = (iroot(n, exponent.denominator) for n in base.as_integer_ratio())
        if not (top_exact and bottom_exact):
            return None
        base = Fraction(int(top), int(bottom))
    return base**exponent.numerator


def _log(term: Term) -> Extended | None:
    if term.sign() <= 0:
        raise Undefined(f"the logarithm of {'a negative number' if term.sign() else 'zero'} is undefined")
    return _ZERO if term.exact == 1 else math.inf if term.infinite else None


def _exp(term: Term) -> Extended | None:
    if term.infinite:
        return math.inf if term.sign() > 0 else _ZERO
    return _ONE if term.exact == 0 else None


def _lambertw(term: Term) -> Extended | None:
    if term.sign() < 0:
        raise Undecided("Lambert's W is evaluated only from zero up")
    return term.exact if term.infinite or term.exact == 0 else None


def _extreme(choose: Callable[..., Extended], winner: float, terms: Sequence[Term]) -> Extended | None:
    values = [term.exact for term in terms if term.exact is not None]
    return choose(values) if len(values) == len(terms) or winner in values else None


_FOLDS: dict[str, Callable[..., Extended | None]] = {
    "named": lambda term: term.exact,
    "add": _add,
    "neg": lambda term: None if term.exact is None else -term.exact,
    "mul": _mul,
    "div": _div,
    "pow": _pow,
    "log": _log,
    "exp": _exp,
    "lambertw": _lambertw,
    "abs": lambda term: None if term.exact is None else abs(term.exact),
    "min": lambda *terms: _extreme(min, -math.inf, terms),
    "max": lambda *terms: _extreme(max, math.inf, terms),
}

_BALLS: dict[str, Callable[..., arb]] = {
    "pi": arb.pi,
    "named": lambda x: x,
    "add": lambda first, *rest: sum(rest, first),
    "neg": operator.neg,
    "mul": operator.mul,
    "div": operator.truediv,
    "log": arb.log,
    "exp": arb.exp,
    "lambertw": arb.lambertw,
    "abs": balls.absolute,
    "min": balls.minimum,
    "max": balls.maximum,
}
