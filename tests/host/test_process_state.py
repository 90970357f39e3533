"""A call leaves the host program's state as it was, and works whatever that state is."""

import random
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import flint
import mpmath
import numpy as np
import pytest
from hypothesis import configuration, given, settings
from hypothesis import strategies as st

import verify


def output_of(program, folder):
    ended = subprocess.run([sys.executable, "-c", program], cwd=folder, capture_output=True, text=True, timeout=200)
    assert ended.returncode == 0, ended.stderr
    return ended.stdout


def endless():
    while True:
        pass


def test_a_first_call_leaves_random_state_and_the_folder_alone(tmp_path):
    program = """
import random, numpy, verify
random.seed(5); numpy.random.seed(5)
verify.prove("x^2 >= x"); verify.prove("log(x) <= x - 1", "x > 0"); verify.tail("(r-1)*log(r)", "1/10", 1)
[getattr(package, name) for package in (verify, verify.asf, verify.learning) for name in package.__all__]
print(random.random(), numpy.random.random())
"""
    assert output_of(program, tmp_path).split() == [
        str(random.Random(5).random()),
        str(np.random.RandomState(5).random_sample()),
    ]
    assert not list(tmp_path.iterdir())


def test_examples_depend_on_the_seed_alone(tmp_path):
    (tmp_path / "constants.py").write_text(f"NUMBERS = {list(range(101, 900))}")
    program = """
import verify
from hypothesis import strategies as st

def drawn(seed):
    seen = []
    claim = verify.claim(n=verify.sampled(st.integers(0, 1000), "few"))
    verify.check(claim(lambda n: seen.append(n) or verify.number(n) >= 0), seed=seed)
    return seen

before = drawn(1)
import constants
print(drawn(1) == before, drawn(2) == before)
"""
    assert output_of(program, tmp_path).split() == ["True", "False"]


@pytest.fixture
def rings():
    heard = []
    handler = signal.signal(signal.SIGALRM, lambda *_: heard.append(True))
    yield heard
    signal.setitimer(signal.ITIMER_REAL, 0)
    signal.signal(signal.SIGALRM, handler)


@pytest.mark.parametrize("interval", [0, 70])
def test_the_hosts_alarm_comes_back_as_it_was(rings, interval):
    handler = signal.getsignal(signal.SIGALRM)
    signal.setitimer(signal.ITIMER_REAL, 1000, interval)
    verify.prove("x^2 >= 0", examples=5)
    due, repeats = signal.getitimer(signal.ITIMER_REAL)
    assert (900 < due < 1000, repeats, signal.getsignal(signal.SIGALRM), rings) == (True, interval, handler, [])


def test_an_earlier_alarm_rings_and_the_time_limit_still_holds(rings):
    signal.setitimer(signal.ITIMER_REAL, 0.3)
    assert verify.check(verify.claim()(endless), seconds=0.01).reason == "time ran out"
    assert rings == [True]


def test_the_time_limit_holds_in_a_thread():
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(verify.check, verify.claim()(endless), seconds=0.01).result().reason == "time ran out"
        assert pool.submit(time.sleep, 0.4).result() is None  # no interruption comes late


def test_hypothesis_keeps_its_home(tmp_path, monkeypatch):
    monkeypatch.setattr(configuration, "__hypothesis_home_directory", tmp_path)
    verify.prove("x^2 >= 0", examples=5)
    assert getattr(configuration, "__hypothesis_home_directory") == tmp_path


@settings(max_examples=2, suppress_health_check=[])
@given(st.integers(1, 9))
def test_prove_works_inside_a_property_test(k):
    assert verify.prove(f"x^2 + {k} > 0", examples=5).verdict == "proved"


def test_threads_get_their_digits_and_leave_no_trace():
    def work(digits):
        assert verify.prove("x^2 >= 0", examples=5).verdict == "proved"
        return all(verify.enclose(verify.total(map(verify.log, range(2, 40))), digits).reached for _ in range(20))

    before, switching = (flint.ctx.prec, mpmath.mp.prec, random.getstate()), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert all(pool.map(work, [10, 300, 20, 600]))
    finally:
        sys.setswitchinterval(switching)
    assert (flint.ctx.prec, mpmath.mp.prec, random.getstate()) == before


@pytest.mark.parametrize("options", [{"legacy": "1.13"}, {"legacy": "1.25", "precision": 2}])
def test_numpys_print_options_change_no_number(options):
    with np.printoptions(**options):
        assert verify.number(np.float64("0.12345678901234")).exact == Fraction("0.12345678901234")
        for kind, text in ((np.float64, "0.1234567890123456"), (np.float32, "0.1234567")):
            problem = verify.Problem(np.array([text, 1], kind), np.array([[text, 0], [0, 1]], kind))
            assert (problem.loss[0][0], problem.prior[0] / problem.prior[1]) == (Fraction(text), Fraction(text))
