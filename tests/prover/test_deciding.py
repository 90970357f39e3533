import math
import time
from fractions import Fraction

import mpmath
import pytest
from prover.known_truths import statements

from verify.errors import Undefined
from verify.exact.functions import cases, computed, exp, log, number, total, variable
from verify.exact.parsing import parse_expression, parse_statement
from verify.prover import OutOfTime, decide, limit_at, time_limit

KL = "(p*log(p/q) + (1-p)*log((1-p)/(1-q)))"
SQUARE = "0 < p < 1; 0 < q < 1"
HARD = "x^y + y^x > 1; 0 < x < 1; 0 < y < 1"
x, y = variable("x"), variable("y")


def ask(text, **options):
    statement, *hypotheses = map(parse_statement, text.split(";"))
    return decide(statement, hypotheses, **options)


@pytest.mark.parametrize(
    "text",
    [
        f"{KL} >= 2*(p-q)^2; {SQUARE}",
        f"{KL} >= (sqrt(p) - sqrt(q))^2 + (sqrt(1-p) - sqrt(1-q))^2; {SQUARE}",
        f"{KL} <= (p-q)^2/(q*(1-q)); {SQUARE}",
        f"abs(p-q) <= sqrt(1 - exp(-{KL})); {SQUARE}",
        "2*x/(2+x) <= log(1+x) <= x/sqrt(1+x); x >= 0",
        "log(1 + 1/x) > 1/(x+1); x > 0",
        "(1 + 1/x)^x < exp(1); x > 0",
        "x*log(x) >= -1/exp(1); x > 0",
        "exp(x) > log(x) + 2; x > 0",
        "(exp(x) + exp(-x))/2 <= exp(x^2/2)",
        "-x*log(x) - (1-x)*log(1-x) >= 4*log(2)*x*(1-x); 0 < x < 1",
        "sqrt(x*y) < (x-y)/(log(x) - log(y)) < (x+y)/2; 0 < y < x",
        "(1+x)^a >= 1 + a*x; x > -1; a >= 1",
        "x^1000000 >= 1 + 1000000*(x-1); x > 0",
        "x^4*y^2 + x^2*y^4 + 1 >= 3*x^2*y^2",
        "x + y <= sqrt(2); x^2 + y^2 <= 1",
        "x*exp(x) <= 1; x <= 0.5671432904097838729999686622",  # just below the omega constant
        "x > 1; log(x) > 0",
    ],
)
def test_classical_inequalities_are_proved(text):
    decision = ask(text)
    assert (decision.verdict, decision.defined) == ("proved", True)


@pytest.mark.parametrize(
    ("text", "fails"),
    [
        ("exp(x - 22/7) > 1 + x - 22/7", lambda x: x == mpmath.mpf(22) / 7),
        (
            "exp(x - 0.37) >= 0.63 + x + 1e-200",
            lambda x: mpmath.exp(x - mpmath.mpf("0.37")) - x < mpmath.mpf("0.63") + mpmath.mpf("1e-200"),
        ),
        ("log(x) <= 40; x > 0", lambda x: mpmath.log(x) > 40),
        ("x*log(x) > -1/exp(1) + 1e-200; x > 0", lambda x: x * mpmath.log(x) + 1 / mpmath.e <= mpmath.mpf("1e-200")),
        (
            "exp(2*x/3) >= x^(3/2) + 473/537; x > 0",
            lambda x: mpmath.exp(2 * x / 3) < x**1.5 + mpmath.mpf(473) / 537,
        ),
        ("x^x >= 0.6923; x > 0", lambda x: x**x < mpmath.mpf("0.6923")),
        (
            f"{KL} >= (2 + 1e-40)*(p-q)^2; {SQUARE}",
            lambda p, q: (
                p * mpmath.log(p / q) + (1 - p) * mpmath.log((1 - p) / (1 - q))
                < (2 + mpmath.mpf("1e-40")) * (p - q) ** 2
            ),
        ),
    ],
)
def test_a_thin_violation_gets_a_rational_witness(text, fails):
    decision = ask(text)
    assert decision.verdict == "refuted"
    with mpmath.workdps(600):
        assert fails(
            **{name: mpmath.mpf(it.exact.numerator) / it.exact.denominator for name, it in decision.witness.items()}
        )


