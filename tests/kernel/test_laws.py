"""Every law holds in random models, and its premises are met in some of them."""

import pytest
from kernel.drawing import VALUES, tally
from kernel.model import Total

from verify.kernel.laws import LAWS
from verify.kernel.theorem import Theorem


@pytest.mark.parametrize("name", LAWS)
def test_a_law_holds(name):
    law = Theorem("law", name).conclusion
    assert not law.free
    on_sums = "sum" in name.split("_")[0] or name == "empty_sum"

    def trial(draw):
        formula, values, model = law, [], Total({})
        while formula.op == "forall":
            function = draw.table() if on_sums else draw.function()
            values.append([draw.choice(VALUES), function, lambda x, y, f=function: f(x) * y + x][formula.data])
            formula = formula.args[0]
        while formula.op == "implies":
            if not model(formula.args[0], values):
                return False
            formula = formula.args[1]
        assert model(formula, values), values
        return True

    body = law
    while body.op == "forall":
        body = body.args[0]
    calculus = name in ("rises", "rises_strictly", "fermat")
    assert tally(trial, 600 if calculus else 200 if body.op == "implies" else 40) >= 8
