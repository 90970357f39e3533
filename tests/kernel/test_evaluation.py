from fractions import Fraction

import pytest
from flint import ctx, fmpq
from kernel.drawing import ELEMENTARY, NAMES, VALUES, tally
from kernel.model import TOLERANCES, Total, fraction

from verify.exact import balls
from verify.kernel import evaluation
from verify.kernel.evaluation import Evaluator, Unknown, decided
from verify.kernel.guards import Rejected, limited
from verify.kernel.syntax import PI, for_each, le, lt, make, number, total, var

k = var("k")


def exactly(end):
    mantissa, exponent = map(int, end.man_exp())
    return mantissa * Fraction(2) ** exponent


def box_and_points(draw):
    lows = {name: draw.choice(VALUES) + draw.choice([0, 0, Fraction(1, 3)]) for name in NAMES}
    widths = {name: draw.choice([0, 0, Fraction(1, 7), 1, 3]) for name in NAMES}
    box = {var(name): (number(lows[name]).data, number(lows[name] + widths[name]).data) for name in NAMES}
    shares = [0, 1, Fraction(1, 3), Fraction(1, 2)]
    return box, [{name: lows[name] + widths[name] * draw.choice(shares) for name in NAMES} for _ in range(3)]


@pytest.mark.parametrize("bits", [2, 7, 30, 200])
def test_an_enclosure_holds_the_value_throughout_its_box(bits):
    def trial(draw):
        term, (box, points) = draw.term(draw.randint(1, 3), ELEMENTARY), box_and_points(draw)
        values = [Total(point)(term) for point in points]
        try:
            with balls.precision(bits):
                found = Evaluator(box).value(term)
        except Unknown:
            return False
        low, high = [fraction(found)] * 2 if isinstance(found, fmpq) else map(exactly, found)
        assert all(low - TOLERANCES[-1] <= value <= high + TOLERANCES[-1] for value in values), (term, box)
        return True

    assert tally(trial, 300, bits) > 150


def test_a_formula_that_is_decided_has_that_truth_throughout_its_box():
    def trial(draw):
        formula, (box, points) = draw.formula(2, ELEMENTARY), box_and_points(draw)
        truths = {Total(point)(formula) for point in points}
        found = decided(formula, draw.choice([3, 20, 50]), box)
        assert found is None or truths == {found}, (formula, box)
        return found is not None

    assert tally(trial, 500) > 200


def test_the_precision_is_put_back():
    before = ctx.prec
    assert decided(lt(PI, Fraction(355, 113)), 99)
    assert ctx.prec == before


@pytest.mark.parametrize("op", ["exp", "factorial", "floor", "sin", "lambertw"])
def test_a_tower_is_never_written_out(op):
    tower = number(10) ** (number(10) ** (number(10) ** 3))
    assert decided(lt(make(op, tower), -2), 64) is not True
    assert decided(lt(make(op, number(10) ** 100_000), -2), 64) is not True


def test_long_loops_are_cut_short(monkeypatch):
    monkeypatch.setattr(evaluation, "MAX_OPERATIONS", 1000)
    with pytest.raises(Rejected):
        decided(for_each(k, 1, 40, le(0, total(var("j"), 1, 40, k))), 64)


@pytest.mark.parametrize("summand", [make("sin", k), (k + 1) ** 20_000])
def test_long_numbers_count_as_more_work(summand):
    with pytest.raises(Rejected), limited(20_000):
        decided(lt(total(k, 1, 50, summand), 0), 1 << 16)
