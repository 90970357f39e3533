"""Statements about integers: proofs with no oracle, and witnesses that plain Python confirms."""

import math
from fractions import Fraction

import mpmath
import pytest
from flint import fmpq
from prover.known_integers import statements

from verify import prove
from verify.kernel.syntax import total, var
from verify.prover.core.search import Search
from verify.prover.core.series import Series


def decide(line):
    goal, *where = line.split(" ; ")
    return prove(goal, where, seconds=None)


@pytest.mark.parametrize(
    "line",
    [
        "sum(k*factorial(k), k, 1, n) == factorial(n+1) - 1 ; integer(n) ; n >= 1",
        "sum(binomial(j,k), j, k, n) == binomial(n+1, k+1) ; integer(n,k) ; 0 <= k <= n",
        "sum(1/k^2, k, 1, n) < 1.65 ; integer(n) ; n >= 1",
        "(1+x)^n >= 1 + n*x ; integer(n) ; n >= 0 ; x >= -1",
        "sum(k*binomial(n,k), k, 0, n) == n*2^(n-1) ; integer(n) ; n >= 1",
        "sum(binomial(n,j), j, 0, k) <= exp(n*h(k/n)) ; integer(n,k) ; 1 <= k <= n/2",
        "sum(x^k/factorial(k), k, 0, n) <= exp(x) ; integer(n) ; n >= 0 ; x >= 0",
        "sum(exp(-m)*m^j/factorial(j), j, k, n) <= exp(k-m)*(m/k)^k ; integer(n,k) ; 0 < m <= k <= n",
        "sum(sum(1/j, j, 1, k), k, 1, n) == (n+1)*sum(1/k, k, 1, n) - n ; integer(n) ; n >= 1",
        "sum(1/k^s, k, 1, n) <= s/(s-1) ; integer(n) ; n >= 1 ; s > 1",
        "sum(1/(n+k), k, 1, n) >= 1/2 ; integer(n) ; n >= 1",
        "sum(1/k, k, n+1, 3*n) < log(3) ; integer(n) ; n >= 1",
        "factorial(n) >= sqrt(2*pi*n)*(n/exp(1))^n ; integer(n) ; n >= 1",
        "binomial(2*n, n) <= 4^n/sqrt(pi*n) ; integer(n) ; n >= 1",
    ],
)
def test_a_classical_statement_is_proved_by_the_kernel_alone(line):
    outcome = decide(line)
    assert (outcome.verdict, outcome.trusts) == ("proved", [])


@pytest.mark.parametrize(
    ("line", "holds"),
    [
        ("n^10 >= 1.1^n ; integer(n) ; n >= 2", lambda n: n**10 >= Fraction(11, 10) ** n),
        ("factorial(n) <= 100^n ; integer(n) ; n >= 1", lambda n: math.factorial(n) <= 100**n),
        ("sum(1/k, k, 1, n) <= 20 ; integer(n) ; n >= 1", lambda n: mpmath.harmonic(n) <= 20),
        (
            "binomial(n,k) <= (2.7*n/k)^k ; integer(n,k) ; 1 <= k <= n",
            lambda n, k: math.comb(n, k) <= Fraction(27 * n, 10 * k) ** k,
        ),
    ],
)
def test_a_witness_may_come_late(line, holds):
    assert not holds(**{name: int(value) for name, value in decide(line).witness.items()})


def test_a_witness_is_as_plain_as_it_can_be():
    """The left side exceeds the right only within 0.02 of 1/4."""
    assert decide("p*(1-p)^3 <= 0.105 ; 0 < p < 1").witness == {"p": "1/4"}


@pytest.mark.parametrize("count", [513, 4000, 10**9])
@pytest.mark.parametrize("power", [fmpq(1, 2), fmpq(1), fmpq(3)])
def test_a_long_sum_is_estimated_closely(power, count):
    k, n, s = var("k"), var("n"), float(power)
    found = Series(Search()).at(total(k, 1, n, 1 / k**power), {n: fmpq(count)})
    expected = mpmath.harmonic(count) if s == 1 else mpmath.zeta(s) - mpmath.zeta(s, count + 1)
    assert float(found) == pytest.approx(float(expected), rel=1e-9)
    assert found.rad() < 1e-6 * found


def test_an_undecided_statement_says_what_is_known():
    outcome = decide("sum(1/k^2, k, 1, n) <= pi^2/6 ; integer(n) ; n >= 1")
    assert outcome.verdict == "undecided"
    for part in ("holds for each n from 1 to", "the tightest case", "induction on n needs a stronger statement"):
        assert part in outcome.reason


def test_statements_of_known_truth_get_no_wrong_verdict():
    verdicts = {it: prove(it.statement, it.hypotheses, seconds=None).verdict for it in statements(30, seed=3)}
    assert not [it for it, verdict in verdicts.items() if it.contradicts(verdict)]
    assert sum(verdict != "undecided" for verdict in verdicts.values()) >= 26
