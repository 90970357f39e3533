"""What a verdict rests on, and the edges of a domain."""

import pytest
from hypothesis import strategies as st

from verify import (
    POSITIVE,
    REALS,
    UNIT,
    cases,
    check,
    claim,
    derivative,
    each,
    generator,
    interval,
    named,
    number,
    prove,
    sampled,
    sqrt,
)
from verify.claims import on_trees, trusts
from verify.prover.settling import Settlement

KL, PEARSON = generator("kl"), generator("pearson")


def outcome(function, seconds=None, **options):
    return check(claim(**options)(function), examples=20, seconds=seconds)


@pytest.mark.parametrize(
    ("function", "domain"),
    [
        (lambda x: derivative(lambda t: x, 1 / (7 * x - 22)) == 0, REALS),
        (lambda x: PEARSON.f(cases((7 * x == 22, lambda: -number("inf")), otherwise=lambda: x * x)) >= 0, REALS),
        (lambda x: KL.f(cases((7 * x == 22, lambda: number("inf")), otherwise=lambda: 1)) == 0, REALS),
        (lambda x: cases((x > 0, lambda: 1), (1 / (7 * x - 22) > 0, lambda: 2), otherwise=lambda: 3) == 1, POSITIVE),
        (lambda x: derivative(lambda t: t + 0 * sqrt(-t * t), x) == 1, interval(0, 0)),
    ],
)
def test_what_is_undefined_somewhere_is_never_accepted(function, domain):
    assert outcome(function, x=domain).verdict in ("undecided", "refuted")


def test_a_case_that_the_hypotheses_exclude_is_passed_over():
    by_truth_value = outcome(lambda k, x: k * x >= 0, k=each([-1, 2]), x=POSITIVE, where=lambda k: k > 0)
    by_relation = outcome(lambda k, x: x < 1, k=each([-1, 1]), x=UNIT, where=lambda k, x: x < k)
    assert by_truth_value.verdict == by_relation.verdict == "proved"


def test_a_time_out_keeps_what_the_examples_earned(monkeypatch):
    monkeypatch.setattr(on_trees, "settled", lambda *_: Settlement(None, "time ran out", timed_out=True))
    found = outcome(lambda x, y: x**y + y**x > 1, seconds=8, x=interval(0, 1, "()"), y=interval(0, 1, "()"))
    assert found.verdict == "tested" and found.trusts is None


def test_code_that_fails_on_symbols_says_so():
    found = outcome(lambda x: number(x.exact + 1) > 0, x=POSITIVE)
    assert found.verdict == "tested" and "cannot be run on symbols: TypeError" in found.reason


@pytest.mark.parametrize(
    ("function", "domains", "verdict", "trusted"),
    [
        (lambda x: x + 1 / x >= 2, {"x": POSITIVE}, "proved", []),
        (lambda x: x + 1 / x > 2, {"x": POSITIVE}, "refuted", []),
        (lambda: sqrt(2) < "3/2", {}, "certified", []),
        (lambda: named("count", 2**10) > 1000, {}, "proved", [trusts.PYTHON]),
        (lambda n: number(n * n) >= n, {"n": each(range(5))}, "certified", [trusts.ENUMERATION]),
        (lambda n: number(n) < 5, {"n": sampled(st.integers(0, 9), "digits")}, "refuted", [trusts.PYTHON]),
        (lambda: KL.tail("1/10", "1/5") < 1, {}, "certified", [trusts.ENCLOSURES]),
    ],
)
def test_a_verdict_names_what_it_rests_on(function, domains, verdict, trusted):
    found = outcome(function, **domains)
    assert (found.verdict, found.trusts) == (verdict, trusted)


def test_different_things_are_named_differently():
    found = outcome(lambda r: KL.f(r) <= PEARSON.f(r), r=POSITIVE)
    left, right = found.statement.split(" ≤ ")
    assert left != right and len(found.names) == 2


def test_an_equation_among_the_hypotheses_is_used():
    assert prove("1 + z*x >= 1 + z", ["x > 1", "z == y^2"]).trusts == []


def test_a_typed_tie_that_the_kernel_leaves_open_names_no_code():
    outcome = prove("sqrt(2) + sqrt(3) == sqrt(5 + 2*sqrt(6))")
    assert (outcome.verdict, outcome.trusts) == ("proved", ["the arithmetic of terms"])


def test_asking_for_one_example_loses_no_proof(cli):
    assert cli("check", "conjugate_never_falls", "--examples", 1, "--json").json["claims"][0]["verdict"] == "proved"
