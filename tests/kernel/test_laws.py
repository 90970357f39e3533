"""Every law holds in small models, and its premises are met in some of them."""

import itertools
from fractions import Fraction

import pytest
from kernel.drawing import VALUES, tally
from kernel.model import OutOfReach, Total

from verify.kernel.laws import LAWS
from verify.kernel.theorem import Theorem

GRID = [Fraction(k, 2) for k in (-2, -1, 0, 1, 2, 4, 7)]


def checked(model, formula, values):
    """Whether the premises are met. If they are, the conclusion must hold."""
    while formula.op == "implies":
        if not model(formula.args[0], values):
            return False
        formula = formula.args[1]
    assert model(formula, values), values
    return True


@pytest.mark.parametrize("name", LAWS)
def test_a_law_holds(name):
    body, arities = Theorem("law", name).conclusion, []
    assert not body.free
    while body.op == "forall":
        arities.append(body.data)
        body = body.args[0]
    on_sums = name.startswith("sum") or name == "empty_sum"

    def on_the_grid(values):
        try:
            return checked(Total({}), body, values)
        except OutOfReach:
            return False

    def at_random(draw):
        def value(arity):
            function = draw.table() if on_sums else draw.function()
            return [draw.choice(VALUES), function, lambda x, y: function(x) * y + x][arity]

        return checked(Total({}, missing_slope=draw.choice(VALUES)), body, list(map(value, arities)))

    if any(arities):
        assert tally(at_random, 150 if on_sums else 600) >= 8
    else:
        assert sum(map(on_the_grid, itertools.product(GRID, repeat=len(arities)))) > 0
