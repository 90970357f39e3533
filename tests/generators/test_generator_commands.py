import shutil
import subprocess
from fractions import Fraction

import numpy as np
import pytest

import verify
from verify.exact.functions import substitute
from verify.exact.parsing import parse_expression, parse_statement
from verify.report.formats import LATEX_PACKAGES
from verify.report.sheets import crosscheck

TINY = Fraction(1, 2**1070)


@pytest.mark.parametrize(
    ("spec", "p", "q", "expected"),
    [
        ("kl", "1/2,1/2", f"{TINY},{1 - TINY}", "370.14059441901079523"),
        ("kl", "0.1,0.9", "0.100000001,0.899999999", "5.5555555226337451063e-18"),
        ("total-variation", "1/2,1/2", "1,0", "0.5"),
        ("kl", "1/2,1/2", "1,0", "inf"),
        ("kl", "0.1, 0.9", "[0.3, 0.7]", "0.11632175658600450078"),
        ("-log(r)", "1,0,0", "1/2,1/2,0", "inf"),
    ],
)
def test_divergence(cli, spec, p, q, expected):
    unit = "" if spec == "total-variation" else " nats"
    assert f" {expected}{unit}\n" in cli("divergence", spec, "--p", p, "--q", q, "--digits", 20).out


def test_floats_are_read_as_decimals():
    assert verify.divergence("kl", [0.1, 0.9], np.array([0.3, 0.7])).text(20) == "0.11632175658600450078"


@pytest.mark.parametrize(
    ("arguments", "expected", "branch"),
    [
        ("kl --q 0 --info 1/20", "0", "null event"),
        ("kl --q 1 --info 1/20 --lower", "1", "certain event"),
        ("reverse-kl --q 1/10 --info 1/5", "0.37839154884789412748", "root"),
        ("reverse-kl --q 0 --info 1/20", "0.048770575499285990909", "root"),
        ("hellinger --q 1/2 --info 1", "1", "saturated"),
        ("pearson --q 2^-1 --info 1/4", "0.75", "closed form"),
        ("kl --q 0.3 --info 0", "0.3", "no information"),
    ],
)
def test_tail(cli, arguments, expected, branch):
    result = cli("tail", *arguments.split(), "--json").json
    bound, expected = {key: Fraction(value) for key, value in result["bound"].items()}, Fraction(expected)
    assert abs(bound["value"] - expected) <= expected / 10**19
    assert bound["upper"] - bound["lower"] <= expected / 10**50
    assert result["branch"] == branch


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("divergence kl --p 1/2,1/2 --q 1/8,3/8", "--q sums to 1/2"),
        ("divergence kl --p 1/2,1/2 --q 1", "2 masses"),
        ("divergence kl --p 3/2,-1/2 --q 1,0", "entry 2 of --p"),
        ("divergence kl --p 1,,0 --q 1,0,0", "entry 2 of --p"),
        ("derive min(r-1,1)", "not convex; witness"),
        ("derive alpha --at 1", "needs a value"),
        ("derive kl --at 2*y", "--at"),
        ("tail kl --q 2 --info 1", "from 0 to 1"),
        ("tail kl --q 1/2 --info nan", "--info"),
    ],
)
def test_bad_input_exits_2(cli, arguments, message):
    run = cli(*arguments.split())
    assert (run.code, run.out) == (2, "")
    assert message in run.err


def value_of(cases, **point):
    """The value of the one printed case that holds, read back by the product's own parser."""
    values = {name: verify.number(value) for name, value in point.items()}

    def holds(condition):
        statement = parse_statement(condition)
        return statement.map(lambda it: type(it)(substitute(it.left, values), it.op, substitute(it.right, values)))

    (case,) = [it for it in cases if it["when"] == "always" or all(map(holds, it["when"].split(" and ")))]
    return substitute(parse_expression(case["value"]), values)


@pytest.mark.parametrize(
    ("family", "parameter", "value"),
    [("alpha", "alpha", "3"), ("alpha", "alpha", "1/3"), ("alpha", "alpha", "-2"), ("hockey-stick", "gamma", "2")],
)
def test_a_symbolic_family_agrees_with_its_members(cli, family, parameter, value):
    printed, member = cli("derive", family, "--json").json, verify.generator(f"{family}:{value}")
    checks = [
        *((key, {"r": r}, getattr(member, key)(r)) for key in ("f", "derivative", "psi") for r in ("1/2", "5")),
        *(("conjugate", {"y": y}, member.conjugate(y)) for y in ("-3", "1/4", "1/3", "3/2")),
        ("binary", {"p": "4/5", "q": "1/5"}, member.binary("4/5", "1/5")),
        ("tail", {"q": "1/5", "I": "inf"}, verify.number(1)),
    ]
    for key, point, expected in checks:
        found = value_of(printed[key], **point, **{parameter: value})
        assert found.exact == expected.exact if expected.infinite else abs(found - expected) < "1e-50"


def test_derive_at_a_point(cli):
    result = cli("derive", "pearson", "--at", "-3", "--json").json
    assert result["conjugate_at"]["exact"] == "-1"
    assert value_of(result["tail"], q="1/2", I="1/4") == "3/4"
    assert "no closed form" in cli("derive", "r^r-r", "--at", "1").out


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_derive_latex_compiles(cli, tmp_path):
    specs = ["jensen-shannon", "hockey-stick", "alpha", "(r-1)*log(r)", "max(r^3+r-3,0)", "-log(r)", "r^r-r"]
    body = "".join(cli("derive", spec, "--latex").out for spec in specs)
    head = rf"\documentclass{{article}}\usepackage{{{LATEX_PACKAGES}}}\begin{{document}}"
    (tmp_path / "paper.tex").write_text(f"{head}\n{body}\\end{{document}}\n")
    run = subprocess.run(
        ["pdflatex", "-halt-on-error", "paper.tex"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
    )
    assert run.returncode == 0, run.stdout[-1000:]
    assert body.count(r"\begin{longtable}") == len(specs)


def test_the_cross_check_can_fail(monkeypatch):
    monkeypatch.setattr(crosscheck, "GENERATORS", ["pearson"])
    assert crosscheck.tables()[0].rows == [["pearson", "1e-12", "1e-12", "1e-50", "1e-50", "1e-12", "always"]]
    monkeypatch.setattr(crosscheck, "tail_fast", lambda *arguments: verify.tail_fast(*arguments) * (1 - 1e-9))
    assert crosscheck.tables()[0].rows[0][-2:] == ["1e-6", "NOT ALWAYS"]
