"""What one search shares: its methods, its lemmas, and its budget."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Any

from flint import fmpq

from verify.kernel.syntax import Node
from verify.kernel.theorem import Theorem
from verify.timing import OutOfTime

MISSING_STEP = "a step that is missing:"


@dataclass(frozen=True)
class Lemma:
    """A proved statement that may be cited. `claim` is "assumption → goal", with its symbols free.

    The theorem is only worked out when it is asked for, and it is None if its proof fails.
    """

    name: str
    claim: Node
    theorem: Callable[[], Theorem | None]


@dataclass
class Search:
    """A step is about a tenth of a millisecond of work, and the count is the same on every machine."""

    methods: Sequence[Any] = ()  # of `goals.Method`
    lemmas: Sequence[Lemma] = ()
    limit: float = math.inf
    deadline: float = math.inf  # on the clock of `time.monotonic`
    steps: float = 0
    cut_short: int = 0  # how often a goal was given up for want of steps; if never, more effort is no use
    suspects: list[Any] = field(default_factory=list)  # the contexts in which a goal seemed false
    known: dict[str, None] = field(default_factory=dict)  # remarks for the user, should there be no verdict
    signs_of_sums: dict[Any, Any] = field(default_factory=dict)  # the evidence for each, once it is found
    unsigned_sums: set[Any] | None = None  # if kept: those not to try again on the same facts
    sums_being_signed: list[Node] = field(default_factory=list)  # the outermost first
    # For each argument m, the c for which exp(c·m) is an atom. Other multiples are powers of those.
    exponent_units: dict[Node, list[fmpq]] = field(default_factory=dict)
    # For each summand, the ends of the sums that are atoms. A sum with ends near those is written with that one.
    sum_ends: dict[Node, list[tuple[Node, Node]]] = field(default_factory=dict)

    def spend(self, steps: float = 1) -> None:
        """Count work. It never stops the work, except at the deadline: ask `exhausted` where it is safe to stop."""
        self.steps += steps
        if self.deadline < math.inf and time.monotonic() > self.deadline:
            raise OutOfTime

    def remark(self, opening: str, rest: str) -> None:
        """Only the first remark with this opening is kept."""
        if not any(it.startswith(opening) for it in self.known):
            self.known[f"{opening} {rest}"] = None

    @property
    def exhausted(self) -> bool:
        self.cut_short += self.steps > self.limit
        return self.steps > self.limit

    def share(self, fraction: float = 1, at_most: float = math.inf) -> AbstractContextManager[None]:
        """Within the block, only this part of the steps that are left may be spent."""
        return self.allowing(min(fraction * (self.limit - self.steps), at_most))

    @contextmanager
    def allowing(self, steps: float) -> Iterator[None]:
        outer, self.limit = self.limit, self.steps + steps
        try:
            yield
        finally:
            self.limit = outer
