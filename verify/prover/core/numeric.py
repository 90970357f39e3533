"""Terms as quick functions of their leaves, in ball arithmetic. They steer the search, and prove nothing."""

import functools
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from flint import arb, fmpq

from verify.exact import balls
from verify.kernel.syntax import Node
from verify.prover.core.samples import BITS, Sample, is_leaf, leaves
from verify.prover.core.search import Search

UNDEFINED = arb("nan")
_OPERATIONS_IN_A_STEP = 60


class Numeric:
    """A term, compiled. Where it is undefined as written, such as at log 0, its value is not finite.

    A formula can be compiled too. Its value is True, False, or None if the balls leave it open.
    """

    def __init__(self, search: Search, node: Node, inputs: Sequence[Node] | None = None) -> None:
        self.search, self.inputs = search, leaves(node) if inputs is None else list(inputs)
        self._slots = {leaf: place for place, leaf in enumerate(self.inputs)}
        self._program: list[tuple[Callable[..., Any], list[int]]] = []
        self._result = self._compiled(node)
        search.spend(len(self._program) / 15)

    def _compiled(self, node: Node) -> int:
        if node not in self._slots:
            operation, args = _instruction(node)
            self._program.append((operation, [self._compiled(arg) for arg in args]))
            self._slots[node] = len(self.inputs) + len(self._program) - 1
        return self._slots[node]

    def __call__(self, *point: arb | fmpq, bits: int = BITS) -> Any:
        self.search.spend((5 + len(self._program)) * (1 + bits // 256) / _OPERATIONS_IN_A_STEP)
        with balls.precision(bits):
            values = list(map(arb, point))
            for operation, slots in self._program:
                values.append(operation(*[values[slot] for slot in slots]))
        return values[self._result]

    def at(self, sample: Sample, moved: Mapping[Node, arb | fmpq] | None = None, bits: int = BITS) -> Any:
        """At a sample, with other values for some of its leaves."""
        return self(*(moved[it] if moved and it in moved else sample.value(it) for it in self.inputs), bits=bits)

    def along(self, sample: Sample, leaf: Node) -> Callable[[fmpq, int], arb]:
        return lambda point, bits: self.at(sample, {leaf: point}, bits)


def sign(value: arb) -> int:
    """0 if the ball leaves it open."""
    return 1 if value > 0 else -1 if value < 0 else 0


def _instruction(node: Node) -> tuple[Callable[..., Any], Sequence[Node]]:
    if node.op == "number":
        return functools.partial(arb, node.data), ()
    if node.op == "pow" and node.args[1].op == "number":
        return functools.partial(_power, node.args[1].data), node.args[:1]
    if node.op in _OPERATIONS and not is_leaf(node):
        return _OPERATIONS[node.op], node.args
    value = Sample({}).at(node) if node.sort == "t" and not node.free else UNDEFINED
    return lambda: value if node.sort == "t" else None, ()


def _power(exponent: fmpq, base: arb) -> arb:
    if exponent.q == 1 and exponent.height_bits() < 32:
        return base * base if exponent == 2 else base**exponent.p
    if base.is_zero() and exponent > 0:
        return base
    return base.sqrt() if 2 * exponent == 1 else base ** arb(exponent)


def _choice(test: bool | None, then: arb, otherwise: arb) -> arb:
    return then.union(otherwise) if test is None else then if test else otherwise


def _junction(settled_by: bool, *truths: bool | None) -> bool | None:
    return settled_by if settled_by in truths else None if None in truths else not settled_by


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "pi": arb.pi,
    "add": lambda *terms: functools.reduce(operator.add, terms),
    "mul": lambda *factors: functools.reduce(operator.mul, factors),
    "div": operator.truediv,
    "pow": operator.pow,
    "neg": operator.neg,
    "abs": abs,
    "factorial": lambda x: (x + 1).gamma(),
    **{op: getattr(arb, op) for op in ("exp", "log", "sin", "cos", "atan", "floor", "lambertw", "min", "max")},
    "if": _choice,
    "le": lambda x, y: True if x <= y else False if x > y else None,
    "lt": lambda x, y: True if x < y else False if x >= y else None,
    "eq": lambda x, y: True if x == y else False if x != y else None,
    "integer": lambda x: True if x.is_integer() else None if x.contains_integer() else False,
    "and": functools.partial(_junction, False),
    "or": functools.partial(_junction, True),
    "implies": lambda premise, conclusion: _junction(True, None if premise is None else not premise, conclusion),
}
