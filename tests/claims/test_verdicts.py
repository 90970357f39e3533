"""Each rule about what may be called what, with a claim that tries to get round it."""

import math
from fractions import Fraction

import pytest
from flint import arb
from hypothesis import strategies as st

from verify import (
    NONNEGATIVE,
    POSITIVE,
    REALS,
    UNIT,
    InputError,
    check,
    claim,
    distributions,
    each,
    exp,
    interval,
    log,
    number,
    prove,
    sampled,
    sqrt,
    total,
)
from verify.exact.functions import computed


def outcome(function, seconds=None, **options):
    return check(claim(**options)(function), examples=40, seconds=seconds)


def test_an_identity_is_proved_and_also_tested():
    result = outcome(lambda x, y: log(x * y) == log(x) + log(y), x=POSITIVE, y=POSITIVE)
    assert result.verdict == "proved" and result.examples >= 8
    assert result.statement == "log(x*y) = log(x) + log(y)" and "x > 0" in result.scope


def test_agreement_to_many_digits_is_not_a_proof():
    result = outcome(lambda x: (x if x > 0 else -x) == abs(x), x=REALS, expect="proved")
    assert result.verdict == "tested" and "50 digits" in result.scope and not result.ok


def test_a_counterexample_is_shrunk_and_exact():
    result = outcome(lambda n: number(n) ** 2 < 5000, n=sampled(st.integers(0, 10**6), "integers"))
    assert (result.verdict, result.witness, result.ok) == ("refuted", {"n": "71"}, False)


def test_a_finite_set_is_exhausted():
    assert outcome(lambda n: log(n) <= n - 1, n=each(range(1, 200))).verdict == "certified"
    assert outcome(lambda n: number(n) != 177, n=each(range(1, 200))).witness == {"n": "177"}


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda x: x / x == 1, "undefined at x = 0"),
        (lambda x: (x - "311/997") / (x - "311/997") == 1, "311/997"),
        (lambda x: sqrt(x) ** 2 == x, "undefined"),
        (lambda x: [][0], "IndexError"),
        (lambda x: True, "must return a relation"),
        (lambda x: [], "at least one relation"),
        (lambda x: x <= math.nan, "not a number"),
        (lambda x: x * (1 / 3) == x / 3, "rounded float"),
        (lambda x: math.exp(x) >= 1 + x, "float would lose"),
        (lambda x: computed(lambda: arb("nan")) <= x, "told apart"),
    ],
)
def test_an_error_is_neither_a_pass_nor_a_refutation(function, reason):
    result = outcome(function, x=REALS)
    assert result.verdict == "undecided" and reason in result.reason


@pytest.mark.parametrize("where", [lambda x: x * x < 0, lambda x: False, lambda x: [x > 1, x < 1]])
def test_an_empty_domain_is_not_accepted(where):
    assert outcome(lambda x: x == x + 1, x=REALS, where=where).verdict == "undecided"
    assert outcome(lambda x: number(x) == 9, x=each([1, 2]), where=lambda x: x > 2).verdict == "undecided"


def test_too_few_distinct_examples_is_undecided():
    result = outcome(lambda n: number(n) >= 0, n=sampled(st.integers(0, 1000).map(lambda n: n % 3), "residues"))
    assert result.verdict == "undecided" and "too few" in result.reason


def test_a_tie_is_handled_exactly():
    assert outcome(lambda x: log(4 * x) <= 2 * log(2) + log(x), x=POSITIVE).ok
    assert outcome(lambda: log(4) < 2 * log(2)).verdict == "refuted"


def test_a_wide_enclosure_certifies_nothing():
    assert outcome(lambda: computed(lambda: arb(1, 1e-20)) == 1).verdict == "undecided"
    assert outcome(lambda: computed(lambda: arb(2).sqrt()) == sqrt(2)).scope.endswith("to 50 digits")
    assert outcome(lambda: computed(lambda: arb(0, 1e-30)) == 0).verdict == "undecided"


def test_a_difference_beyond_every_precision_is_not_certified():
    assert outcome(lambda: exp(exp(-(10**9))) == 1).verdict == "tested"
    assert outcome(lambda: exp(exp(-(10**9))) <= 1).verdict in ("undecided", "refuted")
    assert outcome(lambda: [computed(lambda: arb(2).sqrt()) == sqrt(2), exp(exp(-(10**9))) == 1]).verdict == "tested"


@pytest.mark.parametrize(
    ("witness", "verdict"), [("1/2", "refuted"), (1, "undecided"), (-2, "undecided"), ("9/10", "undecided")]
)
def test_a_pinned_witness_must_be_admissible_and_must_refute(witness, verdict):
    options = {"x": NONNEGATIVE, "where": lambda x: x != "9/10", "expect": "refuted", "witness": {"x": witness}}
    result = outcome(lambda x: x**3 >= x, **options)
    assert (result.verdict, result.ok) == (verdict, verdict == "refuted")


def test_a_claim_that_never_returns_runs_out_of_time():
    def spin(x):
        while True:
            pass

    assert outcome(spin, seconds=0.05, x=UNIT).reason == "time ran out"


def test_a_proof_for_one_size_says_so():
    result = outcome(lambda p: total(x * x for x in p) >= Fraction(1, 3), p=distributions(3))
    assert (result.verdict, result.extent) == ("proved", "p: distributions on 3 points")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: claim()(lambda x: x == x), "x has no domain"),
        (lambda: claim(y=REALS)(lambda: None), "neither a parameter"),
        (lambda: claim(x=(0, 1))(lambda x: x == x), "must come from"),
        (lambda: claim(lambda: None), "with brackets"),
        (lambda: claim(expect="true"), "expect must be"),
        (lambda: interval(1, 0), "empty"),
    ],
)
def test_a_malformed_claim_is_refused(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


def test_prove_keeps_to_the_hypotheses():
    assert prove("x^2 <= x", "0 <= x <= 1").verdict == "proved"
    witness = prove("x^2 <= y", ["0 <= x <= 2", "y >= x"]).witness
    x, y = Fraction(witness["x"]), Fraction(witness["y"])
    assert 0 <= x <= 2 and x <= y < x**2


def test_e_is_a_variable_and_a_refutation_says_so():
    outcome = prove("log(e) == 1", where="e > 0")
    assert (outcome.verdict, set(outcome.witness)) == ("refuted", {"e"})
    assert "write exp(1)" in outcome.reason
