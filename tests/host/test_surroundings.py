"""Installing the package changes no other project's tests, and its workers and plots ignore the host's settings."""

import os
import signal
import sys
import threading
import time
import tomllib
from pathlib import Path

import joblib
import matplotlib
import pytest

import verify
from verify.parallel import run_tasks

ROOT = Path(__file__).parents[2]


@pytest.fixture
def run_pytest(pytester, monkeypatch, tmp_path):
    """Pytest with the plugin alone, under the name and from the folder that pyproject.toml gives it."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    name = project["project"]["entry-points"]["pytest11"]["hedgeproof"]
    (tmp_path / name).symlink_to(ROOT / project["tool"]["setuptools"]["package-dir"][name])
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    return lambda: pytester.run(sys.executable, "-m", "pytest", "-p", name)


@pytest.mark.parametrize("module", ["verify", "verify/__init__"])
def test_a_project_keeps_its_own_verify(pytester, run_pytest, module):
    pytester.makepyfile(
        **{module: "OWN = True\nclass Claim: pass\ndef claim(): raise SystemExit('never imported')"},
        claims="from verify import claim\n@claim()\ndef route(): pass",
        test_own="import verify\nit = verify.Claim()\ndef test_own(): assert verify.OWN",
    )
    run_pytest().assert_outcomes(passed=1)


def test_only_files_that_use_our_claim_are_imported(pytester, run_pytest):
    pytester.makepyfile(
        claims="raise SystemExit('never imported')\n@claims.route('/verify')\ndef verify(): pass",
        claims_jwt="raise SystemExit('never imported')\nfrom auth import claim, verify\n@claim('x')\ndef f(): pass",
        claims_used="raise SystemExit('never imported')\nimport verify\n@claims.get('/')\ndef f(): verify.prove('1<2')",
        our_claims="import verify as v\n@v.claim()\ndef small(): return v.PI < 4",
    )
    run_pytest().assert_outcomes(passed=1)


@pytest.mark.parametrize("backend", ["threading", "multiprocessing", "sequential"])
def test_tasks_get_processes_whatever_joblib_is_told(backend):
    with joblib.parallel_config(backend):
        assert list(run_tasks(abs, [-1, -2, -3], "", 2)) == [1, 2, 3]
        assert os.getpid() not in run_tasks(lambda _: os.getpid(), [0, 1], "", 2)


def test_the_hosts_workers_still_hear_ctrl_c():
    def hears(_):
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [])
        return signal.getsignal(signal.SIGINT) != signal.SIG_IGN and signal.SIGINT not in blocked

    expected = hears(0)
    assert not any(run_tasks(hears, [0, 1], "", 2))
    assert [hears(0), *joblib.Parallel(2)(map(joblib.delayed(hears), range(2)))] == [expected] * 3


def test_the_time_limit_holds_on_a_cluster(cli, tmp_path):
    from distributed import LocalCluster

    file = tmp_path / "slow.py"
    file.write_text("import verify\n@verify.claim()\ndef endless():\n    while True: pass\n")
    with LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as cluster:
        run = cli("check", file, "--json", "--timeout", 0.1, "--scheduler", cluster.scheduler_address)
    assert run.json["claims"][0]["reason"] == "time ran out"


def test_a_plot_is_the_same_under_any_matplotlibrc(cli, tmp_path):
    plain, styled = tmp_path / "plain.svg", tmp_path / "styled.svg"
    assert cli("plot", "generators", "kl", "(r-1)^2", "--out", plain).code == 0
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30, "savefig.bbox": "tight"}):
        assert cli("plot", "generators", "kl", "(r-1)^2", "--out", styled).code == 0
        assert matplotlib.rcParams["text.usetex"]
    assert styled.read_bytes() == plain.read_bytes()


def test_two_threads_do_not_wait_for_each_other():
    first, second = (verify.generator(f"{k}*(r-1)^2") for k in (13, 17))
    inside = threading.Event()

    def enclosure():
        inside.set()
        time.sleep(0.2)  # for the other thread to start on its conjugate
        return first.conjugate(0).ball()

    slow = verify.Term("computed", data=enclosure)
    works = [lambda: verify.enclose(slow), lambda: inside.wait() and second.conjugate(0)]
    threads = [threading.Thread(target=work, daemon=True) for work in works]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(60)
    assert not any(thread.is_alive() for thread in threads)
