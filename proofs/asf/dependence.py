"""Theorems 5.2 and 5.3 as printed, each with a search at which it fails, and two remarks on them.

The main text has the levels Q = {c, …, mc}, and the appendix adds 0.
"""

from fractions import Fraction
from math import comb
from typing import Any

from hypothesis import strategies as st
from verify.proofs.asf.inputs import (
    APPENDIX,
    GAPPED,
    LEVEL,
    MAIN_TEXT,
    blind,
    grows,
    numerator,
    relabelled,
    told,
)

from verify import Statement, Term, claim, each, log, named, number, sampled, total
from verify.asf import Experiment, Satisfactions, bound

ONE_VECTOR = blind(Satisfactions(3, 3, levels=[1, 2]))
PAST_THE_MIDDLE = blind(Satisfactions(3, 2, cap=1))


def denominator(experiment: Experiment, u: Fraction, symbol: str) -> Term:
    label = f"(H(𝒰_τ_k;|Ω|−1) − H(𝒰_τ_(k−{symbol});|Ω|−1))"
    latex = rf"H(\mathcal{{U}}_{{\tau_k; |\Omega|-1}}) - H(\mathcal{{U}}_{{\tau_{{k-{symbol}}}; |\Omega|-1}})"
    return relabelled(label, experiment.space.denominator(u), latex)


def theorem_5_2(experiment: Experiment, u: Fraction) -> Statement:
    success = relabelled("Pr(S(X) ≥ u)", experiment.success(u), r"\Pr(S(X) \ge u)")
    return success <= numerator(experiment) / denominator(experiment, u, "u")


def theorem_5_3(experiment: Experiment) -> Statement:
    space = experiment.space
    return experiment.mean <= named("c_m", space.cap) * numerator(experiment) / denominator(
        experiment, space.step, "c_0"
    )


def divides(experiment: Experiment, u: Fraction) -> bool:
    """Whether Δ(u) is finite and not zero, so that the printed bound is a number."""
    return experiment.space.completions(u) not in (0, experiment.space.completions(0))


def erratum(covers: str, witness: dict[str, Any], **domains: Any) -> Any:
    where = divides if "u" in domains else None
    return claim(covers, origin="printed", expect="refuted", witness=witness, where=where, **domains)


@erratum("asf:5.2", {"experiment": ONE_VECTOR, "u": 1}, experiment=MAIN_TEXT, u=LEVEL)
def success_bound_of_the_main_text(experiment: Experiment, u: Fraction) -> Statement:
    """Theorem 5.2 as the main text has it, with the levels Q = {c, …, mc}."""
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
    """Theorem 5.2 as the appendix has it, with the levels Q = {0, c, …, mc} and no condition on its denominator."""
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
    """Theorem 5.3 as the main text has it, with the levels Q = {c, …, mc}."""
    return theorem_5_3(experiment)


@erratum("asf:5.3", {"experiment": PAST_THE_MIDDLE}, experiment=APPENDIX)
def mean_bound_of_the_appendix(experiment: Experiment) -> Statement:
    """Theorem 5.3 as the appendix has it, with the levels Q = {0, c, …, mc} and no condition on its denominator."""
    return theorem_5_3(experiment)


@claim(
    "asf:5.2",
    origin="printed",
    expect="refuted",
    witness={"n": 5, "c": Fraction(1, 2)},
    where=lambda n, c: _blind_bound(n, c / 2) < 1,
    n=sampled(st.integers(3, 30), "3 to 30"),
    c=each((Fraction(1, 2), Fraction(1, 4))),
)
def finer_quantisation_lowers_the_bound(n: int, c: Fraction) -> Statement:
    """In §7: a finer quantisation lowers the bound.

    Here k = 1 and u = ½, with no cap and a blind search, and the step goes from c to c/2. The bounds are those
    of Theorem 5.2, and are below 1.
    """
    return _blind_bound(n, c / 2) <= _blind_bound(n, c)


def _blind_bound(n: int, step: Fraction) -> Term:
    space = Satisfactions(n, 1, step)
    entropy = -total(p * log(p) for p in space.law().values())
    return named("bound", entropy / space.denominator("1/2"), step)


@claim(
    "asf:5.2", "asf:5.3", expect="certified", where=lambda n, k: 2 * k < n, n=each(range(3, 13)), k=each(range(1, 6))
)
def binary_targets_are_the_levels_0_and_1(n: int, k: int) -> list[Statement]:
    """With k ≤ 5 targets among n ≤ 12 elements and p = k/n < ½, Theorems 5.2 and 5.3 divide by log((1−p)/p).

    That is Fano's inequality for a binary target. The sharp bounds on the probability and the mean then agree. The
    bounds are those that the commands print, for an information of 1/10 and an entropy of ½.
    """
    space, p = Satisfactions(n, k, cap=1), Fraction(k, n)
    found: Any = bound(space, 1, info="1/10", entropy="1/2", unit="nats")
    bounds = {"Theorem 5.2": found.theorem_5_2, "Theorem 5.3": found.theorem_5_3, "sharpened": found.sharpened_5_3}
    fano = number("3/5") / log((1 - p) / p)
    return [
        named("|τ_k|", space.count, latex=r"|\tau_k|") == comb(n, k),
        space.tail(1) == p,
        *(named(label, number(value)) == fano for label, value in bounds.items()),
        named("sharp", number(found.sharp)) == named("sharp mean", number(found.sharp_mean)),
    ]
