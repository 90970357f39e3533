"""Atoms that choose between two values: if, abs, min and max."""

from __future__ import annotations

from typing import TYPE_CHECKING

from verify.kernel.syntax import Node, eq, le, negation
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.atoms.step import Step

if TYPE_CHECKING:
    from verify.prover.core.context import Context


def choice(context: Context, node: Node) -> Step:
    test = node.args[0]
    settled = context.check(test) or context.check(negation(test))
    return Step(Theorem("branch", node, settled)) if settled else Step(questions=[test])


def extreme(context: Context, node: Node) -> Step:
    """abs, min or max. At a tie its two values agree, so a weak inequality either way settles it."""
    definition = logic.law(node.op, *node.args)
    chosen = definition.conclusion.args[1]
    test, then, otherwise = chosen.args
    if holds := context.check(test):
        return Step(logic.chained(definition, Theorem("branch", chosen, holds)))
    if (reverse := context.check(le(*reversed(test.args)))) is None:
        return Step(questions=[test])
    tie = logic.assume(test)
    opposite = logic.algebra(le(logic.gap(test), 0), logic.gap(reverse), [reverse])
    multiple = {"abs": -2, "min": 1, "max": -1}[node.op]
    agree = logic.algebra(eq(then, otherwise), multiple * logic.gap(test), [tie, opposite])
    at_tie = logic.chained(Theorem("branch", chosen, tie), agree)
    beyond = Theorem("branch", chosen, logic.assume(negation(test)))
    return Step(logic.chained(definition, logic.cases(logic.excluded_middle(test), at_tie, beyond)))
