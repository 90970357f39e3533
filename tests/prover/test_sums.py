"""Sums over an alphabet of any size: proofs with no oracle, and witnesses that plain Python confirms."""

import math
from fractions import Fraction

import pytest
from prover.known_sums import statements

from verify import prove
from verify.kernel.evaluation import decided
from verify.kernel.syntax import applied, eq, for_each, le, negation, total, var
from verify.notation.points import vector_of
from verify.prover.core import logic
from verify.prover.witnesses.runs import Runs, shortened


def decide(line):
    goal, *where = line.split(" ; ")
    return prove(goal, where, seconds=None)


def floats(entries):
    return [float(Fraction(it)) for it in entries]


def entropy(p):
    return -math.fsum(it * math.log(it) for it in p if it)


@pytest.mark.parametrize(
    "line",
    [
        "3*KL(a||b) >= 6*TV(a||b)^2 ; distribution(a,b)",
        "renyi[1/2](p||q) <= KL(p||q) ; distribution(p,q)",
        "sum(min(p,q)) == 1 - TV(p||q) ; distribution(p,q)",
        "H(p) >= -log(c) ; distribution(p) ; p <= c ; c > 0",
        "sum(p*x) + H(p) <= log(sum(exp(x))) ; distribution(p) ; vector(x)",
        "sum(b*f(a/b)) >= sum(b)*f(sum(a)/sum(b)) ; vector(a,b) ; a > 0 ; b > 0 ; convex(f)",
        "sqrt(sum((x+y)^2)) <= sqrt(sum(x^2)) + sqrt(sum(y^2)) ; vector(x,y)",
        "sqrt(sum(x^2)) <= sum(abs(x)) ; vector(x)",
        "sum(p*x^2) - sum(p*x)^2 <= 1/4 ; distribution(p) ; vector(x) ; 0 <= x <= 1",
        "log(sum(p*exp(x))) <= sum(p*x) + sum(p*x^2) ; distribution(p) ; vector(x) ; x <= 1",
        "sum(p*exp(s*y)) <= exp(s^2*(c-a)^2/8) ; distribution(p) ; vector(y) ; a <= y <= c ; sum(p*y) == 0",
        "sum(p*exp(t*x)) <= 1 + (exp(t)-1-t)*sum(p*x^2) ; distribution(p) ; vector(x) ; x <= 1 ; sum(p*x) == 0 ; t > 0",
        "H(p) <= log(150) ; distribution(p) ; size(p) <= 150",
        "1/size(p) < sum(p^2) + 1e-40 ; distribution(p)",
        "H(p) >= -log(c) ; distribution(p) ; p <= c",
        "size(p) >= 10 ; distribution(p) ; p <= 1/10",
        "abs(H(p) - H(q)) <= log(size(p)) ; distribution(p,q)",
        "renyi[a](p||q) <= KL(p||q) ; distribution(p,q) ; 0 < a < 1",
        "KL(p||q) >= 2*TV(p||q)^2 + 4/9*TV(p||q)^4 ; distribution(p,q)",
        "KL(p||q) <= 40*TV(p||q)^2 ; distribution(p,q) ; q >= 1/10",
        "kl(sum(p*x), sum(q*x)) <= KL(p||q) ; distribution(p,q) ; vector(x) ; 0 <= x <= 1",
        "sum(a*u)*log(2/sum(b*u))/2 <= KL(a||b) + log(2) ; distribution(a,b) ; vector(u) ; 0 < u <= 2",
    ],
)
def test_a_classical_inequality_is_proved_by_the_kernel_alone(line):
    outcome = decide(line)
    assert (outcome.verdict, outcome.trusts) == ("proved", [])


@pytest.mark.parametrize(
    ("statement", "holds"),
    [
        ("H(p) <= 10", lambda p: entropy(p) <= 10),
        ("H(p) <= 3 - log(sum(p^2))", lambda p: entropy(p) <= 3 - math.log(sum(it**2 for it in p))),
    ],
)
def test_a_witness_may_need_a_large_alphabet(statement, holds):
    p = decide(f"{statement} ; distribution(p)").witness["p"]
    assert sum(map(Fraction, p)) == 1
    assert not holds(floats(p))


def test_a_difference_of_infinite_divergences_is_undefined_and_says_why():
    outcome = decide("D[pearson](p||q) - KL(p||q) >= 0 ; distribution(p,q)")
    assert outcome.verdict == "undecided"
    assert "∞ − ∞" in outcome.reason


def test_a_witness_is_given_in_plain_fractions():
    witness = decide("KL(p||q) <= KL(p||r) + KL(r||q) ; distribution(p,q,r)").witness
    assert max(Fraction(it).denominator for vector in witness.values() for it in vector) <= 10


@pytest.mark.parametrize("entries", [[1] * 300, [2] * 150 + [-1] * 200 + [5], [0, *[3] * 400, 0, 7]])
def test_runs_are_added_up_as_their_entries_are(entries):
    def evaluated(formula):
        return logic.evaluate(formula) if decided(formula, 64) else None

    k = var("k")
    entry = applied(vector_of(entries), k)
    squares, bounded = total(k, 1, len(entries), entry**2), for_each(k, 1, len(entries), le(entry, 4))
    truths = {eq(squares, sum(it**2 for it in entries) + error): error == 0 for error in (0, 1)}
    for formula, truth in (truths | {bounded: max(entries) <= 4}).items():
        true, false = (formula, negation(formula))[:: 1 if truth else -1]
        theorem = Runs(evaluated).proved(true)
        assert (theorem.conclusion, theorem.hypotheses) == (true, frozenset())
        assert Runs(evaluated).proved(false) is None
        assert decided(shortened(formula), 64) is truth


def test_statements_of_known_truth_get_no_wrong_verdict():
    verdicts = {it: prove(it.statement, it.hypotheses, seconds=None).verdict for it in statements(20, seed=3)}
    assert not [it for it, verdict in verdicts.items() if it.contradicts(verdict)]
    assert sum(verdict != "undecided" for verdict in verdicts.values()) >= 17
