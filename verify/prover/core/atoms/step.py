"""One step in simplifying an atom whose arguments are in normal form."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from verify.kernel.syntax import Node, eq
from verify.kernel.theorem import Theorem
from verify.prover.core import logic

if TYPE_CHECKING:
    from verify.prover.core.context import Context


class Step(NamedTuple):
    """An equation that replaces the atom, whose right side is then normalized. With none, the atom stays."""

    rewrite: Theorem | None = None
    questions: Sequence[Node] = ()  # what would let it go further
    power: Theorem | None = None  # for an atom that stays: atomⁿ = value


def waiting_for(context: Context, *formulas: Node) -> Step:
    """The atom stays, and asks about those of the formulas that are still open."""
    return Step(questions=[it for it in formulas if not context.check(it) and not context.absurd(logic.assume(it))])


def by_law(context: Context, name: str, *values: Node | int) -> Theorem | None:
    """A law's conclusion, if its premises are plain."""
    theorem = logic.law(name, *values)
    while theorem.conclusion.op == "implies":
        if (premise := context.check(theorem.conclusion.args[0])) is None:
            return None
        theorem = logic.apply(theorem, premise)
    return theorem


def through(context: Context, node: Node, equation: Theorem) -> Theorem:
    """That the atom equals the equation's right side. The left side is the atom, with its arguments rearranged."""
    pairs = zip(node.args, equation.conclusion.args[0].args, strict=True)
    same = [None if old is new else context.conclude(eq(old, new)) for old, new in pairs]
    return logic.chained(logic.congruence(node, same), equation) if any(same) else equation
