import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st

import verify
from verify import InputError, enclose, number
from verify.exact import balls
from verify.generators import reading, rounding
from verify.generators.tail_terms import tail_root

SPECS = [
    *reading.NAMED,
    "hockey-stick:2",
    "alpha:1/3",
    "alpha:3",
    "(r-1)*log(r)",
    "(r-1)^4",
    "abs(r-1)^(3/2)",
    "exp(r-1)-r",
    "max(r^2-2,0)",
    "max((r-1)^2,abs(r-1)/2)",
    "max(1/2-r,0,r-3)",
    "max(1-r,0)",
]


@pytest.mark.parametrize("spec", SPECS)
@pytest.mark.parametrize("lower", [False, True])
def test_the_tail_spends_the_information(spec, lower):
    generator = verify.generator(spec)
    for q in ("0", "1e-30", "1/10", "9/10", "1"):
        end = 0 if lower else 1
        bound = generator.tail(q, "1/50", lower)
        if generator.binary(end, q) <= "1/50":
            assert bound.exact == end
        elif bound.exact != Fraction(q) and enclose(bound).lower > 1e-100:
            assert abs(generator.binary(bound, q) - "1/50") < "1e-60"
            assert bound < q if lower else bound > q
            assert abs(bound - tail_root(generator, number(q), number("1/50"), lower)) < "1e-60"
        assert generator.tail(q, "inf", lower).exact == end


@pytest.mark.parametrize("spec", SPECS)
def test_printed_forms_match_their_definitions(spec):
    generator = verify.generator(spec)
    for p, q in (("1/7", "2/3"), ("9/10", "1/5")):
        pairs = [(generator.binary_formula(p, q), generator.binary(p, q))]
        prior, ratios = ["1/4", "3/4"], ["5/2", "1/2"]
        mean = sum(number(weight) * generator.psi(r) for weight, r in zip(prior, ratios, strict=True))
        pairs.append((generator.correction_formula(prior, ratios), mean))
        if not generator.at_zero.infinite:
            pairs += [(generator.saturation(q, lower), generator.binary(1 - lower, q)) for lower in (False, True)]
            if not (conjugate := generator.conjugate("1/5")).infinite:
                pairs.append(
                    (generator.product_tail(p, "1/5"), (p + generator.at_zero) / (conjugate + generator.at_zero))
                )
        assert all(abs(left - right) < "1e-60" for left, right in pairs if left is not None)


@pytest.mark.parametrize(
    ("spec", "q", "info", "lower", "expected"),
    [
        ("hellinger", "1/2", 1, False, 1),
        ("pearson", "1/2", "1/4", False, Fraction(3, 4)),
        ("total-variation", 0, "1/5", False, Fraction(1, 5)),
        ("hockey-stick:2", "1/4", 0, False, Fraction(1, 2)),
        ("hockey-stick:2", "3/4", 0, True, Fraction(1, 2)),
        ("max(1-r,0)", "1/4", 0, False, Fraction(1, 4)),
        ("kl", "3/10", 0, True, Fraction(3, 10)),
        ("kl", 0, "inf", False, 1),
        ("kl", "1/2", verify.log(2), False, 1),
    ],
)
def test_exact_tails(spec, q, info, lower, expected):
    assert verify.tail(spec, q, info, lower).exact == expected


def test_the_bare_closed_form_turns_back_past_saturation():
    assert enclose(verify.generator("hellinger").tail_formula("1/2", 1)).text(3) == "0.933"
    assert verify.generator("kl").tail_formula("1/2", 1) is None


def test_tiny_tails_have_all_their_digits():
    with mpmath.workdps(700):
        q = mpmath.mpf("1e-300")
        root = mpmath.findroot(lambda p: p * mpmath.log(p / q) + (1 - p) * mpmath.log((1 - p) / (1 - q)) - 1, 0.0015)
        assert root in verify.tail("kl", "1e-300", 1, digits=400)
        bound = verify.tail("reverse-kl", "1e-300", 1, lower=True)
        assert bound.reached
        assert abs(mpmath.log(bound.value) - (mpmath.log(q) - (1 - (1 - q) * mpmath.log(1 - q)) / q)) < 1e-49
    assert verify.tail("reverse-kl", "1/2", "1e6").upper == 1


@pytest.mark.parametrize(("q", "info"), [("3/2", 1), ("-1", 1), ("1/2", "-1e-99"), ("half", 1), ("inf", 1)])
def test_bad_tail_input(q, info):
    with pytest.raises(InputError):
        verify.tail("kl", q, info)


def magnitudes(low, high):
    return st.floats(low, high).map(lambda exponent: 10.0**exponent)


