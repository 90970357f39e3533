"""Workers stop without a word, wherever the work is cut short. Each case is a process, as some words come at exit."""

import subprocess
import sys

import pytest

PROGRAM = """
import atexit, signal, sys, threading, time
from verify import parallel

parallel._FEEDER_SECONDS = 60  # a busy machine must not decide the test
exiting, unlinked = threading.Event(), threading.Event()

def hold_up_the_feeder(frame, event, argument):
    '''Force the worst timing: the pool's thread is halfway through freeing a semaphore when Python exits.'''
    if event == "call" and frame.f_code.co_name == "run" and "Feeder" not in threading.current_thread().name:
        sys.setprofile(None)
    if event == "return" and frame.f_code.co_name == "_feed":
        exiting.wait(0.5)
    if event == "c_return" and argument.__name__ == "sem_unlink" and not unlinked.is_set():
        unlinked.set()
        time.sleep(0.5)

def ctrl_c(*_):
    raise KeyboardInterrupt

def while_waiting():
    signal.signal(signal.SIGALRM, ctrl_c)
    results = parallel.run_tasks(time.sleep, [0, 600, 600], "", 2)
    next(results)
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    next(results)

def between_results():
    for _ in parallel.run_tasks(time.sleep, [0, 600, 600], "", 2):
        ctrl_c()

def in_a_task():
    list(parallel.run_tasks(time.sleep, [-1, 600], "", 2))

import joblib  # its handlers are to run after ours
atexit.register(lambda: (exiting.set(), unlinked.wait(0.5)))
threading.setprofile(hold_up_the_feeder)
try:
    globals()[sys.argv[1]]()
except (KeyboardInterrupt, ValueError) as reason:
    print(type(reason).__name__)
"""


@pytest.mark.parametrize(
    ("moment", "reason"),
    [("while_waiting", "KeyboardInterrupt"), ("between_results", "KeyboardInterrupt"), ("in_a_task", "ValueError")],
)
def test_work_cut_short_prints_no_warning(moment, reason):
    ended = subprocess.run([sys.executable, "-c", PROGRAM, moment], capture_output=True, text=True, timeout=120)
    assert (ended.returncode, ended.stdout.strip(), ended.stderr) == (0, reason, "")
