"""The limit on symbolic work for a typed expression. A named generator has none, so it never depends on the clock."""

import time
from collections.abc import Callable
from typing import TypeVar

from verify.errors import Undecided
from verify.exact.balls import PRECISION_LOCK
from verify.timing import OutOfTime, time_limit

T = TypeVar("T")

MAX_SECONDS = 20


def within_limit(work: Callable[[], T], limited: bool) -> T:
    """Raises `Undecided` if the work is limited and takes too long."""
    with PRECISION_LOCK:  # sympy changes mpmath's precision as it goes
        return _in_time(work) if limited else work()


def _in_time(work: Callable[[], T]) -> T:
    deadline = time.monotonic() + MAX_SECONDS
    try:
        with time_limit(MAX_SECONDS):
            return work()
    except RecursionError:
        raise Undecided("the expression is too deeply nested to derive") from None
    except OutOfTime:
        if time.monotonic() < deadline:  # a caller's shorter limit ran out
            raise
        raise Undecided(f"the derivation was not finished within the limit of {MAX_SECONDS} s") from None