PROBABILITIES = st.one_of(st.floats(0, 1), magnitudes(-300, 0), magnitudes(-16, 0).map(lambda gap: 1 - gap))
BUDGETS = st.one_of(st.floats(0, 3), magnitudes(-300, 0), magnitudes(-8, 3), st.just(math.inf))


@pytest.mark.parametrize("spec", SPECS)
@settings(max_examples=25)
@given(q=PROBABILITIES, info=BUDGETS, lower=st.booleans(), near_saturation=st.none() | magnitudes(-16, -1))
def test_tail_fast_is_safe_and_close(spec, q, info, lower, near_saturation):
    def exact(q, info, read=Fraction):
        return verify.tail(spec, number(read(q)), number(read(info) if info < math.inf else info), lower, digits=20)

    if near_saturation:
        info = float(enclose(verify.generator(spec).saturation(Fraction(q), lower), 20)) * (1 - near_saturation)
    fast = mpmath.mpf(float(verify.tail_fast(spec, q, info, lower)))
    for truth in (exact(q, info), exact(q, info, repr)):
        assert 0 <= fast <= truth.lower if lower else 1 >= fast >= truth.upper
    moved = exact(math.nextafter(q, 1 - lower) if 0 < q < 1 else q, math.nextafter(info, math.inf) if info else 0)
    assert abs(fast - moved.value) <= 1e-12 * max(moved.value, q) + 1e-322


def test_tail_fast_broadcasts_and_keeps_the_ends():
    result = verify.tail_fast("kl", [[0], [1]], [0, 0.05, math.inf])
    assert result.tolist() == [[0, 0, 1], [1, 1, 1]]
    assert verify.tail_fast("kl", [0, 1], 0.05, lower=True).tolist() == [0, 1]
    assert verify.tail_fast("kl", [], []).shape == (0,)


def test_constants_beyond_floats_go_to_arb():
    assert verify.tail_fast("1e400*abs(r-1)", [0, 0, 0.5], [1e300, 0, math.inf]) == pytest.approx(
        [5e-101, 0, 1], rel=1e-12, abs=0
    )


def test_tail_fast_over_many_blocks_matches_a_closed_form():
    random = np.random.default_rng(0)
    q, info = random.random(100_000), random.random(100_000)
    assert verify.tail_fast("reverse-kl", 0, info) == pytest.approx(-np.expm1(-info), rel=1e-12, abs=0)
    expected = np.minimum(1, q + np.sqrt(info * q * (1 - q)))
    assert np.abs(verify.tail_fast("pearson", q, info) - expected).max() < 1e-12


@pytest.mark.parametrize(
    ("q", "info", "message"),
    [([0.5, 2], 1, r"q\[1\] is 2"), (0.5, math.nan, "info is nan"), ([0, 1], [1, 2, 3], "broadcast"), ("x", 1, "real")],
)
def test_bad_fast_input(q, info, message):
    with pytest.raises(InputError, match=message):
        verify.tail_fast("kl", q, info)


@given(x=magnitudes(-5, 2), spread=magnitudes(-17, -1), shift=st.sampled_from([-1, 0, 1]))
def test_rounded_floats_hold_the_true_value(x, spread, shift):
    rounded, arithmetic = rounding.Rounded(np.float64(x), np.float64(x * spread)), rounding.ROUNDED
    with balls.precision(200):
        true = arb(x) + shift * arb(x * spread)
        pairs = [
            (rounded * rounded + rounded, true * true + true),
            (arithmetic.log(rounded), true.log()),
            (arithmetic.exp(rounded), true.exp()),
            (rounding.log1p(rounded), true.log1p()),
            (rounding.expm1(rounded), true.expm1()),
            *((arithmetic.power(rounded, k), balls.power(true, k)) for k in map(Fraction, ("-3", "1/3", "-5/2", "7"))),
        ]
        assert all(abs(arb(float(it.value)) - value) <= float(it.radius) * (1 + 2**-20) for it, value in pairs)


def test_the_fast_tail_keeps_a_mask():
    q, info = np.ma.masked_greater([0.1, 9, 0.5], 1), np.ma.masked_less([[0.1], [-1]], 0)
    # Total variation moves a probability by the information itself.
    assert verify.tail_fast("total-variation", q, info).tolist() == [
        [pytest.approx(0.2), None, pytest.approx(0.6)],
        [None] * 3,
    ]
    assert verify.tail_fast("kl", [q, q], 0).mask.tolist() == [[False, True, False]] * 2
    assert verify.tail_fast("kl", np.ma.masked, 0).mask
    assert verify.generator("pearson").floats.f(q).mask.tolist() == [False, True, False]
