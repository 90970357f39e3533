"""Entropies of random variables: true statements get a proof with no oracle, and false ones a real distribution."""

import math
from collections import Counter
from fractions import Fraction

import pytest
from flint import fmpq
from prover.known_entropies import statements

from verify.kernel.theorem import steps
from verify.notation import read_statement
from verify.notation.certificate import rechecked, written
from verify.prover.core.simplex import nonnegative_weights
from verify.prover.methods.entropies import shannon
from verify.prover.methods.entropies.inequalities import elemental
from verify.prover.settling import settle
from verify.prover.witnesses import laws

ZHANG_YEUNG = "2*I(U;V) <= I(S;T) + I(S;U,V) + 3*I(U;V|S) + I(U;V|T)"


def settled(line, unit="nats", **limits):
    goal, *where = line.split(" ; ")
    reading = read_statement(goal, where, unit=unit)
    return reading, settle(reading.statement, **limits)


def chain(count):
    return " -> ".join(f"X{index}" for index in range(1, count + 1))


@pytest.mark.parametrize(
    ("line", "unit"),
    [
        ("I(X;Z) <= I(X;Y) ; X -> Y -> Z", "nats"),
        ("3*H(A,B,C,D) <= H(A,B,C) + H(A,B,D) + H(A,C,D) + H(B,C,D)", "bits"),
        ("H(K) >= H(M) ; I(M;C) == 0 ; H(M|C,K) == 0 ; H(M) > 0", "nats"),
        ("I(X;Y|Z) == I(X;Y) ; H(Z) == 0", "nats"),
        ("Z -> Y -> X ; X -> Y -> Z", "nats"),
        ("R >= 0 ; R >= I(X;Y)", "bits"),
        ("R + S <= H(Y) ; R <= I(U;Y) ; S == I(V;Y|U)", "bits"),
        ("H(X,Y) > 1.49 ; H(X) == 3/2", "bits"),
        ("I(X;Y) < 1.0987 ; H(X) <= log(3)", "nats"),
        ("abs(H(X) - H(Y)) <= max(H(X|Y), H(Y|X))", "nats"),
        ("a*H(X) + (1 - a)*H(Y) <= H(X,Y) ; 0 <= a <= 1", "nats"),
        ("I(X;Y)^2 <= H(X)*H(Y)", "nats"),
        (f"I(X2;X9) <= I(X5;X6) ; {chain(9)}", "nats"),
        ("2*I(A;B) <= 5*I(A;B|C) + 3*I(A;C|B) + I(B;C|A) + 2*I(A;B|D) + 2*I(C;D)", "nats"),  # it takes two copies
    ],
)
def test_true_statements_are_proved(line, unit):
    verdict = settled(line, unit)[1].verdict
    assert verdict.proof is not None
    assert verdict.trusts == []
    assert rechecked(written([verdict]))[0].statement == verdict.statement


def test_a_proof_names_its_inequalities_and_its_copy():
    proof = settled(ZHANG_YEUNG)[1].verdict.proof
    names = [step.arguments[0] for step in steps(proof) if step.rule == "lemma"]
    assert any(" be a copy of " in name for name in names)
    assert any(name.startswith("By submodularity, I(") for name in names)


# Each with its failure, worked out again in floats from the law that is shown.
@pytest.mark.parametrize(
    ("line", "fails"),
    [
        ("I(X,Y;Z) <= I(X;Z) + I(Y;Z)", lambda h: h("XY") - h("XYZ") > h("X") + h("Y") + h("Z") - h("XZ") - h("YZ")),
        ("H(X) >= 1.000000001*H(Y) ; H(Y|X) == 0", lambda h: h("XY") == h("X") < 1.000000001 * h("Y")),
        ("H(X) <= 3", lambda h: h("X") > 3),
        ("H(Y) < 0.2 ; 0.3 < H(X) < 0.31 ; H(Y|X) == 0", lambda h: 0.3 < h("XY") == h("X") < 0.31 and h("Y") > 0.2),
        ("H(X,Y) <= max(H(X), H(Y))", lambda h: h("XY") > max(h("X"), h("Y"))),
        (
            "I(A;B) <= I(A;B|C) + I(A;B|D) + I(C;D)",  # Ingleton's, which no linear code violates
            lambda h: sum(map(h, ["A", "B", "CD", "ABC", "ABD"])) > sum(map(h, ["AB", "AC", "BC", "AD", "BD"])) + 0.01,
        ),
    ],
)
def test_false_statements_fail_at_a_real_distribution(line, fails):
    reading, found = settled(line)
    assert found.verdict.proof is None
    law = reading.shown_point(found.verdict.point)["law"]

    def entropy(names):
        masses = Counter()
        for outcome in law:
            masses[tuple(outcome[name] for name in names)] += Fraction(outcome["probability"])
        return -math.fsum(mass * math.log(mass) for mass in masses.values())

    assert sum(Fraction(outcome["probability"]) for outcome in law) == 1
    assert fails(entropy)


def test_a_witness_has_values_for_the_parameters():
    reading, found = settled("R >= H(X) ; R >= I(X;Y)", "bits")
    assert found.verdict.proof is None
    assert Fraction(reading.shown_point(found.verdict.point)["R"]) >= 0


def test_an_infeasible_program_refutes_nothing(monkeypatch):
    monkeypatch.setattr(shannon, "MAX_WITH_COPIES", 0)
    monkeypatch.setattr(laws, "MAX_VARIABLES", 0)  # only to spare the long search for a witness
    found = settled(ZHANG_YEUNG)[1]
    assert found.verdict is None
    assert any("Shannon's inequalities" in remark for remark in found.known)


def test_past_the_limit_it_says_so():
    found = settled(f"{ZHANG_YEUNG} + " + " + ".join(f"H(W{index})" for index in range(8)))[1]
    assert found.verdict is None
    assert any("at most 10 variables, not 12" in remark for remark in found.known)


@pytest.mark.parametrize("hypotheses", ["H(X) > 2 ; H(X,Y) < 1", f"{chain(6)} ; I(X1;X6) > I(X3;X4)"])
def test_contradictory_constraints_prove_nothing(hypotheses):
    found = settled(f"H(X) >= 0 ; {hypotheses}")[1]
    assert found.verdict is None
    assert found.empty


@pytest.mark.parametrize("count", [2, 3, 6])
def test_the_number_of_elemental_inequalities_is_yeungs(count):
    found = set(elemental([2**index for index in range(count)]))
    assert len(found) == count + math.comb(count, 2) * 2 ** (count - 2)


def test_weights_that_floats_overlook_are_recovered():
    columns = [{key: fmpq(it) for key, it in one.vector.items()} for one in elemental([1, 2, 4, 8, 16, 32])]
    target = Counter()
    for place, weight in {20: fmpq(1), 100: fmpq(1, 10**30), 200: fmpq(1, 10**90)}.items():
        target.update({key: weight * it for key, it in columns[place].items()})
    for place, weight in nonnegative_weights(dict(target), columns).items():
        assert weight > 0
        target.subtract({key: weight * it for key, it in columns[place].items()})
    assert not any(target.values())


@pytest.mark.parametrize("known", statements(12, seed=1), ids=lambda known: known.kind)
def test_statements_of_known_truth(known):
    assert known.verdict() == {"true": "proved", "false": "refuted"}[known.truth]
