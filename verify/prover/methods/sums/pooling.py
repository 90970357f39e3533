"""Pooling the outcomes with p > q, and the others. That keeps total variation, and lowers every convex divergence.

So a lower bound by total variation is a question about two outcomes.
"""

from collections.abc import Iterator

from verify.kernel.algebra import whole_exponent
from verify.kernel.syntax import ZERO, Node, le, lt, make, negation, subtrees
from verify.kernel.theorem import Theorem
from verify.notation.prose import Heading
from verify.prover.core import logic
from verify.prover.core.evidence import Evidence
from verify.prover.core.goals import Goal
from verify.prover.methods.sums.cells import Cells
from verify.prover.methods.sums.naming import sums_in
from verify.prover.methods.sums.pools import Pool, Pooling, nonnegative


def by_pooling_without_roots(goal: Goal, cells: Cells) -> Theorem | None:
    """Roots make the question about two outcomes hard, so with them, multipliers come first."""
    return None if _has_roots(goal) else _pooled(goal, cells)


def by_pooling_with_roots(goal: Goal, cells: Cells) -> Theorem | None:
    return _pooled(goal, cells) if _has_roots(goal) else None


def _has_roots(goal: Goal) -> bool:
    return any(it.op == "pow" and whole_exponent(it) is None for it in subtrees(*sums_in(goal.polynomial.node)))


def _pooled(goal: Goal, cells: Cells) -> Theorem | None:
    bounded = (
        it.quotient.node for it in goal.context.facts if it.quotient.top.terms.get(()) or len(it.quotient.atoms) > 1
    )
    pooled = cells.over_range(sums_in(goal.polynomial.node))
    vectors = make("add", ZERO, *pooled).free
    pooled += [it for it in cells.over_range(sums_in(*bounded)) if it not in pooled and it.free <= vectors]
    summands = make("add", ZERO, *map(cells.summand, pooled))
    entries = cells.entries(summands)
    kinks = [it for it in subtrees(summands) if it.op in ("abs", "min", "max") and len(cells.entries(it)) == 2]
    if len(entries) != 2 or not kinks or sums_in(summands):
        return None
    if (key := ("pooling", goal.formula)) not in goal.context.memo:  # it keeps its work for a later round
        excess = kinks[0].args[0] if kinks[0].op == "abs" else kinks[0].args[0] - kinks[0].args[1]
        signs = nonnegative(goal, cells, entries)
        goal.context.memo[key] = _ByExcess(goal, cells, pooled, signs, excess) if len(signs) == 2 else None
    pooling: Pooling | None = goal.context.memo[key]
    return pooling.proved() if pooling else None


class _ByExcess(Pooling):
    """The first pool is where the `excess` is not negative."""

    def __init__(self, goal: Goal, cells: Cells, pooled: list[Node], signs: dict[Node, Theorem], excess: Node) -> None:
        super().__init__(goal, cells, pooled, signs)
        self.excess, inside = excess, make("if", le(0, excess), 1, 0)
        self.pools = [self._pool(le(0, excess), inside), self._pool(lt(excess, 0), 1 - inside)]

    def _relations(self) -> Iterator[Theorem]:
        """The masses are ordered as their terms are."""
        for pool, side in zip(self.pools, (1, -1), strict=True):
            if line := self._linear(side * self.excess, pool):
                evidence = Evidence.of(logic.assume(pool.test)) + -Evidence.of(line.theorem)
                ordered = logic.algebra(le(0, line.at(self.p, self.q)), evidence.form, evidence.facts)
                yield self._summed(pool, ordered, le(0, line.at(pool.p, pool.q)))

    def _opening(self) -> Heading:
        return "Pool the outcomes with ", self.cells.without_index(self.pools[0].test), "."

    def _times_weight(self, pool: Pool, pointwise: Theorem) -> Theorem:
        formula = make(pointwise.conclusion.op, 0, pool.weight * logic.gap(pointwise))

        def in_case(case: Theorem) -> Theorem:
            if case.conclusion is pool.test:
                return logic.algebra(formula, logic.gap(pointwise), [pointwise], [self._weight(case)])
            return logic.algebra(formula, 0, [], [self._weight(case)])

        cover = logic.dichotomy(self.pools[0].test)
        return logic.cases(cover, *(in_case(logic.assume(it)) for it in cover.conclusion.args))

    def _without_weight(self, pool: Pool, entry: Node, nothing: Theorem) -> Theorem:
        return logic.algebra(le(entry, 0), logic.gap(nothing), [nothing], [self._weight(logic.assume(pool.test))])

    def _weight(self, case: Theorem) -> Theorem:
        """The first pool's weight, under either pool's test."""
        first = self.pools[0]
        if case.conclusion is not first.test:
            case = logic.algebra(negation(first.test), -logic.gap(case), [case])
        return Theorem("branch", first.weight, case)
