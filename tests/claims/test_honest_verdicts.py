"""A verdict says no more than is known. Everything here goes through the public API."""

import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import strategies as st

import verify
from verify import REALS, InputError, check, claim, each, enclose, interval, number, prove, sampled


def verdict_of(function, **options):
    return check(claim(**options)(function), examples=20)


@pytest.mark.parametrize(
    "where",
    [
        lambda x, y: [[x > 0, y > 0], x < y],
        lambda x, y: [(v > 0 for v in (x, y)), x < y],
        lambda x, y: (((x > 0,), [np.True_]), map(lambda v: v > 0, [y]), x < y),  # noqa: C417
    ],
)
def test_nested_hypotheses_are_all_used(where):
    outcome = verdict_of(lambda x, y: x * y > 0, where=where, x=REALS, y=REALS)
    assert outcome.verdict == "proved"
    assert all(hypothesis in outcome.scope for hypothesis in ("x > 0", "y > 0", "x < y"))


@pytest.mark.parametrize("where", [lambda x: "x > 0", lambda x: [x < 5, "x > 0"], lambda x: x, lambda x: {"a": x > 0}])
@pytest.mark.parametrize("domain", [REALS, each([number(-1), number(1)])])
def test_what_is_no_hypothesis_is_refused(where, domain):
    outcome = verdict_of(lambda x: x > 0, where=where, x=domain)
    assert outcome.verdict == "undecided" and "where must return" in outcome.reason


def test_typed_hypotheses_may_be_nested_and_must_be_text():
    assert prove("x*y > 0", [["x > 0", "y > 0"], "x < y"]).verdict == "proved"
    with pytest.raises(InputError):
        prove("x > 0", [3])


def test_the_scope_holds_for_every_case():
    outcome = verdict_of(lambda k, x: x >= 1 - k * k, where=lambda k, x: x >= 1 - k * k, k=each([-1, 0, 1]), x=REALS)
    assert outcome.verdict == "proved"
    assert "x ≥ 0" not in " ".join([outcome.scope, *outcome.hypotheses])
    assert outcome.statement == "x ≥ 0 (for k = -1; other cases read differently)"
    closed = verdict_of(lambda k: number(k * k) >= 0, k=each([-1, 0, 1]))
    assert (closed.verdict, closed.statement) == ("certified", "1 ≥ 0 (for k = -1; other cases read differently)")


@pytest.mark.parametrize(
    ("strategy", "witness", "verdict"),
    [
        (st.integers(3, 30), 100, "undecided"),
        (st.integers(3, 30), 2, "undecided"),
        (st.integers(3, 30).map(lambda n: 2 * n), 7, "undecided"),
        (st.integers(3, 30), 17, "refuted"),
        (st.integers(3, 10**9), 77_777, "refuted"),
        (st.sampled_from([Fraction(1, 2), Fraction(7, 3)]), Fraction(1, 2), "refuted"),
    ],
)
def test_a_pinned_witness_must_be_in_its_domain(strategy, witness, verdict):
    assert verdict_of(lambda n: number(n) < 0, witness={"n": witness}, n=sampled(strategy, "some")).verdict == verdict


@pytest.mark.parametrize("rounded", [1 / 3, 0.1 + 0.2, math.pi, np.float64(2) / 3, np.float32(1) / 3])
def test_a_rounded_float_is_no_constant(rounded):
    for use in (number, lambda it: interval(0, it), interval, lambda it: number(3) * it, verify.log):
        with pytest.raises(InputError, match="rounded float"):
            use(rounded)


@pytest.mark.parametrize("typed", [0.1, np.float64(0.1), np.float32(0.1), np.array(0.1)])
def test_a_typed_float_is_its_decimal(typed):
    assert number(typed).exact == Fraction(1, 10)


@pytest.mark.parametrize(
    "third",
    [
        lambda: 1 - verify.sqrt(verify.generator("pearson").f(1 / 3)),
        lambda: number(verify.tail("kl", 1 / 3, 0)),
        lambda: number(enclose(1 / 3)),
    ],
)
def test_a_calculation_takes_a_rounded_float_but_no_verdict_rests_on_it(third):
    value = third()
    assert float(enclose(value)) == pytest.approx(1 / 3)
    outcome = verdict_of(lambda: 3 * value == 1)
    assert outcome.verdict == "undecided" and "rounded float" in outcome.reason


