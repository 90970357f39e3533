"""Comparing a sum with an integral: each term lies on one side of a difference, and the differences telescope."""

from __future__ import annotations

from collections.abc import Iterator

from flint import fmpq

from verify.kernel.syntax import ZERO, Node, le, make, subtrees
from verify.kernel.theorem import Theorem
from verify.prover.core import logic, solving
from verify.prover.core.atoms.step import by_law
from verify.prover.core.evidence import Evidence
from verify.prover.core.goals import Goal
from verify.prover.core.samples import sampled_signs
from verify.prover.core.series import is_smooth
from verify.prover.methods.analysis import mean_value
from verify.prover.methods.integers.generalising import replaced
from verify.prover.methods.integers.screening import fails_at_a_sample, seems_true
from verify.prover.methods.integers.telescoping import Summand, explicit_sums

_HEAD = 256  # of a sum between two numbers, so many terms are evaluated
_HALF = fmpq(1, 2)


def by_integral(goal: Goal) -> Theorem | None:
    context = goal.context
    atom = next((it for it in explicit_sums(goal) if goal.polynomial.degree(it) == 1 and not _is_short(it)), None)
    if atom is None or not goal.is_inequality or not is_smooth(atom.args[2]) or fails_at_a_sample(goal):
        return None
    slope = goal.polynomial.coefficients(atom)[1].node
    signs = (context.sign(slope).signs if context.sign(slope).direction else sampled_signs(context, slope)) - {0}
    for head in ((0, 1) if atom.free else (_HEAD,)) * (len(signs) == 1):
        summand = Summand.of(context, make("sum", context.normal(atom.args[0] + head).node, *atom.args[1:]))
        for antidifference in _antidifferences(summand):
            with context.search.share(0.6):
                if found := _compared(goal, atom, summand, antidifference, slope * min(signs), min(signs)):
                    return found
    return None


def _is_short(atom: Node) -> bool:
    low, high, _ = atom.args
    return not atom.free and (low.op != "number" or high.op != "number" or high.data - low.data <= 2 * _HEAD)


def _compared(goal: Goal, atom: Node, summand: Summand, guess: Node, weight: Node, side: int) -> Theorem | None:
    """The goal grows with the sum (1) or falls with it (−1), at the rate `weight`. The summand is that of its tail."""
    context, (low, high, terms), k = goal.context, atom.args, summand.index

    def at(index: Node) -> Node:
        return replaced(guess, k, index)

    each = le(*(summand.difference(guess), summand.entry)[::side])
    head = ZERO if summand.low is low else make("sum", low, context.normal(summand.low - 1).node, terms)
    rest = le(0, goal.polynomial.node + side * weight * (head + at(high + 1) - at(summand.low) - atom))
    rest = make(goal.formula.op, 0, context.normal(rest.args[1]).node)
    if not (seems_true(context, rest) and seems_true(summand.inside, each)):
        return None
    if (shown := goal.prove(rest)) is None or (sign := goal.prove(le(0, weight))) is None:
        return None
    if (
        summed := summand.summed(goal, each, guess, *filter(None, [_by_mean_value(goal, summand, guess, each)]))
    ) is None:
        return None
    gained = Evidence.of(summed)
    if head is not ZERO:
        if (split := by_law(context, "sum_splits", low, high, head.args[1], terms)) is None:
            return None
        gained += Evidence.of(split) * -side
    return goal.by(Evidence.of(shown) + Evidence.of(sign) * gained)


def _by_mean_value(goal: Goal, summand: Summand, guess: Node, each: Node) -> Theorem | None:
    """The rule of the rectangle holds if the summand is monotone, which is often plainer than the difference's sign."""
    k, inside = summand.index, summand.inside
    t = inside.fresh(each, goal.formula, stem="t")
    side = 1 if each.args[1] is summand.entry else -1
    curve, order = side * (summand.entry * t - replaced(guess, k, t)), logic.algebra(le(k, k + 1), 1)

    def within(closed: bool) -> mean_value.Prover:
        return lambda it: goal.prove(it, inside.assuming(mean_value.between(t, order.conclusion, closed=closed)))

    with inside.search.share(0.5):
        rising = None if inside.check(each) else mean_value.compared(t, curve, order, within(True), within(False))
    return rising and inside.conclude(each, Evidence.of(rising))


def _antidifferences(summand: Summand) -> Iterator[Node]:
    """The rules of the rectangle on either side, of the trapezium and of the midpoint; then the terms at the ends."""
    k, entry = summand.index, summand.entry
    if (integral := _antiderivative(summand)) is not None:
        yield from (integral, replaced(integral, k, k - 1), integral - entry / 2, replaced(integral, k, k - _HALF))
    yield from (k * replaced(entry, k, end) for end in (summand.high, summand.low))


def _antiderivative(summand: Summand) -> Node | None:
    """Of a power of a linear term, of its logarithm, and of the like. A guess counts if its slope is a multiple."""
    k, entry, context = summand.index, summand.entry, summand.interior
    inner = (it.args[it.op == "div"] for it in subtrees(entry) if it.op in ("div", "pow", "log"))
    lines = [it for it in inner if k.free <= it.free and not k.free <= solving.slope_of(it, k).free]
    for line in dict.fromkeys([*lines, k]):
        logarithm, area = make("log", line), entry * line
        for guess in (area, area * logarithm, area - line, area * logarithm * make("log", logarithm)):
            slope = context.normal(solving.slope_of(guess, k))
            if slope.top and not k.free <= (ratio := (context.normal(entry) * slope.inverse()).node).free:
                return context.normal(ratio * guess).node
    return None
