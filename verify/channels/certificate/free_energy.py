"""Certificates of format 1, and their check. No solver code is used here.

For any channel W, F ≤ L(W) + I(W)/β. If Eₛ f*(λ(s) − βℓ(s,a) + μ(a)) ≤ μ(a) for every action, then F ≥ Eₛ λ/β:
Fenchel's inequality gives f(r) + βℓ·r ≥ (λ + μ)·r − f*(λ − βℓ + μ), and the mean of that under p·m is the claim.
A forbidden pair has r = 0, where this holds with f*(−∞) = −f(0).
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from verify.channels.certificate.format import FORMAT, Certificate, parse_certificate
from verify.channels.problem import Problem
from verify.errors import Undecided
from verify.exact.display import html_table
from verify.exact.functions import number, total
from verify.exact.numbers import exact_text, quoted
from verify.exact.quantity import Quantity, enclose
from verify.exact.terms import Term
from verify.generators.model import Generator


class Rejected(Exception):
    """The certificate is well formed, but does not prove what it says."""


@dataclass(frozen=True)
class Recheck:
    """`free_energy` is the enclosure that the certificate proves, if any. `reason` says why it is not `ok`.

    If `assumed_convex`, nothing is proved outright: the check holds on the assumption that the generator is convex.
    """

    ok: bool
    free_energy: Quantity | None
    reason: str | None
    notes: tuple[str, ...]
    assumed_convex: bool = False

    @property
    def outcome(self) -> str:
        return (
            "accepted" + ", assuming that f is convex" * self.assumed_convex if self.ok else f"rejected: {self.reason}"
        )

    def __bool__(self) -> bool:
        return self.ok

    def _repr_html_(self) -> str:
        rows = [("verdict", self.outcome), ("free energy F", self.free_energy)]
        return html_table(["certificate", ""], rows, "; ".join(self.notes))


def recheck(certificate: Mapping[str, Any]) -> Recheck:
    """Check a certificate, given as the object that its JSON spells. Raises `InputError` if it is malformed."""
    claim, proved = parse_certificate(certificate), None
    about = (*claim.problem.notes, *claim.generator.notes), claim.generator.assumed_convex
    try:
        lower, upper = _bounds(claim.problem, claim.generator, claim.beta, claim.channel, claim.dual)
        proved = replace(_enclosure(lower, upper, claim.digits), caveats=claim.generator.assumptions)
        _check_statement(claim, lower, upper)
    except Rejected as rejection:
        return Recheck(False, proved, str(rejection), *about)
    except Undecided as doubt:
        return Recheck(False, proved, f"one of its inequalities could not be confirmed: {doubt}", *about)
    return Recheck(True, proved, None, *about)


def certificate_of(
    problem: Problem, generator: Generator, beta: Fraction, channel: Any, dual: Any, digits: int
) -> dict[str, Any]:
    """The JSON object for a channel and a dual point, which states the enclosure that they prove."""
    return {
        "format": FORMAT,
        "problem": problem.to_json(),
        "generator": generator.name,
        "assumed_convex": generator.assumed_convex,
        "beta": exact_text(beta),
        "digits": digits,
        "channel": channel and [list(map(exact_text, row)) for row in channel],
        "dual": dual and {"lambda": list(map(exact_text, dual[0])), "mu": list(map(exact_text, dual[1]))},
        "free_energy": _enclosure(*_bounds(problem, generator, beta, channel, dual), digits).to_json(),
    }


def _bounds(problem: Problem, generator: Generator, beta: Fraction, channel: Any, dual: Any) -> tuple[Term, Term]:
    """For utilities, the loss is their negative, and the most U − I/β is minus the least L + I/β."""
    if channel is None:
        lower, upper = _infinite_bound(problem, generator), number(math.inf)
    else:
        lower, upper = _lower_bound(problem, generator, beta, *dual), _upper_bound(problem, generator, beta, channel)
    return (-upper, -lower) if problem.maximize else (lower, upper)


def _upper_bound(problem: Problem, generator: Generator, beta: Fraction, channel: Sequence[Sequence[Fraction]]) -> Term:
    for name, row in zip(problem.stimuli, channel, strict=True):
        if min(row) < 0 or sum(row) != 1:
            raise Rejected(f"the channel's row for {quoted(name)} is not a distribution")
    seen, terms = _seen(problem), []
    for a in range(problem.shape[1]):
        if marginal := sum(p * channel[s][a] for s, p in seen):
            terms += [p * channel[s][a] * number(problem.loss[s][a]) for s, p in seen if channel[s][a]]
            terms += [p * marginal / beta * generator.f(channel[s][a] / marginal) for s, p in seen]
    return total(terms)


def _lower_bound(
    problem: Problem, generator: Generator, beta: Fraction, multipliers: Sequence[Fraction], offsets: Sequence[Fraction]
) -> Term:
    seen = _seen(problem)
    for a in _usable(problem, generator):
        gains = ((p, multipliers[s] + offsets[a] - beta * number(problem.loss[s][a])) for s, p in seen)
        if not total(p * generator.conjugate(y) for p, y in gains) <= offsets[a]:
            raise Rejected(f"the dual point breaks the constraint of the action {quoted(problem.actions[a])}")
    return number(sum(p * multipliers[s] for s, p in seen) / beta)


def _infinite_bound(problem: Problem, generator: Generator) -> Term:
    usable = _usable(problem, generator)
    if all(any(problem.loss[s][a] < math.inf for a in usable) for s, _ in _seen(problem)):
        raise Rejected("it gives no channel, but one of finite F exists")
    return number(math.inf)


def _seen(problem: Problem) -> list[tuple[int, Fraction]]:
    return [(s, p) for s, p in enumerate(problem.prior) if p > 0]


def _usable(problem: Problem, generator: Generator) -> list[int]:
    """A channel of finite F cannot use an action that is forbidden everywhere, or anywhere when f(0) = ∞."""
    enough, seen = all if generator.at_zero.infinite else any, _seen(problem)
    return [a for a in range(problem.shape[1]) if enough(problem.loss[s][a] < math.inf for s, _ in seen)]


def _enclosure(lower: Term, upper: Term, digits: int) -> Quantity:
    """It carries no assumption, since a certificate states that in a field of its own."""
    if lower.exact == upper.exact:
        return replace(enclose(lower, digits), caveats=frozenset())
    return Quantity(enclose(lower, digits).lower, enclose(upper, digits).upper, digits)


def _check_statement(claim: Certificate, lower: Term, upper: Term) -> None:
    stated = claim.free_energy
    if claim.generator.assumed_convex and not claim.assumed_convex:
        raise Rejected("it does not say that the generator's convexity is only assumed")
    if not (stated["lower"] <= lower and upper <= stated["upper"]):
        raise Rejected("its channel and dual point do not prove the enclosure that it states")
    if not stated["lower"] <= stated["value"] <= stated["upper"]:
        raise Rejected("the value that it states lies outside its enclosure")
    if "exact" in stated and not (stated["exact"] <= lower and upper <= stated["exact"]):
        raise Rejected("its channel and dual point do not prove the exact value that it states")
