"""Atoms that choose between two values: if, abs, min and max."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

from verify.kernel.syntax import Node, eq, le, make, negation, var
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.atoms.step import Step

if TYPE_CHECKING:
    from verify.prover.core.context import Context


def choice(context: Context, node: Node) -> Step:
    test = node.args[0]
    settled = context.check(test) or context.check(negation(test))
    return Step(Theorem("branch", node, settled)) if settled else Step(questions=[test])


def candidates(atom: Node) -> list[Theorem]:
    """That abs and max are at least each of the two values that they choose between, and min is at most each."""
    return [logic.instance(lemma, *atom.args) for lemma in _candidates(atom.op)]


@functools.cache
def _candidates(op: str) -> list[Theorem]:
    names = [var("x")] if op == "abs" else [var("x"), var("y")]
    atom, definition = make(op, *names), logic.law(op, *names)
    chosen = definition.conclusion.args[1]
    test, lemmas = chosen.args[0], []
    gap = logic.gap(test)
    for value in chosen.args[1:]:
        goal, branches = le(atom, value) if op == "min" else le(value, atom), []
        for case, taken in zip((test, negation(test)), chosen.args[1:], strict=True):
            fact = logic.assume(case)
            form = 0 if taken is value else (2 if op == "abs" else 1) * (gap if case is test else -gap)
            branches.append(logic.algebra(goal, form, [fact], [definition, Theorem("branch", chosen, fact)]))
        theorem = logic.cases(logic.excluded_middle(test), *branches)
        for name in reversed(names):
            theorem = logic.generalize(name, theorem)
        lemmas.append(Theorem("lemma", f"the definition of {op}", theorem))
    return lemmas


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
