"""Exit code 1 means "refuted", and nothing else; and no text steers the terminal."""

import errno
import os
import subprocess
import sys

import pytest


def run(*arguments, **streams):
    command = [sys.executable, "-m", "verify", *map(str, arguments)]
    return subprocess.run(command, **{"stderr": subprocess.PIPE, "text": True} | streams)


@pytest.fixture
def closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    yield writing
    os.close(writing)


def test_a_closed_pipe_is_quiet_and_no_verdict(closed_pipe, tmp_path):
    (tmp_path / "runs.csv").write_text("setting,scale,loss\na,0,1\na,0.5,0.5\na,1,0.25\n")
    for arguments in (["--help"], ["example"], ["recover", tmp_path / "runs.csv", "--plot", tmp_path / "out.svg"]):
        done = run(*arguments, stdout=closed_pipe)
        assert (done.returncode, done.stderr) == (141, "")
    assert (tmp_path / "out.svg").exists()
    assert run("example", "nothing", stderr=closed_pipe).returncode == 2


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no device that is always full")
def test_a_full_disk_is_one_line():
    with open("/dev/full", "w") as full:
        done = run("example", "umbrella", stdout=full)
    assert (done.returncode, done.stderr) == (2, f"error: cannot write the output: {os.strerror(errno.ENOSPC)}\n")


@pytest.mark.parametrize(
    ("error", "code", "message"),
    [
        (OSError(errno.ENOSPC, "No space", "x"), 2, "x: No space"),
        (MemoryError(), 3, "memory"),
        (KeyError(), 70, "fault"),
    ],
)
def test_a_failure_is_not_a_refutation(cli, monkeypatch, error, code, message):
    def fail(*_):
        raise error

    monkeypatch.setattr("verify.files.runs.read_runs", fail)
    failed = cli("recover", "runs.csv")
    assert (failed.code, message in failed.err) == (code, True)


def test_control_characters_are_spelt_out(cli, tmp_path):
    label = "a\x1b[2J\x9b\u202eb"
    (tmp_path / "runs.csv").write_text(f"setting,scale,loss\n{label},0,1\n{label},.5,.5\n{label},1,.25\n", "utf-8")
    printed = cli("recover", tmp_path / "runs.csv").out + cli("recover", tmp_path / label).err
    assert printed.count(r"a\x1b[2J\x9b\u202eb") >= 3
    assert printed.replace("\n", "").isprintable()
