"""What the statements of every section are written with."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

from verify import Indices, Proof, Statement, Term, cases, distributions, vectors
from verify.asf.counts import count_vectors
from verify.claims.symbols import Symbolic
from verify.claims.writing import in_reals
from verify.exact.binders import built
from verify.exact.trees import tree
from verify.kernel.connectives import all_of
from verify.kernel.meaning import holds, reading, value
from verify.kernel.syntax import Node, applied, fresh, function, range_of
from verify.kernel.theorem import Theorem
from verify.prover.core import logic, sums

Vector = Callable[[Term], Term]


def weighted(mass: Term, value: Term) -> Term:
    """mass·value, where the value need not be defined if the mass is 0."""
    return cases((mass == 0, lambda: 0), otherwise=lambda: mass * value)


def dot(over: Indices, one: Vector, other: Vector) -> Term:
    return over.sum(lambda x: one(x) * other(x))


def summed(sets: Sequence[Indices], cell: Callable[..., Term]) -> Term:
    """The sum over several sets, with the outermost first."""
    return sets[0].sum(lambda index: summed(sets[1:], partial(cell, index))) if sets else cell()


def drawn_law(draw: random.Random, size: int) -> list[Fraction]:
    """An example of a distribution, often with zeros."""
    return distributions(over="set").drawn(draw, {"set": size})  # type: ignore[union-attr]


def counted(n: int, K: int, M: int) -> list[list[int]]:
    """The table of N up to n and K, by the code that the commands count with."""
    return [[count_vectors(m, k, range(M + 1)) for k in range(K + 1)] for m in range(n + 1)]


def from_zero(table: Sequence[Any], arity: int = 1) -> Callable[..., Term]:
    """Nested lists as a function of indices from 0."""
    entries = vectors(over=["set"] * arity).values("table", table)["table"]
    return lambda *place: built(partial(applied, entries), *(index + 1 for index in place))


def exchanged(outer: Sequence[Indices], inner: Sequence[Indices], cell: Callable[..., Term]) -> Theorem:
    """The sums over the `outer` sets change places with those over the `inner` ones."""
    node = in_reals(tree(summed([*outer, *inner], cell)))
    theorem = logic.reflexive(node)
    for moved in reversed(range(len(outer))):
        for passed in range(len(inner)):
            theorem = logic.chained(theorem, _swapped(theorem.conclusion.args[1], moved + passed))
    return theorem


def _swapped(node: Node, depth: int) -> Theorem:
    index, body = sums.summand(node)
    if depth:
        return sums.of_equals(index, node.args[0], node.args[1], _swapped(body, depth - 1))
    other, cell = sums.summand(body, index)
    return logic.law("sums_commute", *body.args[:2], *node.args[:2], function(other, function(index, cell)))


def at(proof: Proof, fact: Theorem, *values: Term, premises: int = 1) -> Theorem:
    """As `Proof.use`, but only so many premises are proved. Any others stay in the theorem."""
    theorem = logic.instance(fact, *(in_reals(tree(it)) for it in values))
    for _ in range(premises):
        theorem = logic.apply(theorem, proof.have(theorem.conclusion.args[0]))
    return theorem


def within_its_sum(proof: Proof, nonnegative: Theorem, member: Term) -> Theorem:
    """From a theorem that no term of a sum is negative: that the term at one index is at most the sum."""
    ends = range_of(nonnegative.conclusion)
    assert ends is not None
    index = fresh(nonnegative.conclusion)
    entry = function(index, applied(nonnegative.conclusion, index).args[1].args[1])
    law = logic.law("sum_exceeds_a_term", *ends, entry, in_reals(tree(member)))
    return proof.use(logic.apply(law, nonnegative))


def assumed(proof: Proof, hypothesis: Statement, *place: Term) -> Theorem:
    """A hypothesis about each index, at these indices, without its side conditions."""
    instance = proof.use(holds(tree(hypothesis), lenient=True), *place)
    return proof.note(proof.parts(instance)[-1]) if instance.conclusion.op == "and" else instance


def as_a_hypothesis(proof: Proof, statement: Statement, about: Term, *facts: Theorem) -> Theorem:
    """A statement about a sum, as a cited claim asks for it: with the side conditions of that sum."""
    formula = all_of(value(tree(about)).defined, reading(tree(statement)).true)
    return proof.calculate(formula, *facts, *proof.context.integers)


def has_a_value(proof: Proof, sets: Sequence[Indices], cell: Callable[..., Term], facts: Callable[..., Any]) -> Theorem:
    """That each term of a sum over the sets is defined, from the theorems that `facts` gives at its indices."""
    with proof.fix(sets[0]) as index:
        needed = value(tree(summed(sets[1:], partial(cell, index)))).defined
        if sets[1:]:
            proof.note(has_a_value(proof, sets[1:], partial(cell, index), partial(facts, index)))
            proof.have(needed)
        else:
            proof.calculate(needed, *facts(index), *proof.context.integers)
    return proof.last


@dataclass(frozen=True)
class Described(Symbolic):
    """A domain with its own words in the scope: what it stands for in the paper, and what the kernel does not check."""

    domain: Symbolic
    words: str

    def describe(self, name: str) -> str:
        return f"{name}: {self.words}"

    def symbolic(self, name: str, earlier: Mapping[str, Any]) -> tuple[Any, list[Statement]]:
        return self.domain.symbolic(name, earlier)

    def values(self, name: str, given: Any) -> dict[str, Node]:
        return self.domain.values(name, given)

    def drawn(self, draw: random.Random, earlier: Mapping[str, Any]) -> Any:
        return self.domain.drawn(draw, earlier)

    def shown(self, name: str, point: Mapping[str, Node]) -> Any:
        return self.domain.shown(name, point)
