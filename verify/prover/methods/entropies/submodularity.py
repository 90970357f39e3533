"""Shannon's one inequality, proved once for any law and partitions.

With U(x) for the mass of the class of x, and so on, log t ≤ t − 1 reduces it to: the mean of U·V/(W·C) is at most 1.
"""

import functools
from collections.abc import Callable

from verify.kernel.syntax import Node, eq, forall, implies, le, symbol, total, var
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.methods.entropies.partitions import Indicator, Law, Partition, T, X, Y, Z, is_law, is_partition
from verify.prover.methods.entropies.reasoning import (
    closed,
    follows,
    inverse,
    log_of_ratio,
    product,
    smaller_share,
    under,
)


def together_in(coarse: Indicator, *fine: Indicator) -> Node:
    """Two outcomes that are together in each fine partition are so in the coarse one."""
    formula = eq(coarse(X, Y), 1)
    for same in reversed(fine):
        formula = implies(eq(same(X, Y), 1), formula)
    return forall(X, forall(Y, formula))


@functools.cache
def submodularity() -> Theorem:
    """For all P, N, u, v, w, c: if u and v refine c, and jointly refine w, then H(w) + H(c) ≤ H(u) + H(v)."""
    masses, size, names = symbol("#P", 1), var("#N"), ("#u", "#v", "#w", "#c")
    law = Law(masses, size, logic.assume(is_law(masses, size)))
    indicators = [functools.partial(var, name) for name in names]
    u, v, w, c = partitions = [Partition(same, logic.assume(is_partition(same))) for same in indicators]
    refinements = [logic.assume(together_in(*(it.same for it in order))) for order in ((c, u), (c, v), (w, u, v))]

    tangent = law.summed(X, log_of_ratio(law.nonnegative(X), *(law.in_own_class(it, X) for it in partitions)))
    ratio = _Ratio(law, partitions, refinements).mean_is_at_most_one()
    goal = le(law.entropy(w.same) + law.entropy(c.same), law.entropy(u.same) + law.entropy(v.same))
    premises = [law.theorem, *(it.theorem for it in partitions), *refinements]
    symbols = [("#P", 1), ("#N", 0), *((name, 2) for name in names)]
    theorem = closed(symbols, premises, follows(goal, tangent, ratio, law.whole))
    return Theorem("lemma", "entropy is submodular", theorem)


class _Ratio:
    """U(x)·V(x) is a sum over y and z. For fixed y and z, the x that count (the cell) lie in one class of w."""

    def __init__(self, law: Law, partitions: list[Partition], refinements: list[Theorem]) -> None:
        self.law, (self.u, self.v, self.w, self.c), self.refinements = law, partitions, refinements
        self.cell_mass = law.mean(T, self._in_cell(T))
        self.bound = self.c.same(Y, Z) * self._inverse(self.c, Y)

    def _in_cell(self, outcome: Node) -> Node:
        return self.u.same(outcome, Y) * self.v.same(outcome, Z)

    def _inverse(self, partition: Partition, outcome: Node) -> Node:
        return 1 / self.law.class_mass(partition.same, outcome)

    def _refined(self, index: int, x: Node, y: Node, *together: Theorem) -> Theorem:
        return logic.apply(logic.instance(self.refinements[index], x, y), *together)

    def _by_membership(self, outcome: Node, goal: Node, inside: Callable[..., Theorem], *facts: Theorem) -> Theorem:
        def outside(zero: Theorem) -> Theorem:
            return follows(goal, *facts, rewriting=[zero])

        def with_y(first: Theorem) -> Theorem:
            return self.v.split(outcome, Z, outside, functools.partial(inside, first))

        return self.u.split(outcome, Y, outside, with_y)

    def _cell_is_nonnegative(self) -> Theorem:
        return follows(le(0, self._in_cell(T)), product(self.u.nonnegative(T, Y), self.v.nonnegative(T, Z)))

    def _cell_is_in_class(self, x_with_y: Theorem, x_with_z: Theorem) -> Theorem:
        goal = le(self._in_cell(T), self.w.same(X, T))

        def inside(t_with_y: Theorem, t_with_z: Theorem) -> Theorem:
            in_u, in_v = self.u.through(X, T, Y, x_with_y, t_with_y), self.v.through(X, T, Z, x_with_z, t_with_z)
            return follows(goal, rewriting=[t_with_y, t_with_z, self._refined(2, X, T, in_u, in_v)])

        return self.law.averaged(T, self._by_membership(T, goal, inside, self.w.nonnegative(X, T)))

    def _over_cell(self, term: Node) -> Theorem:
        law, c = self.law, self.c
        goal = le(term, law(X) * self._in_cell(X) * (1 / self.cell_mass) * self.bound)
        inverse_at_y = inverse(law.class_is_nonnegative(c, Y))[0]

        def inside(with_y: Theorem, with_z: Theorem) -> Theorem:
            near_y, near_z = self._refined(0, X, Y, with_y), self._refined(1, X, Z, with_z)
            y_with_z = follows(eq(c.same(Y, Z), 1), c.alike(X, Y, near_y, Z), near_z)
            same_mass = under(lambda mass: 1 / mass, law.equal_classes(c, X, Y, near_y))
            counted = law.term_of_mean(T, self._cell_is_nonnegative(), X)
            in_cell = follows(le(law(X), self.cell_mass), counted, rewriting=[with_y, with_z])
            share = smaller_share(law.nonnegative(X), in_cell, self._cell_is_in_class(with_y, with_z))
            return follows(goal, product(share, inverse_at_y), rewriting=[with_y, with_z, y_with_z, same_mass])

        summed = law.summed(X, self._by_membership(X, goal, inside))
        at_most_one = inverse(follows(le(0, self.cell_mass), law.averaged(T, self._cell_is_nonnegative())))[1]
        scaled = product(at_most_one, c.nonnegative(Y, Z), inverse_at_y)
        return follows(le(summed.conclusion.args[0], self.bound), summed, scaled)

    def mean_is_at_most_one(self) -> Theorem:
        law = self.law
        weight = law(X) * self._inverse(self.w, X) * self._inverse(self.c, X)
        term = weight * self._in_cell(X)
        over_z = law.averaged(Z, self._over_cell(term)), law.exchanged(Z, X, law(Z) * term)
        with_v = weight * self.u.same(X, Y) * law.class_mass(self.v.same, X)
        exchanged = law.exchanged(Y, X, law(Y) * with_v)
        at_most_one = inverse(law.class_is_nonnegative(self.c, Y))[1]
        at_y = follows(le(total(X, 1, law.size, with_v), 1), *over_z, at_most_one)
        return follows(le(exchanged.conclusion.args[1], 1), law.averaged(Y, at_y), exchanged, law.whole)
