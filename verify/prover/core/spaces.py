"""The points at which hypotheses about vectors hold, as the image of free coordinates.

Bounds on single unknowns, totals such as Σp = 1 and some other equations hold by construction; the rest, by chance.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from verify.kernel.syntax import Node, make, range_of, subtrees
from verify.prover.core.batches import MAX_LISTED_RANGE, Array, Batch, Unsupported
from verify.prover.core.search import Search

# A coordinate beyond this puts its unknown on the end of its interval, where that is allowed.
EDGE = 36.0
_SPREADS = (0, 0.05, 0.5, 1, 1, 2, 5, 12)
_SHARE_ON_EDGES = 0.12
_MAX_COORDINATES = 400
_MAX_DEGREE = 8
_REACH = 4.4e5  # at the edge, the distance from a bound is about 1e-75


class End(NamedTuple):
    value: Node
    closed: bool


@dataclass
class Unknown:
    """A number, or a table with one axis for each argument."""

    name: str
    arity: int
    lows: list[End] = field(default_factory=list)
    highs: list[End] = field(default_factory=list)
    whole: bool = False
    total: Node | None = None  # the number to which it sums along its last axis
    length: int | None = None  # of its axes, if they are not those of a set of any size


class Repair(NamedTuple):
    """An equation is met by adding to an unknown or to its first entry, or by scaling one in which it has a degree."""

    equation: Node
    name: str
    move: Literal["shift", "first", "scale"]
    degree: int = 1


class Space:
    def __init__(self, search: Search, hypotheses: Sequence[Node], *others: Node) -> None:
        self.search, self.assumption = search, make("and", *hypotheses)
        whole = make("and", self.assumption, *(make("eq", it, it) if it.sort == "t" else it for it in others))
        highs = [high for _, high in ranges(whole)]
        self.sizes = tuple(dict.fromkeys(it.data for it in highs if it.op == "var" and not it.args))
        symbols = sorted(whole.free, key=lambda it: (it[1], it[0]))
        self.unknowns = {name: Unknown(name, arity) for name, arity in symbols if name not in self.sizes}
        if listed := [int(it.data.floor()) for it in highs if it.op == "number"]:
            if self.sizes or max(listed) > MAX_LISTED_RANGE:
                raise Unsupported
            for unknown in self.unknowns.values():
                unknown.length = max(listed)
        self.repeatable = len(self.sizes) == 1 and not _looks_at_indices(whole)
        self.repairs: list[Repair] = []
        for equation in [it for hypothesis in hypotheses for it in self._read(hypothesis)]:
            self.repairs += itertools.islice(self._repairs_for(equation), 1)

    def _read(self, formula: Node) -> Iterator[Node]:
        """Note what a hypothesis says of single unknowns, and yield its other equations."""
        if formula.op == "and":
            for part in formula.args:
                yield from self._read(part)
        elif range_of(formula):
            yield from self._read(formula.args[0].args[1])
        elif formula.op == "integer" and (unknown := self._entry(formula.args[0])):
            unknown.whole = True
        elif formula.op in ("le", "lt"):
            for place, side in enumerate(formula.args):
                other = formula.args[1 - place]
                if (unknown := self._entry(side)) and self._comes_before(other, unknown):
                    (unknown.lows if place else unknown.highs).append(End(other, formula.op == "le"))
        elif formula.op == "eq":
            summed, value = sorted(formula.args, key=lambda it: it.op != "sum")
            unknown = self._entry(summed.args[2].args[0]) if summed.op == "sum" else None
            if unknown and unknown.lows and value.op == "number" and value.data > 0:
                unknown.total = value
            elif not formula.loose:
                yield formula

    def _entry(self, node: Node) -> Unknown | None:
        """The unknown, if the term is any entry of it."""
        return self.unknowns.get(node.data) if node.op == "var" and all(it.op == "bound" for it in node.args) else None

    def _comes_before(self, node: Node, unknown: Unknown) -> bool:
        earlier = [*self.sizes, *itertools.takewhile(lambda name: name != unknown.name, self.unknowns)]
        return not node.loose and all(name in earlier for name, _ in node.free)

    def _repairs_for(self, equation: Node) -> Iterator[Repair]:
        batch = self.batch(np.random.default_rng(0).normal(size=(self.dimension(3), 4)), 3)
        mentioned = [it for it in self.unknowns.values() if (it.name, it.arity) in equation.free and it.total is None]
        for move, unknown in itertools.product(("shift", "scale", "first"), mentioned):
            if move == "shift" and unknown.arity and unknown.lows and not unknown.highs:
                continue
            repairs = [Repair(equation, unknown.name, move)]  # type: ignore[arg-type]
            if move == "scale":
                repairs = [repairs[0]._replace(degree=degree) for degree in range(1, _MAX_DEGREE)]
            yield from (it for it in repairs if _repaired(batch, it).truth(equation).any())

    def shape(self, unknown: Unknown, kinds: int) -> tuple[int, ...]:
        return (unknown.length or kinds,) * unknown.arity

    def dimension(self, kinds: int) -> int:
        """The last coordinates say how often each kind of outcome is repeated."""
        dimension = kinds + sum(int(np.prod(self.shape(it, kinds))) for it in self.unknowns.values())
        if dimension > _MAX_COORDINATES:
            raise Unsupported
        return dimension

    def drawn(self, draw: np.random.Generator, kinds: int, count: int) -> Array:
        """Coordinates at several scales, with some on the edges."""
        shape = self.dimension(kinds), count
        coordinates = draw.normal(size=shape) * draw.choice(_SPREADS, size=count)
        on_edge = draw.random(shape) < _SHARE_ON_EDGES * draw.integers(0, 3, size=count)
        return np.where(on_edge, (EDGE + 1) * draw.choice((-1, -1, 1), size=shape), coordinates)

    def batch(self, coordinates: Array, kinds: int, most_repeats: float = 1) -> Batch:
        count = coordinates.shape[1]
        with np.errstate(all="ignore"):
            repeats = np.rint(most_repeats ** np.clip(0.5 + coordinates[-kinds:] / 4, 0, 1))
            batch, start = Batch(self.search, {}, self.sizes, repeats), 0
            for unknown in self.unknowns.values():
                shape = self.shape(unknown, kinds)
                own = coordinates[start : (start := start + int(np.prod(shape)))].reshape((*shape, count))
                batch = batch.moved(unknown.name, _placed(batch, unknown, own))
        self.search.spend(len(self.unknowns) / 2)
        for repair in self.repairs:
            batch = _repaired(batch, repair)
        return batch


def repeat_coordinates(repeats: Array, most_repeats: float) -> Array:
    """Those at which a kind of outcome is repeated so often."""
    return 4 * np.log(repeats) / np.log(float(most_repeats)) - 2


def ranges(node: Node) -> Iterator[tuple[Node, Node]]:
    for part in subtrees(node):
        if part.op == "sum":
            yield part.args[0], part.args[1]
        elif ends := range_of(part):
            yield ends


def _looks_at_indices(node: Node) -> bool:
    """Whether it can tell apart two outcomes with the same entries."""
    if node.op == "var":
        return any(it.op != "bound" for it in node.args)
    if node.op == "forall":
        return bool(range_of(node)) and _looks_at_indices(node.args[0].args[1])
    return node.op == "bound" or any(map(_looks_at_indices, node.args))


def _placed(batch: Batch, unknown: Unknown, coordinates: Array) -> Array:
    lows, highs = ([batch.estimate(end.value).value for end in ends] for ends in (unknown.lows, unknown.highs))
    at_low = (coordinates < -EDGE) & all(end.closed for end in unknown.lows)
    at_high = (coordinates > EDGE) & all(end.closed for end in unknown.highs)
    if lows and highs and unknown.total is None:
        low, high = np.max(lows, axis=0), np.min(highs, axis=0)
        value = np.where(at_low, low, np.where(at_high, high, low + (high - low) / (1 + np.exp(-coordinates))))
    elif lows or highs:
        distance = np.exp(np.where(coordinates > EDGE, 0, coordinates + np.minimum(coordinates, 0) ** 5 / _REACH))
        distance = np.where(coordinates < -EDGE, 0 if (unknown.lows or unknown.highs)[0].closed else 1e-9, distance)
        value = np.max(lows, axis=0) + distance if lows else np.min(highs, axis=0) - distance
    else:
        value = np.where(abs(coordinates) > EDGE, coordinates > 0, np.sinh(coordinates))
    if unknown.total is not None:
        shares = value * batch.estimate(unknown.total).value / value.sum(axis=-2, keepdims=True)
        value = shares / batch.repeats if unknown.length is None else shares  # each kind spreads its share evenly
    return np.rint(value) if unknown.whole else value


def _repaired(batch: Batch, repair: Repair) -> Batch:
    value, (left, right) = batch.values[repair.name], sides(repair)
    with np.errstate(all="ignore"):
        if repair.move == "scale":
            ratio = batch.estimate(right).value / batch.estimate(left).value
            return batch.moved(repair.name, value * ratio ** (1 / repair.degree))
        step = np.ones(value.shape)
        if repair.move == "first" and value.ndim > 1:
            step[1:] = 0
        here, there = (it.estimate(right - left).value for it in (batch, batch.moved(repair.name, value + step)))
        return batch.moved(repair.name, value + step * here / (here - there))


def sides(repair: Repair) -> tuple[Node, Node]:
    """Those of its equation, with the unknown on the left."""
    left, right = repair.equation.args
    return (left, right) if any(name == repair.name for name, _ in left.free) else (right, left)
