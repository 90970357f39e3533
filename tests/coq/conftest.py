"""The files named confirm_*.py need Coq, so pytest runs them only when they are named, as `make coq` does."""

import shutil
import subprocess

import pytest

from verify.notation.coq import project, write_project


def run_make(folder, *targets):
    command = ["make", "-C", str(folder), *targets]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=3600)


@pytest.fixture(scope="session")
def compiled_library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    write_project(folder, project({}))
    made = run_make(folder, "Library/Replay.vo")
    assert made.returncode == 0, made.stdout
    return folder


@pytest.fixture
def folder(compiled_library, tmp_path):
    """An empty project in which the library is compiled already."""
    return shutil.copytree(compiled_library, tmp_path / "project")


@pytest.fixture
def build(folder):
    return lambda *targets: run_make(folder, *targets)
