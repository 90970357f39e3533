"""One outcome of the set that a goal sums over: what is known there, what seems to hold there, and summing it."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from verify.kernel.syntax import (
    ONE,
    Node,
    applied,
    function,
    in_range,
    le,
    lt,
    make,
    mapped,
    range_of,
    substituted,
    subtrees,
    var,
)
from verify.kernel.theorem import Theorem
from verify.notation import text
from verify.notation.definitions import LAW
from verify.prover.core import convex, logic, sums
from verify.prover.core.batches import Array, Batch, Unsupported
from verify.prover.core.context import Context
from verify.prover.core.goals import Goal, Method
from verify.prover.core.search import MISSING_STEP
from verify.prover.core.spaces import Space
from verify.prover.methods.sums.masses import by_masses
from verify.prover.methods.sums.naming import Names, is_scalar, scalar_facts, sums_in

_POINTS, _FEWEST_POINTS = 900, 10
_KINDS, _MOST_REPEATS = 3, 5
_MAX_SUMS = 10
_TAME = 50
_MAX_REMARK = 300


class Draws(NamedTuple):
    """Points that meet the facts; and for each, one with the same reals but other vectors, off their totals."""

    points: Batch
    others: Batch
    faithful: bool  # whether every fact was met


class Cells:
    def __init__(self, context: Context, low: Node, high: Node, about: Node) -> None:
        self.context, self.low, self.high, self.about = context, low, high, about
        self.index = context.fresh(about, low, high)
        self.names = Names(context, self.index)
        self.member = logic.assume(in_range(self.index, low, high))
        symbols = make("and", *context.known).free
        examples = (convex.values_for(name, convex.GENERIC) for name in convex.convex_names(symbols))
        self._functions = {symbol: value for values in examples for symbol, value in values.items()}

    def under(self, context: Context) -> Cells:
        """The same outcome in a context with a few more comparisons. The samples stay."""
        if context is self.context:
            return self
        cells = Cells(context, self.low, self.high, self.about)
        cells.index, cells.names, cells.member, cells.draws = self.index, self.names, self.member, self.draws
        return cells

    def second(self) -> Cells:
        """Another outcome, whose entries get names of their own."""
        cells = Cells(self.context, self.low, self.high, self.about + self.index)
        cells.names, cells.draws = self.names, self.draws
        self.names.indices += [cells.index] * (cells.index not in self.names.indices)
        return cells

    def over_range(self, nodes: Sequence[Node]) -> list[Node]:
        return [it for it in nodes if it.op == "sum" and it.args[:2] == (self.low, self.high)]

    def summand(self, total: Node) -> Node:
        return applied(total.args[2], self.index)

    def total(self, summand: Node) -> Node:
        return make("sum", self.low, self.high, function(self.index, summand))

    def entries(self, node: Node) -> list[Node]:
        """Those of vectors, at the index."""
        return [it for it in subtrees(node) if it.op == "var" and self.index in it.args and not it.loose]

    @functools.cached_property
    def totals(self) -> list[Node]:
        """The sums whose values are known, such as Σp."""
        return self.over_range(list(self.context.solved))

    @functools.cached_property
    def facts(self) -> list[Theorem]:
        """What is known of every outcome, said of this one."""
        ranged = (it for it in self.context.universals if range_of(it.conclusion) == (self.low, self.high))
        instances = (logic.apply(logic.instance(it, self.index), self.member) for it in ranged)
        parts = (part for it in instances for part in _parts(it) if is_scalar(part.conclusion))
        return [it for it in parts if logic.is_comparison(it.conclusion) or self._excludes_something(it.conclusion)]

    def _excludes_something(self, formula: Node) -> bool:
        """Most clauses only say that a term is defined, and would be split on in vain."""
        return not self.draws.others.truth(substituted(formula, self._functions | self._first)).all()

    def facts_for(self, formula: Node) -> list[Theorem]:
        entries = set(self.entries(formula))
        for fact in self.facts:
            if logic.is_comparison(fact.conclusion) and not entries.isdisjoint(held := self.entries(fact.conclusion)):
                entries.update(held)
        own = [it for it in self.facts if set(self.entries(it.conclusion)) <= entries]
        about = make("and", formula, *(it.conclusion for it in own))
        return [*scalar_facts(self.context, sums_in(about), self.names.of(about).free), *own]

    def interior(self, node: Node, *conditions: Node) -> Context:
        """For guessing: the context of the names in which no mass is zero."""
        known = [self.names.of(it.conclusion) for it in self.facts_for(le(0, node))]
        comparisons = [it for it in known if it.op in ("le", "lt")]
        return self.names.assuming([*conditions, *(lt(*it.args) for it in comparisons if it.args[0] is not it.args[1])])

    def proved(self, goal: Goal, formula: Node, *given: Theorem) -> Theorem | None:
        """A formula about this outcome, as a question about real numbers."""
        about = make("and", formula, *(it.conclusion for it in given))
        named, entries = self.names.of(formula), [self.names.of(it) for it in self.entries(formula)]
        facts = [*self.facts_for(about), *given]
        return self.names.proved(facts, lambda it: by_masses(Goal(it, named, goal.depth), entries))

    def without_index(self, node: Node) -> Node:
        """For a reader: each entry goes by the name of its vector."""
        bare = {it: var(it.data) for it in self.entries(node)}
        return mapped(node, lambda it, _: not self.index.free <= it.free, lambda it, *_: bare.get(it))

    def remark_on(self, unproved: Node) -> None:
        shown = text(self.without_index(unproved))
        if len(shown) <= _MAX_REMARK:
            self.context.search.remark(MISSING_STEP, f"at each outcome, {shown}")

    def for_each(self, pointwise: Theorem) -> Theorem:
        return sums.for_all_indices(self.index, self.low, self.high, pointwise)

    def summed(self, pointwise: Theorem) -> Theorem:
        return sums.summed(self.for_each(pointwise), self.context.check)

    def below_sum(self, nonnegative: Theorem) -> Theorem:
        """From 0 ≤ a term, that the term is at most its sum."""
        summand = function(self.index, nonnegative.conclusion.args[1])
        law = logic.law("sum_exceeds_a_term", self.low, self.high, summand, self.index)
        return logic.apply(law, self.for_each(nonnegative), self.member)

    @functools.cached_property
    def draws(self) -> Draws:
        hypotheses = [self._concrete(it) for it in self.context.known if it.op != "and"]
        space = Space(self.context.search, hypotheses, self._concrete(self.about))
        draw, most = np.random.default_rng(0), _MOST_REPEATS if space.repeatable else 1
        coordinates, moved = (space.drawn(draw, _KINDS, _POINTS) for _ in range(2))
        reals = sum(not it.arity for it in space.unknowns.values())
        coordinates = np.where(abs(coordinates) > 12, coordinates * 9, coordinates)
        moved[:reals] = coordinates[:reals]
        points, others = (space.batch(np.clip(it, -40, 40), _KINDS, most) for it in (coordinates, moved))
        scale = np.exp(draw.normal(0, 2, _POINTS))
        for unknown in space.unknowns.values():
            if unknown.total is not None:
                others = others.moved(unknown.name, others.values[unknown.name] * scale)
        admitted, faithful = np.ones(_POINTS, dtype=bool), True
        for hypothesis in hypotheses:
            fewer = admitted & points.truth(hypothesis)
            admitted, faithful = (fewer, faithful) if fewer.sum() >= _FEWEST_POINTS else (admitted, False)
        return Draws(points.chosen(admitted), others.chosen(admitted), faithful)

    def _concrete(self, node: Node) -> Node:
        return substituted(node, self._functions)

    def seems_true(self, formula: Node) -> bool:
        """Of a formula about sums. A tie counts against it only where no entry is so extreme as to fake one."""
        points, concrete = self.draws.points, self._concrete(formula)
        tame = np.ones(len(points), dtype=bool)
        for sizes in map(abs, points.values.values()):
            tame &= ((sizes == 0) | ((sizes > 1 / _TAME) & (sizes < _TAME))).reshape(-1, len(points)).all(axis=0)
        margin = points.margin(concrete)
        return not ((margin < 0) | (tame & ~points.truth(concrete) & self._is_finite(concrete))).any()

    def _is_finite(self, comparison: Node) -> Array:
        return np.isfinite(self.draws.points.estimate(logic.gap(comparison)).value)

    def sampled(self, about: Node, *, own: bool = False, free: Sequence[Node] = ()) -> Sampled:
        """Values of the names at any outcome that the facts allow, or only at the `own` outcomes of the sums.

        The `free` variables are any positive numbers.
        """
        facts = [it.conclusion for it in self.facts if set(self.entries(it.conclusion)) <= set(self.entries(about))]
        points, named = self.draws.points, self.names.of(make("and", *facts))
        needed = named.free | self.names.of(about).free
        draw = np.random.default_rng(1)
        values = {**points.values, **{it.data: np.exp(draw.normal(0, 2, len(points))) for it in free}}
        for name, term in self.names.terms.items():
            if name.free <= needed:
                source = self.draws.others if self.index.free <= term.free and not own else points
                values[name.data] = source.estimate(substituted(term, self._functions | self._first)).value
        batch = Batch(points.search, values, points.sizes, points.repeats)
        return Sampled(batch.chosen(batch.truth(self._concrete(named))), lambda it: self._concrete(self.names.of(it)))

    @property
    def _first(self) -> dict[tuple[str, int], Node]:
        return {(self.index.data, 0): ONE}

    def seems_pointwise(self, formula: Node, *, own: bool = False, free: Sequence[Node] = ()) -> bool:
        return self.sampled(formula, own=own, free=free).holds(formula)


class Sampled(NamedTuple):
    batch: Batch
    translated: Callable[[Node], Node]

    def holds(self, formula: Node) -> bool:
        # A named sum has more rounding in it than the batch knows of.
        return bool((self.batch.margin(self.translated(formula)) >= -1e-9).all())

    def is_positive(self, node: Node, weight: Node) -> bool:
        """Whether the term is nowhere plainly zero where the weight is positive."""
        (value, error), (mass, _) = self.values(node), self.values(weight)
        return not ((mass > 1e-6) & (abs(value) <= error) & (error < 1e-12 * mass)).any()

    def values(self, node: Node) -> tuple[Array, Array]:
        return self.batch.estimate(self.translated(node))


def _parts(theorem: Theorem) -> Iterator[Theorem]:
    if theorem.conclusion.op == "and":
        for part in logic.parts(theorem):
            yield from _parts(part)
    else:
        yield theorem


def cells_of(context: Context, about: Node) -> Cells | None:
    """For the range of the first sum in a term, if the summands use their index for entries of vectors alone."""
    found = sums_in(about)
    if not 0 < len(found) <= _MAX_SUMS or LAW.free <= about.free:
        return None
    if ("cells", about) not in context.memo:
        cells = Cells(context, found[0].args[0], found[0].args[1], about)
        summands = [cells.summand(it) for it in cells.over_range(found)]
        varying = [*sums_in(*summands), *map(cells.names.of, summands)]
        context.memo["cells", about] = None if any(cells.index.free <= it.free for it in varying) else cells
    return context.memo["cells", about]


def is_refuted(context: Context, comparison: Node) -> bool:
    """Whether a sample refutes a comparison of sums."""
    cells = cells_of(context, logic.gap(comparison))
    with suppress(Unsupported, OverflowError):
        return cells is not None and cells.draws.faithful and not cells.seems_true(comparison)
    return False


def fails_somewhere(context: Context, about: Node, index: Node, formula: Node) -> bool:
    """Whether a sample refutes a formula about each index of the sums in a term."""
    cells = cells_of(context, about)
    with suppress(Unsupported, OverflowError):
        if cells is not None and len(cells.over_range(sums_in(about))) == len(sums_in(about)) and cells.draws.faithful:
            return not cells.seems_pointwise(substituted(formula, {(index.data, 0): cells.index}), own=True)
    return False


def about_sums(attempt: Callable[[Goal, Cells], Theorem | None], share: float) -> Method:
    """A method for the inequalities about sums of vectors that no sample refutes."""

    @functools.wraps(attempt)
    def guided(goal: Goal) -> Theorem | None:
        cells = cells_of(goal.context, goal.polynomial.node) if goal.is_inequality else None
        try:
            if cells is None or (cells.draws.faithful and not cells.seems_true(goal.reduced)):
                return None
            return attempt(goal, cells)
        except (Unsupported, OverflowError):
            return None

    return Method(guided, share, scalar=False)
