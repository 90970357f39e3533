"""A joint law of S and F, searched by an algorithm: every term of Theorems 5.2 and 5.3, and the true success."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeVar

from verify.asf.bounds import ENTROPY_CAVEAT, Bounds, bound
from verify.asf.problems import Resource, SearchProblem, as_resource, vector_text
from verify.asf.results import Result, distribution
from verify.asf.searches import Search
from verify.asf.space import Satisfactions
from verify.asf.units import nats_per
from verify.caching import cached_property
from verify.errors import InputError
from verify.exact.functions import log, named, number, total
from verify.exact.numbers import rational, short_text
from verify.exact.quantity import Quantity, enclose
from verify.exact.terms import Term
from verify.generators.model import Generator
from verify.generators.reading import generator as read_generator
from verify.limits import DEFAULT_DIGITS

Key = TypeVar("Key", bound=Hashable)


class Experiment:
    """The chain S → F → X. `joint` lists (probability, s, F), and X is drawn from the search's P̄_F.

    The attributes are exact terms, in nats, for use in claims or with `enclose`; `compare` gives them all as numbers.
    """

    def __init__(self, space: Satisfactions, joint: Iterable[tuple[object, Any, Any]], search: Search) -> None:
        rows: list[tuple[Any, ...]] = [tuple(row) for row in joint]
        if any(len(row) != 3 for row in rows):
            raise InputError("each row of the joint law is (probability, satisfactions, resource)")
        chances = distribution((row[0] for row in rows), "the joint law")
        cells = []
        for index, (chance, (_, values, resource)) in enumerate(zip(chances, rows, strict=True), 1):
            vector = tuple(rational(value, f"row {index} of the joint law") for value in values)
            if vector not in space:
                raise InputError(f"row {index} of the joint law: its satisfactions do not have {space}")
            cells.append(((vector, as_resource(resource, space.size)), chance))
        self.space, self.search = space, search
        self._joint = _summed(cells)
        self._prior = _summed((vector, chance) for (vector, _), chance in self._joint.items())
        self._resources = _summed((resource, chance) for (_, resource), chance in self._joint.items())

    @cached_property
    def information(self) -> Term:
        """I(S;F)."""
        cells = self._joint.items()
        return named("I(S;F)", _mean_log((p, p / (self._prior[s] * self._resources[f])) for (s, f), p in cells))

    @cached_property
    def divergence(self) -> Term:
        """D_KL(𝒟‖𝒰): how far the prior is from uniform on τ_k."""
        value = _mean_log((p, p * self.space.count) for p in self._prior.values())
        return named("D(𝒟‖𝒰)", value, latex=r"D(\mathcal{D} \| \mathcal{U})")

    @cached_property
    def entropy(self) -> Term:
        """H(S(X)|X)."""
        queried = _summed((element, p) for (element, _), p in self._outcomes.items())
        return named("H(V|X)", _mean_log((p, queried[element] / p) for (element, _), p in self._outcomes.items()))

    @cached_property
    def law(self) -> dict[Fraction, Fraction]:
        """The law of V = S(X)."""
        return dict(sorted(_summed((value, p) for (_, value), p in self._outcomes.items()).items()))

    @property
    def mean(self) -> Term:
        """q = E V."""
        return named("q", sum(value * p for value, p in self.law.items()))

    def success(self, threshold: object) -> Term:
        """Pr(V ≥ u)."""
        least = rational(threshold, "threshold")
        return named("Pr(V ≥ u)", sum(p for value, p in self.law.items() if value >= least), latex=r"\Pr(V \ge u)")

    def budget(self, generator: str | Generator = "kl") -> Term:
        """B = D_f(P_SF ‖ 𝒰 ⊗ P_F). For KL it is the information plus the divergence."""
        reference = [self._resources[resource] / self.space.count for _, resource in self._joint]
        # The cells that the joint law misses all have the ratio 0, so they can be taken as one.
        masses, reference = [*self._joint.values(), Fraction(0)], [*reference, 1 - sum(reference, Fraction(0))]
        return named("B", read_generator(generator).divergence([*map(number, masses)], [*map(number, reference)]))

    def compare(self, threshold: object, unit: str = "bits", digits: int = DEFAULT_DIGITS) -> Comparison:
        """The true success beside the bounds."""
        scale = nats_per(unit)
        info, divergence, entropy = (term / scale for term in (self.information, self.divergence, self.entropy))
        bounds = bound(
            self.space, threshold, info=info, divergence=divergence, entropy=entropy, unit=unit, digits=digits
        )
        truths = {"information": info, "divergence": divergence, "success": self.success(threshold), "mean": self.mean}
        notes = tuple(note for note in bounds.notes if note != ENTROPY_CAVEAT)
        return Comparison(**{name: enclose(term, digits) for name, term in truths.items()}, bounds=bounds, notes=notes)

    @cached_property
    def _outcomes(self) -> dict[tuple[int, Fraction], Fraction]:
        """The law of (X, V)."""
        averaged = {resource: self._averaged(resource) for resource in self._resources}
        return _summed(
            ((element, vector[element]), p * mass)
            for (vector, resource), p in self._joint.items()
            for element, mass in enumerate(averaged[resource])
        )

    def _averaged(self, resource: Resource) -> tuple[Fraction, ...]:
        # An algorithm never sees s, so any vector gives the same P̄_F.
        return SearchProblem([0] * self.space.size, resource).run(self.search).averaged

    def __repr__(self) -> str:
        return f"Experiment({self.space}; {self._joint_text()}; {getattr(self.search, '__name__', self.search)})"

    def _joint_text(self) -> str:
        untold = all(resource == Resource() for resource in self._resources)
        told = all(resource == Resource(initial=vector) for vector, resource in self._joint)
        if not (untold or told) or len(set(self._prior.values())) > 1:
            return "; ".join(f"{short_text(p)}: S = {vector_text(s)}, F = {f}" for (s, f), p in self._joint.items())
        support = "" if len(self._prior) == self.space.count else f" on {', '.join(map(vector_text, self._prior))}"
        return f"S uniform{support}; {'F constant' if untold else 'F = S'}"


@dataclass(frozen=True, repr=False)
class Comparison(Result):
    """What a search achieves, and the `bounds` at its own information, divergence and entropy."""

    information: Quantity
    divergence: Quantity
    success: Quantity
    mean: Quantity
    bounds: Bounds
    notes: tuple[str, ...]

    def fields(self) -> list[tuple[str, object]]:
        problem, *rest = self.bounds.fields()
        return [
            problem,
            ("true probability", self.success),
            ("true mean", self.mean),
            (f"I(S;F) ({self.bounds.unit})", self.information),
            (f"D(𝒟‖𝒰) ({self.bounds.unit})", self.divergence),
            *rest,
        ]


def _summed(pairs: Iterable[tuple[Key, Fraction]]) -> dict[Key, Fraction]:
    sums: dict[Key, Fraction] = defaultdict(Fraction)
    for key, mass in pairs:
        if mass:
            sums[key] += mass
    return dict(sums)


def _mean_log(pairs: Iterable[tuple[Fraction, Fraction]]) -> Term:
    """Σ p·log(ratio), with one logarithm for each distinct ratio."""
    masses = _summed((ratio, p) for p, ratio in pairs if ratio != 1)
    return total(log(ratio) if p == 1 else p * log(ratio) for ratio, p in masses.items())
