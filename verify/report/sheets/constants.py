"""The best constants between the smooth generators."""

import math

from verify.exact.numbers import short_text
from verify.exact.printing import latex, text
from verify.exact.quantity import enclose
from verify.generators.comparison import ENCLOSED_DIGITS, BestConstant, best_constant
from verify.generators.reading import NAMED, generator
from verify.report.table import Cell, Math, Table


def tables() -> list[Table]:
    smooth = [it for it in map(generator, NAMED) if it.smooth]
    rows = [[f.name, *("1" if f == g else _cell(best_constant(f, g)) for g in smooth)] for f in smooth]
    caption = (
        "The least c with f(r) ≤ c·g(r) for every r > 0, for f in the row and g in the column; then D_f ≤ c·D_g for any"
        " two distributions. Each bound is proved for all r. A closed form is the limit of f/g at the place shown, so"
        " no smaller c will do. Where f/g peaks between its limits, c is only enclosed: f/g exceeds the lower end near"
        " the place shown, and the upper end is proved. There is none where f/g tends to infinity. Neither paper has"
        " this table."
    )
    columns = ["f \\ g", *(it.name for it in smooth)]
    return [Table("best-constants", "Best constants between generators", caption, columns, rows)]


def _cell(best: BestConstant) -> Cell:
    if not best.exact:
        lower, upper = (enclose(end).text(ENCLOSED_DIGITS) for end in (best.lower, best.upper))
        return f"in [{lower}, {upper}]", Math(f"r ≈ {float(best.place)}", rf"r \approx {float(best.place)}")
    plain, typeset = ("∞", r"\infty") if best.place == math.inf else [short_text(best.place)] * 2
    constant = "none" if best.upper.infinite else Math(text(best.upper), latex(best.upper))
    return constant, Math(f"r → {plain}", rf"r \to {typeset}")
