"""Closed forms of sums whose terms are differences: powers, geometric and rational terms, and their products."""

from __future__ import annotations

import functools
from dataclasses import dataclass

from verify.kernel.syntax import (
    Node,
    applied,
    eq,
    function,
    implies,
    integer,
    le,
    make,
    ne,
    subtrees,
    total,
    var,
)
from verify.kernel.theorem import Theorem
from verify.prover.core import logic, sums
from verify.prover.core.context import Context
from verify.prover.core.evidence import Evidence
from verify.prover.core.goals import Goal, Method, prove
from verify.prover.core.polynomials import Polynomial, Quotient, sum_of
from verify.prover.core.search import Search
from verify.prover.methods import splitting
from verify.prover.methods.integers import induction, recurrences
from verify.prover.methods.integers.generalising import mentions, replaced


@dataclass(frozen=True)
class Summand:
    """`inside` has the index in the range."""

    low: Node
    high: Node
    index: Node
    entry: Node
    inside: Context

    @staticmethod
    def of(context: Context, node: Node) -> Summand:
        index, inside = context.inside(*node.args[:2], node)
        return Summand(node.args[0], node.args[1], index, applied(node.args[2], index), inside)

    @functools.cached_property
    def interior(self) -> Context:
        """Where the next index is in the range too, and no base of a power vanishes. It serves for guesses alone."""
        powers = (it for it in subtrees(self.entry) if it.op == "pow" and self.index.free <= it.args[1].free)
        return self.inside.assuming(le(self.index + 1, self.high), *(ne(it.args[0], 0) for it in powers))

    def ratio(self, value: Node) -> Quotient | None:
        """Of the value at the next index to that at this one."""
        here = self.interior.normal(value)
        following = self.interior.normal(replaced(value, self.index, self.index + 1))
        return following * here.inverse() if here.top else None

    def difference(self, value: Node) -> Node:
        return replaced(value, self.index, self.index + 1) - value

    def summed(self, goal: Goal, comparison: Node, antidifference: Node, *known: Theorem) -> Theorem | None:
        """The sum of a comparison, of which one side is the difference of the other term and so telescopes."""
        closed = logic.instance(telescope(), function(self.index, antidifference), self.low, self.high)
        if (ordered := goal.prove(closed.conclusion.args[0])) is None:
            return None
        if (each := goal.prove(comparison, self.inside.given(*known))) is None:
            return None
        summed = sums.summed(sums.for_all_indices(self.index, self.low, self.high, each))
        equation = logic.apply(closed, ordered)
        return logic.rewritten(
            summed, equation, functools.partial(replaced, summed.conclusion, equation.conclusion.args[0])
        )


@functools.cache
def telescope() -> Theorem:
    a, b, k = map(var, "abk")
    ordered = make("and", integer(a), integer(b), le(a, b + 1))
    closed = eq(total(k, a, b, var("T", k + 1) - var("T", k)), var("T", b + 1) - var("T", a))
    theorem = prove(Context(Search([Method(induction.by_induction, scalar=False)])), implies(ordered, closed))
    return Theorem("lemma", "a telescoping sum", functools.reduce(_for_all, (b, a, var("T", k)), logic.sure(theorem)))


def _for_all(theorem: Theorem, symbol: Node) -> Theorem:
    return logic.generalize(symbol, theorem)


def explicit_sums(goal: Goal) -> list[Node]:
    """Those of the goal's sums whose terms are given by a formula."""
    atoms = (it for it in subtrees(*goal.polynomial.atoms) if it.op == "sum" and not it.loose)
    return [it for it in atoms if not any(arity for _, arity in it.free)]


def with_value(goal: Goal, atom: Node, equation: Theorem) -> Theorem | None:
    """The goal, with the atom replaced by what an equation that is linear in it makes of it."""
    context = goal.context
    gap = context.normal(logic.gap(equation))
    if gap.top.degree(atom) != 1:
        return None
    slope = Quotient(gap.top.coefficients(atom)[1], gap.bottom)
    if slope.value is None:
        return goal.using(equation)
    value = (Quotient(Polynomial.atom(atom)) - gap * (1 / slope.value)).node
    solved = context.conclude(eq(value, atom), Evidence.of(equation) * (1 / slope.value))
    formula = goal.formula if mentions(goal.formula, atom) and len(explicit_sums(goal)) == 1 else goal.reduced
    template = functools.partial(replaced, formula, atom)
    found = goal.prove(template(value))
    return found and logic.rewritten(found, solved, template)


def by_telescoping(goal: Goal) -> Theorem | None:
    """One sum, or else all those over one range, as 1/k and −1/(k + 1) telescope only together."""
    atoms = explicit_sums(goal)
    for atom in atoms:
        summand = Summand.of(goal.context, atom)
        if (antidifference := _antidifference(summand)) is not None:
            return _closed(goal, atom, summand, antidifference)
    for ends in dict.fromkeys(it.args[:2] for it in atoms):
        together = [it for it in atoms if it.args[:2] == ends and goal.polynomial.degree(it) == 1]
        weights = [goal.polynomial.coefficients(it)[1] for it in together]
        ratios = [Quotient(it) * Quotient(weights[0]).inverse() for it in weights]
        if len(together) > 1 and not any(atom.op == "sum" for it in ratios for atom in it.atoms):
            index, inside = goal.context.inside(*ends, goal.formula)
            entry = sum_of(ratio.node * applied(it.args[2], index) for ratio, it in zip(ratios, together, strict=True))
            summand = Summand(ends[0], ends[1], index, entry, inside)
            if (antidifference := _antidifference(summand)) is not None:
                return _closed(goal, together[0], summand, antidifference)
    return None


def _antidifference(summand: Summand) -> Quotient | None:
    summand.inside.search.spend(10)
    ratio = summand.ratio(summand.entry)
    multiplier = ratio and recurrences.gosper(ratio, summand.index)
    return multiplier and multiplier * summand.inside.normal(summand.entry)


def _closed(goal: Goal, atom: Node, summand: Summand, antidifference: Quotient) -> Theorem | None:
    if (question := open_question(goal, summand, antidifference)) is not None:
        return splitting.on(goal, question)
    equation = summand.summed(goal, eq(summand.entry, summand.difference(antidifference.node)), antidifference.node)
    return equation and with_value(goal, atom, equation)


def open_question(goal: Goal, summand: Summand, value: Quotient) -> Node | None:
    """Whether the range is empty, or a divisor that the closed form brings in vanishes."""
    context = goal.context
    divisors = (ne(it.node, 0) for it in value.bottom if not summand.index.free <= it.free)
    questions = (le(summand.low, summand.high + 1), *divisors)
    return next((it for it in questions if not context.check(it) and not context.absurd(logic.assume(it))), None)
