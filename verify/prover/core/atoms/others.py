"""Sums, and functions that are only simplified at numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from verify.kernel.evaluation import exact_value
from verify.kernel.syntax import ONE, Node, eq
from verify.prover.core import logic, sums
from verify.prover.core.atoms.step import Step, by_law

if TYPE_CHECKING:
    from verify.prover.core.context import Context


def finite_sum(context: Context, node: Node) -> Step:
    low, high, summand = node.args
    if summand.args[0] is ONE:
        return Step(by_law(context, "sum_of_ones", low, high))
    return Step(sums.expansion(node))


def at_a_number(_: Context, node: Node) -> Step:
    value = exact_value(node.op, [node.args[0].data]) if node.args[0].op == "number" else None
    return Step(None if value is None else logic.evaluate(eq(node, value)))
