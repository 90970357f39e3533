"""Merging the outcomes into two pools lowers every convex divergence, and leaves a question about two outcomes."""

from __future__ import annotations

import functools
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from verify.kernel.syntax import ONE, ZERO, Node, eq, le, lt, make, substituted, var
from verify.kernel.theorem import Theorem
from verify.notation.prose import Account, Heading, accounts
from verify.prover.core import logic, sums
from verify.prover.core.evidence import Evidence
from verify.prover.core.goals import Goal
from verify.prover.methods.splitting import by_contradiction
from verify.prover.methods.sums.cells import Cells
from verify.prover.methods.sums.naming import derivative, within
from verify.prover.methods.sums.scalar_step import scalar_step


class Line(NamedTuple):
    """That a term lies above a linear function of p and q (1), below it (−1), or on it (0)."""

    direction: int
    of_p: Node
    of_q: Node
    theorem: Theorem

    def at(self, p: Node, q: Node) -> Node:
        return self.of_p * p + self.of_q * q


class Pool(NamedTuple):
    """The outcomes that pass a test, and their two masses. The `weight` is positive there, and 0 elsewhere."""

    test: Node
    weight: Node
    p: Node
    q: Node


def nonnegative(goal: Goal, cells: Cells, terms: Sequence[Node]) -> dict[Node, Theorem]:
    """Those terms about one outcome that are shown not to be negative."""
    return {it: sign for it in terms if (sign := cells.proved(goal, le(0, it)))}


