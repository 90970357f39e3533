"""Comparing sums term by term: all the sums over one range are gathered under one sign, exchanging where needed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from verify.kernel.syntax import Node, applied, eq, le, lt, subtrees
from verify.kernel.theorem import Theorem
from verify.prover.core import logic, sums
from verify.prover.core.context import Context
from verify.prover.core.evidence import NONZERO, NULL
from verify.prover.core.goals import Goal
from verify.prover.core.polynomials import Polynomial, sum_of
from verify.prover.methods.sums.cells import fails_somewhere


@dataclass(frozen=True)
class Gathered:
    """A term is `rest` + Σ `entry`, by linearity and the `exchanges`. `inside` has the index in the range."""

    index: Node
    low: Node
    high: Node
    inside: Context
    entry: Node
    rest: Polynomial
    exchanges: tuple[Theorem, ...]

    def summed(self, context: Context, pointwise: Theorem) -> Theorem:
        return sums.summed(sums.for_all_indices(self.index, self.low, self.high, pointwise), context.check)


def gatherings(context: Context, value: Node) -> Iterator[Gathered]:
    """One for each range over which the term has a sum."""
    polynomial = sums.Ring().polynomial(value)
    ranges = (node.args[:2] for node in subtrees(*polynomial.atoms) if node.op == "sum")
    for low, high in dict.fromkeys(ends for ends in ranges if not any(end.loose for end in ends)):
        index, inside = context.inside(low, high, value)
        entries, rest, exchanges = [], polynomial, list[Theorem]()
        for atom in polynomial.atoms:
            if rest.degree(atom) and (pulled := _pulled(atom, low, high)):
                coefficient, rest = rest.divided(Polynomial.atom(atom))
                entries.append(coefficient.node * applied(pulled.conclusion.args[1].args[2], index))
                exchanges += [pulled] * (pulled.conclusion.args[1] is not atom)
        if entries:
            yield Gathered(index, low, high, inside, sum_of(entries), rest, tuple(exchanges))


def _pulled(node: Node, low: Node, high: Node) -> Theorem | None:
    """That a sum equals one whose outermost index runs over the given range."""
    if node.op != "sum":
        return None
    if node.args[:2] == (low, high):
        return logic.reflexive(node)
    index, body = sums.summand(node)
    ring = sums.Ring()
    for inner in ring.polynomial(body).atoms:
        if inner.op == "sum" and inner.args[:2] == (low, high) and len(ring.polynomial(body)) == 1:
            return sums.exchanged(node, index, ring.polynomial(body).divided(Polynomial.atom(inner))[0].node, inner)
    for inner in ring.polynomial(body).atoms:
        if len(ring.polynomial(body)) == 1 and (deeper := _pulled(inner, low, high)):
            factor, outermost = ring.polynomial(body).divided(Polynomial.atom(inner))[0].node, deeper.conclusion.args[1]
            lifted = logic.congruence(factor * inner, [None, deeper])
            equal = sums.of_equals(
                index, node.args[0], node.args[1], logic.chained(ring.algebra(eq(body, factor * inner)), lifted)
            )
            return logic.chained(equal, sums.exchanged(equal.conclusion.args[1], index, factor, outermost))
    return None


def by_terms(goal: Goal) -> Theorem | None:
    """The gathered summand has the goal's sign, or it simplifies; and then what is left follows."""
    if not goal.is_comparison or goal.signs == NONZERO:
        return None
    context = goal.context
    for value in dict.fromkeys([logic.gap(goal.formula), goal.polynomial.node]):
        for gathered in gatherings(context, value):
            with context.search.share(0.6):
                if found := _by_sign(goal, gathered) or _by_simplifying(goal, gathered):
                    return found
    return None


def _by_sign(goal: Goal, gathered: Gathered) -> Theorem | None:
    context, rest = goal.context, gathered.rest.node
    for relation in (eq,) if goal.signs == NULL else (le, lt) if goal.strict else (le,):
        if fails_somewhere(context, goal.polynomial.node, gathered.index, relation(0, gathered.entry)):
            continue
        needed = (eq if goal.signs == NULL else lt if goal.strict and relation is le else le)(0, rest)
        with context.search.share(0.3):
            left_over = goal.prove(needed)
        if left_over and (pointwise := goal.prove(relation(0, gathered.entry), gathered.inside)):
            larger = context.given(*gathered.exchanges, left_over, gathered.summed(context, pointwise))
            if found := larger.check(goal.formula):
                return found
    return None


def _by_simplifying(goal: Goal, gathered: Gathered) -> Theorem | None:
    """Inside the sum, the facts about each index may do away with an inner sum, a case or a quotient."""
    simpler = gathered.inside.normal(gathered.entry).node
    if _complexity(simpler) >= _complexity(gathered.entry):
        return None
    equation = gathered.summed(goal.context, gathered.inside.conclude(eq(gathered.entry, simpler)))
    return goal.using(*gathered.exchanges, equation)


def _complexity(node: Node) -> tuple[int, int]:
    parts = [part for part in subtrees(node) if part.op not in ("number", "add", "mul", "neg", "pow", "bound")]
    return sum(part.op == "sum" for part in parts), len(parts)
