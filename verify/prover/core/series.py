"""Terms at points, with their sums really added up. They steer the search, and prove nothing."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import Any

from flint import arb, fmpq, fmpz

from verify.exact import balls
from verify.kernel.syntax import Node, subtrees, var
from verify.prover.core import sums
from verify.prover.core.numeric import UNDEFINED, Numeric
from verify.prover.core.samples import BITS
from verify.prover.core.search import Search

MAX_TERMS = 1 << 17
_ADDED_UP = 1 << 9  # past so many terms, a smooth summand is integrated
_NODES = 8
_DOUBT = 1e-11


def is_smooth(summand: Node) -> bool:
    return not any(it.op in ("sum", "factorial", "if", "floor", "sin", "cos") and it.loose for it in subtrees(summand))


class Series:
    """Partial sums are kept, so that a longer sum costs only its new terms."""

    def __init__(self, search: Search) -> None:
        self.search = search
        self._compiled: dict[Node, Numeric] = {}
        self._terms: dict[tuple[object, ...], _Terms] = {}

    def at(self, node: Node, point: Mapping[Node, fmpq]) -> Any:
        """A ball for a term; True, False or None for a formula. The point gives each variable a value."""
        if node not in self._compiled:
            self._compiled[node] = Numeric(self.search, node)
        numeric = self._compiled[node]
        return numeric(*(self._sum(it, point) if it.op == "sum" else point.get(it, UNDEFINED) for it in numeric.inputs))

    def _sum(self, node: Node, point: Mapping[Node, fmpq]) -> arb:
        first, last = (self.at(end, point).unique_fmpz() for end in node.args[:2])
        if first is None or last is None:
            return UNDEFINED
        key = (node.args[2], first, *(point.get(var(name)) for name, _ in sorted(node.args[2].free)))
        if key not in self._terms:
            (index, body), fixed = sums.summand(node, *point), dict(point)
            self._terms[key] = _Terms(self.search, first, lambda at: self.at(body, fixed | {index: at}))
        terms, count = self._terms[key], max(0, int(last - first) + 1)
        with balls.precision(BITS):
            if count > _ADDED_UP and is_smooth(node.args[2]) and (estimate := terms.estimated(count)).is_finite():
                return estimate
            return terms.added_up(count) if count <= MAX_TERMS else UNDEFINED


class _Terms:
    def __init__(self, search: Search, first: fmpz, term: Callable[[Any], arb]) -> None:
        self.search, self.first, self.term = search, first, term
        self._partial, self._integrals = [arb(0)], [arb(0)]

    def added_up(self, count: int) -> arb:
        while len(self._partial) <= count:
            if self.search.steps > self.search.limit:
                return UNDEFINED
            self._partial.append(self._partial[-1] + self.term(fmpq(self.first + len(self._partial) - 1)))
        return self._partial[count]

    def estimated(self, count: int) -> arb:
        """By the formula of Euler and Maclaurin, with the integral taken over ranges that double."""
        doublings = (count // _ADDED_UP).bit_length() - 1
        while len(self._integrals) <= doublings:
            start = _ADDED_UP << (len(self._integrals) - 1)
            self._integrals.append(self._integrals[-1] + self._integral(start, 2 * start))
        tail = self._integrals[doublings] + self._integral(_ADDED_UP << doublings, count)
        start, end = (
            self.term(fmpq(self.first + it)) - self.term(fmpq(self.first + it - 1)) for it in (_ADDED_UP, count)
        )
        doubt = (
            abs(tail) * _DOUBT + abs(start) / _ADDED_UP**2 + abs(end) * abs(end / self.term(fmpq(self.first + count)))
        )
        return self.added_up(_ADDED_UP) + tail + (start - end) / 24 + doubt * arb(0, 1)

    def _integral(self, start: int, end: int) -> arb:
        """By Gauss's rule, over the terms from one count to the other."""
        middle, radius = self.first + fmpq(start + end - 1, 2), fmpq(end - start, 2)
        return sum(weight * self.term(middle + radius * node) for node, weight in _gauss()) * radius


@functools.cache
def _gauss() -> list[tuple[arb, arb]]:
    return [arb.legendre_p_root(_NODES, it, weight=True) for it in range(_NODES)]
