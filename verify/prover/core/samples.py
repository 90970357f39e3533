"""Points at which a context's facts hold. They steer the search, and prove nothing.

The unknowns are the *leaves*: variables, values of function symbols, and sums, all taken as independent numbers.
"""

from __future__ import annotations

import random
from collections.abc import Iterable

from flint import arb, fmpq

from verify.exact import balls
from verify.kernel.algebra import Signs
from verify.kernel.evaluation import Enclosure, Evaluator, Unknown
from verify.kernel.syntax import Node, Rejected, integer
from verify.prover.core.absorbing import Fact
from verify.prover.core.context import Context
from verify.prover.core.evidence import NONZERO, NULL
from verify.prover.core.polynomials import rank

BITS = 128
_WANTED, _ENOUGH, _ATTEMPTS = 10, 6, 30
_GRID = 1 << 12


def is_leaf(node: Node) -> bool:
    return node.op in ("var", "slope") or (node.op == "sum" and bool(node.free))


def leaves(*roots: Node) -> list[Node]:
    """The simplest first."""
    found, seen, pending = [], set(), list(roots)
    while pending:
        if (node := pending.pop()) not in seen and node.free and node.op != "forall":
            seen.add(node)
            if is_leaf(node):
                found.append(node)
            else:
                pending += node.args
    return sorted(found, key=rank)


class Sample(Evaluator):
    """Values for the leaves. One that was given none gets an arbitrary value when it is first asked for."""

    def __init__(self, values: dict[Node, fmpq], seed: int = 0) -> None:
        super().__init__({})
        self.values, self._seed = values, seed

    def value(self, node: Node, indices: tuple[fmpq, ...] = ()) -> Enclosure:
        if not is_leaf(node) or node.loose:
            return super().value(node, indices)
        if node not in self.values:
            self.values[node] = _between(random.Random(self._seed + rank(node)[3]), None, None)
        return self.values[node]

    def at(self, node: Node) -> arb:
        """A ball around the term's value, which is not finite if the term cannot be evaluated here."""
        with balls.precision(BITS):
            try:
                found = self.value(node)
            except (Unknown, Rejected):
                return arb("nan")
            return arb(found) if isinstance(found, fmpq) else found.low.union(found.high)

    def sign(self, node: Node) -> int | None:
        found = self.at(node)
        return 1 if found > 0 else -1 if found < 0 else 0 if found.is_zero() else None

    def holds(self, formula: Node) -> bool | None:
        with balls.precision(BITS):
            try:
                return self.truth(formula)
            except Rejected:
                return None

    def moved(self, leaf: Node, value: fmpq) -> Sample:
        return Sample(self.values | {leaf: value}, self._seed)


def samples(context: Context) -> list[Sample]:
    """There may be none, as when an equation could not be solved."""
    if "samples" not in context.memo:
        inherited = context.parent.memo.get("samples", []) if context.parent else []
        found = [sample for sample in inherited if fits(context, sample)]
        if len(found) < _ENOUGH and not any(fact.signs == NULL for fact in context.facts):
            draw = random.Random(len(context.known))
            for _ in range(_ATTEMPTS):
                if len(found) < _WANTED and (sample := _drawn(context, draw)) and fits(context, sample):
                    found.append(sample)
        context.memo["samples"] = found
    return context.memo["samples"]


def sampled_signs(context: Context, node: Node) -> Signs:
    """The signs that a term in normal form was seen to take."""
    context.search.spend(1 + min(node.size, 2000) / 15)
    return frozenset(sign for sample in samples(context) if (sign := sample.sign(node)) is not None)


def fits(context: Context, sample: Sample) -> bool:
    context.search.spend(0.3 * len(context.facts))
    if not all(sample.sign(fact.quotient.node) in fact.signs for fact in reversed(context.facts)):
        return False
    return all(sample.holds(integer(context.normal(it.conclusion.args[0]).node)) for it in context.integers)


def _drawn(context: Context, draw: random.Random) -> Sample | None:
    """Leaf by leaf, each within the bounds that the facts put on it once the earlier ones are chosen."""
    if "leaves" not in context.memo:
        context.memo["leaves"] = [(fact, set(leaves(*fact.quotient.atoms))) for fact in context.facts]
    wholes = [it.conclusion.args[0] for it in context.integers if is_leaf(it.conclusion.args[0])]
    order = sorted({leaf for _, held in context.memo["leaves"] for leaf in held}.union(wholes), key=rank)
    draw.shuffle(order)
    sample = Sample({}, draw.getrandbits(32))
    for leaf in order:
        ready = (fact for fact, held in context.memo["leaves"] if leaf in held and held <= {leaf, *sample.values})
        low, high = _bounds(context, sample, leaf, ready)
        if low is not None and high is not None and low > high:
            return None
        value = _between(draw, low, high)
        sample.values[leaf] = fmpq(value.ceil() if high is None else value.floor()) if leaf in wholes else value
    return sample


def _bounds(context: Context, sample: Sample, leaf: Node, facts: Iterable[Fact]) -> tuple[fmpq | None, fmpq | None]:
    lows, highs = list[fmpq](), list[fmpq]()
    for fact in facts:
        if ("line", fact.theorem, leaf) not in context.memo:
            context.memo["line", fact.theorem, leaf] = _line(context, fact, leaf)
        if line := context.memo["line", fact.theorem, leaf]:
            context.search.spend(0.5)
            constant, slope = map(sample.at, line)
            if (end := -constant / slope).is_finite() and abs(end) < 1e100 and (end.is_zero() or abs(end) > 1e-300):
                (lows if slope > 0 else highs).append(end.mid().fmpq())
    return max(lows, default=None), min(highs, default=None)


def _line(context: Context, fact: Fact, leaf: Node) -> list[Node] | None:
    """The constant and the slope, if the fact is linear in the leaf."""
    polynomial, _ = context.cleared(fact.quotient.node)
    if fact.signs == NONZERO or polynomial.degree(leaf) != 1:
        return None
    line = [coefficient.node for coefficient in polynomial.coefficients(leaf)]
    return None if leaf in leaves(*line) else line


def _between(draw: random.Random, low: fmpq | None, high: fmpq | None) -> fmpq:
    """Often near an end, where statements tend to fail."""
    if low is not None and high is not None:
        share = fmpq(1 + int(draw.betavariate(0.55, 0.55) * (_GRID - 2)), _GRID)
        return low + share * (high - low)
    distance = fmpq(1 + int(draw.lognormvariate(0, 1.6) * _GRID), _GRID)
    if low is not None:
        return low + distance * max(1, abs(low) / 4)
    return distance * draw.choice((-1, 1)) if high is None else high - distance * max(1, abs(high) / 4)
