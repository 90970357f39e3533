"""Capacity against closed forms and Blahut–Arimoto; its certificates; and its files."""

import json
from fractions import Fraction

import mpmath
import numpy as np
import pandas as pd
import pytest

import verify
from verify import InputError, capacity

Z = [["1", "0"], ["0.3", "0.7"]]


@pytest.fixture(autouse=True)
def many_digits():
    with mpmath.workdps(150):
        yield


def entropy(p):
    p = mpmath.mpf(p)
    return -p * mpmath.log(p) - (1 - p) * mpmath.log(1 - p)


def holds(quantity, value):
    return quantity.reached and value in quantity


@pytest.mark.parametrize("flip", ["0.1", "1e-30", "0.499999999999999999999"])
def test_the_binary_symmetric_channel(flip):
    p = Fraction(flip)
    found = capacity([[1 - p, p], [p, 1 - p]])
    assert holds(found.capacity, mpmath.log(2) - entropy(flip)) and found.capacity.lower > 0
    assert all(holds(mass, Fraction(1, 2)) for mass in found.input)


def test_the_erasure_channel_in_bits():
    found = capacity([[0.7, 0.3, 0], [0, 0.3, 0.7]], 100, unit="bits")
    assert holds(found.capacity, Fraction(7, 10)) and found.unique and repr(found) == "Capacity(0.7 bits)"


def test_the_z_channel_and_its_input():
    found, kept = capacity(Z), mpmath.mpf("0.7")
    odds = mpmath.exp(entropy("0.3") / kept)
    assert holds(found.capacity, mpmath.log(1 + 1 / odds)) and holds(found.input[1], 1 / (kept * (1 + odds)))


def test_equal_rows_carry_exactly_nothing():
    found = capacity([[0.3, 0.7]] * 2)
    assert (found.capacity.exact, found.unique) == (0, False) and verify.recheck(found.certificate())


def test_the_noisy_typewriter_has_many_best_inputs():
    found = capacity((np.eye(6) + np.roll(np.eye(6), 1, axis=1)) / 2)
    assert holds(found.capacity, mpmath.log(3)) and found.unique is None and "not proved unique" in found.notes[0]


@pytest.mark.parametrize("leak", ["1e-2", "1e-6"])
def test_an_output_that_only_a_poor_input_reaches(leak):
    rest = (1 - Fraction(leak)) / 2
    found = capacity([[1, 0, 0], [0, 1, 0], [rest, rest, leak]], 20)
    assert found.reached and abs(found.capacity.value - mpmath.log(2)) < 1e-20 and verify.recheck(found.certificate())


@pytest.mark.parametrize("shape", [(2, 5), (6, 6), (60, 3)])
def test_against_blahut_arimoto(shape):
    rows = np.random.default_rng(1).dirichlet(np.ones(shape[1]), shape[0])
    masses = np.ones(shape[0]) / shape[0]
    for _ in range(3000):
        divergences = (rows * np.log(rows / (masses @ rows))).sum(axis=1)
        lower, masses = masses @ divergences, masses * np.exp(divergences) / (masses @ np.exp(divergences))
    found = capacity(rows, 30)
    assert found.reached and found.unique and lower - 1e-12 <= float(found.capacity) <= divergences.max() + 1e-12
    assert found.to_pandas().to_numpy() == pytest.approx(masses, abs=1e-3)


