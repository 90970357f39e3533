"""A reader's own claims, through the command line, through pytest and on a cluster."""

import json

import pytest

CLAIMS = '''
from verify import POSITIVE, REALS, claim, exp, log

print("loading")

@claim("mine:1", x=POSITIVE)
def product_rule(x):
    """Logarithms add: 100% <b>true</b> & $5 | \\\\input{x}."""
    return log(2 * x) == log(2) + log(x)

@claim("mine:2", origin="printed", expect="refuted", witness={"x": -3}, x=REALS)
def known_erratum(x):
    return exp(x) >= 1 + x + x**2 / 2

@claim("mine:3", x=REALS)
def false_one(x):
    return x**2 >= x
'''


@pytest.fixture
def claims_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "my_claims.py"
    path.write_text(CLAIMS)
    return path


def verdicts(run):
    return {it["id"]: it["verdict"] for it in run.json["claims"]}


EXPECTED = {"product_rule": "proved", "known_erratum": "refuted", "false_one": "refuted"}


@pytest.mark.parametrize("jobs", [1, 2])
def test_check_runs_a_file_and_leaves_nothing_behind(cli, claims_file, jobs):
    run = cli("check", claims_file, "--json", "--jobs", jobs)
    assert (run.code, run.json["ok"], verdicts(run)) == (1, False, EXPECTED)
    assert {"id", "covers", "origin", "verdict", "expected", "scope", "witness"} <= set(run.json["claims"][0])
    assert run.json["claims"][1]["witness"] == {"x": "-3"}
    assert list(claims_file.parent.iterdir()) == [claims_file]


def test_selectors_narrow_a_file(cli, claims_file):
    assert cli("check", claims_file, "mine:1", "known_*", "--jobs", 1).code == 0
    run = cli("check", claims_file, "product_rul")
    assert run.code == 2 and "did you mean product_rule" in run.err


def test_show_prints_statement_source_and_steps(cli, claims_file):
    out = cli("show", claims_file, "product_rule").out
    assert all(part in out for part in ("log(2*x) = log(2) + log(x)", "mine:1", "x > 0", "steps"))


@pytest.mark.parametrize(
    ("source", "cause"),
    [("import nothing_here", "line 1: ModuleNotFoundError"), ("def (", "SyntaxError"), ("x = 1", "defines no claims")],
)
def test_a_broken_file_is_bad_input(cli, tmp_path, source, cause):
    (tmp_path / "broken.py").write_text(source)
    run = cli("check", tmp_path / "broken.py")
    assert run.code == 2 and cause in run.err


def test_tables_are_written_then_current_then_stale(cli, claims_file):
    arguments = ("tables", claims_file, "mine:1", "mine:2", "--out", "out", "--json", "--jobs", 1)
    assert "ledger.tex" in cli(*arguments).json["written"]
    assert cli(*arguments, "--check").code == 0
    ledger = claims_file.parent / "out" / "ledger.json"
    assert [row["verdict"] for row in json.loads(ledger.read_text())["rows"]] == ["proved", "refuted"]
    ledger.write_text("edited")
    run = cli(*arguments, "--check")
    assert (run.code, run.json["stale"], ledger.read_text()) == (1, ["ledger.json"], "edited")


@pytest.mark.parametrize("arguments", [[], ["my_claims.py"]])
def test_pytest_collects_each_claim_once(pytester, arguments):
    pytester.makepyfile(my_claims=CLAIMS, insurance_claims="raise SystemExit('not ours, so never imported')")
    result = pytester.runpytest_subprocess(*arguments)
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["*refuted, but expected to be tested*", "*witness: x = *", "proved *product_rule*"])
    assert not (pytester.path / ".hypothesis").exists()


def test_a_cluster_gives_the_same_verdicts(cli, claims_file):
    from distributed import LocalCluster

    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster:
        assert verdicts(cli("check", claims_file, "--json", "--scheduler", cluster.scheduler_address)) == EXPECTED


@pytest.mark.parametrize(
    ("arguments", "code", "verdict"),
    [
        (["-x^2 <= 0"], 0, "proved"),
        (["pi < 22/7"], 0, "certified"),
        (["lambda*I <= beta", "--where", "0 < lambda < 1"], 1, "refuted"),
        (["1/x != 0"], 3, "undecided"),
    ],
)
def test_prove_exit_codes(cli, arguments, code, verdict):
    run = cli("prove", *arguments, "--json")
    assert (run.code, run.json["verdict"]) == (code, verdict)
