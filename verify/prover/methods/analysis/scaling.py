"""A goal whose truth does not change when some variables are scaled together depends on their ratios alone."""

import itertools
from collections.abc import Mapping

from flint import arb, fmpq

from verify.exact import balls
from verify.kernel.syntax import Node, le
from verify.kernel.theorem import Theorem
from verify.prover.core.goals import Goal
from verify.prover.core.numeric import Numeric
from verify.prover.core.samples import BITS, Sample, leaves, samples
from verify.prover.methods.analysis import substitution

_MAX_LEAVES = 4
_TOLERANCE = 1e-20
_SCALE, _NUDGE = fmpq(3, 2), fmpq(4095, 4096)


def by_scaling(goal: Goal) -> Theorem | None:
    """Under a logarithm or in an exponent, take x/m or x·m in place of x, for a unit m that then drops out."""
    context, variables = goal.context, leaves(*goal.polynomial.atoms)
    if not goal.is_inequality or not 2 <= len(variables) <= _MAX_LEAVES or not samples(context):
        return None
    if any(it.op != "var" or it.args for it in variables):
        return None
    if not any(it.op in ("exp", "log") and it.free for it in goal.polynomial.atoms):
        return None
    gap, sample = Numeric(context.search, goal.polynomial.node), samples(context)[0]
    units = [it for it in variables if context.sign(it).strict]
    if any(_is_invariant(gap, sample, {it: 1}) for it in units):
        return None  # it is a factor
    units.sort(key=lambda unit: -sum(context.check(le(it, unit)) is not None for it in units))
    for unit, powers in itertools.product(units, _patterns(len(variables) - 1)):
        moved = {
            it: power for it, power in zip((it for it in variables if it is not unit), powers, strict=True) if power
        }
        if _is_invariant(gap, sample, {unit: 1} | moved):
            leaf, power = next(iter(moved.items()))
            return substitution.rescaled(goal, leaf, unit, power)
    return None


def _patterns(count: int) -> list[tuple[int, ...]]:
    return sorted(itertools.product((0, 1, -1), repeat=count), key=lambda it: sum(map(abs, it)))[1:]


def _is_invariant(gap: Numeric, sample: Sample, powers: Mapping[Node, int]) -> bool:
    """Whether the scaling multiplies the gap by one positive number, wherever the scaled variables are."""

    def growth(start: Sample) -> arb:
        return gap.at(start, {it: start.value(it) * _SCALE**power for it, power in powers.items()}) / gap.at(start)

    with balls.precision(BITS):
        here = growth(sample)
        nearby = (growth(sample.moved(it, sample.value(it) * _NUDGE)) for it in powers)
        return bool(here > 0) and all(abs(it / here - 1) < _TOLERANCE for it in nearby)
