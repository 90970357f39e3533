"""Each method on its own. In `decide`, plain points refute most false statements before a method could prove one."""

import itertools
import random
from contextlib import suppress
from fractions import Fraction
from functools import partial

import mpmath
import pytest
import sympy
from flint import fmpq
from prover.known_truths import statements

from verify.errors import InputError, Undecided
from verify.exact.parsing import parse_statement
from verify.prover.algebra import prove_by_algebra
from verify.prover.boxes import prove_by_boxes
from verify.prover.budget import Budget, OutOfSteps
from verify.prover.cells.isolation import isolating_intervals
from verify.prover.cells.proof import prove_by_cells
from verify.prover.question import Question
from verify.prover.rationals import plain_between, simplest_between


def by_cells(question, budget):
    return prove_by_cells(question, budget, question.variables)


METHODS = pytest.mark.parametrize("method", [by_cells, prove_by_algebra, prove_by_boxes])
SHAPES = [
    "({a} + {b})",
    "({a} - {b})",
    "({a}*{b})",
    "({a}/{b})",
    "log({a})",
    "exp({a})",
    "sqrt({a})",
    "abs({a})",
    "max({a}, {b})",
    "({a})**2",
]


def proves(method, statement, hypotheses):
    question = Question(parse_statement(statement), [parse_statement(it) for it in hypotheses])
    with suppress(Undecided, OutOfSteps):
        return method(question, Budget(1500)) is not None and question.member is not None and not question.settled
    return False


def expression(draw, depth):
    if not depth:
        return draw.choice("xxy12")
    return draw.choice(SHAPES).format(a=expression(draw, depth - 1), b=expression(draw, draw.randrange(depth)))


def real(function, x):
    if not isinstance(value := function(x), mpmath.mpf) or mpmath.isinf(value):
        raise ValueError("undefined")
    return value


@METHODS
def test_no_method_proves_a_false_statement(method):
    for known in statements(60, seed=7):
        if known.truth != "true":
            assert not proves(method, known.statement, known.hypotheses), known


@METHODS
def test_what_a_method_proves_holds_in_mpmath(method):
    draw, proved = random.Random(0), 0
    names = {"log": partial(real, mpmath.log), "sqrt": partial(real, mpmath.sqrt), "exp": mpmath.exp}
    grid = [mpmath.mpf(k) / 4 for k in range(2, 9)]
    for _ in range(100):
        left, right = expression(draw, 3), expression(draw, 2)
        with suppress(InputError):
            if proves(method, f"{left} <= {right}", ["1/2 <= x <= 2", "1/2 <= y <= 2"]):
                proved += 1
                gaps = (eval(f"{right} - {left}", names | {"x": x, "y": y}) for x in grid for y in grid)
                assert min(gaps) > -1e-12, (left, right)
    assert proved >= 10


def test_real_roots_are_isolated_as_sympy_counts_them():
    draw, x = random.Random(0), sympy.Symbol("x")
    drawn = [[draw.randint(-9, 9) * 10 ** draw.randrange(9) for _ in range(n % 6 + 3)] + [7] for n in range(60)]
    close_pair = [-2, 4 * 10**20, -2 * 10**40, 0, 0, 1]
    for coefficients in (*drawn, close_pair):
        if (polynomial := sympy.Poly(coefficients[::-1], x)).is_irreducible:
            intervals = isolating_intervals([*map(fmpq, coefficients)], Budget(10_000))
            assert [polynomial.count_roots(*ends) for ends in intervals] == [1] * polynomial.count_roots()
            assert all(first[1] <= second[0] for first, second in itertools.pairwise(intervals))


@pytest.mark.parametrize(
    ("lower", "upper", "simplest"),
    [("3.14", "3.15", "22/7"), ("0", "1", "1/2"), ("1/3", "1/2", "2/5"), ("-2.6", "-2.4", "-5/2")],
)
def test_simplest_fraction(lower, upper, simplest):
    assert simplest_between(Fraction(lower), Fraction(upper)) == Fraction(simplest)


def test_a_plain_number_is_strictly_inside():
    draw = random.Random(0)
    for _ in range(300):
        lower = draw.randint(-999, 999) * Fraction(10) ** draw.randint(-30, 30)
        upper = lower + draw.randint(1, 20) * Fraction(10) ** draw.randint(-30, 30)
        assert lower < plain_between(lower, upper) < upper
