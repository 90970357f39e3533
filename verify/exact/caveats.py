"""What keeps a value from being taken at its word. A term inherits the caveats of all that it is made from."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True)
class Assumption:
    """Something that was not shown. `statement` reads after "assuming that"."""

    statement: str


@dataclass(frozen=True)
class RoundedFloat:
    """A float that probably stands for another number, as 0.3333333333333333 does for 1/3."""

    printed: str

    @property
    def complaint(self) -> str:
        return f"{self.printed} looks like a rounded float: write a Fraction, or a string such as '1/3'"


Caveat: TypeAlias = Assumption | RoundedFloat

_met: ContextVar[set[Caveat] | None] = ContextVar("caveats met", default=None)


@contextmanager
def recorded() -> Iterator[set[Caveat]]:
    """The caveats met in the block. They count even where no term carries them, as through a branch in Python."""
    met: set[Caveat] = set()
    token = _met.set(met)
    try:
        yield met
    finally:
        _met.reset(token)
        record(met)


def record(caveats: Iterable[Caveat]) -> None:
    if (met := _met.get()) is not None:
        met.update(caveats)


def assumed(caveats: Iterable[Caveat]) -> str:
    """The assumptions among them, as one clause. It is empty if there are none."""
    statements = sorted(caveat.statement for caveat in caveats if isinstance(caveat, Assumption))
    return f"assuming that {' and '.join(statements)}" if statements else ""
