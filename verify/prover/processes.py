"""Running Z3 in a process of its own.

It can ignore a request to stop for minutes, and its bindings turn Ctrl-C into an error of their own, or lose it.
"""

import os
import pickle
import signal
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from verify.prover.budget import Budget, OutOfSteps
from verify.timing import OutOfTime

T = TypeVar("T")


def run_apart(work: Callable[[], T], budget: Budget, seconds: float) -> T:
    """The result of `work`, or its exception. Of its effects, only what it spends of the budget is kept.

    A process that crashes, or outlasts `seconds`, is `OutOfSteps`. Where there is no `fork`, the work is done in place.
    """
    if not hasattr(os, "fork"):
        return work()
    parent, child, (reading, writing) = os.getpid(), 0, os.pipe()
    try:
        with open(reading, "rb") as source, open(writing, "wb") as sink:
            # Python warns that a fork beside threads may deadlock. The child's alarm would end that too.
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                child = os.fork()
            if not child:
                signal.signal(signal.SIGALRM, signal.SIG_DFL)
                signal.setitimer(signal.ITIMER_REAL, max(min(seconds, budget.seconds_left()), 1e-6))
                sink.write(pickle.dumps((*_outcome(work), budget.steps)))
                sink.flush()
                os._exit(0)
            sink.close()
            result, error, budget.steps = pickle.load(source)
    except (EOFError, OSError, pickle.UnpicklingError):
        budget.spend(0)  # the deadline may be what ended it
        raise OutOfSteps from None
    finally:
        if os.getpid() != parent:
            os._exit(1)
        if child:
            with suppress(ProcessLookupError, ChildProcessError):
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)
    if error is not None:
        raise error
    return result


def _outcome(work: Callable[[], T]) -> tuple[T | None, BaseException | None]:
    try:
        return work(), None
    except (Exception, OutOfTime) as error:
        return None, error
