"""Formulas at sample points, with their sums really added up. It spares the methods goals that are false."""

from collections.abc import Iterator

from flint import fmpq

from verify.kernel.syntax import Node, make, var
from verify.prover.core.context import Context
from verify.prover.core.goals import Goal
from verify.prover.core.samples import samples
from verify.prover.core.series import Series

_STEPS = 120


def fails_at_a_sample(goal: Goal) -> bool:
    return not seems_true(goal.context, goal.reduced)


def seems_true(context: Context, formula: Node) -> bool:
    facts = make("and", *(fact.theorem.conclusion for fact in context.facts))
    symbols = formula.free | facts.free
    if any(arity for _, arity in symbols):
        return True
    if "series" not in context.memo:
        context.memo["series"] = Series(context.search)
    series = context.memo["series"]
    for point in _points(context, [var(name) for name, _ in sorted(symbols)]):
        with context.search.allowing(_STEPS):
            if series.at(formula, point) is False and series.at(facts, point):
                return False
    return True


def _points(context: Context, variables: list[Node]) -> Iterator[dict[Node, fmpq]]:
    """The samples; and since many a bound is worst at the start, one of them with each integer at its least."""
    points = [{it: sample.value(it) for it in variables} for sample in samples(context)]
    wholes = (it.conclusion.args[0] for it in context.integers)
    least = {it: fmpq(bound.value.ceil()) for it in wholes if (bound := context.bounds.get((it, -1)))}
    yield from points
    yield from (point | least for point in points[:1])
