"""Inequalities in several variables. Each true one is tight somewhere, so that its neighbour is false."""

import pytest

from verify.kernel.syntax import var
from verify.notation import read_statement
from verify.prover.core.polynomials import UNIT, Polynomial
from verify.prover.core.search import Search
from verify.prover.methods.polynomials import gram
from verify.prover.settling import settle

TIGHT = [
    ("a^3 + b^3 + c^3 + 3*a*b*c >= a^2*(b+c) + b^2*(a+c) + c^2*(a+b)", ["a, b, c >= 0"]),
    ("a/(b+c) + b/(c+a) + c/(a+b) >= 3/2", ["a, b, c > 0"]),
    ("x^3 + y^3 + z^3 >= x + y + z", ["x, y, z > 0", "x*y*z == 1"]),
    ("7/27 >= a*b + b*c + c*a - 2*a*b*c", ["a, b, c >= 0", "a + b + c == 1"]),
    ("a^2*b*(a-b) + b^2*c*(b-c) + c^2*a*(c-a) >= 0", ["a + b > c", "b + c > a", "c + a > b"]),
    ("x^4*y^2 + x^2*y^4 + 1 >= 3*x^2*y^2", []),
    ("2*x^2 + 5*y^2 + 1 >= 4*x*y + 2*x - 2*y + 1/2", []),
    ("3 >= a + b + c", ["a, b, c > 0", "a^2 + b^2 + c^2 == 3"]),
    ("(a + b + c)/3 >= (a*b*c)^(1/3)", ["a, b, c > 0"]),
    ("sqrt(21) >= sqrt(4*a+1) + sqrt(4*b+1) + sqrt(4*c+1)", ["a, b, c > 0", "a + b + c == 1"]),
    ("sqrt(a^2+b^2) + sqrt(b^2+c^2) + sqrt(c^2+a^2) >= sqrt(2)*(a+b+c)", ["a, b, c > 0"]),
    # Tangent lines: under a sum, a sum of squares or a product, and in the shares of a total.
    (" + ".join(f"1/(1+{x})" for x in "abcde") + " >= 5/3", ["a, b, c, d, e > 0", "a + b + c + d + e == 10"]),
    ("a*log(a) + b*log(b) + c*log(c) >= 6*log(2)", ["a, b, c > 0", "a + b + c == 6"]),
    ("1/a + 1/b + 1/c + 1/d >= 4", ["a, b, c, d > 0", "a^2 + b^2 + c^2 + d^2 <= 4"]),
    ("exp(x) + exp(y) + exp(z) >= 3*exp(2)", ["x, y, z > 0", "x*y*z == 8"]),
    ("2 >= " + " + ".join(f"sqrt({x}/(a+b+c+d))" for x in "abcd"), ["a, b, c, d > 0"]),
    # Weighted means, with a tie away from 1, and with variables that may vanish.
    ("2*x^13 + 3*y^13 + 8*2^13 >= 13*2^8*x^2*y^3", ["x, y > 0"]),
    ("a^5*b^2 + b^5*c^2 + c^5*a^2 >= a*b*c*(a^3*b + b^3*c + c^3*a)", ["a, b, c >= 0"]),
    ("a/c + b/a + c/b + 3 >= a + b + c + 1/a + 1/b + 1/c", ["a, b, c > 0", "a*b*c == 1"]),
    # Constraints that are inequalities, or have divisors.
    ("1/a + 1/b + 1/c >= a + b + c", ["a, b, c > 0", "a*b + b*c + c*a <= 3"]),
    ("(a + b + c)^2 >= 9", ["a, b, c > 0", "1/a + 1/b + 1/c == a + b + c"]),
    # Sums of squares: with ties at irrational points, on a sphere, and of brackets that stand for one number each.
    ("(a^2 + b^2 + c^2)^2 >= 3*(a^3*b + b^3*c + c^3*a)", []),
    ("10 >= 2*(x + y + z) - x*y*z", ["x^2 + y^2 + z^2 == 9"]),
    ("3 >= a^3*b + b^3*c + c^3*a", ["a^2 + b^2 + c^2 <= 3"]),
    ("(x^2 - 2*y^2)^2 + (w*x - z^2 + 3*y*z)^2 >= (x^2 - 2*y^2)*(w*x - z^2 + 3*y*z)", []),
    # Jensen's inequality with weights.
    ("a/sqrt(a + 3*b) + b/sqrt(b + 3*c) + c/sqrt(c + 3*a) >= 3/2", ["a, b, c > 0", "a + b + c == 3"]),
]


def verdict(statement, where, effort=20_000):
    return settle(read_statement(statement, where).statement, effort=effort).verdict


@pytest.mark.parametrize(("statement", "where"), TIGHT)
def test_it_is_proved_and_its_neighbour_is_not(statement, where):
    found = verdict(statement, where)
    assert found.proof and found.trusts == []
    neighbour = verdict(f"{statement} + 1e-30", where, effort=3000)
    assert neighbour is None or neighbour.proof is None


def test_a_strict_inequality_needs_a_margin():
    assert verdict("a/(b+c) + b/(c+a) + c/(a+b) > 7/5", ["a, b, c > 0"]).proof
    assert verdict("a/(b+c) + b/(c+a) + c/(a+b) > 3/2", ["a, b, c > 0"]).proof is None


def test_a_sum_of_squares_bounds_the_six_hump_camel_function():
    """Its published minimum is −1.031628…"""
    camel = "4*x^2 - 2.1*x^4 + x^6/3 + x*y - 4*y^2 + 4*y^4"
    assert verdict(f"{camel} > -1.0317", []).proof
    false = verdict(f"{camel} > -1.0316", [], effort=3000)
    assert false is None or false.proof is None


def test_a_witness_may_need_every_variable_to_be_tiny():
    found = verdict("z^4 + 16*v^4 + y^4 + c^4/16 >= 4*z*v*y*c + 1e-200", ["z, v, y, c > 0"])
    z, v, y, c = (dict(found.point)[name].data for name in "zvyc")
    assert 0 <= (z**4 + 16 * v**4 + y**4 + c**4 / 16 - 4 * z * v * y * c) * 10**200 < 1


def test_squares_with_coefficients_beyond_floats_are_declined_before_any_solving(monkeypatch):
    monkeypatch.setattr(gram, "_system", lambda _: pytest.fail("exact elimination on such numbers takes minutes"))
    x, y = (Polynomial.atom(var(name)) for name in "xy")
    assert gram.decomposition(Search(), (x * 10**400 + y) ** 2, [gram.Block(UNIT, [x, y])], []) is None
