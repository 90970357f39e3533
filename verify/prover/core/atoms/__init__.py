"""The laws by which atoms are simplified, by operation."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from verify.kernel.syntax import Node
from verify.prover.core.atoms import angles, arctangents, choices, others, powers, whole
from verify.prover.core.atoms.step import Step

if TYPE_CHECKING:
    from verify.prover.core.context import Context

_BY_OPERATION: dict[str, Callable[[Context, Node], Step]] = {
    "if": choices.choice,
    "abs": choices.extreme,
    "min": choices.extreme,
    "max": choices.extreme,
    "log": powers.logarithm,
    "exp": powers.exponential,
    "pow": powers.power,
    "sum": others.finite_sum,
    "sin": angles.sine_or_cosine,
    "cos": angles.sine_or_cosine,
    "atan": arctangents.arctangent,
    "lambertw": others.at_a_number,
    "floor": whole.floor,
    "factorial": whole.factorial,
}


def simplified(context: Context, node: Node) -> Step:
    return _BY_OPERATION[node.op](context, node) if node.op in _BY_OPERATION else Step()
