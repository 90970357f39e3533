"""Data processing through a bounded vector: it sends a share of each outcome to one pool, and the rest to the other.

So a bound on its means under two laws, by their divergence, is a question about two outcomes.
"""

from collections.abc import Iterator

from verify.kernel.syntax import Node, eq, le, lt, make
from verify.kernel.theorem import Theorem
from verify.notation.prose import Heading
from verify.prover.core import logic
from verify.prover.core.evidence import Evidence
from verify.prover.core.goals import Goal
from verify.prover.methods.sums.cells import Cells
from verify.prover.methods.sums.chords import interval
from verify.prover.methods.sums.naming import sums_in
from verify.prover.methods.sums.pools import Pool, Pooling, nonnegative


def by_weighing(goal: Goal, cells: Cells) -> Theorem | None:
    if (key := ("weighing", goal.formula)) not in goal.context.memo:  # it keeps its work for a later round
        goal.context.memo[key] = _weighing(goal, cells)
    pooling: Pooling | None = goal.context.memo[key]
    return pooling.proved() if pooling else None


def _weighing(goal: Goal, cells: Cells) -> Pooling | None:
    context, present = goal.context, cells.over_range(sums_in(goal.polynomial.node))
    entries = dict.fromkeys(entry for it in present for entry in cells.entries(cells.summand(it)))
    laws = [it for it in map(cells.summand, cells.totals) if it in entries]
    others = [it for it in entries if it not in laws]
    if len(laws) != 2 or len(others) != 1 or (ends := interval(cells, others[0])) is None:
        return None
    x, (low, high) = others[0], ends
    pooled = [it for it in present if x not in cells.entries(cells.summand(it))]
    means = {context.normal(cells.total(law * x)).node for law in laws}
    if not pooled or not means >= set(present) - set(pooled) or low.free or high.free or low is high:
        return None
    share = x if (low.data, high.data) == (0, 1) else (x - low) / (high - low)
    signs, weights = nonnegative(goal, cells, laws), nonnegative(goal, cells, [share, 1 - share])
    return _ByWeight(goal, cells, pooled, signs, weights) if len(signs) == len(weights) == 2 else None


class _ByWeight(Pooling):
    """`weights` are the two shares, each with the theorem that it is not negative."""

    def __init__(
        self, goal: Goal, cells: Cells, pooled: list[Node], signs: dict[Node, Theorem], weights: dict[Node, Theorem]
    ) -> None:
        super().__init__(goal, cells, pooled, signs)
        self.weights, self.pools = weights, [self._pool(lt(0, it), it) for it in weights]

    def _relations(self) -> Iterator[Theorem]:
        """The first pool's masses, in terms of the means."""
        context = self.cells.context
        for mass in (self.pools[0].p, self.pools[0].q):
            yield context.conclude(eq(mass, context.normal(mass).node))

    def _times_weight(self, pool: Pool, pointwise: Theorem) -> Theorem:
        formula = make(pointwise.conclusion.op, 0, pool.weight * logic.gap(pointwise))
        nothing = Evidence(pool.weight, (self.weights[pool.weight], logic.assume(le(pool.weight, 0))))
        outside = nothing * Evidence.plain(logic.gap(pointwise))
        inside = Evidence.of(logic.assume(pool.test)) * Evidence.of(pointwise)
        cases = (logic.algebra(formula, it.form, it.facts) for it in (outside, inside))
        return logic.cases(logic.law("order", pool.weight, 0), *cases)

    def _without_weight(self, pool: Pool, entry: Node, nothing: Theorem) -> Theorem:
        evidence = Evidence.of(nothing) / Evidence.of(logic.assume(pool.test))
        return logic.algebra(le(entry, 0), evidence.form, evidence.facts)

    def _opening(self) -> Heading:
        return "Pool the shares ", self.cells.without_index(self.pools[0].weight), " of the outcomes."
