"""Coq confirms every bundled claim that the kernel checked in full, and a sample of the soundness benchmark."""

from prover.known_truths import statements

from verify import prove
from verify.notation.coq import project, write_project

SAMPLE_SIZE, SEED = 40, 0


def test_the_bundled_claims(cli, folder, build):
    claims = cli("check", "--coq", folder, "--examples", 1, "--json").json["claims"]
    checked = [claim for claim in claims if claim["trusts"] == []]
    assert checked
    assert {claim["id"]: claim["notes"] for claim in checked if claim["coq"] is None} == {}
    made = build("--keep-going")
    assert made.returncode == 0, made.stdout


def test_a_sample_of_the_soundness_benchmark(folder, build):
    outcomes = [prove(known.statement, known.hypotheses, examples=1) for known in statements(SAMPLE_SIZE, SEED)]
    verdicts = [verdict for outcome in outcomes if outcome.trusts == [] for verdict in outcome.proofs.verdicts()]
    assert {verdict.proof is None for verdict in verdicts} == {True, False}
    exported = project({"even": verdicts[::2], "odd": verdicts[1::2]})
    assert exported.left_out == {}
    write_project(folder, exported)
    made = build()
    assert made.returncode == 0, made.stdout
