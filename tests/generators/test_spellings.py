"""Generators as people name and type them, and the units of their divergences."""

import math

import pytest

import verify

P, Q = [0.1, 0.9], [0.3, 0.7]
PAIRS = list(zip(P, Q, strict=True))
KL = sum(p * math.log(p / q) for p, q in PAIRS)
JS = sum(p * math.log(2 * p / (p + q)) + q * math.log(2 * q / (p + q)) for p, q in PAIRS) / 2


@pytest.mark.parametrize(
    ("spec", "value", "unit"),
    [
        ("x*log(x)", KL, "nats"),
        ("t*ln(t) - t + 1", KL, "nats"),
        ("r*log2(r)", KL / math.log(2), "bits"),
        ("r*log10(r)", KL / math.log(10), None),
        ("|r-1|/2", 0.2, None),
        ("e^(x-1) - x", sum(q * math.exp(p / q - 1) for p, q in PAIRS) - 1, None),
        ("chi2", sum((p - q) ** 2 / q for p, q in PAIRS), None),
        ("TV", 0.2, None),
        ("js", JS, "nats"),
        ("Jeffreys", sum((p - q) * math.log(p / q) for p, q in PAIRS), "nats"),
    ],
)
def test_a_spelling_gives_its_divergence_and_unit(cli, spec, value, unit):
    arguments = ("divergence", spec, "--p", "0.1,0.9", "--q", "0.3,0.7")
    found = cli(*arguments, "--json").json
    assert (float(found["divergence"]["value"]), found["unit"]) == (pytest.approx(value, rel=1e-12), unit)
    assert ("nats" in cli(*arguments).out) == (unit == "nats")


def test_total_variation_is_never_in_nats(cli):
    assert "nats" not in cli("tail", "tv", "--q", "1/2", "--info", "1/10").out + cli("derive", "tv").out
    assert cli("tail", "tv", "--q", "1/2", "--info", "1/10", "--unit", "bits").code == 2


def test_one_bit_makes_a_fair_coin_certain(cli):
    assert cli("divergence", "kl", "--p", "1,0", "--q", "1/2,1/2", "--unit", "bits").out.endswith(" 1 bits\n")
    assert cli("tail", "kl", "--q", "1/2", "--info", "1", "--unit", "bits", "--json").json["bound"]["exact"] == "1"
    assert cli("tail", "kl", "--q", "1/2", "--info", "0.9", "--unit", "bits", "--json").json["branch"] == "root"


@pytest.mark.parametrize("spec", ["x*log(y)", "r*log(x)", "e*(r-1)^2"])
def test_a_second_variable_is_refused(spec):
    with pytest.raises(verify.InputError, match="only variable"):
        verify.generator(spec)


@pytest.mark.parametrize(
    "spec", ["(r-1)^2-(r-1)*exp(-10^6*(r-3.3)^2)", "(r-1)^2-(r-1)/(1+10^30*(r-3.3)^2)^(1/3)*10*exp(-r)"]
)
def test_a_narrow_dent_is_found(cli, spec):
    run = cli("derive", spec)
    assert run.code == 2 and "not convex" in run.err