def test_a_witness_may_be_irrational():
    assert repr(ask("(x^2 - 2)^2 > 0; x > 0").witness["x"]) == "sqrt(2)"
    assert log(ask("log(x) <= 1e300; x > 1").witness["x"]) > number("1e300")


@pytest.mark.parametrize("text", ["(x^7 - 3*x + 1)^2 > 0", "0 < abs(x^5 - x - 1) < 99; 1 <= x <= 2"])
def test_a_failure_with_no_exact_witness_is_undecided(text):
    decision = ask(text)
    assert (decision.verdict, decision.seems_false) == ("undecided", True)
    assert "seems to fail" in decision.reason


@pytest.mark.parametrize(
    ("text", "hole"),
    [
        ("(x - 22/7)/(x - 22/7) == 1", Fraction(22, 7)),
        ("log(x) - log(x) == 0; x >= 0", 0),
        ("0*log((7*x - 5)^2) == 0", Fraction(5, 7)),
        ("x*inf >= 0; x >= 0", 0),
    ],
)
def test_a_statement_undefined_at_one_point_is_not_accepted(text, hole):
    decision = ask(text)
    assert (decision.verdict, decision.defined, decision.undefined_at["x"].exact) == ("undecided", False, hole)


def test_a_root_keeps_its_side_condition():
    assert ask("sqrt(x)^2 == x; x > -1e-200").undefined_at["x"] < 0


@pytest.mark.parametrize("hypotheses", ["x > 1; x < 1", "x^2 < 0", "log(x) >= x", "x < y; y < x", "1 > 2"])
def test_an_empty_domain_is_not_accepted(hypotheses):
    decision = ask(f"x == x; {hypotheses}")
    assert (decision.verdict, decision.empty) == ("undecided", True)


def test_only_the_branch_that_is_taken_must_be_defined():
    entropy = cases((x == 0, lambda: 0), otherwise=lambda: x * log(x))
    assert decide(entropy >= x - 1, [x >= 0]).verdict == "proved"
    assert decide(entropy > x - 1, [x >= 0]).witness["x"].exact == 1


def test_every_condition_of_cases_must_be_defined():
    guarded = cases((x == 7, lambda: 1), (1 / (x - 7) > 0, lambda: 1), otherwise=lambda: 1)
    assert decide(guarded == 1).undefined_at["x"].exact == 7


def test_infinite_branches():
    conjugate = cases((y < 1, lambda: -log(1 - y)), otherwise=lambda: "inf")
    assert decide(x * y - (x - 1 - log(x)) <= conjugate, [x > 0]).verdict == "proved"
    assert decide(conjugate < "inf").witness["y"] >= 1
    assert decide(conjugate - conjugate == 0).undefined_at["y"] >= 1


def test_a_disjunction_needs_only_one_part_at_each_point():
    assert decide((exp(x) >= 2) | (x < log(2))).verdict == "proved"
    assert decide((exp(x) > 2) | (x < log(2))).verdict == "refuted"


def test_a_number_known_by_enclosure_is_never_taken_for_its_midpoint():
    rough = computed(lambda: number(1).ball().union(number(3).ball()))
    assert decide(x**2 + rough > 0).verdict == "proved"
    assert decide(x**2 + rough >= 2, effort=5000).verdict == "undecided"


def test_an_identity_in_many_variables():
    joint = [[variable(f"w{s}{a}") for a in range(3)] for s in range(3)]
    rows, columns = [total(row) for row in joint], [total(column) for column in zip(*joint, strict=True)]
    cells = [w for row in joint for w in row]
    information = total(w * log(w / (rows[s] * columns[a])) for s in range(3) for a, w in enumerate(joint[s]))
    entropies = total(w * log(w) for w in cells) - total(m * log(m) for m in rows + columns)
    assert decide(information == entropies, [w > 0 for w in cells]).verdict == "proved"


def test_a_box_is_certified_where_no_cut_has_a_formula():
    assert ask("x^y + y^x > 1; 0.1 <= x <= 1; 0.1 <= y <= 1", effort=20_000).verdict == "certified"


