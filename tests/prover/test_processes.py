import math
import os
import signal
import time

import pytest

from verify.errors import Undecided
from verify.prover.budget import Budget, OutOfSteps, OutOfTime
from verify.prover.processes import run_apart

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="the work is done in place")


def never_returns():
    sum(range(10**18))  # one call into C, in which no Python handler runs


def test_the_result_and_the_spent_steps_come_back():
    budget = Budget(10)
    assert (run_apart(lambda: budget.spend(3) or "done", budget, 60), budget.steps) == ("done", 7)


def test_an_exception_comes_back():
    def refuse():
        raise Undecided("no such function")

    with pytest.raises(Undecided, match="no such function"):
        run_apart(refuse, Budget(10), 60)


@pytest.mark.parametrize("work", [never_returns, lambda: os._exit(9)])
def test_a_hang_or_a_crash_gives_no_answer(work):
    with pytest.raises(OutOfSteps):
        run_apart(work, Budget(10), 0.05)


def test_the_deadline_ends_it():
    with pytest.raises(OutOfTime):
        run_apart(never_returns, Budget(math.inf, time.monotonic() + 0.05), 3600)


def test_an_interruption_ends_it_and_leaves_no_process(tmp_path):
    def work():
        (tmp_path / "pid").write_text(str(os.getpid()))
        time.sleep(0.1)
        os.kill(os.getppid(), signal.SIGUSR1)
        never_returns()

    handler = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            run_apart(work, Budget(10), 3600)
    finally:
        signal.signal(signal.SIGUSR1, handler)
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)
