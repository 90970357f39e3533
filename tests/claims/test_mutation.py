from dataclasses import replace

import pytest

from verify import POSITIVE, REALS, claim, log
from verify.claims import fallback, verdicts
from verify.claims.collecting import select
from verify.claims.mutants import mutants_of
from verify.claims.mutation import fate_of, mutate_all
from verify.claims.settings import Settings
from verify.prover import Decision

SETTINGS = Settings(examples=20)


def fates(function, **options):
    original = claim(expect="proved", **options)(function)
    return {mutant.change: fate_of(original, mutant, SETTINGS) for mutant in mutants_of(original)}


def test_every_mutant_of_a_tight_bound_is_killed():
    results = fates(lambda x, y: log(x / y) <= x / y - 1, x=POSITIVE, y=POSITIVE)
    assert {change: result.fate for change, result in results.items()} == {
        "flip the relation": "killed",
        "move the right side by 1e-40": "killed",
        "move a constant by 1e-40": "killed",
        "drop the lower bound on x": "killed",
        "swap x and y": "killed",
    }


def test_a_survivor_is_explained():
    result = fates(lambda x: x * x + 1 >= x, x=REALS)["move the right side by 1e-40"]
    assert (result.fate, result.verdict) == ("survived", "proved") and "slack" in result.explanation


def test_a_prover_that_accepts_anything_is_caught(monkeypatch):
    monkeypatch.setattr(verdicts, "_settled", lambda *_: None)
    monkeypatch.setattr(fallback, "decide", lambda *_, **__: Decision("proved", defined=True))
    erratum = claim(expect="refuted", witness={"x": "311/997"}, x=REALS)(lambda x: (x - "311/997") ** 2 > 0)
    nudged = next(mutant for mutant in mutants_of(erratum) if mutant.change == "move the right side by 1e-40")
    assert fate_of(erratum, nudged, SETTINGS).fate == "fooled"


@pytest.mark.parametrize("seed", [0, 1])
def test_no_false_mutant_in_a_sample_of_the_bundled_claims_is_accepted(seed):
    results = mutate_all(select([]), replace(SETTINGS, seed=seed), sample=20, jobs=1)
    assert [result for result in results if result.fate == "fooled"] == []
    assert sum(result.fate == "killed" for result in results) >= 12
