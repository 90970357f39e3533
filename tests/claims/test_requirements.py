"""A generator's formula may have a value beyond the generator's domain. No proof may use it there."""

import pytest

from verify import POSITIVE, REALS, UNIT, cases, check, claim, derivative, generator, number
from verify.claims.formal import on_symbols
from verify.errors import Undecided
from verify.exact.functions import variable
from verify.generators.tail_terms import tail_root
from verify.prover.settling import settle

PEARSON = generator("pearson")
TINY = number("1e-40")


def verdict(function, domain):
    """The prover's word alone, with no example to warn it."""
    found = settle(on_symbols(claim(x=domain)(function), {}).statement).verdict
    return "proved" if found and found.proof else "undecided"


@pytest.mark.parametrize(
    ("function", "inside", "beyond"),
    [
        (lambda x: PEARSON.f(x) >= 0, POSITIVE, REALS),
        (lambda x: PEARSON.curvature(x) > 0, POSITIVE, UNIT),
        (lambda x: derivative(PEARSON.f, x) == 2 * (x - 1), POSITIVE, REALS),
        (lambda x: PEARSON.binary(x, "1/2") >= 0, UNIT, POSITIVE),
        (lambda x: PEARSON.divergence([x, 1], ["1/2", "1/2"]) >= 0, UNIT, REALS),
    ],
)
def test_a_proof_stops_where_the_domain_does(function, inside, beyond):
    assert verdict(function, inside) == "proved"
    assert verdict(function, beyond) == "undecided"


def test_a_gap_that_no_example_finds_is_still_a_gap():
    outcome = check(claim(x=REALS)(lambda x: PEARSON.f((7 * x - 22) ** 2 - TINY) >= 0))
    assert outcome.verdict == "undecided"


def test_a_case_that_guards_the_domain_is_enough():
    assert verdict(lambda x: cases((x < 0, lambda: number(0)), otherwise=lambda: PEARSON.f(x)) >= 0, REALS) == "proved"


def test_an_enclosed_root_does_not_pass_for_a_constant():
    with pytest.raises(Undecided, match="not variables"):
        tail_root(generator("kl"), number("1/2"), variable("info"), lower=False)
