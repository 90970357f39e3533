"""The paper's notation for a channel on sets of any size, and the first steps of every proof about one.

Masses may be zero. A cell of weight zero adds nothing to a mean, whatever it holds.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from verify import Statement, Term, distributions, named, vectors
from verify.claims.model import call_by_name
from verify.claims.symbols import Sets
from verify.claims.writing import Proof
from verify.exact.binders import Indices, for_all, implies
from verify.exact.terms import Operand
from verify.kernel.theorem import Theorem
from verify.lemmas.any_generator import (
    NEYMAN,
    PEARSON,
    STEEP_AT_BOTH_ENDS,
    Convex,
    Generators,
    Vector,
    bracketed,
    either,
    said_as,
)

Matrix = Callable[[Term, Term], Term]
Entries = Callable[[Term, Term], Operand]


class _SmallSets(Sets):
    """Sets of any size, whose examples are small: a hedge holds sums three deep."""

    def drawn(self, draw: random.Random, earlier: Mapping[str, Any]) -> int:
        return draw.choice((1, 2, 2, 2, 2, 3))


SETS = _SmallSets()
# Any generator, with examples that are differentiable.
SMOOTH_GENERATOR = Generators((PEARSON, NEYMAN, STEEP_AT_BOTH_ENDS))

# The stimuli, the actions, the prior p(s) and the channel W(s,a), which is the paper's W(a|s).
ROWS = distributions(over="A", given="S")
CHANNEL: dict[str, Any] = {"S": SETS, "A": SETS, "p": distributions(over="S"), "W": ROWS}
MATRIX, PER_STIMULUS, PER_ACTION = vectors(over=("S", "A")), vectors(over="S"), vectors(over="A")

_LATEX = {
    "⟨": r"\langle ",
    "⟩": r"\rangle ",
    "⊗": r"_\otimes ",
    "ₛ": "_s ",
    "*": "^*",
    "′": "'",
    "Δ": r"\Delta ",
    "Φ": r"\Phi ",
    "β": r"\beta ",
    "η": r"\eta ",
    "λ": r"\lambda ",
    "δ": r"\delta ",
    "ℓ̂": r"\hat\ell ",
    "ℓ": r"\ell ",
    "‖": r"\|",
    "−": "-",
    "≥": r"\ge ",
    "√r": r"\sqrt{r}",
    "²": "^2",
    "₀": "_0",
    "μ": r"\mu ",
    "ln": r"\ln",
    "_adv": r"_{\mathrm{adv}}",
    "_pop": r"_{\mathrm{pop}}",
}


def called(label: str, value: Operand, *arguments: Operand) -> Term:
    """The value under one of the paper's names."""
    latex = label
    for symbol, command in _LATEX.items():
        latex = latex.replace(symbol, command)
    return named(label, value, *arguments, latex=latex)


def of_channel(hypotheses: Callable[..., Any]) -> Callable[..., Any]:
    """Hypotheses as a function of `channel`, and of any of the claim's variables."""

    def where(**variables: Any) -> Any:
        channel = Joint(*(variables[name] for name in CHANNEL))
        return call_by_name(hypotheses, {**variables, "channel": channel})

    return where


