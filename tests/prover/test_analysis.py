"""Inequalities with transcendental functions. Each is proved by the kernel alone, and a false neighbour never is."""

import pytest

from verify.notation import read_statement
from verify.prover.settling import settle

# The statement, its hypotheses, and a change to one of them that makes it false.
NEIGHBOURS = [
    # Ties of a high order, at either end and at an irrational end.
    ("tan(x) > x + x^3/3 + 2*x^5/15", ["0 < x < pi/2"], ("2*x^5", "2.001*x^5")),
    ("sin(x)*sinh(x) < x^2", ["-3 < x < 0"], ("< x^2", "< x^2 - x^6/89")),
    ("cos(x) <= (pi/2 - x)*(1 - (pi/2 - x)^2/7)", ["0 <= x <= pi/2"], ("/7", "/6")),
    # Room to spare, between irrational ends.
    ("x*cos(x) < 0.562", ["-pi/4 <= x <= pi/2"], ("0.562", "0.561")),
    # Arcsines, whose derivative is infinite at the end.
    ("asin(x) <= x + (pi/2 - 1)*x^3", ["0 <= x <= 1"], ("pi/2 - 1", "0.57")),
    ("acos(x) >= sqrt(2 - 2*x)", ["0 <= x <= 1"], ("sqrt", "1.001*sqrt")),
    # Hyperbolic functions, on a half-line.
    ("sinh(x)^2*tanh(x) >= x^3", ["x >= 0"], ("x^3", "x^3*1.001")),
    ("cosh(x)^(1/4) < sinh(x)/x", ["x > 0"], ("1/4", "0.34")),
    # Waves on the whole line.
    ("sin(t)*(1 + cos(t)) + sin(cos(t))/10 < 1.35", [], ("1.35", "1.34")),
    ("exp(sin(3*x))*cos(sin(y)) > 0.19", [], ("0.19", "0.2")),
    # Concave between two ties that a parameter moves.
    ("exp(t*x) <= 1 + x*(exp(t) - 1)", ["0 <= x <= 1"], ("1 + x", "0.999 + x")),
    # Amplitudes, and functions that stand alone.
    ("u*sin(3*t) + 2*v*cos(3*t) <= 2", ["u^2 + v^2 <= 1"], ("<= 2", "<= 1.99")),
    ("exp(-s)*abs(x - y) <= abs(x) + abs(y)", ["s >= 0"], ("s >= 0", "s >= -1e-9")),
    ("exp(2*a - b) >= exp(3)", ["a >= b + 1", "b >= 1"], ("exp(3)", "exp(3.001)")),
    ("log(exp(x) + exp(y) + abs(z)) > x", [], ("> x", "> x + 1e-9")),
    # Facts whose factors have to be cleared away.
    ("(n + 2)*(x - y) < 1", ["n > 0", "abs(x) < 1/(2*n + 4)", "abs(y) < 1/(2*n + 4)"], ("< 1", "< 0.99")),
    ("x + y > 0", ["x^15 > 0", "(y + x/2)^7 > 0"], ("x^15", "x^14")),
    # Powers that are too long to multiply out.
    ("(a + b + c)^40 <= (a + b + c + d)^60", ["a, b, c > 0", "d >= 1"], ("d >= 1", "d >= 0")),
]


def verdict(statement, where, effort):
    return settle(read_statement(statement, where).statement, effort=effort).verdict


@pytest.mark.parametrize(("statement", "where", "change"), NEIGHBOURS, ids=[it[0] for it in NEIGHBOURS])
def test_it_is_proved_and_its_neighbour_is_not(statement, where, change):
    found = verdict(statement, where, 20_000)
    assert found.proof and found.trusts == []
    if change[0] in statement:
        neighbour = verdict(statement.replace(*change), where, 2000)
    else:
        neighbour = verdict(statement, [it.replace(*change) for it in where], 2000)
    assert neighbour is None or neighbour.proof is None


def test_kearns_and_saul_bound_a_coin_between_two_ties():
    statement = "log(1 - q + q*exp(s)) - q*s <= s^2*(1 - 2*q)/(4*log((1 - q)/q))"
    found = verdict(statement, ["0 < q < 1/2", "0 <= s <= log((1 - q)/q)"], 50_000)
    assert found.proof and found.trusts == []
