"""Trying a statement at points, and keeping what the kernel confirms about them."""

import functools
from collections.abc import Mapping
from typing import NamedTuple

from verify.kernel.evaluation import decided
from verify.kernel.guards import Rejected
from verify.kernel.meaning import reading, value
from verify.kernel.syntax import ONE, Node
from verify.kernel.theorem import Theorem
from verify.kernel.verdict import Point, Statement, Verdict
from verify.prover.core import logic
from verify.prover.core.context import Context
from verify.prover.core.goals import prove
from verify.prover.core.search import Search
from verify.prover.witnesses import runs

_PRECISIONS = (96, 1024)
_HIGH_PRECISION = 1 << 14
_STEPS_FOR_A_TIE = 3000


class Example(NamedTuple):
    point: Point
    theorem: Theorem


class Trial:
    def __init__(self, statement: Statement, search: Search) -> None:
        self.statement, self.search = statement, search
        self.example: Example | None = None
        self.refutation: Verdict | None = None
        self.undefined_at: Point | None = None
        self._tried: set[Point] = set()

    @functools.cached_property
    def domain(self) -> Context:
        """The context of the hypotheses."""
        return Context(self.search).assuming(self.statement.assumption())

    @property
    def settled(self) -> bool:
        """Whether no proof can be found any more."""
        return self.refutation is not None or self.undefined_at is not None

    def examine(self, values: Mapping[str, Node]) -> bool:
        """Whether the point is a witness. A symbol that is given no value is 1 everywhere."""
        point = tuple((name, values.get(name) or constant(arity)) for name, arity in sorted(self.statement.free))
        if self.refutation is None and point not in self._tried:
            self._tried.add(point)
            try:
                self._examine(point, self.statement.at(point))
            except Rejected:
                return False
        return self.refutation is not None

    def _examine(self, point: Point, instance: Statement) -> None:
        if any(it.sort == "t" and self._truth(value(it).defined) is False for _, it in point):
            return  # it is no point
        assumption, goal = instance.assumption(), reading(instance.goal)
        self.search.spend(5 + min(assumption.size + goal.true.size, 5000) / 3)
        if self._truth(assumption) is False:
            return
        if self.example is None and (met := self.confirmed(assumption)):
            self.example = Example(point, met)
        if self._truth(goal.defined) is False:
            if self.undefined_at is None and self.confirmed(assumption):
                self.undefined_at = point
        elif self._truth(goal.true) is not True and (fails := self.confirmed(instance.failure())):
            self.refutation = Verdict(self.statement, None, point, fails)

    def _truth(self, formula: Node) -> bool | None:
        return decided(runs.shortened(formula), _PRECISIONS[0])

    def confirmed(self, formula: Node) -> Theorem | None:
        return runs.Runs(self._evaluated).proved(formula)

    def _evaluated(self, formula: Node) -> Theorem | None:
        """By evaluation, part by part. An exact tie, or a fact about a function, is left to the prover."""
        for bits in _PRECISIONS:
            if (truth := decided(formula, bits)) is not None:
                return logic.evaluate(formula, bits) if truth else None
        self.search.spend(20)
        if formula.op == "and":
            parts = []
            for part in formula.args:
                if (theorem := self._evaluated(part)) is None:
                    return None
                parts.append(theorem)
            return logic.both(*parts)
        with self.search.share(at_most=_STEPS_FOR_A_TIE) if self.example else self.search.allowing(_STEPS_FOR_A_TIE):
            context = Context(self.search)
            if (found := context.check(formula)) or context.absurd(logic.assume(formula)):
                return found
            if found := prove(context, formula):
                return found
        self.search.spend(200)
        return logic.evaluate(formula, _HIGH_PRECISION) if decided(formula, _HIGH_PRECISION) else None


def constant(arity: int, value: Node = ONE) -> Node:
    for _ in range(arity):
        value = Node("lambda", (value,))
    return value
