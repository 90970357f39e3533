"""Refusing a step: because it does not follow, or because it is too much work. Work is counted, never timed."""

import contextlib
import math
import threading
from collections.abc import Iterator

MAX_WORK = 30_000_000  # in one step. A unit is of the order of a microsecond, and of a hundred bytes


class Rejected(Exception):
    """A tree is ill-formed, or a step does not follow."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Rejected(complaint)


class _Account(threading.local):
    spent, ceiling = 0, math.inf


_account = _Account()


def spend(work: int) -> None:
    _account.spent += work
    require(_account.spent <= _account.ceiling, "checking it takes more work than the limit")


@contextlib.contextmanager
def limited(work: int | None = None) -> Iterator[None]:
    """Reject what spends more than this, or than a limit around it has left."""
    outer = _account.ceiling
    _account.ceiling = min(outer, _account.spent + (work or MAX_WORK))
    try:
        yield
    except RecursionError:
        raise Rejected("it is nested too deeply") from None
    finally:
        _account.ceiling = outer
