"""The law behind a copy: two outcomes that share a class of a partition, and are independent within it."""

from __future__ import annotations

import functools
from collections.abc import Callable

from verify.kernel.syntax import (
    ONE,
    Node,
    eq,
    for_each,
    forall,
    function,
    integer,
    le,
    make,
    negation,
    symbol,
    total,
    var,
)
from verify.kernel.theorem import Theorem
from verify.prover.core import logic, sums
from verify.prover.methods.entropies.pairs import column_of, row_of, sum_over_pairs
from verify.prover.methods.entropies.partitions import Indicator, Law, Partition, T, X, Y, Z, as_function
from verify.prover.methods.entropies.reasoning import (
    cancelling,
    closed,
    follows,
    guarded_log,
    inverse,
    log_of_ratio,
    product,
    under,
)

Projection = Callable[[Node], Node]

_TESTED = functools.partial(var, "#tested")


class Coupling:
    """Its law and its two projections are new symbols, about which an assumption is made until `dropped`."""

    def __init__(self, base: Law, shared: Partition, serial: int) -> None:
        self.base, self.shared = base, shared
        self._symbols = [
            (f"#{stem} {serial}", int(stem != "pairs")) for stem in ("coupling", "pairs", "first", "second")
        ]
        masses, size = (symbol(*it) for it in self._symbols[:2])
        self.first, self.second = (functools.partial(var, name) for name, _ in self._symbols[2:])
        mass, first, second = var(self._symbols[0][0], T), self.first(T), self.second(T)
        means = eq(total(T, 1, size, mass * _TESTED(first, second)), self._double_sum(self._joint * _TESTED(X, Y)))
        is_range = integer(size), le(1, size), for_each(T, 1, size, le(0, mass))
        together = forall(T, eq(shared.same(first, second), 1))
        self._assumed = logic.assume(make("and", *is_range, together, forall(("#tested", 2), means)))
        *in_range, self.together, self._means = logic.parts(self._assumed)
        whole = follows(eq(total(T, 1, size, mass), 1), self.marginal(self.first, lambda _: ONE), base.whole)
        self.law = Law(masses, size, logic.both(*in_range, whole))

    def _inverse(self, outcome: Node) -> Node:
        return 1 / self.base.class_mass(self.shared.same, outcome)

    @property
    def _joint(self) -> Node:
        return self.base(X) * self.base(Y) * self.shared.same(X, Y) * self._inverse(X)

    def _double_sum(self, body: Node) -> Node:
        return total(X, 1, self.base.size, total(Y, 1, self.base.size, body))

    def _mean(self, tested: Indicator) -> Theorem:
        return logic.instance(self._means, as_function(tested))

    @functools.cached_property
    def _symmetry(self) -> Theorem:
        shared = self.shared
        goal = eq(shared.same(X, Y) * self._inverse(X), shared.same(Y, X) * self._inverse(Y))

        def together(x_with_y: Theorem) -> Theorem:
            same_mass = under(lambda mass: 1 / mass, self.base.equal_classes(shared, X, Y, x_with_y))
            return follows(goal, rewriting=[x_with_y, shared.symmetric(X, Y, x_with_y), same_mass])

        def apart(zero: Theorem) -> Theorem:
            return shared.split(
                Y,
                X,
                lambda too: follows(goal, rewriting=[zero, too]),
                lambda one: together(shared.symmetric(Y, X, one)),
            )

        return shared.split(X, Y, apart, together)

    @functools.cached_property
    def _marginals(self) -> dict[Projection, Theorem]:
        base, value = self.base, _TESTED
        whole_class = cancelling(base.nonnegative(X), base.in_own_class(self.shared, X))
        cancelled = base.summed(X, under(lambda it: it * value(X), whole_class))
        turned = base.summed(X, base.summed(Y, under(lambda it: it * base(X) * base(Y) * value(Y), self._symmetry)))
        exchanged = base.exchanged(X, Y, self.shared.same(Y, X) * self._inverse(Y) * base(X) * base(Y) * value(Y))
        means = {self.first: self._mean(lambda x, _: value(x)), self.second: self._mean(lambda _, y: value(y))}
        goals = {side: eq(mean.conclusion.args[0], base.mean(X, value(X))) for side, mean in means.items()}
        return {
            side: logic.generalize(("#tested", 1), follows(goals[side], mean, cancelled, turned, exchanged))
            for side, mean in means.items()
        }

    def marginal(self, side: Projection, value: Callable[[Node], Node]) -> Theorem:
        """That a function of one of the two outcomes has the mean that it has under the base law."""
        return logic.instance(self._marginals[side], function(Y, value(Y)))

    def _class_mass(self, side: Projection, same: Indicator) -> Theorem:
        return self.marginal(side, lambda y: same(side(Z), y))

    def same_entropy(self, side: Projection, same: Indicator, renamed: Theorem | None = None) -> Theorem:
        """The entropy of a partition of one outcome. `renamed` says that a term is its indicator at pairs Z and T."""
        mass = self._class_mass(side, same)
        if renamed is not None:
            mass = logic.chained(self.law.averaged(T, renamed), mass)
        over_pairs = self.law.averaged(Z, under(guarded_log, mass))
        over_base = self.marginal(side, lambda y: guarded_log(self.base.class_mass(same, y)))
        return under(lambda it: -it, logic.chained(over_pairs, over_base))

    def independence(self, u: Partition, v: Partition, refines: Theorem, joint: Partition, within: Theorem) -> Theorem:
        """H(u) + H(v) ≤ H(joint) + H(shared).

        `refines` says that u refines the shared partition, and `within` that at the pairs Z and T the joint indicator
        is at most u's at the first outcomes times v's at the second.
        """
        base, law, shared, first, second = self.base, self.law, self.shared, self.first(Z), self.second(Z)
        classes = [(self.first, shared), (self.first, u), (self.second, v)]
        masses = [base.class_is_nonnegative(partition, side(Z)) for side, partition in classes]
        own = [self._in_own_class(side, partition) for side, partition in classes]
        tangent = log_of_ratio(law.nonnegative(Z), law.in_own_class(joint, Z), *own)

        (over_c, c_cancels), (over_u, u_cancels), (over_v, v_cancels) = map(inverse, masses)
        rectangle = u.same(first, X) * v.same(second, Y)
        each = le(self._joint * rectangle, base(X) * base(Y) * rectangle * self._inverse(first))

        def together(with_x: Theorem) -> Theorem:
            near = shared.symmetric(first, X, logic.apply(logic.instance(refines, first, X), with_x))
            same_mass = under(lambda mass: 1 / mass, base.equal_classes(shared, X, first, near))
            at_most_one = shared.either_way(X, Y, le(shared.same(X, Y), 1))
            slack = product(base.nonnegative(X), base.nonnegative(Y), v.nonnegative(second, Y), over_c, at_most_one)
            return follows(each, slack, rewriting=[with_x, same_mass])

        bounded = base.summed(
            X, base.summed(Y, u.split(first, X, lambda zero: follows(each, rewriting=[zero]), together))
        )
        _, mass_u, mass_v = (it.conclusion.args[1] for it in masses)
        factorises = follows(
            le(law.class_mass(joint.same, Z), mass_u * mass_v * self._inverse(first)),
            law.averaged(T, within),
            self._mean(lambda x, y: u.same(first, x) * v.same(second, y)),
            bounded,
        )
        mass, u_ratio, v_ratio = law.nonnegative(Z), product(masses[1], over_u), product(masses[2], over_v)
        slacks = (
            product(mass, factorises, masses[0], over_u, over_v),
            product(mass, c_cancels) * u_ratio * v_ratio,
            product(mass, u_cancels) * v_ratio,
            product(mass, v_cancels),
        )
        summed = law.summed(Z, follows(le(tangent.conclusion.args[0], 0), tangent, *slacks))
        means = [
            self.marginal(side, functools.partial(lambda it, y: guarded_log(base.class_mass(it.same, y)), partition))
            for side, partition in classes
        ]
        goal = le(base.entropy(u.same) + base.entropy(v.same), law.entropy(joint.same) + base.entropy(shared.same))
        return follows(goal, summed, *means)

    def _in_own_class(self, side: Projection, partition: Partition) -> Theorem:
        exceeds = self.law.term_of_mean(T, partition.nonnegative(side(Z), side(T)), Z)
        goal = le(self.law(Z), self.base.class_mass(partition.same, side(Z)))
        return follows(goal, exceeds, self._class_mass(side, partition.same), rewriting=[partition.reflexive(side(Z))])

    def dropped(self, theorem: Theorem) -> Theorem:
        """The same theorem without the assumption, since there is such a law on the pairs."""
        base, shared, size = self.base, self.shared, self.base.size
        row, column = row_of(T, size), column_of(T, size)

        def mass(x: Node, y: Node) -> Node:  # with |P|, it is plainly not negative at any pair
            return make("abs", base(x)) * make("abs", base(y)) * shared.same(x, y) * self._inverse(x)

        def partner(x: Node, y: Node) -> Node:  # a pair from two classes has no mass, so it may repeat its first
            return make("if", eq(shared.same(x, y), 1), y, x)

        def is_apart(zero: Theorem) -> Theorem:
            same = zero.conclusion.args[0]
            return logic.algebra(negation(eq(same, 1)), 1, rewrites=[zero])

        def with_partner(settled: Theorem, together: Theorem) -> Theorem:
            chosen = logic.symmetric(Theorem("branch", partner(row, column), settled))
            return logic.rewritten(together, chosen, lambda it: eq(shared.same(row, it), 1))

        together = shared.split(
            row,
            column,
            lambda zero: with_partner(is_apart(zero), shared.reflexive(row)),
            lambda one: with_partner(one, one),
        )
        term = mass(X, Y) * _TESTED(X, partner(X, Y))
        goal = eq(term, self._joint * _TESTED(X, Y))
        plain = [logic.chained(logic.law("abs", base(it)), _branch_of_abs(base.nonnegative(it))) for it in (X, Y)]

        def as_tested(one: Theorem) -> Theorem:
            tested = under(lambda it: _TESTED(X, it), Theorem("branch", partner(X, Y), one))
            return follows(goal, rewriting=[*plain, tested])

        each = shared.split(X, Y, lambda zero: follows(goal, rewriting=[zero]), as_tested)
        whole, positive = logic.parts(base.theorem)[:2]
        by_pairs = logic.apply(logic.instance(sum_over_pairs(), size), whole, positive)
        by_pairs = logic.instance(by_pairs, function(X, function(Y, term)))
        means = logic.chained(by_pairs, base.summed(X, base.summed(Y, each)))

        signs = [shared.nonnegative(row, column), inverse(base.class_is_nonnegative(shared, row))[0]]
        nonnegative = logic.algebra(le(0, mass(row, column)), mass(row, column), signs)
        exists = logic.both(
            Theorem("whole", size * size, (whole,)),
            follows(le(1, size * size), positive, product(positive, positive)),
            sums.for_all_indices(T, ONE, size * size, nonnegative),
            logic.generalize(T, together),
            logic.generalize(("#tested", 2), means),
        )
        values = function(T, mass(row, column)), size * size, function(T, row), function(T, partner(row, column))
        general = closed(self._symbols, [self._assumed], theorem)
        return logic.apply(
            logic.instance(general, *values),
            Theorem("lemma", "There is such a copy, on the pairs of outcomes.", exists),
        )


def _branch_of_abs(nonnegative: Theorem) -> Theorem:
    value = nonnegative.conclusion.args[1]
    return Theorem("branch", make("if", nonnegative.conclusion, value, -value), nonnegative)
