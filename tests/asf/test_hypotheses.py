"""Each hypothesis of the main theorems is shown to be needed by a counterexample, or else a note accounts for it."""

import pytest

from verify.claims.clauses import clauses
from verify.claims.collecting import select
from verify.claims.mutants import mutants_of
from verify.claims.mutation import near_miss
from verify.claims.settings import Settings

# A clause is known by its relation and its symbols, sets apart. Each maps to words of the note on it.
SETS = {"Omega", "tau", "F", "runs", "steps", "histories"}
LEVELS = dict.fromkeys(["integer s", "le s", "le M s"], "the entries are levels")
WHOLE_MASS = {"eq P": "P sums to 1"}
ACCOUNTED_FOR = {
    "per_query_satisfaction_decomposes": {"integer length": "whole length"},
    "q_is_realised_at_a_fixed_length": {},
    "famine_of_favourable_satisfactions": {},
    "bridge": LEVELS | {"eq f": "f(1) = 0", "le f#bounded f#limit f#slope": "f′(∞)"},
    "master_inequality": WHOLE_MASS,
    "counts_are_log_concave": {"ge M": "M ≥ 0"},
    "success_bound_repaired": LEVELS | WHOLE_MASS | {"ge M U": "U ≤ M"},
    "sharp_mean_bound": {"gt c": "c > 0"},
    "mean_bound_sharpened": LEVELS | WHOLE_MASS | {"ge M": "M ≥ 1"},
    "mean_bound_repaired": LEVELS | WHOLE_MASS | {"ge M": "M ≥ 1"},
    "rounding_lemma_repaired": {},
    "rounding_theorem_on_the_unit_interval": {},
    "rounding_theorem_supremum_step_repaired": {},
    "rounding_theorem_sharpened": {},
}


def key_of(hypothesis):
    ((_, clause),) = clauses(hypothesis)
    return " ".join([clause.op, *sorted({name for name, _ in hypothesis.free} - SETS)])


@pytest.mark.parametrize("name", ACCOUNTED_FOR)
def test_without_a_hypothesis_it_is_refuted_or_a_note_says_why(name):
    (claim,) = (address.load() for address in select([name]))
    accounted_for, drops = ACCOUNTED_FOR[name], [mutant for mutant in mutants_of(claim) if mutant.dropped]
    assert drops and {key_of(mutant.dropped) for mutant in drops} >= set(accounted_for)
    assert [words for words in accounted_for.values() if words not in " ".join(claim.notes)] == []
    needed = [mutant for mutant in drops if key_of(mutant.dropped) not in accounted_for]
    assert [mutant.change for mutant in needed if not near_miss(mutant, Settings())] == []