def test_labels_and_given_channels():
    frame = pd.DataFrame([[1, 0], [0.3, 0.7]], index=["off", "on"])
    assert list(capacity(frame).to_pandas().index) == ["off", "on"]
    assert capacity(verify.Channel([1, 0], Z)).capacity == capacity(frame).capacity


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        ({"unit": "bits"}, "do not prove"),
        ({"input": ["1/2", "1/2"]}, "do not prove"),
        ({"output": ["1/2", "1/2"]}, "do not prove"),
        ({"input": ["1", "1"]}, "not a distribution"),
        ({"output": ["3/2", "-1/2"]}, "not a distribution"),
        ({"output": ["1", "0"]}, "no mass"),
        ({"channel": {"rows": [[1, 0], [0.31, 0.69]]}}, "do not prove"),
        ({"capacity": {"lower": "0", "upper": "1", "value": "2"}}, "outside"),
        ({"capacity": {"lower": "0", "upper": "1", "value": "0.3", "exact": "0.3"}}, "exact"),
    ],
)
def test_an_edited_certificate_is_rejected(edit, reason):
    certificate = capacity(Z, 20).certificate()
    assert verify.recheck(certificate) and reason in verify.recheck(certificate | edit).reason


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([[0.9, 0.2], [0.1, 0.8]], "transpose"),
        ([[0.333] * 3], "fractions such as 1/3"),
        ([[2, -1]], "column 2: a probability cannot be negative"),
        ([[1, 0], [1]], "row 2 has 1 cells"),
        ([], "at least one"),
        ([0.5, 0.5], "row 1: expected a list"),
    ],
)
def test_what_is_no_channel_is_refused(rows, message):
    with pytest.raises(InputError, match=message):
        capacity(rows)


@pytest.mark.parametrize(
    "text",
    [
        "1,0\n0.3,0.7\n",
        "0,1\n0.7,0.3\n",
        "1.0e+00 0.0e+00\n3.0e-01 7.0e-01\n",
        "y0,y1\n1,0\n0.3,0.7\n",
        "a,1,0\nb,0.3,0.7\n",
        ",0,1\n0,1,0\n1,0.3,0.7\n",
        "input,0,1\noff,1,0\non,0.3,0.7\n",
        "bit,0,1\n0,1,0\n1,0.3,0.7\n",
        "level,low,high\n0,1,0\n1,0.3,0.7\n",
        "low,high\n1,1,0\n2,0.3,0.7\n",
        "-1.5,1.5\n1,0\n0.3,0.7\n",
        "The Z channel;;\n\nx;low;high\na;100%;0%\n\nb;0,3;0,7\n",
        ",,,\n,x,low,high\n,a,1,0\n,b,3/10,7/10\n",
        "[[1, 0], [0.3, 0.7]]",
        '{"Channel": [[1, 0], ["3/10", 0.7]], "inputs": ["a", "b"]}',
    ],
)
def test_a_file_as_people_save_it(text, cli, tmp_path):
    (path := tmp_path / "z.txt").write_text(text)
    fields = cli("capacity", path, "--digits", 12, "--json").json
    assert fields["capacity"]["value"] == capacity(Z, 12).capacity.to_json()["value"] and len(fields["input"]) == 2


def test_thirds_as_programs_write_them(cli, tmp_path):
    (path := tmp_path / "c.csv").write_text("0.333333333333333,0.333333333333333,0.333333333333333,0\n0,0,0,1\n")
    assert cli("capacity", path, "--unit", "bits", "--json").json["capacity"]["value"] == "1"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0,1\n0.9,0.1\n0.1,0.9\n", "may name the outputs"),
        ("0.9,O.1\n0.1,0.9\n", "row 1, column 2"),
        ("0.9,0.2\n0.1,0.9\n", "row 1 sums to 11/10"),
        ("x,a,b\nu,1,0\nv,1.5,-0.5\n", "row 3, column 'a'"),
        ("1,0\n0.5\n", "row 2"),
        ('{"loss": [[1]]}', '"channel"'),
        ("\n", "empty"),
    ],
)
def test_a_doubtful_file_names_its_fault(text, message, cli, tmp_path):
    (path := tmp_path / "c.csv").write_text(text)
    run = cli("capacity", path)
    assert run.code == 2 and message in run.err


def test_the_command_writes_a_certificate_that_recheck_takes(cli, tmp_path):
    (path := tmp_path / "c.csv").write_text("0.7,0.3,0\n0,0.3,0.7\n")
    proof = tmp_path / "proof.json"
    assert "0.7 bits" in cli("capacity", path, "--unit", "bits", "--certificate", proof).out
    assert "0.7 bits" in cli("recheck", proof).out and cli("recheck", proof, "--json").json["ok"]
    proof.write_text(json.dumps(json.loads(proof.read_text()) | {"unit": "nats"}))
    assert cli("recheck", proof).code == 1