def test_the_steps_give_the_derivative_and_the_tight_end():
    assert "For x > 1: log(x) + 1 - x falls with x, as its derivative is (1 - x)/x; it tends to 0 as x → 1" in " ".join(
        ask("log(x) <= x - 1; x > 0").steps
    )


def test_the_steps_say_which_sign_settles_a_case():
    assert "is -(x - y)^2, which is not positive" in ask("2*x*y <= x^2 + y^2").steps[0].replace("y - x", "x - y")
    assert "is exp(x), which is positive" in ask("exp(x) >= 0").steps[0]


@pytest.mark.parametrize(
    "text",
    [
        "((((((2*x)^128)^128)^128)^128)^128)^128 + 1 > x",
        "(((x^128)^128)^128)^128/(x^2 + x + 1) + 1/(x^2 + 3) > 0",
        "(x + 1e999)^128 + 1 > x; x > 1e-5000",
        "x^128*x^128 + 2*(1e30*x - 1)^2 > 0",
        "sqrt(a + b + c + d + f + g + h)^128 + 1 > a; a > 0; b > 0; c > 0; d > 0; f > 0; g > 0; h > 0",
    ],
)
def test_a_huge_polynomial_is_given_up_on_within_the_effort(text):
    decision = ask(text, effort=10_000)
    assert (decision.verdict, decision.defined) == ("undecided", True)


def test_a_side_condition_inside_a_huge_polynomial_is_kept():
    decision = ask("(x + y + z + 1/(7*x - 5))^60 + 1 > 0", effort=10_000)
    assert (decision.verdict, decision.defined) == ("undecided", False)


def test_running_out_is_undecided():
    assert (ask(HARD, seconds=0.01).timed_out, ask(HARD, seconds=0.01).verdict) == (True, "undecided")
    decision = ask(HARD, effort=3000)
    assert (decision.verdict, decision.timed_out, decision.defined) == ("undecided", False, True)


def test_a_callers_time_limit_is_not_swallowed():
    with pytest.raises(OutOfTime), time_limit(0.05):
        ask(HARD)


def test_too_many_variables_are_refused():
    assert "at most 60 variables" in decide(total(variable(f"x{i}") ** 2 for i in range(61)) >= 0).reason


def test_an_outer_time_limit_outlives_an_inner_one():
    with pytest.raises(OutOfTime), time_limit(0.2):
        with time_limit(0.1):
            pass
        time.sleep(60)


@pytest.mark.parametrize(
    ("text", "point", "expected"),
    [
        ("x*log(x)", Fraction(0), "0"),
        ("(1 + 2/x)^x", math.inf, "exp(2)"),
        ("(exp(x) - 1 - x - x^2/2)/x^3", Fraction(0), "1/6"),
        ("sqrt(x^2 + 3*x) - x", math.inf, "3/2"),
        ("sqrt(x^2 + 3*x) + x", -math.inf, "-3/2"),
        ("exp(x)*(exp(1/x - exp(-x)) - exp(1/x))", math.inf, "-1"),
        ("log(log(x))/log(x)^(1/9)", math.inf, "0"),
        ("exp(sqrt(log(x)))/x^(1/50)", math.inf, "0"),
        ("log(1 + exp(x)) - x", math.inf, "0"),
        ("x^9*exp(1/x)", Fraction(0), "inf"),
        ("abs(x - 1)/(x - 1) + log(x)/(x - 1)", Fraction(1), "2"),
    ],
)
def test_limits(text, point, expected):
    assert limit_at(parse_expression(text), point) == parse_expression(expected)


def test_a_limit_has_a_side():
    assert limit_at(abs(x) / x, Fraction(0), from_below=True) == -1
    with pytest.raises(Undefined):
        limit_at(log(x), Fraction(0), from_below=True)


@pytest.mark.parametrize("known", statements(100, seed=6), ids=lambda known: known.kind)
def test_statements_of_known_truth(known):
    assert known.verdict() == {"true": "proved", "false": "refuted", "unacceptable": "undecided"}[known.truth]
