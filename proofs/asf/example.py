"""Table 2 and the regression example of §6. The printed I is read as bits, as the appendix's entropies are."""

from fractions import Fraction
from functools import cache
from math import comb
from typing import Any

from verify.proofs.asf.inputs import query_best_told

from verify import UNIT, Statement, Term, claim, each, generator, log, named, number
from verify.asf import Experiment, Resource, Satisfactions, table_2

NAMES = ["binary, match", "binary, no match", "ternary, match", "ternary, no match"]
CELLS = each(NAMES)
TWO_PLACES = Fraction(1, 200)


@cache
def cells() -> dict[str, Any]:
    return {str(cell): cell for cell in table_2().cells}


def rounds_to(value: Term, printed: str) -> Statement:
    return abs(value - named("printed", printed)) <= TWO_PLACES


@claim("asf:table-2", origin="printed", expect="certified", cell=CELLS)
def table_bounds_are_true(cell: str) -> Statement:
    """Each printed bound of Table 2 is true: it is above the best success that the printed information allows."""
    return named("sharp", number(cells()[cell].sharp)) <= named("printed", cells()[cell].printed)


@claim("asf:table-2", origin="printed", expect="refuted", witness={"cell": NAMES[0]}, cell=CELLS)
def table_follows_from_the_formula(cell: str) -> Statement:
    """The bounds of Table 2 are the formula of Theorem 5.2, evaluated as the appendix describes, to two places."""
    found = cells()[cell]
    return named("formula", round(Fraction(found.as_formula_reads.text()), 2)) == named("printed", found.printed)


@claim("asf:table-2", expect="certified", cell=CELLS)
def table_follows_from_dividing_the_entropies(cell: str) -> Statement:
    """The bounds of Table 2 appear, to two places, if the denominator's entropies are divided, not subtracted."""
    return rounds_to(named("divided", number(cells()[cell].entropies_divided)), cells()[cell].printed)


@claim(
    "asf:table-2",
    origin="printed",
    expect="refuted",
    witness={"success": Fraction(1, 19)},
    where=lambda success: _binary_information(success) <= Fraction(cells()[NAMES[0]].printed_info) * log(2),
    success=UNIT,
)
def blind_entropy_gives_a_bound(success: Term) -> Statement:
    """In the appendix's example: H(S(X)|X) may be taken from a blind search.

    In the first cell, a search that has the printed information, or less, would then succeed no more often than the
    formula says. This one is told an element, and queries it.
    """
    return named("Pr(S(X) ≥ u)", success, latex=r"\Pr(S(X) \ge u)") <= named(
        "formula", number(cells()[NAMES[0]].as_formula_reads)
    )


def _binary_information(success: Term) -> Term:
    space = cells()[NAMES[0]].space
    return named("I(S;F)", generator("kl").binary(success, space.tail(space.cap)))


@claim("asf:table-2", expect="certified", n=each(range(3, 7)), success=each([Fraction(1, 19), Fraction(9, 10)]))
def being_told_a_target_costs_the_binary_divergence(n: int, success: Fraction) -> list[Statement]:
    """For 3 ≤ n ≤ 6, being told an element that is a target with chance P = 1/19 or 9/10 costs I(S;F) = d_KL(P ‖ 2/n).

    The prior is uniform on the binary vectors with two targets. Where P > 2/n, the search attains the sharp bound.
    """
    space = Satisfactions(n, 1, "1/2", "1/2")
    joint = [
        ((success / 2 if s[x] else (1 - success) / (n - 2)) / space.count, s, Resource(initial=_pointing_at(x, n)))
        for s in space
        for x in range(n)
    ]
    experiment = Experiment(space, joint, query_best_told)
    cost = generator("kl").binary(success, Fraction(2, n))
    return [experiment.success("1/2") == success, experiment.divergence == 0, experiment.information == cost]


def _pointing_at(element: int, n: int) -> tuple[bool, ...]:
    return tuple(x == element for x in range(n))


@claim("asf:table-2", origin="printed", expect="certified", cell=CELLS)
def example_counts(cell: str) -> Statement:
    """The appendix's counts for the example: C(n, 2) binary vectors, and C(n, 3) + 2·C(n, 2) ternary ones."""
    found = cells()[cell]
    n = found.space.size
    printed = comb(n, 2) if found.levels == 2 else comb(n, 3) + 2 * comb(n, 2)
    return named("|τ_k|", found.space.count, latex=r"|\tau_k|") == named("printed", printed)


@claim("asf:table-2", expect="certified", cell=each(NAMES[2:]))
def ternary_cells_have_a_ceiling(cell: str) -> Statement:
    """In a ternary cell, the chance under the uniform prior that some element holds ⅔ is 6/(n+4).

    Under that prior no search can succeed more often.
    """
    found = cells()[cell]
    return named("ceiling", number(found.ceiling)) == 6 / (named("n", found.space.size) + 4)
