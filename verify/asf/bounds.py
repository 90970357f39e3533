"""Theorems 5.2 and 5.3 where they hold, the sharp bounds, and the least information that a success needs.

With V = S(X), the budget is B = I(S;F) + D_KL(𝒟‖𝒰), and the theorems' numerator is B + H(V|X).
"""

import math
from dataclasses import dataclass
from fractions import Fraction

from verify.asf.ceilings import impossibilities, lower_ceiling, mean_ceiling, success_ceiling
from verify.asf.counts import Oversized
from verify.asf.results import Result
from verify.asf.space import Satisfactions
from verify.asf.tilting import largest_mean, least_budget
from verify.asf.units import amount, exact_number, log_in, nats_per, surely
from verify.errors import InputError
from verify.exact.functions import maximum, minimum, number
from verify.exact.numbers import short_text
from verify.exact.quantity import Quantity, enclose
from verify.exact.terms import Term
from verify.generators.reading import generator
from verify.limits import DEFAULT_DIGITS, checked_digits

ENTROPY_CAVEAT = (
    "Theorems 5.2 and 5.3 hold here only for a search whose own H(S(X)|X) is at most the entropy given. There may be"
    " none, and information can raise that entropy. The sharp bounds do not depend on it."
)
CEILING_NOTE = (
    "The ceiling is lower than the sharp bound: under a prior with this divergence, no search passes it, even one that"
    " is told S. The sharp bound is reached only if more of the budget is divergence."
)


@dataclass(frozen=True, repr=False)
class Bounds(Result):
    """Upper bounds on Pr(V ≥ u) and on q = E V, beside what a blind query gets.

    `sharpened_5_3` is Theorem 5.3 with the step in place of the cap. `sharp` and `sharp_mean` are the least bounds that
    follow from the budget alone. `ceiling` and `ceiling_mean` follow from the divergence alone, and are None unless
    they are lower still. Without a threshold, what concerns the probability is None.
    """

    space: Satisfactions
    threshold: Fraction | None
    unit: str
    budget: Quantity
    entropy: Quantity
    blind: Quantity | None
    denominator: Quantity | None
    theorem_5_2: Quantity | None
    sharp: Quantity | None
    blind_mean: Quantity
    theorem_5_3: Quantity | None
    sharpened_5_3: Quantity | None
    sharp_mean: Quantity | None
    notes: tuple[str, ...]
    ceiling: Quantity | None = None
    ceiling_mean: Quantity | None = None

    def fields(self) -> list[tuple[str, object]]:
        fields: list[tuple[str, object]] = [
            ("problem", self.space),
            (f"budget I + D ({self.unit})", self.budget),
            (f"H(S(X)|X) ({self.unit})", self.entropy),
        ]
        if self.threshold is not None:
            event = f"Pr(S(X) ≥ {short_text(self.threshold)})"
            fields += [
                (f"denominator Δ ({self.unit})", self.denominator),
                (f"{event}, blind query", self.blind),
                *([(f"{event}, ceiling", self.ceiling)] if self.ceiling else []),
                (f"{event}, sharp bound", self.sharp),
                (f"{event}, Theorem 5.2", self.theorem_5_2),
            ]
        return [
            *fields,
            ("mean, blind query", self.blind_mean),
            *([("mean, ceiling", self.ceiling_mean)] if self.ceiling_mean else []),
            ("mean, sharp bound", "not computed" if self.sharp_mean is None else self.sharp_mean),
            ("mean, Theorem 5.3 sharpened", self.sharpened_5_3),
            ("mean, Theorem 5.3", self.theorem_5_3),
        ]


def bound(
    space: Satisfactions,
    threshold: object = None,
    *,
    info: object,
    divergence: object = 0,
    entropy: object = None,
    unit: str = "bits",
    digits: int = DEFAULT_DIGITS,
) -> Bounds:
    """Bound the success of every search whose I(S;F), D_KL(𝒟‖𝒰) and H(S(X)|X) are at most these, in this unit.

    Left out, the entropy is its largest possible value, so that the bounds hold whatever it is.
    """
    scale, digits = nats_per(unit), checked_digits(digits)
    supplied = amount(divergence, "divergence")
    budget = amount(info, "info") + supplied
    given = None if entropy is None else amount(entropy, "entropy")
    least = None if threshold is None else exact_number(threshold, "threshold")
    space.require_vectors()
    notes: list[str] = []

    def enclosed(term: Term | Fraction | None) -> Quantity | None:
        return None if term is None else enclose(term, digits)

    spread = _entropy(space, given, unit, notes)
    numerator = (budget + spread) * scale
    blind = denominator = on_probability = sharp = None
    if least is not None:
        blind = space.tail(least)
        sharp = blind if blind.exact in (0, 1) or budget.exact == 0 else generator("kl").tail(blind, budget * scale)
        if (level := _level(space, least, notes)) is not None:
            denominator, on_probability = _quotient(space, level, numerator, "5.2", notes)
    _, in_steps = _quotient(space, space.step, numerator, "5.3", notes)
    try:
        sharp_mean = enclosed(largest_mean(space, budget * scale))
    except Oversized:
        sharp_mean = None
        notes.append("The sharp bound on the mean is past the limit on work: too many levels, for these digits.")
    theorem_5_2, enclosed_sharp = enclosed(on_probability), enclosed(sharp)
    theorem_5_3, sharpened = (
        None if in_steps is None else enclose(factor * in_steps, digits) for factor in (space.cap, space.step)
    )
    # A sharp bound that only repeats what a blind query gets is exact, not vacuous.
    on_mean = None if space.highest == space.total / space.size else sharp_mean
    on_event = None if blind is None or blind.exact == 1 else enclosed_sharp
    notes += _vacuous({"Theorem 5.2": theorem_5_2, "The sharp bound on the probability": on_event}, Fraction(1))
    notes += _vacuous(
        {"Theorem 5.3": theorem_5_3, "The sharpened Theorem 5.3": sharpened, "The sharp bound on the mean": on_mean},
        space.highest,
    )
    ceiling = ceiling_mean = None
    if least is not None and enclosed_sharp is not None:
        ceiling = lower_ceiling(success_ceiling(space, least, supplied * scale), enclosed_sharp)
    if sharp_mean is not None and sharp_mean.upper > enclose(space.best_levels(1)[0]).upper:
        ceiling_mean = lower_ceiling(mean_ceiling(space, supplied * scale), sharp_mean)
    if ceiling or ceiling_mean:
        notes.append(CEILING_NOTE)
    notes += impossibilities(space, budget, given, unit)
    return Bounds(
        space=space,
        threshold=least,
        unit=unit,
        budget=enclose(budget, digits),
        entropy=enclose(spread, digits),
        blind=enclosed(blind),
        denominator=None if denominator is None else enclose(denominator / scale, digits),
        theorem_5_2=theorem_5_2,
        sharp=enclosed_sharp,
        blind_mean=enclose(space.total / space.size, digits),
        theorem_5_3=theorem_5_3,
        sharpened_5_3=sharpened,
        sharp_mean=sharp_mean,
        notes=tuple(notes),
        ceiling=ceiling,
        ceiling_mean=ceiling_mean,
    )


