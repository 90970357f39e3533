"""Coq confirms every bundled claim that the kernel checked in full, and a sample of the soundness benchmark."""

import importlib
import random
from pathlib import Path

from verify import prove
from verify.claims.collecting import select
from verify.notation.coq import project, write_project

GROUNDS = sorted(path.stem for path in (Path(__file__).parents[1] / "prover").glob("known_*.py"))
OF_EACH_KIND, SEED = 2, 0


def sample(ground, times=OF_EACH_KIND, seed=SEED):
    """True and false statements. The benchmark's others have no verdict to export."""
    draw = random.Random(seed)
    drawn = [kind(draw) for kind in importlib.import_module(f"prover.{ground}").KINDS * times]
    return [known for known in drawn if known.truth != "unacceptable"]


def test_the_bundled_claims(cli, folder, build):
    provable = [claim.id for claim in (address.load() for address in select([])) if not claim.only_tested]
    claims = cli("check", *provable, "--coq", folder, "--json").json["claims"]
    assert [claim["id"] for claim in claims if not claim["ok"]] == []  # a lost proof must not pass as nothing to export
    checked = [claim for claim in claims if claim["trusts"] == []]
    assert checked
    assert {claim["id"]: claim["notes"] for claim in checked if claim["coq"] is None} == {}
    made = build("--keep-going")
    assert made.returncode == 0, made.stdout


def test_a_sample_of_the_soundness_benchmark(folder, build):
    verdicts = {}
    for ground in GROUNDS:
        outcomes = [prove(it.statement, it.hypotheses, unit=it.unit, examples=1) for it in sample(ground)]
        verdicts[ground] = [verdict for it in outcomes if it.trusts == [] for verdict in it.proofs.verdicts()]
        assert verdicts[ground]
    assert {verdict.proof is None for found in verdicts.values() for verdict in found} == {True, False}
    exported = project(verdicts)
    assert exported.left_out == {}
    write_project(folder, exported)
    made = build("--keep-going")
    assert made.returncode == 0, made.stdout
