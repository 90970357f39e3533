"""A goal that is quadratic in its sums is a sum over pairs of outcomes, as in Lagrange's identity."""

from verify.kernel.syntax import ONE, Node, le, make, substituted
from verify.kernel.theorem import Theorem
from verify.prover.core import sums
from verify.prover.core.evidence import Evidence
from verify.prover.core.goals import Goal
from verify.prover.core.polynomials import Polynomial, product_of, sum_of
from verify.prover.methods.sums.cells import Cells
from verify.prover.methods.sums.naming import sums_in


def by_pairs(goal: Goal, cells: Cells) -> Theorem | None:
    context, totals = goal.context, cells.over_range(sums_in(goal.polynomial.node))
    terms = []  # each coefficient, with the summands of the sums that it multiplies
    for monomial, coefficient in goal.polynomial.terms.items():
        rest = Polynomial.of_terms({tuple(it for it in monomial if it[0] not in totals): coefficient}).node
        terms.append((rest, [cells.summand(atom) for atom, power in monomial if atom in totals for _ in range(power)]))
    if goal.strict or any(sums_in(it) for it, _ in terms) or max(len(it) for _, it in terms) != 2:
        return None
    other = cells.second()
    weights = [(cells.summand(it), context.normal(it).node) for it in cells.totals]
    for weight, whole in [*weights, (ONE, cells.high + 1 - cells.low)]:
        padded = [(coefficient, [*summands, *[weight / whole] * 2][:2]) for coefficient, summands in terms]
        symmetric = sum_of(_both_ways(*term, cells.index, other.index) for term in padded)
        about = le(0, symmetric)
        with context.search.share(0.5):
            pointwise = cells.proved(goal, about, *other.facts_for(about)) if context.sign(whole).strict else None
        if pointwise:
            summed = sums.summed(cells.for_each(other.for_each(pointwise)))
            return goal.by(Evidence.of(summed) / Evidence.plain(2))
        if all(len(it) == 2 for _, it in terms):
            break
    return None


def _both_ways(coefficient: Node, summands: list[Node], index: Node, other: Node) -> Node:
    here, there = summands, [substituted(it, {(index.data, 0): other}) for it in summands]
    return product_of([coefficient, make("add", here[0] * there[1], here[1] * there[0])])
