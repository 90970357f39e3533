import math
from fractions import Fraction

import numpy as np
import pytest

from verify import InputError, Problem


def test_a_float_is_the_decimal_that_it_prints_as():
    expected = ((Fraction(1, 10), math.inf), (Fraction(-3, 10**7), Fraction(2)))
    cells = [[0.1, math.inf], [-3e-7, 2]]
    for loss in (cells, np.array(cells), np.array(cells, dtype=np.float32), [["1/10", "inf"], ["-3e-7", "2"]]):
        problem = Problem(None, loss)
        assert problem.loss == expected
        assert problem.loss_array.tolist() == cells


def test_wide_integers_stay_exact():
    assert Problem(None, np.array([[2**62 + 1]])).loss == ((2**62 + 1,),)


def test_weights_are_normalised_with_a_note():
    problem = Problem([30, 0, 90], np.zeros((3, 1)))
    assert problem.prior == (Fraction(1, 4), 0, Fraction(3, 4))
    assert "120" in problem.notes[0]
    assert Problem(["1/4", 0.75], np.zeros((2, 1))).notes == ()


def test_a_later_change_to_the_array_changes_nothing():
    loss = np.ones((1, 2))
    problem = Problem(None, loss)
    loss[0, 0] = 5
    assert problem.loss == ((1, 1),)


@pytest.mark.parametrize(
    ("prior", "loss", "message"),
    [
        (None, [[0, 1], [2, "x"]], "row 2, column 2"),
        (None, np.array([[0, np.nan], [2, 3]]), "row 1, column 2"),
        (None, np.array([[0, 1], [-np.inf, 3]]), "row 2, column 1"),
        (None, [[1e200]], "write inf"),
        (None, [[0, 1], [2]], "row 2: it has 1 cells"),
        (None, [0, 1], "row 1: expected a list"),
        (None, [], "at least one"),
        (None, np.ma.masked_equal([[0, 1]], 1), "masked"),
        ([1], [[0], [1]], "1 weights, but the loss has 2 rows"),
        (np.array([1, -1.0]), [[0], [1]], "prior, row 2"),
        ([0, 0], [[0], [1]], "all zero"),
        ([Fraction(1, 10**1000 + n) for n in range(1000)], np.zeros((1000, 1)), "common denominator"),
    ],
)
def test_a_fault_is_named(prior, loss, message):
    with pytest.raises(InputError, match=message):
        Problem(prior, loss)


def test_names_stay_text_in_a_notebook():
    assert "<b>" not in Problem(None, [[0]], ["<b>"], ["<b>"])._repr_html_()
