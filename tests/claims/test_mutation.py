import pytest

from verify import POSITIVE, REALS, SETS, UNIT, claim, distributions, implies, log, vectors
from verify.claims import fallback, on_trees, verdicts
from verify.claims.collecting import select
from verify.claims.mutants import formal_cases, mutants_of
from verify.claims.mutation import fate_of, mutate_all, near_miss
from verify.claims.outcomes import Finding
from verify.claims.settings import Settings
from verify.notation import text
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


# A written proof that fails can take many seconds to do so, and so fewer of those are drawn.
@pytest.mark.parametrize(("written", "sample"), [(False, 32), (True, 8)])
def test_no_false_mutant_in_a_sample_of_the_bundled_claims_is_accepted(written, sample):
    addresses = [address for address in select([]) if ("proof" in address.load().attached) == written]
    results = mutate_all(addresses, SETTINGS, sample=sample, jobs=1)
    assert [result for result in results if result.fate == "fooled"] == []
    assert sum(result.fate == "killed" for result in results) >= 0.6 * sample


LAW = distributions(over="S")


def test_each_clause_of_a_claim_over_any_set_is_dropped_in_turn():
    results = fates(lambda S, p, x: S.sum(lambda s: p(s) * x(s)) <= 1, S=SETS, p=LAW, x=vectors(UNIT, over="S"))
    verdict_of = {change.rpartition(": ")[2]: result.verdict for change, result in results.items()}
    assert verdict_of == {
        "flip the relation": "refuted",
        "move the right side by 1e-40": "refuted",
        "p(s) ≥ 0": "refuted",
        "drop sum(p(s), s, 1, S) = 1": "refuted",
        "x(s) ≥ 0": "proved",  # a mean of numbers up to 1 is at most 1, whatever their signs
        "x(s) ≤ 1": "refuted",
    }
    assert [result.fate for result in results.values()].count("survived") == 1


def test_a_conclusion_is_changed_and_its_premise_is_not():
    def both(S, x):
        return S.all(lambda s: implies(x(s) > 0, [x(s) ** 3 > 0, 2 * x(s) > x(s)]))

    original = claim(expect="proved", S=SETS, x=vectors(over="S"))(both)
    flips = [mutant for mutant in mutants_of(original) if mutant.change.startswith("flip")]
    assert [text(next(formal_cases(it.claim)).statement.goal, typed=True).partition(": ")[2] for it in flips] == [
        "x(s) > 0 ⇒ x(s)^3 < 0 and 2*x(s) > x(s)",
        "x(s) > 0 ⇒ x(s)^3 > 0 and 2*x(s) < x(s)",
    ]


def test_a_near_miss_of_the_author_is_checked_like_any_witness():
    original = claim(S=SETS, x=vectors(over="S"), where=lambda x: x(1) == 0)(lambda S, x: x(1) != 12345)
    dropped = mutants_of(original)[-1]
    original.near_misses(lambda: [{"S": 1, "x": [12344]}])
    assert near_miss(dropped, SETTINGS) == ""
    original.near_misses(lambda: [{"S": 1, "x": [12344]}, {"S": 1, "x": [12345]}])
    assert near_miss(dropped, SETTINGS) == "S = 1, x = (12345)"


def test_a_false_mutant_over_any_set_that_is_called_proved_is_caught(monkeypatch):
    monkeypatch.setattr(on_trees, "finding", lambda *_: Finding("proved"))
    results = fates(lambda S, p: S.sum(lambda s: p(s) ** 2) <= 1, S=SETS, p=LAW)
    assert [result.fate for result in results.values()] == ["fooled"] * 4