def test_a_rounded_witness_refutes_nothing():
    assert verdict_of(lambda x: 3 * x >= 1, witness={"x": 1 / 3}, x=interval(0, 1)).verdict == "undecided"


@pytest.fixture(scope="module")
def doubtful():
    """A generator whose convexity is neither proved nor refuted."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("verify.generators.derivation.prove_convex", lambda *_: False)
        return verify.generator("(r-1)^2*11")


def test_no_verdict_rests_on_assumed_convexity(doubtful):
    earlier, quantity = doubtful.conjugate(1), enclose(doubtful.conjugate(1), 10)
    statements = [
        lambda: doubtful.conjugate(1) < 100,
        lambda: doubtful.conjugate(1) > 100,
        lambda: 2 * earlier < 100,
        lambda: number(pickle.loads(pickle.dumps(quantity))) < 100,
        lambda: number(1 if doubtful.conjugate(1) < 100 else 0) == 1,
    ]
    outcomes = [*map(verdict_of, statements), verdict_of(lambda x: x > 0, where=lambda x: x > earlier, x=REALS)]
    for outcome in outcomes:
        assert outcome.verdict == "undecided" and "assuming that" in outcome.reason and "convex" in outcome.reason
    assert verdict_of(lambda: verify.generator("kl").conjugate(1) < 100).verdict == "certified"


def test_a_number_names_its_assumption(doubtful):
    quantity = enclose(1 + doubtful.conjugate(1), 10)
    assert all("is convex" in text for text in (str(quantity), repr(quantity), quantity.to_json()["note"]))


@pytest.mark.parametrize(
    ("statement", "where"),
    [
        ("eˣ >= 1 + x", []),
        ("e^x >= 1 + x", []),
        ("E^x >= E*x", []),
        ("e⁻ˣ * eˣ == 1", []),
        ("xʸ == x^y", ["x > 0"]),
        ("x⁻¹ * x⁴ == x³", ["x > 0"]),
        ("|x - |y|| <= |x| + |y|", []),
        ("log2(2*x) == 1 + log2(x)", ["x > 0"]),
        ("log2 + 1 > log2", []),
    ],
)
def test_statements_are_read_as_on_paper(statement, where):
    assert prove(statement, where, examples=10).verdict == "proved"


@pytest.mark.parametrize(
    ("statement", "where", "name"), [("e^x >= 1 + x", ["e > 0"], "e"), ("e > 2", [], "e"), ("E^2 > 7", [], "E")]
)
def test_a_refutation_says_that_e_is_a_variable(statement, where, name):
    outcome = prove(statement, where)
    assert outcome.verdict == "refuted" and name in outcome.witness
    assert "a variable" in outcome.reason and "Euler" in outcome.reason


def test_eulers_number_is_no_part_of_a_witness():
    assert set(prove("e^x <= e").witness) == {"x"}


@pytest.mark.parametrize("about_pi", ["pi > 0", "0 < pi < 1", "π <= 4"])
def test_a_hypothesis_about_pi_alone_is_refused(cli, about_pi):
    run = cli("prove", "p*log(p/pi) <= 0", "--where", "0 < p < 1", "--where", about_pi)
    assert run.code == 2 and "another name" in run.err


def test_pi_in_a_hypothesis_is_said_to_be_the_constant(cli):
    arguments = ("prove", "p < 4", "--where", "0 < p < pi")
    assert "3.14" in cli(*arguments).out
    assert "3.14" in " ".join(cli(*arguments, "--json").json["notes"])
    assert "3.14" not in cli("prove", "p < 4", "--where", "p < 3").out


@pytest.mark.parametrize("statement", ["|2|x|-1| >= 0", "|x >= 0", "(|x)| >= 0", "xʸ^2 >= 0"])
def test_unclear_bars_and_powers_are_refused(cli, statement):
    assert cli("prove", statement).code == 2
