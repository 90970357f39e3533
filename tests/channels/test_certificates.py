import json
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

import verify
from verify import Problem, solve

# Written by the first release. It must be accepted for ever, so never regenerate it.
STORED = Path(__file__).with_name("certificate-format-1.json")
ERASURE = "stimulus,prior,left,right,abstain\nrain,2/5,1,0,0.3\nsun,3/5,0,1,0.3\n"


@pytest.fixture
def erasure(tmp_path):
    path = tmp_path / "erasure.csv"
    path.write_text(ERASURE)
    return path


@pytest.fixture
def altered(cli, tmp_path):
    """Recheck the stored certificate with some values replaced, each named by its path."""

    def run(changes):
        content = json.loads(STORED.read_text())
        for path, value in changes.items():
            *parents, last = (int(key) if key.isdigit() else key for key in path.split("."))
            place = content
            for key in parents:
                place = place[key]
            place[last] = value
        (file := tmp_path / "altered.json").write_text(json.dumps(content))
        return cli("recheck", file)

    return run


def test_a_stored_certificate_is_accepted(cli):
    run = cli("recheck", STORED, "--json")
    assert run.code == 0 and run.json["ok"]
    assert run.json["free_energy"]["value"].startswith("0.2730418279831419697")


def test_the_check_loads_no_solver():
    script = "import json, sys, verify; assert verify.recheck(json.load(open(sys.argv[1]))).ok; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script, STORED], capture_output=True, text=True, check=True).stdout
    ours = {name.split(".")[2] for name in loaded.split() if name.startswith("verify.channels.")}
    assert ours == {"certificate", "labels", "noisy", "problem"}


@pytest.mark.parametrize(
    "changes",
    [
        {"beta": "2.000000000001"},
        {"beta": "1.999999999999"},
        {"generator": "pearson"},
        {"generator": "hellinger"},
        {"problem.loss.0.2": "0", "problem.loss.1.2": "0"},
        {"problem.loss.0.0": "inf"},
        {"problem.loss.0.0": "1.000000000001"},
        {"problem.prior": ["1/2", "1/2"]},
        {"channel.0": ["0", "0", "0"]},
        {"channel.0": ["-1", "2", "0"]},
        {"channel.0": ["0", "1", "1e-90"]},
        {"channel": None, "dual": None, "free_energy": dict.fromkeys(("value", "lower", "upper"), "inf")},
        {"dual.lambda.0": "1"},
        {"dual.lambda.0": "1e9999"},
        {"dual.mu.2": "50"},
        {"free_energy.lower": "0.2730418279831419698"},
        {"free_energy.upper": "0.2730418279831419697"},
        {"free_energy.value": "0.28"},
        {"free_energy.exact": "0.273041827983141969775"},
    ],
)
def test_tampering_is_rejected(altered, changes):
    run = altered(changes)
    assert run.code == 1 and "rejected" in run.out


def test_a_prior_that_was_normalised_is_noted(altered):
    run = altered({"problem.prior": [2, 3]})
    assert run.code == 0 and "normalised" in run.out


def test_a_weaker_claim_is_accepted(altered):
    assert altered({"free_energy": {"value": "0.3", "lower": "0", "upper": "inf"}}).code == 0


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 2}, "format"),
        ({"beta": "-2"}, "positive"),
        ({"digits": "1/2"}, "whole number"),
        ({"generator": "min(r-1, 1)"}, "convex"),
        ({"generator": ["kl"]}, "generator"),
        ({"channel.1": ["1", "0"]}, "row 2"),
        ({"channel.1.0": "nan"}, "row 2, entry 1"),
        ({"dual": None}, "dual"),
        ({"dual.mu.0": "1e99999999"}, "exponent"),
        ({"dual.mu.0": "inf"}, "finite"),
        ({"problem.loss": 3}, "row"),
        ({"problem.prior.0": "-1"}, "negative"),
        ({"information": "0"}, "unknown field"),
        ({"free_energy": {"value": "0.27"}}, "no field"),
    ],
)
def test_a_malformed_file_is_bad_input(altered, changes, message):
    run = altered(changes)
    assert run.code == 2 and message in run.err


def test_assumed_convexity_must_be_declared(monkeypatch):
    solution = solve(Problem(None, [[0, 1], [1, 0]]), "kl", 2)
    silent = solution.certificate()
    monkeypatch.setattr(verify.Generator, "assumed_convex", True)
    assert "assumed" in verify.recheck(silent).reason
    assert verify.recheck(solution.certificate()).ok


def test_from_solve_to_recheck_in_exact_numbers(cli, erasure, tmp_path):
    proof = tmp_path / "proof.json"
    solved = cli("solve", erasure, "--generator", "total-variation", "--beta", 2, "--certificate", proof, "--json")
    assert solved.code == 0 and solved.json["support"] == [0, 1] and solved.json["hedge"][0][2] is None
    assert [Fraction(cell["exact"]) for cell in solved.json["marginal"]] == [Fraction(3, 5), Fraction(2, 5), 0]
    assert solved.json["free_energy"]["exact"] == cli("recheck", proof, "--json").json["free_energy"]["exact"] == "6/25"


def test_the_fast_command(cli, erasure):
    fields = cli("solve", erasure, "--beta", 2, "--fast", "--json").json
    assert fields["gap"] <= 1e-10 and not fields["certified"]
    free_energy = fields["free_energy"]
    assert Fraction(free_energy["lower"]) <= Fraction("0.27304182798314196978") <= Fraction(free_energy["upper"])
    assert "nats" in cli("solve", erasure, "--beta", 2, "--fast").out


def test_a_jump_prints_its_interval_as_an_answer(cli, tmp_path):
    (path := tmp_path / "fair.json").write_text('{"prior": [1, 1], "loss": [[0, 1], [1, 0]]}')
    run = cli("solve", path, "--generator", "total-variation", "--beta", 1)
    assert run.code == 0 and "[0, 0.5]" in run.out and "not unique" in run.out


@pytest.mark.parametrize("flags", [(), ("--fast",)])
def test_an_infinite_free_energy(cli, tmp_path, flags):
    (path := tmp_path / "none.json").write_text('{"prior": [1, 1], "loss": [[0], ["inf"]]}')
    assert cli("solve", path, "--beta", 1, "--json", *flags).json["free_energy"]["value"] == "inf"
    assert "infinite" in cli("solve", path, "--beta", 1, *flags).out


def test_a_certificate_never_replaces_its_problem(cli, erasure):
    assert cli("solve", erasure, "--beta", 2, "--certificate", erasure).code == 2
    assert erasure.read_text() == ERASURE
