"""Terms at points, with their sums really added up. They steer the search, and prove nothing."""

from collections.abc import Mapping
from typing import Any

from flint import arb, ctx, fmpq

from verify.kernel.syntax import Node, var
from verify.prover.core import sums
from verify.prover.core.numeric import UNDEFINED, Numeric
from verify.prover.core.samples import BITS
from verify.prover.core.search import Search

MAX_TERMS = 1 << 17


class Series:
    """Partial sums are kept, so that a longer sum costs only its new terms."""

    def __init__(self, search: Search) -> None:
        self.search = search
        self._compiled: dict[Node, Numeric] = {}
        self._partial: dict[tuple[object, ...], list[arb]] = {}

    def at(self, node: Node, point: Mapping[Node, fmpq]) -> Any:
        """A ball for a term; True, False or None for a formula. The point gives each variable a value."""
        if node not in self._compiled:
            self._compiled[node] = Numeric(self.search, node)
        numeric = self._compiled[node]
        return numeric(*(self._sum(it, point) if it.op == "sum" else point.get(it, UNDEFINED) for it in numeric.inputs))

    def _sum(self, node: Node, point: Mapping[Node, fmpq]) -> arb:
        low, high = (self.at(end, point) for end in node.args[:2])
        if not abs(high - low) <= MAX_TERMS or None in (ends := (low.unique_fmpz(), high.unique_fmpz())):
            return UNDEFINED
        first, count = ends[0], max(0, int(ends[1] - ends[0]) + 1)
        parameters = (point.get(var(name)) for name, _ in sorted(node.args[2].free))
        partial = self._partial.setdefault((node.args[2], first, *parameters), [arb(0)])
        (index, body), inside = sums.summand(node, *point), dict(point)
        with ctx.workprec(BITS):
            while len(partial) <= count:
                if self.search.steps > self.search.limit:
                    return UNDEFINED
                inside[index] = fmpq(first + len(partial) - 1)
                partial.append(partial[-1] + self.at(body, inside))
        return partial[count]
