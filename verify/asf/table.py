"""Table 2 of the paper, in each of its readings."""

from dataclasses import dataclass
from fractions import Fraction

from verify.asf.bounds import bound
from verify.asf.regression import INFERRED, INTERCEPTS, SLOPES, grid_errors
from verify.asf.results import Result
from verify.asf.space import Satisfactions
from verify.exact.display import html_table
from verify.exact.functions import log, total
from verify.exact.quantity import Quantity, enclose
from verify.exact.terms import Term
from verify.limits import DEFAULT_DIGITS

# What the paper prints, by the number of levels and whether the two errors match: I(S;F), and the bound.
PRINTED = {
    (2, True): ("0.60", "0.31"),
    (2, False): ("0.27", "0.14"),
    (3, True): ("0.97", "0.34"),
    (3, False): ("0.55", "0.19"),
}

COLUMNS = (
    "cell",
    "I printed",
    "I rerun (nats)",
    "bound printed",
    "entropies divided",
    "as the formula reads",
    "Theorem 5.2",
    "sharp",
    "ceiling",
)

NOTES = (
    "Each bound is on Pr(S(X) ≥ u), and reads the printed I as bits, as the appendix's entropies are.",
    "The printed bounds appear when the denominator's two entropies are divided, not subtracted. They are true, but"
    " loose.",
    "“As the formula reads” subtracts them, and takes H(S(X)|X) from a blind search, as the appendix does. It is not a"
    " bound on an informed search. “Theorem 5.2” takes the largest H(S(X)|X), and is one; so is “sharp”.",
    "The ceiling is the chance, under the uniform prior, that any element reaches u. No information lifts it.",
    "The rerun I is a statistic of one problem, not the theorem's I(S;F). Its protocol is inferred: "
    + "; ".join(INFERRED)
    + ".",
)


@dataclass(frozen=True)
class Cell:
    """One cell of Table 2. `printed_info` and `printed` are the paper's figures; the rest is computed."""

    levels: int
    match: bool
    space: Satisfactions
    printed_info: str
    printed: str
    rerun_info: float
    entropies_divided: Quantity
    as_formula_reads: Quantity
    theorem_5_2: Quantity
    sharp: Quantity
    ceiling: Quantity

    def __str__(self) -> str:
        return f"{'binary' if self.levels == 2 else 'ternary'}, {'match' if self.match else 'no match'}"


@dataclass(frozen=True, repr=False)
class Table2(Result):
    cells: tuple[Cell, ...]
    notes: tuple[str, ...] = NOTES

    def rows(self, digits: int = 6) -> list[list[str]]:
        """A row of `COLUMNS` for each cell."""
        return [
            [str(cell), cell.printed_info, f"{cell.rerun_info:.3f}", cell.printed]
            + [
                value.text(digits)
                for value in (cell.entropies_divided, cell.as_formula_reads, cell.theorem_5_2, cell.sharp, cell.ceiling)
            ]
            for cell in self.cells
        ]

    def fields(self) -> list[tuple[str, object]]:
        return [(name, ", ".join(map(" ".join, zip(COLUMNS[1:], row, strict=True)))) for name, *row in self.rows()]

    def _repr_html_(self) -> str:
        return html_table(COLUMNS, self.rows(), " ".join(self.notes))


def table_2(seed: int = 0, digits: int = DEFAULT_DIGITS) -> Table2:
    """Recompute the paper's Table 2, and rerun the regression of §6 on its full grid with this seed."""
    errors, cells = grid_errors(seed), []
    for (levels, match), (info, printed) in PRINTED.items():
        space = example_space(levels)
        bounds = bound(space, space.cap, info=info, digits=digits)
        assert bounds.theorem_5_2 is not None and bounds.sharp is not None
        numerator = Fraction(info) + blind_entropy(space) / log(2)
        divided = numerator / (log(space.completions(0)) / log(space.completions(space.cap)))
        subtracted = numerator / (space.denominator(space.cap) / log(2))
        readings = (enclose(divided, digits), enclose(subtracted, digits), bounds.theorem_5_2, bounds.sharp)
        below_cap = Satisfactions(space.size, space.total, space.step, space.cap - space.step)
        ceiling = enclose(1 - Fraction(below_cap.count, space.count), digits)
        cells.append(Cell(levels, match, space, info, printed, errors.information(levels, match), *readings, ceiling))
    return Table2(tuple(cells))


def example_space(levels: int) -> Satisfactions:
    """The paper's binary or ternary quantisation. Its threshold is the cap."""
    return Satisfactions(SLOPES.size * INTERCEPTS.size, 1, Fraction(1, levels), Fraction(levels - 1, levels))


def blind_entropy(space: Satisfactions) -> Term:
    """H(S(X)|X) in nats when S is uniform and X is independent of it, as the appendix takes it."""
    return -total(mass * log(mass) for mass in space.law().values())
