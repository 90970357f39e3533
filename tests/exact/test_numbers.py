import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from verify.errors import InputError
from verify.exact.numbers import exact_text, extended, rational, short_text


@pytest.mark.parametrize(
    ("given_value", "expected"),
    [
        ("0.1", Fraction(1, 10)),
        (0.1, Fraction(1, 10)),
        (np.float32(0.1), Fraction(1, 10)),
        (mpmath.mpf("0.25"), Fraction(1, 4)),
        (" 3/10 ", Fraction(3, 10)),
        ("−1E-40", Fraction(-1, 10**40)),
        (".5e+1", Fraction(5)),
        (np.int64(2**62), Fraction(2**62)),
        ("Inf", math.inf),
        (-math.inf, -math.inf),
    ],
)
def test_numbers_are_read_exactly(given_value, expected):
    assert extended(given_value) == expected


def test_numpy_integers_do_not_wrap():
    assert rational(np.int64(2**62)) ** 2 == 2**124


@pytest.mark.parametrize(
    "text", ["", ".", "nan", "1,5", "1/0", "1e-999999999999", "0x10", "1_000", "1" * 300_000, None]
)
def test_bad_numbers_are_named(text):
    with pytest.raises(InputError, match=r"^q: "):
        extended(text, "q")


@given(st.fractions(), st.integers(-400, 400))
def test_printed_numbers_read_back(fraction, exponent):
    value = fraction * Fraction(10) ** exponent
    assert rational(exact_text(value)) == rational(short_text(value)) == value


def test_long_integers_print_and_read():
    assert exact_text(10**5000) == "1" + "0" * 5000
    assert rational("1" + "0" * 5000) == 10**5000
