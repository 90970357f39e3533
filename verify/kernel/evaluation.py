"""Deciding a formula by exact arithmetic, and by intervals where that is not possible."""

import functools
import itertools
import math
import operator
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from flint import arb, ctx, fmpq, fmpz

from verify.kernel.connectives import COMPARISONS
from verify.kernel.guards import limited, require, spend
from verify.kernel.syntax import Node, range_of

MAX_BITS = 1 << 16
MAX_EXACT_BITS = 1 << 20
MAX_EXACT_SUM_BITS = 1 << 14  # a longer sum goes on in intervals
MAX_OPERATIONS = 2_000_000
_DEARNESS = dict.fromkeys(("exp", "log", "sin", "cos", "atan", "pow"), 4) | {"lambertw": 10, "factorial": 200}

# FLINT has one precision for the whole process. Any precision is sound, but it must be put back.
PRECISION_LOCK = threading.RLock()


class Interval(NamedTuple):
    """Between two finite, exact numbers."""

    low: arb
    high: arb


Enclosure: TypeAlias = fmpq | Interval


class Unknown(Exception):
    """No finite enclosure was found."""


def decided(formula: Node, bits: int, box: Mapping[Node, tuple[fmpq, fmpq]] | None = None) -> bool | None:
    """The formula's truth wherever each term in `box` lies between its two bounds, or None if it is not found."""
    require(2 <= bits <= MAX_BITS, f"the precision must be from 2 to {MAX_BITS} bits")
    with PRECISION_LOCK, ctx.workprec(bits), limited():  # noqa: TID251
        return Evaluator(box or {}).truth(formula)


class Evaluator:
    """Works at FLINT's current precision. `indices` holds the values of the bound variables, the innermost last."""

    def __init__(self, box: Mapping[Node, tuple[fmpq, fmpq]]) -> None:
        self._operations = 0
        self._known: dict[Node, Enclosure] = {
            node: low if low == high else _hull(arb(low), arb(high)) for node, (low, high) in box.items()
        }

    def truth(self, formula: Node, indices: tuple[fmpq, ...] = ()) -> bool | None:
        try:
            self._spend()
            return self._truth(formula, indices)
        except Unknown:
            return None

    def _truth(self, formula: Node, indices: tuple[fmpq, ...]) -> bool | None:
        match formula.op, formula.args:
            case "and" | "or", parts:
                return _junction((self.truth(part, indices) for part in parts), settled_by=formula.op == "or")
            case "implies", (premise, conclusion):
                given = self.truth(premise, indices)
                if given is False:
                    return True
                follows = self.truth(conclusion, indices)
                return follows if given or follows else None
            case "forall", (body,) if (ends := range_of(formula)) is not None:
                steps = self._range(*ends, indices)
                return _junction((self.truth(body.args[1], (*indices, step)) for step in steps), settled_by=False)
            case "integer", (tested,):
                found = self.value(tested, indices)
                if isinstance(found, fmpq):
                    return bool(found.q == 1)
                return False if found.low.ceil() > found.high else None
            case "le" | "lt" | "eq", (left, right):
                return _comparison(formula.op, self.value(left, indices), self.value(right, indices))
        return None

    def value(self, node: Node, indices: tuple[fmpq, ...] = ()) -> Enclosure:
        """Raises `Unknown` if no enclosure is found."""
        if node.op == "number":
            return node.data
        if (found := self._known.get(node)) is None:
            self._spend()
            found = self._value(node, indices)
            if not node.loose:
                self._known[node] = found
        return found

    def _value(self, node: Node, indices: tuple[fmpq, ...]) -> Enclosure:
        match node.op, node.args:
            case "bound", ():
                return indices[-1 - node.data]
            case "var" | "bound" | "slope", _:
                raise Unknown
            case "if", (test, then, otherwise):
                if (passed := self.truth(test, indices)) is not None:
                    return self.value(then if passed else otherwise, indices)
                return _hull(*_interval(self.value(then, indices)), *_interval(self.value(otherwise, indices)))
            case "sum", (low, high, summand):
                result: Enclosure = fmpq(0)
                for step in self._range(low, high, indices):
                    self._spend()
                    result = _operation("add", [result, self.value(summand.args[0], (*indices, step))])
                    if isinstance(result, fmpq) and result.q.bit_length() > max(MAX_EXACT_SUM_BITS, ctx.prec):
                        result = _interval(result)
                return result
        return _operation(node.op, [self.value(arg, indices) for arg in node.args])

    def _range(self, low: Node, high: Node, indices: tuple[fmpq, ...]) -> Iterable[fmpq]:
        first, last = self.value(low, indices), self.value(high, indices)
        if not (isinstance(first, fmpq) and isinstance(last, fmpq)) or last - first > MAX_OPERATIONS:
            raise Unknown
        spend(_work(first.height_bits() + last.height_bits()))
        return map(fmpq, range(int(first.ceil()), int(last.floor()) + 1))

    def _spend(self) -> None:
        self._operations += 1
        spend(3)
        require(self._operations <= MAX_OPERATIONS, f"an evaluation takes more than {MAX_OPERATIONS} operations")


def _junction(truths: Iterable[bool | None], settled_by: bool) -> bool | None:
    result: bool | None = not settled_by
    for truth in truths:
        if truth is settled_by:
            return settled_by
        if truth is None:
            result = None
    return result


def _comparison(op: str, left: Enclosure, right: Enclosure) -> bool | None:
    if isinstance(left, fmpq) and isinstance(right, fmpq):
        spend(_work(left.height_bits() + right.height_bits()))
        return bool(COMPARISONS[op](left, right))
    x, y = _interval(left), _interval(right)
    if op == "eq":
        return False if x.high < y.low or y.high < x.low else None
    return True if COMPARISONS[op](x.high, y.low) else None if COMPARISONS[op](x.low, y.high) else False


