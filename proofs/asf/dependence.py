"""Theorems 5.2 and 5.3: success and expected satisfaction under dependence.

V = S(X). One inequality is behind both theorems: the numerator is at least the mean of log N(n,K)/N(n−1,K−V). With it,
each theorem for all priors, channels and searches follows from a comparison of integers at each level.
"""

from fractions import Fraction
from math import comb
from typing import Any

from hypothesis import strategies as st
from verify.proofs.asf.inputs import (
    ANY_LEVELS,
    APPENDIX,
    FUZZED,
    GAPPED,
    GROWING,
    LEVEL,
    MAIN_TEXT,
    SMALL,
    blind,
    grows,
    numerator,
    told,
)

from verify import Statement, Term, claim, each, log, minimum, named, number, sampled, total
from verify.asf import Experiment, Satisfactions, bound

ONE_VECTOR = blind(Satisfactions(3, 3, levels=[1, 2]))
PAST_THE_MIDDLE = blind(Satisfactions(3, 2, cap=1))


def theorem_5_2(experiment: Experiment, u: Fraction) -> Statement:
    return experiment.success(u) <= numerator(experiment) / experiment.space.denominator(u)


def theorem_5_3(experiment: Experiment, sharpened: bool = False) -> Statement:
    space = experiment.space
    factor = named("c", space.step) if sharpened else named("c_m", space.cap)
    return experiment.mean <= factor * numerator(experiment) / space.denominator(space.step)


def divides(experiment: Experiment, u: Fraction) -> bool:
    """Whether Δ(u) is finite and not zero, so that the printed bound is a number."""
    return experiment.space.completions(u) not in (0, experiment.space.completions(0))


def erratum(covers: str, witness: dict[str, Any], **domains: Any) -> Any:
    where = divides if "u" in domains else None
    return claim(covers, origin="printed", expect="refuted", witness=witness, where=where, **domains)


@erratum("asf:5.2", {"experiment": ONE_VECTOR, "u": 1}, experiment=MAIN_TEXT, u=LEVEL)
def success_bound_of_the_main_text(experiment: Experiment, u: Fraction) -> Statement:
    """Theorem 5.2 as the main text has it, with the levels c, …, mc."""
    return theorem_5_2(experiment, u)


@claim(
    "asf:5.2",
    origin="printed",
    expect="refuted",
    witness={"experiment": told(Satisfactions(4, 5, levels=[1, 2, 3])), "u": 2},
    where=lambda experiment, u: [grows(experiment.space, u), numerator(experiment) > 0],
    experiment=MAIN_TEXT,
    u=LEVEL,
)
def success_bound_of_the_main_text_when_positive(experiment: Experiment, u: Fraction) -> Statement:
    """Theorem 5.2 as the main text has it, even if its numerator and denominator are both positive."""
    return theorem_5_2(experiment, u)


@erratum("asf:5.2", {"experiment": PAST_THE_MIDDLE, "u": 1}, experiment=APPENDIX, u=LEVEL)
def success_bound_of_the_appendix(experiment: Experiment, u: Fraction) -> Statement:
    """Theorem 5.2 as the appendix has it, with the levels 0, c, …, Mc and no condition on its denominator."""
    return theorem_5_2(experiment, u)


@claim(
    "asf:5.2",
    origin="printed",
    expect="refuted",
    witness={"experiment": blind(Satisfactions(3, 7, levels=[0, 1, 3, 4, 7]), lambda s: s[0] == 3), "u": 1},
    where=lambda experiment, u: grows(experiment.space, u),
    experiment=GAPPED,
    u=LEVEL,
)
def success_bound_with_gaps_in_the_levels(experiment: Experiment, u: Fraction) -> Statement:
    """Theorem 5.2 as the appendix has it, for any multiples of c from 0, even if its denominator is positive."""
    return theorem_5_2(experiment, u)


@erratum("asf:5.3", {"experiment": ONE_VECTOR}, experiment=MAIN_TEXT)
def mean_bound_of_the_main_text(experiment: Experiment) -> Statement:
    """Theorem 5.3 as the main text has it, with the levels c, …, mc."""
    return theorem_5_3(experiment)


@erratum("asf:5.3", {"experiment": PAST_THE_MIDDLE}, experiment=APPENDIX)
def mean_bound_of_the_appendix(experiment: Experiment) -> Statement:
    """Theorem 5.3 as the appendix has it, with the levels 0, c, …, Mc and no condition on its denominator."""
    return theorem_5_3(experiment)


def surprise(space: Satisfactions, v: Fraction) -> Fraction:
    """N(n,K)/N(n−1,K−v), which is 1/π(v)."""
    return Fraction(space.count, space.completions(v))


@claim("asf:5.2", "asf:5.3", only_tested=FUZZED, examples=100, experiment=ANY_LEVELS)
def master_inequality(experiment: Experiment) -> Statement:
    """For any levels, I(S;F) + D_KL(𝒟‖𝒰) + H(V|X) ≥ Σᵥ Pr(V = v)·log N(n,K)/N(n−1,K−v)."""
    return numerator(experiment) >= total(p * log(surprise(experiment.space, v)) for v, p in experiment.law.items())


