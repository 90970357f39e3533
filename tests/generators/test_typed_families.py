"""A typed generator with a parameter, against the definition of the conjugate at single values of that parameter."""

import numpy as np
import pytest
import sympy

POWER = "(r^a - a*r + a - 1)/(a*(a-1))"


def chosen(cases, **values):
    """The value of the one case whose condition holds."""

    def holds(condition):
        links = (part.replace("==", "=").split() for part in condition.split(" and "))
        return all(map(chain_holds, map(" ".join, links)))

    def chain_holds(chain):
        for sign in (" <= ", " >= ", " < ", " > ", " = "):
            chain = chain.replace(sign, f"@{sign.strip()}@")
        parts = chain.split("@")
        sides = [value_of(side) for side in parts[::2]]
        return all(
            sympy.Rel(a, b, op.replace("=", "==") if op == "=" else op)
            for a, op, b in zip(sides, parts[1::2], sides[1:], strict=False)
        )

    def value_of(text):
        return sympy.sympify(text.replace("^", "**").replace("inf", "oo")).subs(values)

    (value,) = (value_of(case["value"]) for case in cases if case["when"] == "always" or holds(case["when"]))
    return float(value)


@pytest.mark.parametrize(
    ("formula", "where", "values", "f"),
    [
        (POWER, ["a > 0", "a != 1"], ["1/3", "5/2"], lambda r, a: (r**a - a * r + a - 1) / (a * (a - 1))),
        ("abs(r - 1)^a", ["a > 1"], ["3/2", "2", "3"], lambda r, a: abs(r - 1) ** a),
    ],
)
def test_the_conjugate_is_the_supremum_in_every_case(cli, formula, where, values, f):
    conjugate = cli("derive", formula, *(f"--where={it}" for it in where), "--json").json["conjugate"]
    ratios = np.linspace(0, 20, 400_001)
    for a in map(sympy.Rational, values):
        for y in map(sympy.Rational, ("-4", "-1/2", "1/2")):
            supremum = np.max(float(y) * ratios - f(ratios, float(a)))
            assert chosen(conjugate, a=a, y=y) == pytest.approx(supremum, abs=1e-6)


@pytest.mark.parametrize(
    ("formula", "where", "complaint"),
    [
        (POWER, "a > 0", "a != 1"),
        ("c*(r-1)^2", "c > -1", "not convex"),
        ("c*(r-1)^2", "c^2 > 2", "rational number"),
        ("a*b*(r-1)^2", "a > 0", "one parameter"),
        ("c*(r-1)^2", "1 < c < 0", "no value"),
    ],
)
def test_no_value_of_the_parameter_is_assumed_away(cli, formula, where, complaint):
    run = cli("derive", formula, "--where", where)
    assert run.code == 2 and complaint in run.err
