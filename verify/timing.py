"""Stopping work that takes too long, in any thread, and leaving the host program's alarm as it was."""

import ctypes
import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from types import FrameType

# The interruption repeats, because Python drops an exception that is raised inside a finaliser.
_REPEAT_SECONDS = 0.25
_CALLED_BY_THE_COLLECTOR = ("weakref", "_weakrefset", "hypothesis.internal.conjecture.junkdrawer")
_SOONEST = 1e-6  # a timer of 0 is no timer


class OutOfTime(BaseException):
    """The time is up. Like KeyboardInterrupt, it passes through `except Exception`."""


def time_limit(seconds: float | None) -> AbstractContextManager[None]:
    """Raise `OutOfTime` in the block after so many seconds. Limits may be nested."""
    if seconds is None or seconds > threading.TIMEOUT_MAX:
        return nullcontext()
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        return _by_watchdog(seconds)
    handler, due = signal.getsignal(signal.SIGALRM), signal.getitimer(signal.ITIMER_REAL)[0] or math.inf
    if handler is _interrupt and due <= seconds:
        return nullcontext()
    # The host's alarm must ring on time, and a handler that was not set from Python cannot be put back.
    return _by_watchdog(seconds) if due <= seconds or handler is None else _by_alarm(seconds)


def _interrupt(_: int, frame: FrameType | None) -> None:
    # Python would print an exception that is raised in a callback of the collector, and drop it. The alarm repeats.
    if frame is None or frame.f_globals.get("__name__") not in _CALLED_BY_THE_COLLECTOR:
        raise OutOfTime


@contextmanager
def _by_alarm(seconds: float) -> Iterator[None]:
    due, interval = signal.getitimer(signal.ITIMER_REAL)
    started, handler = time.monotonic(), signal.signal(signal.SIGALRM, _interrupt)
    try:
        signal.setitimer(signal.ITIMER_REAL, max(seconds, _SOONEST), _REPEAT_SECONDS)
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)
        if due:
            signal.setitimer(signal.ITIMER_REAL, max(due - (time.monotonic() - started), _SOONEST), interval)


@contextmanager
def _by_watchdog(seconds: float) -> Iterator[None]:
    """Unlike an alarm, it cannot end a sleep: the block stops when it next runs Python code."""
    watched, finished = ctypes.c_ulong(threading.get_ident()), threading.Lock()

    def watch() -> None:
        wait = max(seconds, 0)
        while not finished.acquire(timeout=wait):
            ctypes.pythonapi.PyThreadState_SetAsyncExc(watched, ctypes.py_object(OutOfTime))
            wait = _REPEAT_SECONDS

    watchdog = threading.Thread(target=watch, name="verify time limit", daemon=True)
    try:
        with finished:
            watchdog.start()
            yield
    finally:
        watchdog.join()  # so that no interruption arrives after the block
