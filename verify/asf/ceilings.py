"""What the prior alone allows, and amounts of information that no search can have together.

No search does better than one that is told S and queries its best element. Under a prior within D of the uniform one,
the chance that the best element reaches a level is at most the KL tail of that chance under the uniform prior.
"""

from contextlib import suppress
from fractions import Fraction
from itertools import pairwise

from flint import arb

from verify.asf.counts import Oversized
from verify.asf.space import Satisfactions
from verify.asf.units import amount, exact_number, log_in, nats_per
from verify.exact import balls
from verify.exact.functions import total
from verify.exact.quantity import Quantity, enclose
from verify.exact.terms import Term
from verify.generators.reading import generator

_LEVELS_SUMMED = 32
_MAX_RENYI_LEVELS = 10_000
_SHOWN_DIGITS = 6


def success_ceiling(space: Satisfactions, threshold: Fraction, divergence: Term) -> Term:
    """A bound on Pr(V ≥ u) at any information, for a prior within `divergence` nats of the uniform one."""
    uniform = space.best_tail(threshold)
    return uniform if uniform.exact in (0, 1) or divergence.exact == 0 else generator("kl").tail(uniform, divergence)


def mean_ceiling(space: Satisfactions, divergence: Term) -> Term:
    """The same for E V: the best element's mean, as a sum of its tails. The last tail stands for those above it."""
    floor, *above = space.best_levels(_LEVELS_SUMMED)
    tops = [*above[:-1], space.highest] if above else []
    rises = (top - below for below, top in pairwise([floor, *tops]))
    return floor + total(rise * success_ceiling(space, it, divergence) for rise, it in zip(rises, above, strict=True))


def lower_ceiling(ceiling: Term, sharp: Quantity) -> Quantity | None:
    """The ceiling, if it is surely below the sharp bound."""
    if enclose(ceiling, _SHOWN_DIGITS).lower >= sharp.upper:
        return None
    enclosed = enclose(ceiling, sharp.digits)
    return enclosed if enclosed.upper < sharp.lower else None


def ceiling_below(
    space: Satisfactions, threshold: object, goal: str, wanted: object, divergence: object, unit: str
) -> Quantity | None:
    """The ceiling on the `success` or the `mean`, if it is below the one wanted."""
    supplied = amount(divergence, "divergence") * nats_per(unit)
    if goal == "mean":
        ceiling = mean_ceiling(space, supplied)
    else:
        ceiling = success_ceiling(space, exact_number(threshold, "threshold"), supplied)
    return lower_ceiling(ceiling, enclose(exact_number(wanted, goal), _SHOWN_DIGITS))


def impossibilities(space: Satisfactions, budget: Term, entropy: Term | None, unit: str) -> list[str]:
    """Notes on a budget and an entropy, in this unit, that cannot be those of any search."""
    notes = []
    most = enclose(log_in(unit, space.count), _SHOWN_DIGITS)
    if enclose(budget, _SHOWN_DIGITS).lower > most.upper:
        notes.append(
            f"These inputs cannot occur: I + D is at most log |τ_k| = {most.text()} {unit}, which it is when the"
            " resource tells S."
        )
    elif entropy is not None and space.level_count <= _MAX_RENYI_LEVELS:
        with suppress(Oversized), balls.precision(128):
            scale = nats_per(unit).ball()
            least = _least_entropy(space, budget.ball() * scale) / scale
            if entropy.ball() < least:
                notes.append(
                    f"These inputs cannot occur together: with this budget, every search has an H(S(X)|X) of at least"
                    f" {Quantity.of_ball(least).text(_SHOWN_DIGITS)} {unit}. Theorems 5.2 and 5.3 then bound no search."
                )
    return notes


def _least_entropy(space: Satisfactions, budget: arb) -> arb:
    """H(V|X) + B ≥ −E log π(V), which Donsker and Varadhan's inequality bounds below, for each θ > 0."""
    masses = list(space.law_balls().values())

    def at(theta: arb) -> arb:
        return -(budget + sum((mass ** (1 + theta) for mass in masses), arb(0)).log()) / theta - budget

    return balls.maximum(*(at(arb(4) ** power) for power in (-20, *range(-6, 3))))
