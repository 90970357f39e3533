"""Sums, and functions that are only simplified at numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flint import fmpq

from verify.kernel.evaluation import exact_value
from verify.kernel.syntax import ONE, Node, applied, eq, in_range, le, ne, number
from verify.kernel.theorem import Theorem
from verify.prover.core import logic, sums
from verify.prover.core.atoms.step import Step, by_law
from verify.prover.core.atoms.whole import shifted_sum
from verify.prover.core.evidence import Evidence

if TYPE_CHECKING:
    from verify.prover.core.context import Context

_MAX_UNROLLED_TERMS = 64


def finite_sum(context: Context, node: Node) -> Step:
    low, high, summand = node.args
    span = context.normal(high - low).value
    if span is not None and span < _MAX_UNROLLED_TERMS and (unrolled := _unrolled(context, node, span)):
        return Step(unrolled)
    if summand.args[0] is ONE:
        return Step(by_law(context, "sum_of_ones", low, high))
    expanded = sums.expansion(node)
    return Step(expanded) if expanded else shifted_sum(context, node)


def _unrolled(context: Context, node: Node, span: fmpq) -> Theorem | None:
    """A sum with a known number of terms: it is empty, or its one term, or its two halves."""
    low, high, summand = node.args
    if span < 0:
        return by_law(context, "empty_sum", low, high, summand)
    if span > 0:
        return by_law(context, "sum_splits", low, high, low + number((span / 2).floor()), summand)
    if (member := context.check(in_range(low, low, high))) is None:
        return None
    index = context.fresh(node)
    other, inside = ne(index, low), logic.parts(logic.assume(in_range(index, low, high)))
    not_above = context.conclude(le(index - low, 0), Evidence.of(inside[2]))
    same = logic.algebra(eq(index, low), -(index - low), [inside[1], not_above])
    vacuous = logic.from_contradiction(eq(applied(summand, index), 0), logic.apply(logic.assume(other), same))
    alone = sums.for_all_indices(index, low, high, logic.discharge(other, vacuous))
    return logic.apply(logic.law("sum_of_one_term", low, high, summand, low), alone, member)


def at_a_number(_: Context, node: Node) -> Step:
    value = exact_value(node.op, [node.args[0].data]) if node.args[0].op == "number" else None
    return Step(None if value is None else logic.evaluate(eq(node, value)))