def least_information(
    space: Satisfactions,
    threshold: object = None,
    *,
    success: object = None,
    mean: object = None,
    divergence: object = 0,
    unit: str = "bits",
    digits: int = DEFAULT_DIGITS,
) -> Quantity:
    """The I(S;F) that a search needs for Pr(S(X) ≥ threshold) ≥ `success`, or for E S(X) ≥ `mean`; ∞ if none can.

    It is the least budget that suffices for some prior, less the `divergence` that the prior supplies. A given prior
    may need more, or put the success out of reach.
    """
    scale, supplied = nats_per(unit), amount(divergence, "divergence")
    if (success is None) == (mean is None):
        raise InputError("give either a wanted success or a wanted mean")
    space.require_vectors()
    if mean is not None:
        needed = least_budget(space, exact_number(mean, "mean"))
    elif threshold is None:
        raise InputError("a wanted success needs a threshold")
    else:
        wanted, blind = exact_number(success, "success"), space.tail(threshold)
        if not 0 <= wanted <= 1:
            raise InputError("success is a probability: it must be from 0 to 1")
        needed = number(0) if blind >= wanted else generator("kl").binary(number(wanted), blind)
    if needed.infinite:
        return enclose(needed, digits)
    return enclose(maximum(0, needed / scale - supplied), digits)


def _entropy(space: Satisfactions, given: Term | None, unit: str, notes: list[str]) -> Term:
    largest = log_in(unit, space.level_count)
    if given is None:
        return largest
    if surely(given > largest):
        count = short_text(space.level_count)
        notes.append(f"The entropy given is above its maximum, log {count}, in {unit}: the maximum is used.")
        return largest
    if surely(given < largest):
        notes.append(ENTROPY_CAVEAT)
    return minimum(given, largest)


def _level(space: Satisfactions, threshold: Fraction, notes: list[str]) -> Fraction | None:
    """The least multiple of the step that reaches the threshold: the event is the same."""
    level = math.ceil(threshold / space.step) * space.step
    if threshold <= 0:
        notes.append("Theorem 5.2 does not apply: every query reaches a threshold of 0 or less.")
    elif level > space.cap:
        notes.append(f"Theorem 5.2 does not apply: no query can pass the top level, {short_text(space.cap)}.")
    else:
        if level != threshold and space.regular:
            notes.append(f"The threshold is rounded up to the level {short_text(level)}, which is the same event.")
        return level
    return None


def _quotient(
    space: Satisfactions, level: Fraction, numerator: Term, theorem: str, notes: list[str]
) -> tuple[Term | None, Term | None]:
    """Δ(level), and numerator/Δ if the repaired theorem's hypotheses hold."""
    if not space.regular:
        notes.append(f"Theorem {theorem} does not apply: the levels are not 0, c, 2c, … without gaps.")
        return None, None
    whole, reduced = space.completions(0), space.completions(level)
    if not whole:
        notes.append(f"Theorem {theorem} does not apply: no element can be 0, so its denominator takes the log of 0.")
        return None, None
    denominator, shown = space.denominator(level), f"Δ({short_text(level)})"
    if not reduced:
        notes.append(f"In Theorem {theorem}, {shown} is infinite: no element reaches that level, and the bound is 0.")
        return denominator, number(0)
    if whole <= reduced:
        sign = "zero" if whole == reduced else "negative"
        notes.append(f"Theorem {theorem} does not apply: its denominator {shown} is {sign}.")
        return denominator, None
    return denominator, numerator / denominator


def _vacuous(bounds: dict[str, Quantity | None], limit: Fraction) -> list[str]:
    return [
        f"{name} is vacuous: no search can pass {short_text(limit)} anyway."
        for name, value in bounds.items()
        if value is not None and limit > 0 and value.upper >= enclose(limit, value.digits).lower
    ]
