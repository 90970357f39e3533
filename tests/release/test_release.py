"""Programs written against release 0.1.0 keep working, and the files that it wrote keep opening.

`0.1.0.json` and `stored/` were recorded from that release, and are never edited.
"""

import json
import shlex
import shutil
from fractions import Fraction
from pathlib import Path

import pytest
from release import surface

import verify

STORED = Path(__file__).parent / "stored"
RELEASE = json.loads(Path(__file__).with_name("0.1.0.json").read_text(encoding="utf-8"))


def test_every_public_name_is_still_exported():
    for package, names in RELEASE["names"].items():
        assert set(names) <= set(surface.lookup(package).__all__)
        assert all(surface.lookup(f"{package}.{name}") is not None for name in names)


@pytest.mark.parametrize("name", RELEASE["arguments"])
def test_every_call_still_binds(name):
    then, now = RELEASE["arguments"][name], surface.arguments(surface.lookup(name))
    assert now["positional"][: len(then["positional"])] == then["positional"]
    assert set(then["keywords"]) <= set(now["keywords"])
    assert set(then["variadic"]) <= set(now["variadic"])
    assert set(now["required"]) <= set(then["required"])


@pytest.mark.parametrize("expression", RELEASE["attributes"])
def test_results_keep_their_documented_attributes(expression):
    assert set(RELEASE["attributes"][expression]) <= set(dir(surface.result_of(expression)))


@pytest.mark.parametrize("command", RELEASE["commands"])
def test_every_flag_is_still_taken(command):
    then, now = RELEASE["commands"][command], surface.commands()[command]
    assert set(then["switches"]) <= set(now["switches"])
    assert set(then["options"]) <= set(now["options"])
    assert set(now["required"]) <= set(then["required"])


@pytest.mark.parametrize("line", RELEASE["json"])
def test_every_json_field_is_still_printed(line, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "stored"))
    run = cli(*shlex.split(line), "--json")
    assert run.code == RELEASE["json"][line]["exit"]
    assert set(RELEASE["json"][line]["fields"]) <= surface.json_fields(run.json)


@pytest.mark.parametrize("kind", ["claim ids", "covered"])
def test_every_selector_still_selects_a_claim(kind, cli):
    run = cli("check", *RELEASE[kind], "--list")
    assert (run.code, run.err) == (0, "")


@pytest.mark.parametrize("name", RELEASE["problems"])
def test_a_stored_problem_reads_as_it_did(name):
    assert verify.read_problem(STORED / name).to_json() == RELEASE["problems"][name]


@pytest.mark.parametrize("name", RELEASE["certificates"])
def test_a_stored_certificate_is_accepted(name, cli):
    run = cli("recheck", STORED / name, "--json")
    assert (run.code, run.json["ok"]) == (0, True)
    error = Fraction(run.json["free_energy"]["value"]) - Fraction(RELEASE["certificates"][name])
    assert abs(error) < Fraction(1, 10**18)
