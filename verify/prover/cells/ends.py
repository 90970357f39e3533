"""One-sided limits of a term in one variable."""

import math
from fractions import Fraction

from verify.errors import InputError, Undecided
from verify.exact.functions import number
from verify.exact.numbers import Extended
from verify.exact.terms import Term
from verify.limits import MAX_EXTRA_BITS
from verify.prover.budget import DEFAULT_EFFORT, Budget, OutOfSteps
from verify.prover.cells.formulas import Formula
from verify.prover.cells.limits import limit
from verify.prover.cells.model import Cell, Respell, Split, Workspace
from verify.prover.cells.reading import Reading
from verify.prover.cells.signs import find_sign


def limit_at(term: Term, point: Extended, *, from_below: bool = False) -> Term:
    """The limit, which may be infinite. Raises `Undefined` if the term has no value near the point, or `Undecided`."""
    if len(names := term.variables()) != 1:
        raise InputError("a limit needs a term in one variable")
    from_below = point > 0 if math.isinf(point) else from_below
    end = Formula.of(point) if isinstance(point, Fraction) else point
    line = Cell(Workspace(Budget(DEFAULT_EFFORT), MAX_EXTRA_BITS // 32, find_sign)).extended(names[0])
    cell = line.part(upper=end) if from_below else line.part(lower=end)
    while True:
        try:
            value = Reading(cell).value(term)
            value = value if isinstance(value, float) else limit(value, cell, end, -1 if from_below else 1)
            return number(value) if isinstance(value, float) else value.factored_term()
        except Split as split:
            cell = cell.parts(split)[-1 if from_below else 0]
        except Respell:
            continue
        except OutOfSteps:
            raise Undecided("a limit could not be found within the effort allowed") from None
