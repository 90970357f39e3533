"""Running independent tasks on worker processes or a Dask cluster, and showing progress."""

import signal
import sys
import threading
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from verify.errors import InputError

Task = TypeVar("Task")
Result = TypeVar("Result")

_FEEDER_SECONDS = 0.5  # one that was sending a large task to a killed worker never ends


def progress(items: Iterable[Task], description: str, total: int | None = None) -> Iterable[Task]:
    """The same items, with a bar on standard error if that is a terminal."""
    if not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, description, total=total, console=Console(stderr=True), transient=True)


def run_tasks(
    function: Callable[[Task], Result],
    tasks: Sequence[Task],
    description: str,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Iterator[Result]:
    """Results in the order of the tasks, as they finish. `jobs=None` uses every core.

    Workers are processes, because Arb's and mpmath's precision is shared between threads.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be at least 1, not {jobs}")
    results = _on_cluster(function, tasks, scheduler) if scheduler else _on_this_machine(function, tasks, jobs)
    yield from progress(results, description, len(tasks))


def _on_this_machine(function: Callable[[Task], Result], tasks: Sequence[Task], jobs: int | None) -> Iterator[Result]:
    import joblib

    workers = max(1, min(jobs or joblib.cpu_count(), len(tasks)))
    if workers == 1:
        yield from map(function, tasks)
        return
    with _interrupts_ignored():
        results = joblib.Parallel(workers, return_as="generator", batch_size=1)(map(joblib.delayed(function), tasks))
    try:
        for result in results:  # noqa: UP028 (`yield from` would close them before `_stop_quietly` can)
            yield result
    except BaseException:
        _stop_quietly(results)
        raise


def _stop_quietly(results: Generator[Result, None, None]) -> None:
    """Kill the workers, with no warning of cancelled tasks now or of a leaked semaphore at exit."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        results.close()
    # The pool leaves its semaphores for this daemon thread to free, and an exit could cut it off halfway.
    for thread in threading.enumerate():
        if thread.name == "QueueFeederThread":
            thread.join(_FEEDER_SECONDS)


@contextmanager
def _interrupts_ignored() -> Iterator[None]:
    """Workers started in here ignore Ctrl-C for good, so they print no traceback. The parent stops them."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _on_cluster(function: Callable[[Task], Result], tasks: Sequence[Task], address: str) -> Iterator[Result]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask; install it with: pip install 'dask[distributed]'") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        for future in [client.submit(function, task, pure=False) for task in tasks]:
            yield future.result()
