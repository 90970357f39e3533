"""Workers, clusters and resuming, with a user's learner that logs its runs and can be interrupted."""

import os
import sys

import pytest

LEARNER = """
import os
import numpy as np

SETTINGS = [2, 1]

def train(X, y, setting, scale, seed):
    print("training")
    if log := os.environ.get("RUN_LOG"):
        with open(log, "a") as file:
            if file.tell() == int(os.environ["STOP_AT"]):
                raise KeyboardInterrupt
            file.write(".")
    penalty = setting * float(os.environ.get("STRENGTH", 1)) / scale
    weights = np.linalg.solve(X.T @ X / len(y) + penalty * np.eye(X.shape[1]), X.T @ y / len(y))
    return lambda rows: y.mean() + rows @ weights
"""
# Four samples at two settings and four scales, and eight pilots at two settings.
ALL_RUNS = 4 * 2 * 4 + 8 * 2


@pytest.fixture
def run(cli, here, data_file):
    (here / "mine.py").write_text(LEARNER)
    base = ["audit", data_file, "--target", "y", "--learner", "mine:train", "--json"]
    return lambda *options: cli(*base, "--replicates", 4, "--scales", "0.1,0.5", "--jobs", 1, *options)


@pytest.fixture
def counted(run, cache, monkeypatch):
    """Run with a log, and give the number of trainings too."""

    def counted_run(*options, stop_at=-1):
        log = cache / "log"
        log.write_text("")
        monkeypatch.setenv("RUN_LOG", str(log))
        monkeypatch.setenv("STOP_AT", str(stop_at))
        return run(*options), len(log.read_text())

    return counted_run


def test_any_number_of_workers_gives_the_same_result_even_after_the_learner_is_edited(run, here):
    first = run().json
    assert run("--jobs", 2).json == first
    (here / "mine.py").write_text(LEARNER.replace("setting *", "3 * setting *"))
    assert run("--jobs", 2).json == run().json != first
    assert sorted(os.listdir(here)) == ["data.csv", "mine.py"]


def test_a_dask_cluster_gives_the_same_result(run, cache):
    from distributed import LocalCluster

    local = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(cache)}
    quiet = {"scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=1, threads_per_worker=2, **local, **quiet) as cluster:
        on_cluster = run("--scheduler", cluster.scheduler_address).json
        assert cluster.scheduler.n_tasks == 24
    assert on_cluster == run().json


def test_a_missing_dask_gives_the_line_that_installs_it(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    refused = run("--scheduler", "unused")
    assert refused.code == 2
    assert "pip install 'dask[distributed]'" in refused.err


def test_an_interrupted_sweep_resumes_and_then_cleans_up(counted, here, cache):
    whole, count = counted()
    assert count == ALL_RUNS
    assert counted(stop_at=26)[0].code != 0
    assert sorted(os.listdir(here)) == ["data.csv", "mine.py"]
    resumed, count = counted()
    # Six parts of four runs were finished, and the first sample's two are run again as a check.
    assert count == ALL_RUNS - 4 * 4
    assert resumed.json["settings"] == whole.json["settings"]
    assert "Resumed" in resumed.json["notes"][-1]
    assert not list(cache.rglob("*.npz"))


def test_a_part_that_was_cut_off_is_run_again(counted, cache):
    counted(stop_at=26)
    (part,) = cache.rglob("5.npz")
    part.write_bytes(part.read_bytes()[:200])
    assert counted()[1] == ALL_RUNS - 3 * 4


@pytest.mark.parametrize("change", ["data", "code", "helper", "environment", "settings", "scales", "seed"])
def test_nothing_is_reused_after_a_change(counted, here, monkeypatch, change):
    counted(stop_at=26)
    edits = {"data": ("data.csv", "1,2,3,4\n"), "code": ("mine.py", "# edited\n"), "helper": ("helper.py", "x = 1\n")}
    if change in edits:
        with open(edits[change][0], "a") as file:
            file.write(edits[change][1])
    if change == "environment":
        monkeypatch.setenv("STRENGTH", "2")
    options = {"settings": ["--settings", "2,0.5"], "scales": ["--scales", "0.1,0.6"], "seed": ["--seed", 1]}
    assert counted(*options.get(change, []))[1] == ALL_RUNS


def test_a_cache_that_cannot_be_written_does_not_stop_the_sweep(run, here, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(here / "data.csv"))
    assert run().json["admissible"]
