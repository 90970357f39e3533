"""The command as a process: how it starts, and how it stops."""

import os
import signal
import subprocess
import sys
import time
from importlib.metadata import version

import pytest

import verify

SLOW_CLAIMS = """
import os, pathlib, time
from verify import claim

def wait():
    pathlib.Path(f"started-{os.getpid()}").touch()
    time.sleep(600)

first, second = claim()(wait), claim()(wait)
"""


def test_version(cli):
    assert cli("--version").out == f"hedgeproof {version('hedgeproof')}\n"


def test_help_loads_no_heavy_library():
    code = "import sys, verify.cli.app; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"sympy", "numpy", "mpmath", "flint", "hypothesis", "matplotlib", "z3"} & set(loaded)


@pytest.mark.parametrize("package", [verify, verify.asf, verify.learning], ids=lambda package: package.__name__)
def test_every_public_name_loads(package):
    assert package.__all__ and all(getattr(package, name) is not None for name in package.__all__)


@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_leaves_no_traceback_no_file_and_no_worker(tmp_path, jobs):
    (tmp_path / "slow.py").write_text(SLOW_CLAIMS)
    command = [sys.executable, "-m", "verify", "report", "slow.py", "--out", "page.html", "--jobs", str(jobs)]
    process = subprocess.Popen(
        command,
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while len(list(tmp_path.glob("started-*"))) < jobs:
        assert process.poll() is None
        time.sleep(0.05)
    os.killpg(process.pid, signal.SIGINT)
    # The workers share the pipe, so it closes only when they have all gone.
    assert process.communicate(timeout=120)[1].strip() == b"" and process.returncode == 130
    assert [path.name for path in tmp_path.iterdir() if not path.name.startswith("started-")] == ["slow.py"]