def exact_value(op: str, args: Sequence[fmpq]) -> fmpq | None:
    """The value of an operation on rationals, if it is plainly rational and not too long."""
    bits = sum(arg.height_bits() for arg in args)
    exact = _exact_value(op, args) if bits <= MAX_EXACT_BITS else None
    spend(len(args) + _work(max(min(bits, MAX_EXACT_BITS), 0 if exact is None else exact.height_bits())))
    return exact


def _work(bits: int) -> int:
    """About what it takes to multiply or divide numbers of this length."""
    return (bits // 256) * math.isqrt(bits // 4096 + 1)


def _exact_value(op: str, args: Sequence[fmpq]) -> fmpq | None:
    match op, args:
        case "add" | "mul", _:
            return functools.reduce(getattr(operator, op), args)
        case "neg" | "abs", [x]:
            return getattr(operator, op)(x)
        case "min" | "max", _:
            return min(args) if op == "min" else max(args)
        case "div", [x, y] if y != 0:
            return x / y
        case "pow", [x, y]:
            return _exact_power(x, y)
        case "floor", [x]:
            return fmpq(x.floor())
        case "factorial", [x] if x.q == 1 and x >= 0 and x * x.height_bits() <= MAX_EXACT_BITS:
            return fmpq(fmpz.fac_ui(int(x)))
        case "exp" | "cos", [x] if x == 0:
            return fmpq(1)
        case "sin" | "atan" | "lambertw" | "log", [x] if x == (1 if op == "log" else 0):
            return fmpq(0)
    return None


def _exact_power(base: fmpq, exponent: fmpq) -> fmpq | None:
    if exponent == 0 or base == 1:
        return fmpq(1)
    if base == 0:
        return base
    if abs(exponent) * base.height_bits() > MAX_EXACT_BITS:
        return None
    if exponent.q > 1:
        if base < 0 or exponent.q > base.height_bits():
            return None
        root = fmpq(base.p.root(int(exponent.q)), base.q.root(int(exponent.q)))
        if root ** int(exponent.q) != base:
            return None
        base = root
    return base ** int(exponent.p)


def _operation(op: str, args: list[Enclosure]) -> Enclosure:
    if all(isinstance(arg, fmpq) for arg in args) and (exact := exact_value(op, args)) is not None:
        return exact
    if op in ("mul", "div") and any(isinstance(arg, fmpq) and arg == 0 for arg in args):
        return fmpq(0)
    spend((5 + _work(ctx.prec)) * (len(args) + 1) * _DEARNESS.get(op, 1))
    if op == "pow":
        return _power(*args)
    if op == "factorial" and isinstance(args[0], fmpq) and args[0].q == 1 and args[0] >= 0:
        return _hull(arb(args[0] + 1).gamma())
    return _on_intervals(op, [_interval(arg) for arg in args])


def _on_intervals(op: str, args: list[Interval]) -> Enclosure:
    match op, args:
        case "pi", _:
            return _hull(arb.pi())
        case "add", _:
            return _hull(*(sum(ends[1:], ends[0]) for ends in zip(*args, strict=True)))
        case "mul", _:
            return functools.reduce(functools.partial(_at_corners, operator.mul), args)
        case "div", [x, y] if y.low > 0 or y.high < 0:
            return _at_corners(operator.truediv, x, y)
        case "neg", [x]:
            return _hull(-x.high, -x.low)
        case "abs", [x]:
            return _hull(abs(x.low), abs(x.high), *[arb(0)] * (x.low < 0 < x.high))
        case "min" | "max", [x, y]:
            return _hull(*map(min if op == "min" else max, x, y))
        case "exp" | "atan" | "log" | "lambertw", [x] if op in ("exp", "atan") or x.low > 0:
            return _hull(*map(getattr(arb, op), x))
        case "sin" | "cos", [x]:
            low, high = _hull(getattr(arb, op)(x.low.union(x.high)))
            return Interval(max(low, arb(-1)), min(high, arb(1)))
        case "floor", [x] if max(abs(x.low), abs(x.high)) < math.ldexp(1, 1000):
            floors = _hull(x.low.floor(), x.high.floor())
            return fmpq(floors.low.unique_fmpz()) if floors.low == floors.high else floors
    raise Unknown


def _power(base: Enclosure, exponent: Enclosure) -> Enclosure:
    x = _interval(base)
    if isinstance(exponent, fmpq) and exponent.q == 1 and exponent.height_bits() <= 64:
        if exponent == 0:
            return fmpq(1)
        if exponent < 0:
            return _operation("div", [fmpq(1), _power(base, -exponent)])
        return _hull(x.low**exponent.p, x.high**exponent.p, *[arb(0)] * (x.low < 0 < x.high))
    y = _interval(exponent)
    if x.low > 0 or (x.low == 0 and y.low > 0):
        return _at_corners(lambda a, b: (b * a.log()).exp() if a > 0 else arb(0), x, y)
    raise Unknown


def _at_corners(operation: Callable[[arb, arb], arb], x: Interval, y: Interval) -> Interval:
    """The range of an operation that is monotone in each argument."""
    return _hull(*itertools.starmap(operation, itertools.product(x, y)))


def _interval(value: Enclosure) -> Interval:
    return _hull(arb(value)) if isinstance(value, fmpq) else value


def _hull(*balls: arb) -> Interval:
    if not all(ball.is_finite() for ball in balls):
        raise Unknown
    return Interval(min(ball.lower() for ball in balls), max(ball.upper() for ball in balls))
