"""A law on the outcomes 1 … N, and the entropy of a partition of them, with the theorems that follow at once.

A partition is given by a term that is 1 at two outcomes of one class, and 0 at any other two.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from verify.kernel.syntax import (
    ONE,
    Node,
    applied,
    eq,
    for_each,
    forall,
    function,
    implies,
    in_range,
    integer,
    le,
    make,
    total,
    var,
)
from verify.kernel.theorem import Theorem
from verify.prover.core import logic, sums
from verify.prover.methods.entropies.reasoning import follows, guarded_log, product

Indicator = Callable[[Node, Node], Node]

# Outcomes. The last two are only ever bound, here.
X, Y, Z, T, _MEMBER, _OUTCOME = (var(f"#{name}") for name in ("x", "y", "z", "t", "member", "outcome"))


def is_law(masses: Node, size: Node) -> Node:
    """Unlike the law of a statement's sample space, it may have masses of 0."""
    mass = applied(masses, X)
    return make("and", integer(size), le(1, size), for_each(X, 1, size, le(0, mass)), eq(total(X, 1, size, mass), 1))


def is_partition(same: Indicator) -> Node:
    binary = forall(X, forall(Y, make("or", eq(same(X, Y), 0), eq(same(X, Y), 1))))
    transitive = forall(X, forall(Y, forall(Z, implies(eq(same(X, Y), 1), eq(same(X, Z), same(Y, Z))))))
    return make("and", binary, forall(X, eq(same(X, X), 1)), transitive)


def as_function(same: Indicator) -> Node:
    return function(X, function(Y, same(X, Y)))


@dataclass(frozen=True)
class Partition:
    same: Indicator
    theorem: Theorem  # of `is_partition`

    def _property(self, index: int, *outcomes: Node) -> Theorem:
        return logic.instance(Theorem("part", self.theorem, index), *outcomes)

    def split(
        self, x: Node, y: Node, apart: Callable[[Theorem], Theorem], together: Callable[[Theorem], Theorem]
    ) -> Theorem:
        """One goal in both cases. Each is given the indicator's value."""
        cover = self._property(0, x, y)
        zero, one = map(logic.assume, cover.conclusion.args)
        return logic.cases(cover, apart(zero), together(one))

    def either_way(self, x: Node, y: Node, goal: Node) -> Theorem:
        return self.split(x, y, *[lambda value: follows(goal, rewriting=[value])] * 2)

    def nonnegative(self, x: Node, y: Node) -> Theorem:
        return self.either_way(x, y, le(0, self.same(x, y)))

    def reflexive(self, x: Node) -> Theorem:
        return self._property(1, x)

    def alike(self, x: Node, y: Node, together: Theorem, z: Node) -> Theorem:
        """If x and y are together, then same(x, z) = same(y, z)."""
        return logic.apply(self._property(2, x, y, z), together)

    def symmetric(self, x: Node, y: Node, together: Theorem) -> Theorem:
        return follows(eq(self.same(y, x), 1), self.alike(x, y, together, x), self.reflexive(x))

    def through(self, x: Node, z: Node, y: Node, first: Theorem, second: Theorem) -> Theorem:
        """If x and z are each together with y, then x is with z."""
        return logic.chained(self.alike(x, y, first, z), self.symmetric(z, y, second))


@dataclass(frozen=True)
class Law:
    masses: Node
    size: Node
    theorem: Theorem  # of `is_law`

    def __call__(self, outcome: Node) -> Node:
        return applied(self.masses, outcome)

    def mean(self, outcome: Node, value: Node) -> Node:
        return total(outcome, 1, self.size, self(outcome) * value)

    def class_mass(self, same: Indicator, outcome: Node) -> Node:
        return self.mean(_MEMBER, same(outcome, _MEMBER))

    def entropy(self, same: Indicator) -> Node:
        return -self.mean(_OUTCOME, guarded_log(self.class_mass(same, _OUTCOME)))

    # These theorems assume that the outcome is in the range, until a sum is taken over it.

    def has(self, outcome: Node) -> Theorem:
        return logic.assume(in_range(outcome, 1, self.size))

    def nonnegative(self, outcome: Node) -> Theorem:
        return logic.apply(logic.instance(Theorem("part", self.theorem, 2), outcome), self.has(outcome))

    @property
    def whole(self) -> Theorem:
        return Theorem("part", self.theorem, 3)

    def summed(self, outcome: Node, comparison: Theorem) -> Theorem:
        return sums.summed(sums.for_all_indices(outcome, ONE, self.size, comparison))

    def averaged(self, outcome: Node, comparison: Theorem) -> Theorem:
        """From a ≤ b or a = b at each outcome, the same of their means."""
        weighted = make(comparison.conclusion.op, *(self(outcome) * side for side in comparison.conclusion.args))
        if weighted.op == "eq":
            return self.summed(outcome, logic.algebra(weighted, self(outcome) * logic.gap(comparison), [comparison]))
        return self.summed(outcome, follows(weighted, product(self.nonnegative(outcome), comparison)))

    def exchanged(self, outer: Node, inner: Node, body: Node) -> Theorem:
        return logic.law("sums_commute", 1, self.size, 1, self.size, function(inner, function(outer, body)))

    def term_of_mean(self, index: Node, nonnegative: Theorem, outcome: Node) -> Theorem:
        """From 0 ≤ f(index), that P(outcome)·f(outcome) is at most the mean of f."""
        weighted = self(index) * nonnegative.conclusion.args[1]
        each = follows(le(0, weighted), product(self.nonnegative(index), nonnegative))
        exceeds = logic.law("sum_exceeds_a_term", 1, self.size, function(index, weighted), outcome)
        return logic.apply(exceeds, sums.for_all_indices(index, ONE, self.size, each), self.has(outcome))

    def in_own_class(self, partition: Partition, outcome: Node) -> Theorem:
        """That an outcome's mass is at most that of its class."""
        exceeds = self.term_of_mean(_MEMBER, partition.nonnegative(outcome, _MEMBER), outcome)
        goal = le(self(outcome), self.class_mass(partition.same, outcome))
        return follows(goal, exceeds, rewriting=[partition.reflexive(outcome)])

    def class_is_nonnegative(self, partition: Partition, outcome: Node) -> Theorem:
        mean = self.averaged(_MEMBER, partition.nonnegative(outcome, _MEMBER))
        return follows(le(0, self.class_mass(partition.same, outcome)), mean)

    def equal_classes(self, partition: Partition, x: Node, y: Node, together: Theorem) -> Theorem:
        return self.averaged(_MEMBER, partition.alike(x, y, together, _MEMBER))