@dataclass(frozen=True, eq=False)
class Joint:
    """A prior and a channel. `mark` tells the names of a second channel from those of the first."""

    S: Indices
    A: Indices
    p: Vector
    W: Matrix
    mark: str = ""

    def rival(self, rows: Matrix, mark: str = "′") -> Joint:
        return replace(self, W=lambda s, a: bracketed(rows(s, a)), mark=mark)

    def everywhere(self, statement: Callable[[Term, Term], Statement | Iterable[Statement]]) -> Statement:
        return self.A.all(lambda a: self.S.all(lambda s: statement(s, a)))

    def total(self, entry: Matrix) -> Term:
        return self.A.sum(lambda a: self.S.sum(lambda s: entry(s, a)))

    def prior_mean(self, values: Vector) -> Term:
        """Eₛ."""
        return self.S.sum(lambda s: self.p(s) * values(s))

    def mean(self, values: Entries) -> Term:
        """⟨·⟩, under the joint law p·W."""
        return self.total(lambda s, a: self.p(s) * self.W(s, a) * values(s, a))

    def product_mean(self, values: Entries) -> Term:
        """E⊗, under the product law p·m."""
        return self.total(lambda s, a: self.p(s) * self.m(a) * values(s, a))

    def m(self, a: Term) -> Term:
        """The marginal, equation (2)."""
        return called(f"m{self.mark}", self.prior_mean(lambda s: self.W(s, a)), a)

    def r(self, s: Term, a: Term) -> Term:
        """The likelihood ratio. That of an unused action never counts."""
        return called(f"r{self.mark}", either(self.m(a) == 0, 0, self.W(s, a) / self.m(a)), s, a)

    def cell_is_finite(self, f: Convex, s: Term, a: Term) -> Statement:
        return (self.W(s, a) > 0) | (self.p(s) == 0) | (self.m(a) == 0) | f.finite_at_zero

    def is_finite(self, f: Convex) -> Statement:
        return said_as(f"I{self.mark} is finite", self.everywhere(lambda s, a: self.cell_is_finite(f, s, a)))

    def information(self, f: Convex) -> Term:
        """I = E⊗ f(r), equation (5). It is infinite if a cell of positive weight needs an infinite f(0)."""

        def cell(s: Term, a: Term) -> Term:
            return f.infinite_unless(self.cell_is_finite(f, s, a), self.p(s) * self.m(a) * f(self.r(s, a)))

        return called(f"I{self.mark}", self.total(cell))

    def mean_divergence(self, f: Convex, reference: Vector, name: str) -> Term:
        """Eₛ D_f(W(·|s)‖q), for a reference q."""

        def row(s: Term) -> Term:
            divergence = f.real.divergence(self.A, lambda a: self.W(s, a), reference)
            return f.infinite_unless(self.row_is_finite(f, reference, s), self.p(s) * divergence)

        return called(f"Eₛ D_f(W‖{name})", self.S.sum(row))

    def row_is_finite(self, f: Convex, reference: Vector, s: Term) -> Statement:
        return implies(self.p(s) > 0, self.A.all(lambda a: f.is_finite(self.W(s, a), reference(a))))

    def correction(self, f: Convex, a: Term) -> Term:
        """G(a) = Eₛ ψ(r), equation (10)."""
        return called("G", self.prior_mean(lambda s: f.psi(self.r(s, a))), a)

    def hedge(self, f: Convex, beta: Operand) -> Matrix:
        """C*(s,a) = (f′(r) + G(a))/β, equation (9)."""
        return lambda s, a: called("C*", (f.slope(self.r(s, a)) + self.correction(f, a)) / beta, s, a)

    def loss(self, loss: Matrix) -> Term:
        """L = ⟨ℓ⟩, equation (1)."""
        return called(f"L{self.mark}", self.mean(loss))

    def free_energy(self, f: Convex, loss: Matrix, beta: Operand) -> Term:
        """F = L + I/β, equation (3), where I is finite."""
        return called(f"F{self.mark}", self.loss(loss) + self.information(f.real) / beta)

    def is_channel(self) -> Statement:
        rows = self.S.all(lambda s: [self.A.all(lambda a: self.W(s, a) >= 0), self.A.sum(lambda a: self.W(s, a)) == 1])
        return said_as(f"W{self.mark} is a channel", rows)

    def is_optimal(self, f: Convex, loss: Matrix, beta: Operand) -> list[Statement]:
        """I is finite, and no channel of finite information has less free energy."""

        def is_no_better(rows: Matrix) -> Statement:
            rival = self.rival(lambda s, a: called("W′", rows(s, a), s, a))
            least = self.free_energy(f, loss, beta) <= rival.free_energy(f, loss, beta)
            return implies([rival.is_channel(), rival.is_finite(f)], least)

        return [self.is_finite(f), said_as("W is optimal", for_all(is_no_better, arity=2))]

    def is_no_worse(self, proof: Proof, f: Convex, loss: Matrix, beta: Operand, rows: Matrix) -> Theorem:
        """Use the hypothesis that it is optimal, at a rival."""
        at_the_rival = proof.use(proof.hypothesis(self.is_optimal(f, loss, beta)[1]), rows)
        return proof.parts(proof.use(proof.parts(at_the_rival)[-1]))[-1]

    def below_the_marginal(self, proof: Proof, s: Term, a: Term) -> Theorem:
        """0 ≤ p·W ≤ m, so that an unused action has no joint mass."""
        bound = proof.law("sum_exceeds_a_term", 1, self.S.size, lambda t: self.p(t) * self.W(t, a), s)
        return proof.have([self.p(s) * self.W(s, a) <= self.m(a), self.m(a) >= 0], bound)

    def zeros(self, s: Term, a: Term) -> list[Statement]:
        """The cases in which a cell is met."""
        return [self.p(s) == 0, self.m(a) == 0, self.W(s, a) == 0]

    @contextmanager
    def cell(self, proof: Proof) -> Iterator[tuple[Term, Term]]:
        """Any stimulus and action. The block's last step then holds for all, ready to be summed."""
        with proof.fix(self.A, name="a") as a, proof.fix(self.S, name="s") as s:
            proof.know(self.below_the_marginal(proof, s, a))
            yield s, a

    def sum_cells(self, proof: Proof, comparison: Callable[[Term, Term], Statement], *by: Theorem) -> Theorem:
        """Show a comparison in each cell, with or without zero masses, and sum it."""
        with self.cell(proof) as (s, a):
            proof.have(comparison(s, a), *by, cases=self.zeros(s, a)[:2])
        return proof.sum()

    def change_of_law(self, proof: Proof, values: Entries) -> Theorem:
        """⟨x⟩ = E⊗ r·x."""
        p, W, m, r = self.p, self.W, self.m, self.r
        return self.sum_cells(proof, lambda s, a: p(s) * W(s, a) * values(s, a) == p(s) * m(a) * r(s, a) * values(s, a))

    def ratios_average_one(self, proof: Proof) -> Theorem:
        """The product law has the joint law's total."""
        return proof.have(self.product_mean(lambda s, a: 1) == self.mean(lambda s, a: 1))

    def by_stimulus(self, proof: Proof, entry: Matrix) -> Theorem:
        """A sum over the cells may be taken row by row."""
        return proof.law("sums_commute", 1, self.S.size, 1, self.A.size, entry)

    def mean_per_stimulus(self, proof: Proof, values: Vector) -> Theorem:
        """⟨x⟩ = Eₛ x, if x depends on the stimulus alone."""
        p, W = self.p, self.W
        exchanged = self.by_stimulus(proof, lambda s, a: p(s) * W(s, a) * values(s))
        rows = proof.sum_each(self.S, lambda s: self.A.sum(lambda a: p(s) * W(s, a) * values(s)) == p(s) * values(s))
        return proof.have(self.mean(lambda s, a: values(s)) == self.prior_mean(values), exchanged, rows, only=True)
