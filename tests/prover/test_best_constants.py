import itertools

import mpmath
import pytest
from verify.proofs.hedging.inequalities import BEST_CONSTANTS, INCOMPARABLE

from verify import enclose, generator
from verify.generators.comparison import best_constant
from verify.report.sheets.constants import tables


@pytest.mark.parametrize(("f", "g", "constant"), [row[:3] for row in BEST_CONSTANTS])
def test_derived_constants_are_those_of_the_claims(f, g, constant):
    best = best_constant(generator(f), generator(g))
    assert best.upper == constant
    assert best.exact == ((f, g) not in itertools.product(["triangular"], ["kl", "reverse-kl"]))


def test_an_enclosed_constant_holds_the_peak_that_mpmath_finds():
    def ratio(r):
        return (r - 1) ** 2 / (r + 1) / (r * mpmath.log(r) - r + 1)

    best = best_constant(generator("triangular"), generator("kl"))
    with mpmath.workdps(30):
        peak = ratio(mpmath.findroot(lambda r: mpmath.diff(ratio, r), 0.2))
        assert enclose(best.lower).upper < peak < enclose(best.upper).lower
    assert best.upper - best.lower <= "1e-11"


def test_the_table_has_none_just_where_the_claims_do():
    (table,) = tables()
    cells = {(row[0], g): cell for row in table.rows for g, cell in zip(table.columns[1:], row[1:], strict=True)}
    assert {pair for pair, cell in cells.items() if cell[0] == "none"} == set(INCOMPARABLE.values)
    assert len(cells) == 49