def _cheapest(space: Satisfactions, needed: Any) -> Term:
    margins = (number(surprise(space, v) / needed(v)) for v in space.law())
    return named("least ratio over the levels", minimum(*margins))


def _growth(space: Satisfactions, u: int) -> Fraction:
    """exp Δ(u)."""
    return Fraction(space.completions(0), space.completions(u))


@claim(
    "asf:5.2",
    expect="certified",
    where=lambda space, u: u <= space.cap and grows(space, u),
    space=SMALL,
    u=each(range(1, 5)),
)
def success_bound_level_by_level(space: Satisfactions, u: int) -> Statement:
    """If Δ(u) > 0, then N(n,K)/N(n−1,K−v) is at least exp Δ(u) at each level v ≥ u, and at least 1 below.

    By the master inequality, this is the repaired Theorem 5.2 for every prior, channel and search on these τ_k.
    """
    return _cheapest(space, lambda v: _growth(space, u) if v >= u else 1) >= 1


@claim(
    "asf:5.2",
    expect="certified",
    where=lambda space, u: u <= space.cap and space.completions(0) > space.completions(u) == 0,
    space=SMALL,
    u=each(range(1, 5)),
)
def success_is_impossible_at_an_infinite_denominator(space: Satisfactions, u: int) -> Statement:
    """If Δ(u) = ∞, then no element reaches u, and the bound 0 holds."""
    return (
        named("vectors whose first element reaches u", sum(map(space.completions, range(u, int(space.cap) + 1)))) == 0
    )


@claim(
    "asf:5.2",
    only_tested=FUZZED,
    examples=60,
    where=lambda experiment, u: grows(experiment.space, u),
    experiment=APPENDIX,
    u=LEVEL,
)
def success_bound_repaired(experiment: Experiment, u: Fraction) -> Statement:
    """Theorem 5.2 holds if the levels are exactly 0, c, …, Mc, u is one of them, and Δ(u) > 0."""
    return theorem_5_2(experiment, u)


@claim("asf:5.3", expect="certified", where=lambda space: grows(space, 1), space=SMALL)
def mean_bound_level_by_level(space: Satisfactions) -> Statement:
    """If Δ(c) > 0, then N(n,K)/N(n−1,K−v) is at least exp(Δ(c)·v/c) at each level v.

    By the master inequality, this is the sharpened Theorem 5.3, and so the repaired one, for every prior, channel and
    search on these τ_k.
    """
    return _cheapest(space, lambda v: _growth(space, 1) ** int(v)) >= 1


@claim("asf:5.3", only_tested=FUZZED, examples=40, experiment=GROWING)
def mean_bound_repaired(experiment: Experiment) -> Statement:
    """Theorem 5.3 holds if the levels are exactly 0, c, …, Mc and Δ(c) > 0."""
    return theorem_5_3(experiment)


@claim("asf:5.3", only_tested=FUZZED, examples=60, experiment=GROWING)
def mean_bound_sharpened(experiment: Experiment) -> Statement:
    """Under the same hypotheses the step c can replace the cap, which is M times sharper."""
    return theorem_5_3(experiment, sharpened=True)


@claim(
    "asf:5.2",
    origin="printed",
    expect="refuted",
    witness={"n": 5, "parts": 2},
    where=lambda n, parts: _blind_bound(n, Fraction(1, 2 * parts)) < 1,
    n=sampled(st.integers(3, 30), "3 to 30"),
    parts=each((2, 4)),
)
def finer_quantisation_lowers_the_bound(n: int, parts: int) -> Statement:
    """In §7: a finer quantisation lowers the bound.

    Here k = 1 and u = ½, with no cap and a blind search, and the step goes from 1/parts to half of that. The bounds
    are those of Theorem 5.2, and are below 1.
    """
    return _blind_bound(n, Fraction(1, 2 * parts)) <= _blind_bound(n, Fraction(1, parts))


def _blind_bound(n: int, step: Fraction) -> Term:
    space = Satisfactions(n, 1, step)
    entropy = -total(p * log(p) for p in space.law().values())
    return named("bound", entropy / space.denominator("1/2"), step)


@claim(
    "asf:5.2", "asf:5.3", expect="certified", where=lambda n, k: 2 * k < n, n=each(range(3, 13)), k=each(range(1, 6))
)
def binary_targets_are_the_levels_0_and_1(n: int, k: int) -> list[Statement]:
    """With k targets among n elements, both theorems are (B + H(V|X))/log((1−p)/p) for p = k/n, and q is Pr(V = 1).

    That is Fano's inequality for a binary target. The sharp bounds on the probability and the mean are then one.
    """
    space, p = Satisfactions(n, k, cap=1), Fraction(k, n)
    found: Any = bound(space, 1, info="1/10", entropy="1/2", unit="nats")
    fano = number("3/5") / log((1 - p) / p)
    return [
        number(space.count) == comb(n, k),
        space.tail(1) == p,
        *(number(value) == fano for value in (found.theorem_5_2, found.theorem_5_3, found.sharpened_5_3)),
        number(found.sharp) == number(found.sharp_mean),
    ]
