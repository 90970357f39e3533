"""The setting of Theorems 5.2 and 5.3, for sets of any size: the chain S → F → X, and V = S(X).

τ is any finite set of vectors on Ω, whose entries s(t, x) are whole numbers of steps from 0 to M. Levels may be
missing. P(t, f) is the joint law of S and F. The query has the law query(f, x), and so depends on S through F alone.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from verify.proofs.asf.notation import Vector, drawn_law, from_zero, summed, weighted

from verify import (
    INTEGERS,
    NONNEGATIVE,
    SETS,
    Function,
    Indices,
    Statement,
    Term,
    distributions,
    indices,
    log,
    named,
    vectors,
)
from verify.asf import Satisfactions
from verify.claims.symbols import Symbolic
from verify.kernel.syntax import Node
from verify.lemmas.indicators import indicator

Cell = Callable[[Term, Term], Term]


@dataclass(frozen=True, eq=False)
class Chain:
    tau: Indices
    Omega: Indices
    F: Indices
    M: Term
    s: Function
    P: Function
    query: Function

    @property
    def levels(self) -> Indices:
        return indices(0, self.M)

    def over_cells(self, cell: Cell) -> Term:
        """The sum over the values (t, f) of S and F."""
        return self.F.sum(lambda f: self.tau.sum(lambda t: cell(t, f)))

    def prior(self, t: Term) -> Term:
        """𝒟, the law of S."""
        return named("𝒟", self.F.sum(lambda f: self.P(t, f)), t, latex=r"\mathcal{D}")

    def resource(self, f: Term) -> Term:
        """P_F."""
        return named("P_F", self.tau.sum(lambda t: self.P(t, f)), f)

    def reference(self, f: Term) -> Term:
        """The mass of a cell under 𝒰 ⊗ P_F."""
        return self.resource(f) / self.tau.size

    def holds(self, t: Term, x: Term, v: Term) -> Term:
        return indicator(self.s(t, x) == v)

    def holding(self, x: Term, v: Term) -> Term:
        """How many vectors hold the level v at the element x."""
        count = self.tau.sum(lambda t: self.holds(t, x, v))
        return named("count", count, x, v)

    def share(self, t: Term, f: Term, x: Term, v: Term) -> Term:
        """Pr(X = x, V = v | S = t, F = f)."""
        return self.query(f, x) * self.holds(t, x, v)

    def outcome(self, x: Term, v: Term) -> Term:
        """Pr(X = x, V = v)."""
        return named("P_XV", self.over_cells(lambda t, f: self.P(t, f) * self.share(t, f, x, v)), x, v, latex="P_{XV}")

    def queried(self, x: Term) -> Term:
        """Pr(X = x)."""
        return named("P_X", self.levels.sum(lambda v: self.outcome(x, v)), x)

    def law(self, v: Term) -> Term:
        """Pr(V = v)."""
        return named("P_V", self.Omega.sum(lambda x: self.outcome(x, v)), v)

    def success(self, U: Term) -> Term:
        chance = self.levels.sum(lambda v: indicator(v >= U) * self.law(v))
        return named("Pr(V ≥ U)", chance, latex=r"\Pr(V \ge U)")

    def mean(self, c: Term) -> Term:
        """q = E V, for the step c."""
        return named("q", c * self.levels.sum(lambda v: v * self.law(v)))

    def information_cell(self, t: Term, f: Term) -> Term:
        return weighted(self.P(t, f), log(self.P(t, f) / (self.prior(t) * self.resource(f))))

    def budget_cell(self, t: Term, f: Term) -> Term:
        return weighted(self.P(t, f), log(self.P(t, f) / self.reference(f)))

    def entropy_cell(self, x: Term, v: Term) -> Term:
        return weighted(self.outcome(x, v), log(self.queried(x) / self.outcome(x, v)))

    @property
    def information(self) -> Term:
        return named("I(S;F)", self.over_cells(self.information_cell))

    @property
    def divergence(self) -> Term:
        from_uniform = self.tau.sum(lambda t: weighted(self.prior(t), log(self.prior(t) * self.tau.size)))
        return named("D(𝒟‖𝒰)", from_uniform, latex=r"D(\mathcal{D} \| \mathcal{U})")

    @property
    def entropy(self) -> Term:
        return named("H(V|X)", summed([self.Omega, self.levels], self.entropy_cell), latex=r"H(V \mid X)")

    @property
    def budget(self) -> Term:
        return self.information + self.divergence

    @property
    def numerator(self) -> Term:
        return self.budget + self.entropy

    def has_the_shares(self, pi: Vector) -> Statement:
        """At each element, a share π(v) of the vectors hold the level v."""
        return self.Omega.all(lambda x: self.levels.all(lambda v: self.holding(x, v) == pi(v) * self.tau.size))


_PARTS: dict[str, Any] = {
    "tau": SETS,
    "Omega": SETS,
    "F": SETS,
    "M": INTEGERS,
    "s": vectors(over=("tau", "Omega")),
    "P": vectors(NONNEGATIVE, over=("tau", "F")),
    "query": distributions(over="Omega", given="F"),
}


@dataclass(frozen=True)
class Chains(Symbolic):
    """A value is given as a mapping from the names of a `Chain`'s parts."""

    def describe(self, name: str) -> str:
        return (
            "any finite set tau of vectors s(t, ·) on Omega with entries in 0 … M, any joint law P of S in tau and a"
            " resource F, and any law query(f, ·) of X given F; V = S(X), in steps"
        )

    def symbolic(self, name: str, earlier: Mapping[str, Any]) -> tuple[Chain, list[Statement]]:
        parts: dict[str, Any] = {}
        hypotheses = []
        for part, domain in _PARTS.items():
            parts[part], stated = domain.symbolic(part, parts)
            hypotheses += stated
        chain = Chain(**parts)
        on_the_levels = chain.tau.all(lambda t: chain.Omega.all(lambda x: chain.levels.has(chain.s(t, x))))
        return chain, [*hypotheses, on_the_levels, chain.over_cells(chain.P) == 1]

    def values(self, name: str, given: Any) -> dict[str, Node]:
        return {part: _PARTS[part].values(part, value)[part] for part, value in given.items()}

    def drawn(self, draw: random.Random, earlier: Mapping[str, Any]) -> dict[str, Any]:
        return drawn_chain(draw, draw.choice(SMALL_SPACES))

    def shown(self, name: str, point: Mapping[str, Node]) -> Any:
        return {part: domain.shown(part, point) for part, domain in _PARTS.items()}


CHAINS = Chains()

SMALL_SPACES = [
    Satisfactions(2, 1, cap=1),
    Satisfactions(3, 1, cap=1),
    Satisfactions(2, 2, cap=2),
    Satisfactions(2, 3, levels=[1, 2]),
    Satisfactions(3, 2, levels=[0, 2, 3]),
]


def drawn_chain(draw: random.Random, space: Satisfactions) -> dict[str, Any]:
    resources = draw.randint(1, 2)
    masses = drawn_law(draw, space.count * resources)
    return {
        "tau": space.count,
        "Omega": space.size,
        "F": resources,
        "M": int(space.cap / space.step),
        "s": [[value / space.step for value in vector] for vector in space],
        "P": [masses[t :: space.count] for t in range(space.count)],
        "query": [drawn_law(draw, space.size) for _ in range(resources)],
    }


def shares(space: Satisfactions) -> Vector:
    """π, on whole numbers of steps."""
    law = space.law()
    return from_zero([law.get(v * space.step, Fraction(0)) for v in range(int(space.cap / space.step) + 1)])


def with_its_shares(draw: random.Random) -> dict[str, Any]:
    space = draw.choice(SMALL_SPACES)
    return {"chain": drawn_chain(draw, space), "pi": shares(space)}
