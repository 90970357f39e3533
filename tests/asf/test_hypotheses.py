"""Each hypothesis of the main theorems is shown to be needed by a counterexample, or else a note accounts for it."""

import pytest
from claims.theorems import check_each_hypothesis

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


@pytest.mark.parametrize("name", ACCOUNTED_FOR)
def test_without_a_hypothesis_it_is_refuted_or_a_note_says_why(name):
    check_each_hypothesis(name, ACCOUNTED_FOR[name], SETS, Settings())
