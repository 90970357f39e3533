"""Each hypothesis of the main theorems is shown to be needed by a counterexample, or else a note accounts for it."""

import pytest
from claims.theorems import check_each_hypothesis

from verify.claims.settings import Settings

SETS = {"S", "A", "B", "X", "n"}
AT_ONE, LIMIT = "eq f", "le f#bounded f#limit f#slope"
GENERATOR = dict.fromkeys([AT_ONE, "ge f f#slope", "ge f f#finite f#slope", LIMIT], "makes f a generator")
SUMS = dict.fromkeys(["eq p", "eq W"], "sums to 1")
PRIOR, CHANNEL = dict.fromkeys(["ge p", "eq p"], "a prior"), dict.fromkeys(["ge W", "eq W"], "a channel")
RATIOS = dict.fromkeys(
    ["ge f#beating f#conjugate f#domain", "or f#beating f#conjugate f#domain f#finite"], "ratios in the supremum"
)
FINITE, DERIVATIVE = "or W f#finite p", {"eq f f#slope": "a derivative"}
ACCOUNTED_FOR = {
    "information_is_the_mean_divergence": GENERATOR | SUMS,
    "data_processing": SUMS | {AT_ONE: "f(1) = 0", LIMIT: "f′(∞)"},
    "tail_transfer": {AT_ONE: "f(1) = 0", LIMIT: "f′(∞)"},
    "product_law_step": GENERATOR
    | RATIOS
    | {"eq f#finite": "f(0) to be finite", "eq W f#domain p y": "Φ to be finite"},
    "hedge_is_the_gradient_of_the_information_cost": GENERATOR
    | SUMS
    | DERIVATIVE
    | {"ge p": "p ≥ 0", "gt beta": "β = 0"},
    "average_hedge_with_zero_masses": GENERATOR | PRIOR | CHANNEL | {"gt beta": "β but 0", FINITE: "I finite"},
    "effective_loss_is_level": (
        GENERATOR | PRIOR | CHANNEL | DERIVATIVE | {"gt beta": "β > 0", "gt x": "x > 0", FINITE: "I finite"}
    ),
    "kl_optimum_tilts_its_marginal": PRIOR | {"ge W": "W ≥ 0", "gt beta": "β > 0"},
    "kl_reference_may_be_free": dict.fromkeys(["eq W", "eq q"], "sums to 1 of W and q"),
    "minimum_and_maximum_commute": GENERATOR
    | RATIOS
    | PRIOR
    | CHANNEL
    | {"ge V": "V ≥ 0", FINITE: "finite at r"}
    | {"eq W beta f#domain level loss mu p": "finite in the test"},
    "distortion_of_independent_draws_is_centred": (
        dict.fromkeys(["ge p", "eq p", "ge population", "eq population"], "are laws")
        | dict.fromkeys(["integer draw", "le draw"], "each draw to be in X")
    ),
}


@pytest.mark.parametrize("name", ACCOUNTED_FOR)
def test_without_a_hypothesis_it_is_refuted_or_a_note_says_why(name):
    check_each_hypothesis(name, ACCOUNTED_FOR[name], SETS, Settings(examples=1))
