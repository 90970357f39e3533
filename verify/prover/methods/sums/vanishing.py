"""From sums back to their terms: none exceeds a sum of nonnegative terms, and all vanish if the sum does."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from verify.kernel.syntax import Node, eq, le
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.batches import Unsupported
from verify.prover.core.context import Context
from verify.prover.core.evidence import NONNEGATIVE, Evidence
from verify.prover.core.goals import Goal
from verify.prover.core.polynomials import Polynomial
from verify.prover.core.samples import leaves
from verify.prover.methods.sums.cells import cells_of
from verify.prover.methods.sums.lagrangian import Lagrangian
from verify.prover.methods.sums.multipliers import promising
from verify.prover.methods.sums.naming import sums_in


def by_terms_of_sums(goal: Goal) -> Theorem | None:
    """Bound each term by what bounds its sum: always if that is 0, and otherwise for a goal about one outcome."""
    context, found = goal.context, list[Theorem | None]()
    about_entries = bool(context.indices) and any(it.op == "var" and it.args for it in leaves(goal.formula))
    for fact, excess, bound in _upper_bounds(context):
        if (not bound or about_entries) and (not goal.is_comparison or _share_a_vector(goal.formula, excess)):
            key = "terms", fact, excess
            if key not in context.memo and not context.recalls(key):
                with suppress(Unsupported, OverflowError), context.search.share(0.4):
                    context.memo[key] = None
                    context.memo[key] = _for_each_term(goal, fact, excess, bound)
            found.append(context.memo.get(key))
    if about_entries:
        found += _below_their_sums(goal)
    if (larger := context.given(*filter(None, found))) is context:
        return None
    larger.memo["vanishing"] = True
    return goal.prove(goal.formula, larger)


def by_emptied_sums(goal: Goal) -> Theorem | None:
    """Where the terms of one sum vanish, those of another may have to, although that sum is known not to be 0."""
    context = goal.context
    if goal.is_comparison or not context.recalls("vanishing"):
        return None
    totals = (it for it in context.solved if it.op == "sum" and context.sign(it).strict)
    stated = (it.quotient.node for it in context.facts if 0 not in it.signs and not it.quotient.bottom)
    for value in (*stated, *totals):
        if len(sums_in(value)) == 1 and (cells := cells_of(context, value)):
            with suppress(Unsupported, OverflowError), context.search.share(0.4):
                summand = cells.summand(value) if value.op == "sum" else next(Lagrangian(cells, value).summands(), None)
                pointwise = summand and cells.proved(goal, eq(0, summand))
                if pointwise and (absurd := context.absurd(cells.summed(pointwise))):
                    return logic.from_contradiction(goal.formula, absurd)
    return None


def _below_their_sums(goal: Goal) -> Iterator[Theorem]:
    """For the sums in the goal whose terms are plainly nonnegative."""
    for total in sums_in(goal.polynomial.node):
        cells = cells_of(goal.context, total)
        if cells and goal.context.sign(total).direction > 0:
            nonnegative = goal.context.given(cells.member).check(le(0, cells.summand(total)))
            yield from filter(None, [nonnegative and cells.for_each(cells.below_sum(nonnegative))])


def _share_a_vector(first: Node, second: Node) -> bool:
    return any(arity for _, arity in first.free & second.free)


def _upper_bounds(context: Context) -> Iterator[tuple[Theorem, Node, Polynomial]]:
    """Each fact about sums, as a term in which every monomial has a sum, and a bound on it that has none."""

    def parted(polynomial: Polynomial) -> tuple[Node, Polynomial]:
        plain = {it: value for it, value in polynomial.terms.items() if not sums_in(*(atom for atom, _ in it))}
        return (polynomial - Polynomial.of_terms(plain)).node, -Polynomial.of_terms(plain)

    for atom, (solution, _) in context.solved.items():
        if sums_in(atom) and not (value := context.normal(atom)).bottom:
            yield solution, *parted(Polynomial.atom(atom) - value.top)
            if value.top.value and sum(bool(arity) for _, arity in atom.free) > 1:  # a mean may be at an end
                for side in (1, -1):
                    yield solution, ((Polynomial.atom(atom) - value.top) * side).node, Polynomial.constant(0)
    for fact in context.facts:
        if fact.signs == NONNEGATIVE and not fact.quotient.bottom and sums_in(fact.quotient.node):
            yield fact.theorem, *parted(-fact.quotient.top)


def _for_each_term(goal: Goal, fact: Theorem, excess: Node, bound: Polynomial) -> Theorem | None:
    if (cells := cells_of(goal.context, excess)) is None:
        return None
    lagrangian = Lagrangian(cells, excess)
    summand = next((it for it, own in promising(lagrangian) if not own), None)
    if summand is None or (nonnegative := cells.proved(goal, le(0, summand))) is None:
        return None
    below = cells.below_sum(nonnegative)
    whole = goal.context.check(le(below.conclusion.args[1], bound.node))
    if whole is None:
        return None
    evidence = Evidence.of(below) + Evidence.of(whole)
    return cells.for_each(
        logic.both(nonnegative, logic.algebra(le(summand, bound.node), evidence.form, evidence.facts))
    )
