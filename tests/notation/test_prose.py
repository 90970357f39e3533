"""Printed proofs: short, with nothing left hanging, and with formulas that sympy agrees with."""

import re

import pytest
import sympy

from verify import prove

LAWS = "distribution(p,q)"
STATEMENTS = {
    "Pinsker": ("KL(p||q) >= 2*TV(p||q)^2", LAWS),
    "Pinsker on two points": ("kl(p,q) >= 2*(p-q)^2", "0 < p, q < 1"),
    "Hoeffding's lemma": ("log(1 - p + p*exp(t)) - p*t <= t^2/8", "0 <= p <= 1"),
    "Bretagnolle and Huber": ("TV(p||q) <= sqrt(1 - exp(-KL(p||q)))", LAWS),
}


def steps_of(name):
    outcome = prove(*STATEMENTS[name], seconds=None)
    assert (outcome.verdict, outcome.trusts) == ("proved", [])
    return outcome.steps


def depth(line):
    return len(line) - len(line.lstrip())


def in_sympy(printed):
    return sympy.sympify(printed.replace("·", "*").replace("²", "**2"))


@pytest.mark.parametrize("name", STATEMENTS)
def test_a_proof_is_short_and_each_heading_has_its_reasons(name):
    *steps, last = steps_of(name)
    assert len(steps) < 15 and last.startswith("The kernel checked")
    for line, following in zip(steps, [*steps[1:], ""], strict=True):
        assert "…" not in line and "#" not in line
        if line.endswith(":"):
            assert following and (depth(following) > depth(line) or line.endswith("In that case:"))


@pytest.mark.parametrize("name", ["Pinsker", "Pinsker on two points", "Hoeffding's lemma"])
def test_a_printed_derivative_is_that_of_the_printed_term(name):
    pattern = r"\s*(.+) (?:rises|falls) as (\w+) goes from .+, since its derivative is (.+)\."
    found = [match for line in steps_of(name) if (match := re.fullmatch(pattern, line))]
    assert found
    for curve, variable, slope in (map(in_sympy, match.groups()) for match in found):
        assert sympy.simplify(curve.diff(variable) - slope) == 0


def test_the_idea_comes_first():
    assert steps_of("Pinsker")[0].startswith("Pool the outcomes with q ≤ p.")
