"""Bounds on work: in steps, which are the same on every machine, and in seconds."""

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

# A step is about a tenth of a millisecond of work.
DEFAULT_EFFORT = 100_000

_REPEAT_SECONDS = 0.25


class OutOfTime(BaseException):
    """The time is up. Like KeyboardInterrupt, it passes through `except Exception`."""


class OutOfSteps(Exception):
    """One method has used up its share of the effort."""


@dataclass
class Budget:
    """`deadline` is on the clock of `time.monotonic`."""

    steps: float
    deadline: float = math.inf

    def spend(self, steps: float = 1) -> None:
        self.steps -= steps
        if self.seconds_left() <= 0:
            raise OutOfTime
        if self.steps < 0:
            raise OutOfSteps

    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Raise `OutOfTime` in the block after so many seconds. Limits may be nested.

    It needs an alarm signal, so it does nothing on Windows or outside the main thread.
    """
    usable = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
    outer = signal.getitimer(signal.ITIMER_REAL)[0] if usable else 0
    if seconds is None or seconds == math.inf or not usable or 0 < outer <= seconds:
        yield
        return

    def interrupt(*_: object) -> None:
        raise OutOfTime

    started, handler = time.monotonic(), signal.signal(signal.SIGALRM, interrupt)
    try:
        # The alarm repeats, because Python drops an exception that is raised inside a finaliser.
        signal.setitimer(signal.ITIMER_REAL, max(seconds, 1e-6), _REPEAT_SECONDS)
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)
        if outer:
            signal.setitimer(signal.ITIMER_REAL, max(outer - (time.monotonic() - started), 1e-6), _REPEAT_SECONDS)
