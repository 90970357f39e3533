"""An enclosure holds the value that mpmath computes at three times the precision, and is not needlessly wide."""

import math
import pickle
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
from flint import arb
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from verify import PI, Quantity, Undecided, derivative, enclose, exp, log, maximum, minimum, number, sqrt
from verify.errors import Undefined
from verify.exact import balls
from verify.exact.evaluators import ARB, MPMATH, NUMPY, evaluator
from verify.exact.functions import cases, computed, lambertw, substitute, variable
from verify.exact.parsing import parse_expression
from verify.exact.quantity import decimal_text
from verify.exact.symbolic import to_sympy

X = variable("x")
RATIONALS = st.builds(Fraction, st.integers(-60, 60), st.integers(1, 30))

# Each operation on terms, beside the same one on mpmath numbers.
UNARY = [
    (lambda t: log(abs(t) + "1/7"), lambda v: mpmath.log(abs(v) + mpmath.mpf(1) / 7)),
    (lambda t: exp(t / (1 + abs(t))), lambda v: mpmath.exp(v / (1 + abs(v)))),
    (lambda t: sqrt(t * t + 2), lambda v: mpmath.sqrt(v * v + 2)),
    (lambda t: (1 + abs(t)) ** "-2/3", lambda v: 1 / mpmath.cbrt(1 + abs(v)) ** 2),
    (lambda t: (2 + abs(t)) ** (1 / PI), lambda v: (2 + abs(v)) ** (1 / mpmath.pi)),
    (lambda t: lambertw(1 + t * t), lambda v: mpmath.lambertw(1 + v * v)),
    (lambda t: t**3, lambda v: v**3),
]
BINARY = [
    (lambda a, b: a + b,) * 2,
    (lambda a, b: a - b,) * 2,
    (lambda a, b: a * b,) * 2,
    (lambda a, b: a / (1 + b * b),) * 2,
    (minimum, min),
    (maximum, max),
]
FORMULAS = st.recursive(
    st.just((X, lambda x: x)) | RATIONALS.map(lambda c: (number(c), lambda x: as_mpf(c))),
    lambda inner: (
        st.builds(lambda op, a: (op[0](a[0]), lambda x: op[1](a[1](x))), st.sampled_from(UNARY), inner)
        | st.builds(
            lambda op, a, b: (op[0](a[0], b[0]), lambda x: op[1](a[1](x), b[1](x))),
            st.sampled_from(BINARY),
            inner,
            inner,
        )
    ),
    max_leaves=6,
)


def as_mpf(fraction):
    return mpmath.mpf(fraction.numerator) / fraction.denominator


@settings(max_examples=300)
@given(FORMULAS, RATIONALS, st.integers(10, 120))
def test_enclosure_holds_the_value_and_is_narrow(formula, x, digits):
    term, reference = formula
    quantity = enclose(substitute(term, {"x": number(x)}), digits)
    with mpmath.workdps(3 * digits + 60):
        value, noise = reference(as_mpf(x)), mpmath.mpf(10) ** (-3 * digits)
        printed = {key: mpmath.mpf(text) for key, text in quantity.to_json().items() if key != "exact"}
        for lower, upper in ((quantity.lower, quantity.upper), (printed["lower"], printed["upper"])):
            assert lower - noise * (1 + abs(value)) <= value <= upper + noise * (1 + abs(value))
            assert upper - lower <= mpmath.mpf(10) ** -digits * (abs(value) if abs(value) > noise else 1)
        assert printed["lower"] <= printed["value"] <= printed["upper"]


@settings(max_examples=120)
@given(FORMULAS, RATIONALS, st.integers(0, 30), st.fractions(-1, 1))
def test_three_evaluators_agree_and_a_wide_ball_holds_its_points(formula, x, narrowness, offset):
    term, reference = formula
    symbol = sympy.Symbol("x", real=True)
    expression, radius = to_sympy(term), Fraction(1, 2**narrowness)
    point = x + offset * radius
    with mpmath.workdps(60), balls.precision(100):
        value = reference(as_mpf(point))
        assert mpmath.almosteq(evaluator(expression, [symbol], MPMATH)(as_mpf(point)), value, 1e-40, 1e-40)
        assert evaluator(expression, [symbol], NUMPY)(np.float64(point)) == pytest.approx(float(value), 1e-7, 1e-7)
        wide = Quantity.of_ball(evaluator(expression, [symbol], ARB)(balls.ball(x) + arb(0, float(radius))), 40)
        assert wide.lower - 1e-45 * (1 + abs(value)) <= value <= wide.upper + 1e-45 * (1 + abs(value))


