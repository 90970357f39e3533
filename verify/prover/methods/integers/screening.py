"""Goals at sample points, with their sums really added up. It spares the methods goals that are false."""

from verify.kernel.syntax import Node, make, var
from verify.prover.core.context import Context
from verify.prover.core.goals import Goal
from verify.prover.core.samples import samples
from verify.prover.core.series import Series

_STEPS = 120


def fails_at_a_sample(goal: Goal) -> bool:
    return is_refuted(goal.context, goal.reduced)


def is_refuted(context: Context, formula: Node) -> bool:
    facts = make("and", *(fact.theorem.conclusion for fact in context.facts))
    symbols = formula.free | facts.free
    if any(arity for _, arity in symbols):
        return False
    series = context.memo.setdefault("series", Series(context.search))
    for sample in samples(context):
        point = {var(name): sample.value(var(name)) for name, _ in symbols}
        with context.search.allowing(_STEPS):
            if series.at(formula, point) is False and series.at(facts, point):
                return True
    return False