class Pooling(ABC):
    """`pooled` are the sums to bound, and `signs` says that neither entry is negative."""

    pools: list[Pool]

    def __init__(self, goal: Goal, cells: Cells, pooled: list[Node], signs: dict[Node, Theorem]) -> None:
        self.goal, self.cells, self.pooled, self.signs = goal, cells, pooled, signs
        self.p, self.q = signs
        self.ratio = cells.names.fresh()
        self._tangents: dict[Node, Line] = {}
        self._parts: dict[tuple[Pool, Node, Node | None], Line | None] = {}
        self._empty: dict[tuple[Pool, Node], Theorem | None] = {}
        self._usual: tuple[Theorem, list[Theorem]] | None = None  # the case with no mass zero, and its bounds

    @abstractmethod
    def _relations(self) -> Iterator[Theorem]:
        """What ties the pools' masses to the goal."""

    @abstractmethod
    def _times_weight(self, pool: Pool, pointwise: Theorem) -> Theorem:
        """From a comparison that may assume the pool's test, that of 0 with the weight times its gap."""

    @abstractmethod
    def _without_weight(self, pool: Pool, entry: Node, nothing: Theorem) -> Theorem:
        """From weight·entry ≤ 0, that entry ≤ 0 under the pool's test."""

    @abstractmethod
    def _opening(self) -> Heading:
        """The sentence that says what the first pool is."""

    def _pool(self, test: Node, weight: Node) -> Pool:
        return Pool(test, weight, self.cells.total(weight * self.p), self.cells.total(weight * self.q))

    def _mass(self, pool: Pool, entry: Node) -> Node:
        return pool.p if entry is self.p else pool.q

    @functools.cached_property
    def facts(self) -> list[Theorem]:
        """The pools' masses make up the totals, and are not negative."""
        context, found = self.cells.context, []
        for entry, sign in self.signs.items():
            whole = make("add", *(self._mass(pool, entry) for pool in self.pools))
            found.append(context.conclude(eq(whole, context.normal(self.cells.total(entry)).node)))
            found += [self._summed(pool, sign, le(0, self._mass(pool, entry))) for pool in self.pools]
        return [*found, *self._relations()]

    def proved(self) -> Theorem | None:
        if (theorem := self.by_cases([], [])) and self._usual:
            accounts[theorem] = self._account(*self._usual)
        return theorem

    def _account(self, usual: Theorem, bounds: list[Theorem]) -> Account:
        (first, second), vectors = self.pools, (var(self.p.data), var(self.q.data))
        masses = (first.p, " and ", first.q, " under ", vectors[0], " and ", vectors[1])
        others = (", and the others ", second.p, " and ", second.q, ".")
        sentences: list[Heading] = [(*self._opening(), " Let them have the masses ", *masses, *others)]
        for bound in (it.conclusion for it in bounds):
            reason = "is linear" if bound.op == "eq" else "keeps to one side of its tangent at the ratio of the masses"
            sentences.append((f"Within a pool each term {reason}, so ", bound, "."))
        sentences.append(("That leaves the case of two outcomes.",))
        letters = {first.p: "a", first.q: "b", second.p: "c", second.q: "d"}
        aside = "Where a pool has a mass of 0, its terms are linear, and the rest is simpler."
        return Account(sentences, letters, [*self.facts, *bounds], usual, aside)

    def by_cases(self, states: list[Node | None], assumed: list[Theorem]) -> Theorem | None:
        """A pool's state is the entry that vanishes throughout it, if one does."""
        if len(states) == len(self.pools):
            return self._concluded(states, assumed)

        def split(entries: Sequence[Node], assumed: list[Theorem]) -> Theorem | None:
            if not entries:
                return self.by_cases([*states, None], assumed)
            mass = self._mass(self.pools[len(states)], entries[0])
            positive = split(entries[1:], [*assumed, logic.assume(lt(0, mass))])
            vanishing = positive and self.by_cases([*states, entries[0]], [*assumed, logic.assume(le(mass, 0))])
            return positive and vanishing and logic.cases(logic.law("order", mass, 0), vanishing, positive)

        return split([self.p, self.q], assumed)

    def _concluded(self, states: list[Node | None], assumed: list[Theorem]) -> Theorem | None:
        facts = [*self.facts, *assumed]
        for pool, state in zip(self.pools, states, strict=True):
            if state and (pool, state) not in self._empty:
                self._empty[pool, state] = self._emptied(pool, state)
            facts += filter(None, [self._empty[pool, state]] if state else [])
        bounds = functools.cache(lambda: [(it, bound) for it in self.pooled if (bound := self._bound(it, states))])
        found = scalar_step(self.goal, self.cells, facts, bounds)
        if found and not any(states):
            self._usual = found, [bound for _, bound in bounds()]
        return found

    def _bound(self, pooled: Node, states: list[Node | None]) -> Theorem | None:
        """The sum, compared with its value on two outcomes."""
        summand, lines = self.cells.summand(pooled), list[Line]()
        for pool, state in zip(self.pools, states, strict=True):
            key = pool, summand, state
            part = self._parts[key] = self._parts.get(key) or self._part(*key)
            if part is None:
                return None
            lines.append(part)
        direction, *contrary = dict.fromkeys(it.direction for it in lines if it.direction) or [0]
        value = make("add", *(line.at(pool.p, pool.q) for line, pool in zip(lines, self.pools, strict=True)))
        evidence = Evidence.sum(Evidence.of(it.theorem) * (1 if it.direction else direction or 1) for it in lines)
        if contrary:
            return None
        return sums.Ring().algebra(_compared(direction, value, pooled), evidence.form, evidence.facts)

    def _part(self, pool: Pool, summand: Node, state: Node | None) -> Line | None:
        """A line for the pool's share of a sum. A tangent is taken at the ratio of the pool's masses."""
        line = self._linear(summand, pool) or (self._edge(summand, pool, state) if state else self._tangent(summand))
        if line is None:
            return None
        wanted = _compared(line.direction, line.at(pool.p, pool.q), self.cells.total(pool.weight * summand))
        summed = self._summed(pool, line.theorem, wanted)
        if not self.ratio.free <= wanted.free:
            return line._replace(theorem=summed)
        ratio, facts = pool.p / pool.q, [logic.assume(lt(0, it)) for it in (pool.p, pool.q)]
        general = logic.generalize(self.ratio, logic.discharge(lt(0, self.ratio), summed))
        summed = logic.apply(logic.instance(general, ratio), logic.algebra(lt(0, ratio), ratio, facts))
        of_p, of_q = (substituted(it, {(self.ratio.data, 0): ratio}) for it in (line.of_p, line.of_q))
        return Line(line.direction, of_p, of_q, summed)

    def _summed(self, pool: Pool, pointwise: Theorem, wanted: Node) -> Theorem:
        """Sum over a pool a comparison that may assume its test."""
        summed = self.cells.summed(self._times_weight(pool, pointwise))
        return sums.Ring().algebra(wanted, logic.gap(summed), (summed,))

    def _at(self, summand: Node, p: Node, q: Node) -> Node:
        name = self.cells.names.of
        return substituted(name(summand), {(name(self.p).data, 0): p, (name(self.q).data, 0): q})

    def _linear(self, summand: Node, pool: Pool) -> Line | None:
        """If the summand is linear within the pool."""
        names = self.cells.names
        context = self.cells.interior(summand, names.of(pool.test))
        form = context.normal(names.of(summand))
        if form.bottom or any(form.top.degree(names.of(it)) > 1 for it in self.signs):
            return None
        of_p, of_q = (form.top.derivative(names.of(it)).node for it in self.signs)
        if any(names.of(it).free <= (of_p + of_q).free for it in self.signs):
            return None
        formula = eq(of_p * self.p + of_q * self.q, summand)
        if context.normal(names.of(logic.gap(formula))).top:
            return None
        found = self.cells.proved(self.goal, formula, logic.assume(pool.test))
        return Line(0, of_p, of_q, found) if found else None

    def _tangent(self, summand: Node) -> Line | None:
        """At any ratio of p to q."""
        if summand not in self._tangents:
            interior = self.cells.interior(summand, lt(0, self.ratio))
            height = interior.normal(self._at(summand, self.ratio, ONE)).node
            slope = derivative(height, self.ratio)[0]
            of_p, of_q = (interior.normal(it).node for it in (slope, height - self.ratio * slope))
            for direction in (1, -1):
                formula = _compared(direction, of_p * self.p + of_q * self.q, summand)
                if self.cells.seems_pointwise(formula, free=[self.ratio]):
                    if found := self.cells.proved(self.goal, formula, logic.assume(lt(0, self.ratio))):
                        self._tangents[summand] = Line(direction, of_p, of_q, found)
                    break
        return self._tangents.get(summand)

    def _edge(self, summand: Node, pool: Pool, vanishing: Node) -> Line | None:
        """Where one mass is zero, the summand is a multiple of the other."""
        of_p = ZERO if vanishing is self.p else self._at(summand, ONE, ZERO)
        of_q = ZERO if vanishing is self.q else self._at(summand, ZERO, ONE)
        formula = eq(of_p * self.p + of_q * self.q, summand)
        found = self.cells.proved(self.goal, formula, self._vanishes(pool, vanishing))
        return Line(0, of_p, of_q, found) if found else None

    def _vanishes(self, pool: Pool, entry: Node) -> Theorem:
        """That an entry in the pool is at most 0, if the pool's whole mass is."""
        weighted, share = self._times_weight(pool, self.signs[entry]), pool.weight * entry
        below = self.cells.below_sum(logic.algebra(le(0, share), logic.gap(weighted), [weighted]))
        evidence = Evidence.of(below) + Evidence.of(logic.assume(le(self._mass(pool, entry), 0)))
        nothing = logic.algebra(le(share, 0), evidence.form, evidence.facts)
        return self._without_weight(pool, entry, nothing)

    def _emptied(self, pool: Pool, entry: Node) -> Theorem | None:
        """That the other mass vanishes too, as it must if a divergence is to be finite."""
        other, names = self.q if entry is self.p else self.p, self.cells.names
        facts, formula = (
            [*self.cells.facts_for(le(self.p, self.q)), self._vanishes(pool, entry)],
            names.of(le(other, 0)),
        )
        found = names.proved(facts, lambda it: it.check(formula) or by_contradiction(within(self.goal, it, formula)))
        return found and self._summed(pool, found, le(self._mass(pool, other), 0))


def _compared(direction: int, line: Node, value: Node) -> Node:
    return eq(line, value) if direction == 0 else le(line, value) if direction > 0 else le(value, line)