@settings(max_examples=100)
@given(FORMULAS, RATIONALS)
def test_derivative_matches_a_difference_quotient(formula, x):
    term, reference = formula
    try:
        slope = enclose(derivative(lambda t: substitute(term, {"x": t}), x), 30)
    except (Undefined, Undecided):
        assume(False)
    with mpmath.workdps(120):
        step = mpmath.mpf(10) ** -50
        quotient = (reference(as_mpf(x) + step) - reference(as_mpf(x))) / step
        assert mpmath.almosteq(slope.value, quotient, 1e-25, 1e-25)


@pytest.mark.parametrize(
    "function", [abs, lambda t: maximum(t, 0), lambda t: cases((t == 0, lambda: 0), otherwise=lambda: t), sqrt, log]
)
def test_no_derivative_is_made_up_where_the_formula_changes_or_ends(function):
    with pytest.raises(Undefined):
        derivative(function, 0)


def test_balls_that_hold_zero():
    with balls.precision(64):
        assert balls.power(arb(0, 1), 2).contains(arb(0.5, 0.5)) and balls.power(arb(0, 1), 2) < 1.01
        assert balls.power(arb(-1, 2), 3).contains(arb(-13, 13.9))
        assert not balls.power(arb(0, 1), Fraction(1, 2)).is_finite()
        assert not balls.power(arb(0, 1), -1).is_finite()
        assert not balls.maximum(arb(1), balls.NAN).is_finite()
        assert balls.sign(balls.NAN) is None


@pytest.mark.parametrize(
    "typed",
    [
        "log(6) - log(2) - log(3)",
        "log(1000003^2 * 999983) - 2*log(1000003) - log(999983)",
        "sqrt(2) + sqrt(3) - sqrt(5 + 2*sqrt(6))",
        "exp(2*log(3/7)/3) - (9/49)^(1/3)",
        "exp(1)*exp(2) - exp(3)",
        "(sqrt(2)^2 - 2)^2",
        "max(log(2), log(3)) - log(3)",
    ],
)
def test_a_tie_is_found_exactly_and_a_near_tie_is_not_one(typed):
    assert enclose(parse_expression(typed)).exact == 0
    assert parse_expression(f"{typed} + 1e-2000").sign() == 1
    assert not parse_expression(f"{typed} + 1e-2000").vanishes()


@pytest.mark.parametrize("build", [lambda: 1 / (log(4) - 2 * log(2)), lambda: sqrt(3 - PI), lambda: number("inf") * 0])
def test_an_undefined_term_cannot_be_built(build):
    with pytest.raises(Undefined):
        build()


@pytest.mark.parametrize("depth", [10**3, 10**4, 10**5])
def test_sympy_is_not_trusted_with_the_sign_of_a_tiny_constant(depth):
    tiny = exp(exp(-(depth // 4))) - 1
    for magnitude in (abs(-tiny), sqrt(tiny**2), sqrt((-tiny) ** 2)):
        assert not (magnitude + tiny).vanishes()


def test_tiny_values_get_relative_width():
    quantity = enclose(log(1 + number("1e-300")) - number("1e-300"), 20)
    assert str(quantity) == "-5e-601" and quantity.reached
    assert enclose(exp(-(10**12)), 5).text() == "5.5998e-434294481904"


def test_a_fixed_ball_is_not_passed_off_as_precise():
    quantity = enclose(computed(lambda: arb(1, 1e-10)), 50)
    assert not quantity.reached and str(quantity).startswith("[0.99999999")
    with pytest.raises(Undecided):
        (quantity.term() - 1).sign()


def test_quantity_as_a_number():
    third = pickle.loads(pickle.dumps(enclose("1/3")))
    assert float(third) == 1 / 3 and "1/3" in third and "0.3333333333333333" not in third
    assert enclose(math.inf).to_json() == {"value": "inf", "lower": "inf", "upper": "inf"}
    with mpmath.workdps(50):
        assert abs(mpmath.mpf(enclose(PI)) - mpmath.pi) < 1e-49


@given(st.fractions().filter(bool), st.integers(-30, 30), st.integers(1, 25))
def test_decimals_round_outward_by_less_than_a_unit(fraction, exponent, digits):
    value = fraction * Fraction(10) ** exponent
    down, up = (Fraction(Decimal(decimal_text(value, digits, way))) for way in ("down", "up"))
    assert down <= value <= up and up - down <= abs(value) / 10 ** (digits - 1)
