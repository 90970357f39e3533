"""The last step of a proof about sums: the goal follows from comparisons between them, as between any numbers."""

from collections.abc import Callable, Sequence

from verify.kernel.syntax import Node, make
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.context import Context
from verify.prover.core.evidence import Evidence
from verify.prover.core.goals import Goal
from verify.prover.methods.sums.cells import Cells
from verify.prover.methods.sums.isolating import at_bounds
from verify.prover.methods.sums.naming import scalar_facts, sums_in, within

Bounds = Sequence[tuple[Node, Theorem]]  # each sum, with a comparison that has it alone on one side


def _with_facts(goal: Goal, theorems: Sequence[Theorem]) -> Theorem | None:
    in_goal = all(
        it.conclusion.op == "eq" or any(side in goal.polynomial.atoms for side in it.conclusion.args) for it in theorems
    )
    with goal.context.search.share(0.2 if in_goal else 0.9):
        return goal.using(*theorems)


def scalar_step(goal: Goal, cells: Cells, facts: Sequence[Theorem], bounds: Callable[[], Bounds]) -> Theorem | None:
    """The bounds are worked out only if the facts are not plainly absurd."""
    names, formula = cells.names, cells.names.of(goal.reduced)
    about = make("and", goal.reduced, *(it.conclusion for it in facts))
    mentioned = [it for it in sums_in(about) if goal.context.normal(it).node is it]
    known = [*facts, *scalar_facts(goal.context, mentioned, names.of(about).free)]
    found = names.proved(known, lambda it: it.check(formula))
    if found is None:
        listed = [(names.of(total), logic.assume(names.of(it.conclusion)), it) for total, it in bounds()]

        def concluded(context: Context) -> Theorem | None:
            scalar = within(goal, context, formula)
            return at_bounds(scalar, [it[:2] for it in listed]) or _with_facts(scalar, [it[1] for it in listed])

        found = names.proved(known, concluded, [it[2] for it in listed])
    return found and goal.by(Evidence.of(found))
