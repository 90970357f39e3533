"""Claims over sets of any size, with the steps that an author gives."""

import json
import shutil
import subprocess

import pytest

from verify import SETS, check, claim, distributions, indices, integers, log, named, prove, recheck, vectors
from verify.report.theorems import theorem

POSITIVE_LAW = distributions(over="S", positive=True)


def gibbs_with(step, least=0):
    @claim(S=SETS, p=POSITIVE_LAW, q=POSITIVE_LAW, examples=10)
    def gibbs(S, p, q):
        return S.sum(lambda s: p(s) * log(p(s) / q(s))) >= least

    @gibbs.proof
    def _(proof, S, p, q):
        with proof.fix(S) as s:
            proof.have(step(p(s), q(s)))
        proof.sum()

    return gibbs


GIBBS = gibbs_with(lambda p, q: p - q <= p * log(p / q))


def test_a_written_proof_is_checked_and_printed_as_written():
    outcome = check(GIBBS)
    assert (outcome.verdict, outcome.trusts) == ("proved", [])
    assert outcome.steps[0].startswith("For each") and outcome.steps[2].startswith("Summing")


def test_a_false_step_is_reported_by_its_line_with_a_counterexample():
    outcome = check(gibbs_with(lambda p, q: p + q <= p * log(p / q)))
    assert outcome.verdict == "tested" and outcome.trusts is None
    assert "test_written_proofs.py:" in outcome.reason and "where it fails" in outcome.reason


def test_true_steps_do_not_prove_a_false_claim():
    assert check(gibbs_with(lambda p, q: p - q <= p * log(p / q), least="1e-30")).verdict == "refuted"


def test_a_cited_claim_must_have_its_hypotheses_met():
    def citing(mixture):
        @claim(S=SETS, p=POSITIVE_LAW, q=POSITIVE_LAW, examples=10)
        def to_the_mixture(S, p, q):
            return S.sum(lambda s: q(s) * log(q(s) / mixture(p(s), q(s)))) >= 0

        to_the_mixture.proof(lambda proof, S, p, q: proof.cite(GIBBS, S=S, p=q, q=lambda s: mixture(p(s), q(s))))
        return check(to_the_mixture)

    assert citing(lambda p, q: (p + q) / 2).steps[0].startswith("By gibbs")
    # This one is true as well, but its second argument is no distribution.
    assert citing(lambda p, q: (p + q) / 3).verdict == "tested"


def test_a_claim_cannot_cite_itself():
    @claim(x=vectors(), examples=10)
    def circular(x):
        return x.indices.sum(lambda i: x(i) ** 2) <= 10**60

    circular.proof(lambda proof: proof.cite(circular))
    assert check(circular).verdict != "proved"


def test_induction():
    def holds_at(n):
        return indices(1, n).sum(lambda k: k) == n * (n + 1) / 2

    gauss = claim(n=integers(0), examples=10)(holds_at)

    @gauss.proof
    def _(proof, n):
        with proof.induction(holds_at, 0) as (m, _):
            proof.law("sum_splits", 1, m + 1, m, lambda k: k)
        proof.use(proof.last, n)

    assert check(gauss).verdict == "proved"


def test_code_that_asks_for_the_size_is_not_proved():
    outcome = check(claim(p=distributions())(lambda p: p(1) + len(p) // 6 <= 1))
    assert outcome.verdict == "undecided" and "any size" in outcome.reason


def test_a_proof_that_speaks_prints_its_key_steps_by_their_labels():
    @claim(expect="proved", S=SETS, x=vectors(over="S"))
    def variance(S, x):
        return mean(S, x) ** 2 <= S.sum(lambda s: x(s) ** 2) / S.size

    def mean(S, x):
        return named("m", S.sum(x) / S.size)

    @variance.proof
    def _(proof, S, x):
        plain_mean = S.sum(x) / S.size
        with proof.fix(S) as s:
            proof.have(2 * plain_mean * x(s) - plain_mean**2 <= x(s) ** 2)
            proof.say("A square is not negative")
        proof.sum()

    outcome = check(variance)
    assert (outcome.verdict, outcome.trusts) == ("proved", [])
    assert outcome.steps[1:3] == ("  A square is not negative: 2·m·x(k) - m² ≤ x(k)².", "The statement follows.")
    assert ("with", "m = (Σ[s=1…S] x(s))/S") in outcome.fields()


def test_a_certificate_is_written_and_rechecked(cli, tmp_path):
    path = tmp_path / "proof.json"
    assert cli("prove", "log(x) <= x - 1", "--where", "x > 0", "--certificate", path, "--json").json["trusts"] == []
    run = cli("recheck", path, "--json")
    assert (run.code, run.json["verdict"]) == (0, "proved") and "log(x)" in run.json["statement"]
    assert recheck(check(GIBBS).proofs.certificate()).ok
    assert json.loads(path.read_text())["format"] == 1


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_theorems_compile_and_only_what_is_proved_is_one(tmp_path):
    refuted = theorem(prove("x_1 + beta >= 2", ["beta > 0"]))
    assert r"\begin{theorem}" not in refuted
    body = [theorem(check(GIBBS)), theorem(prove("kl(p,q) >= 2*(p-q)^2", ["0 < p, q < 1"], full=True)), refuted]
    head = r"\documentclass{article}\usepackage{amsmath,amssymb,amsthm}\newtheorem{theorem}{Theorem}\begin{document}"
    (tmp_path / "appendix.tex").write_text("\n".join([head, *body, r"\end{document}"]), encoding="utf-8")
    done = subprocess.run(["pdflatex", "-halt-on-error", "appendix.tex"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:]
