"""Running independent tasks on worker processes or a Dask cluster, and showing progress."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from multiprocessing import resource_tracker
from typing import Any, TypeVar

from verify.errors import InputError
from verify.randomness import random_state_kept

Task = TypeVar("Task")
Result = TypeVar("Result")

_FEEDER_SECONDS = 0.5  # one that was sending a large task to a killed worker never ends
_ALLOCATIONS_BETWEEN_COLLECTIONS = 1_000_000
_IDLE_SECONDS = 60  # after which a worker exits
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")

# Our own pools, by their number of workers. Joblib's shared pool and its settings belong to the host program.
_idle_pools: dict[int, Any] = {}
_one_task_at_a_time = threading.Lock()


def progress(items: Iterable[Task], description: str, total: int | None = None) -> Iterable[Task]:
    """The same items, with a bar on standard error if that is a terminal."""
    if not sys.stderr.isatty():
        return items
    with random_state_kept():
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
    if workers == 1 or multiprocessing.current_process().daemon:  # a daemon may not have children
        yield from map(function, tasks)
        return
    pool = _idle_pools.pop(workers, None) or _new_pool(workers)
    try:
        with _interrupts_held():
            pending = deque(pool.submit(function, task) for task in tasks)
        while pending:
            yield pending.popleft().result()
    except BaseException:
        _stop_quietly(pool)
        raise
    _idle_pools[workers] = pool


def _new_pool(workers: int) -> Any:
    from joblib.externals import loky

    threads = str(max(1, loky.cpu_count() // workers))
    return loky.ProcessPoolExecutor(
        workers,
        timeout=_IDLE_SECONDS,
        initializer=_start_worker,
        env={name: os.environ.get(name, threads) for name in _THREAD_LIMITS},
    )


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)  # proofs are large, and stay alive


def _stop_quietly(pool: Any) -> None:
    """Kill the workers, with no warning of a leaked semaphore at exit."""
    pool.shutdown(kill_workers=True)
    # The pool leaves its semaphores for this daemon thread to free, and an exit could cut it off halfway.
    for thread in threading.enumerate():
        if thread.name == "QueueFeederThread":
            thread.join(_FEEDER_SECONDS)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Workers started in here never see Ctrl-C, so they print no traceback. This process gets it, and stops them."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # starting it would lift the mask
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _on_cluster(function: Callable[[Task], Result], tasks: Sequence[Task], address: str) -> Iterator[Result]:
    try:
        with random_state_kept():
            from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask; install it with: pip install 'dask[distributed]'") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        for future in [client.submit(_in_turn, function, task, pure=False) for task in tasks]:
            yield future.result()


def _in_turn(function: Callable[[Task], Result], task: Task) -> Result:
    """A Dask worker's threads share Arb's precision. They queue here, before a task's time limit starts to run."""
    with _one_task_at_a_time:
        return function(task)
