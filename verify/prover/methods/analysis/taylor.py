"""Taylor's formula as a lower bound on a short interval, where plain interval arithmetic loses too much."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator

from flint import fmpq

from verify.exact import balls
from verify.kernel.evaluation import Evaluator, Unknown, decided
from verify.kernel.syntax import ZERO, Node, Rejected, forall, implies, le, number
from verify.kernel.theorem import Theorem
from verify.prover.core import logic, scanning
from verify.prover.core.evidence import Evidence
from verify.prover.core.goals import Goal
from verify.prover.core.solving import replaced, slope_of
from verify.prover.methods.analysis import mean_value

_MAX_SIZE = 6000


def derivatives(goal: Goal, leaf: Node) -> Iterator[Node]:
    """The goal's polynomial and its derivatives, for as long as they are of a size to work with."""
    found = goal.polynomial.node
    while found.size <= _MAX_SIZE and not goal.context.search.exhausted:
        yield found
        found = goal.context.normal(slope_of(found, leaf)).node
        goal.context.search.spend(min(found.size, _MAX_SIZE) / 10)


def polynomial(known: list[Node], leaf: Node, start: Node, last: Node) -> Node:
    """Taylor's, in Horner's form, from the known derivatives and a number in place of the next."""
    result = last
    for order, derivative in reversed(list(enumerate(known))):
        result = replaced(derivative, leaf, start) + (leaf - start) * result * fmpq(1, order + 1)
    return result


class Expansion:
    """The goal's polynomial and its derivatives, on the interval between two bounds of its one variable."""

    def __init__(self, goal: Goal, leaf: Node, derivatives: list[Node], bounds: tuple[Theorem, Theorem]) -> None:
        self.goal, self.leaf, self.derivatives = goal, leaf, derivatives
        self.cost = 2 + sum(min(it.size, _MAX_SIZE) for it in derivatives) / 15
        self.t, self.start, self.least = (goal.context.fresh(goal.formula, stem=stem) for stem in ("t", "a", "m"))
        self.lowest = bounds[0].conclusion.args[0]
        self.lemma = self._lemma()

    @staticmethod
    def of(goal: Goal, order: int, leaf: Node, bounds: tuple[Theorem, Theorem]) -> Expansion | None:
        found = list(itertools.islice(derivatives(goal, leaf), order + 1))
        expansion = Expansion(goal, leaf, found, bounds) if len(found) > order else None
        return expansion if expansion and expansion.lemma else None

    def _polynomial(self, start: Node, least: Node) -> Node:
        return polynomial(self.derivatives[:-1], self.leaf, start, least)

    def _lemma(self) -> Theorem | None:
        """For any a up to x, and any m below the last derivative from a to x, the polynomial is below the goal.

        For as t moves from a to x, the polynomial about t rises, and it ends at the goal's value.
        """
        goal, t = self.goal, self.t
        above, order = logic.assume(le(self.lowest, self.start)), logic.assume(le(self.start, self.leaf))
        closed = logic.assume(mean_value.between(t, order.conclusion, closed=True))
        last = replaced(self.derivatives[-1], self.leaf, t)
        bounded = logic.assume(forall(t, implies(closed.conclusion, le(self.least, last))))
        context = goal.context.given(above, order, closed)

        def rising(formula: Node) -> Theorem:
            power = len(self.derivatives) - 2
            excess = Evidence.of(logic.apply(logic.instance(bounded, t), closed))
            distance = Evidence.of(logic.parts(closed)[1]) ** power
            return context.conclude(formula, excess * distance * fmpq(1, math.factorial(power)))

        try:
            value = self._polynomial(t, self.least)
            theorem = mean_value.compared(t, value, order, lambda formula: goal.prove(formula, context), rising)
        except Rejected:  # the normal forms at t are not those at x
            return None
        if theorem is None:
            return None
        theorem = logic.algebra(le(theorem.conclusion.args[0], self.derivatives[0]), logic.gap(theorem), [theorem])
        for premise in (bounded, order, above):
            theorem = logic.discharge(premise.conclusion, theorem)
        return logic.generalize(self.start, logic.generalize(self.least, theorem))

    def _positive(self, start: fmpq, least: fmpq) -> Node:
        return Node(self.goal.formula.op, (ZERO, self._polynomial(number(start), number(least))))

    def remainder(self, low: fmpq, high: fmpq, bits: int) -> fmpq | None:
        """A lower bound for the last derivative, if the formula proves the goal on this interval."""
        self.goal.context.search.spend(self.cost)
        box = {self.leaf: (low, high)}
        with balls.precision(bits):
            try:
                found = Evaluator(box).value(self.derivatives[-1])
            except Unknown:
                return None
        if (least := found if isinstance(found, fmpq) else scanning.rational(found.low)) is None:
            return None
        least = scanning.plain_between(least - abs(least) / 16, least) if least else least
        return least if decided(self._positive(low, least), bits, box) else None

    def theorem(self, below: Theorem, above: Theorem, least: fmpq, bits: int) -> Theorem:
        """The goal's normal form, between two bounds."""
        self.goal.context.search.spend(2 * self.cost)
        t, start, end = self.t, below.conclusion.args[0], above.conclusion.args[1]
        closed = mean_value.between(t, below.conclusion, closed=True)
        after, before = logic.parts(logic.assume(closed))
        before = logic.algebra(le(t, end), logic.gap(before) + logic.gap(above), [before, above])
        last = le(least, replaced(self.derivatives[-1], self.leaf, t))
        bounded = logic.generalize(t, logic.discharge(closed, Theorem("evaluate", last, bits, (after,), (before,))))
        instance = logic.instance(logic.sure(self.lemma), start, least)
        lower = logic.apply(instance, logic.evaluate(le(self.lowest, start)), below, bounded)
        positive = Theorem("evaluate", self._positive(start.data, least), bits, (below,), (above,))
        return logic.algebra(self.goal.reduced, logic.gap(lower) + logic.gap(positive), [lower, positive])
