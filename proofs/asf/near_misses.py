"""Why the theorems have their hypotheses: points at which one of them fails, and so does the conclusion.

`verify mutate` tries these on each mutant, and finds the easier ones by itself. A point of equality is for the
mutant whose right side is moved.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from verify.proofs.asf.notation import counted, from_zero

from verify import number
from verify.lemmas.any_generator import PEARSON, TOTAL_VARIATION, Convex, either
from verify.lemmas.indicators import indicator

Point = dict[str, Any]

HALF, THIRD = Fraction(1, 2), Fraction(1, 3)
ONE_TARGET = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
TWO_TARGETS = [[0, 1, 1], [1, 0, 1], [1, 1, 0]]
UNIFORM, FIRST, LAST = [THIRD] * 3, [1, 0, 0], [0, 0, 1]
ONE_TARGET_SHARES = from_zero([2 * THIRD, THIRD])


def chain(s: Sequence[Sequence[Any]], M: int, *resources: tuple[Sequence[Any], Sequence[Any]]) -> Point:
    """Each resource is given as its masses on the vectors, and the query's law."""
    masses, queries = zip(*resources, strict=True)
    sizes = {"tau": len(s), "Omega": len(s[0]), "F": len(resources), "M": M}
    return sizes | {"s": s, "P": list(zip(*masses, strict=True)), "query": queries}


WITH_IMPROPER_MASSES = [
    *(chain(ONE_TARGET, 1, ([THIRD, THIRD, 4 * THIRD], FIRST), ([0, 0, -1], query)) for query in (FIRST, LAST)),
    *(chain(ONE_TARGET, 1, (FIRST, query)) for query in ([2, -1, 0], [2, 0, 0])),
]


def of_the_decomposition() -> Iterator[Point]:
    one_run = {"runs": 1, "steps": 1, "chance": [1]}
    yield one_run | {"Omega": 2, "s": [0, 0], "length": [1], "P": [[[2, -1]]]}
    yield one_run | {"Omega": 1, "s": [0], "length": [2], "P": lambda r, i, x: i}


def of_the_realised_mean() -> Iterator[Point]:
    """A history or a query outside its set, of which the law P then says nothing."""
    one_step = {"Omega": 2, "runs": 1, "steps": 1, "histories": 2, "s": [1, 1], "chance": [1], "P": [[[0, 0]]]}
    for outside in (0, 3 * HALF, 3):
        yield one_step | {"H": [[outside]], "X": [[1]]}
        yield one_step | {"H": [[1]], "X": [[outside]]}


def of_the_famine() -> Iterator[Point]:
    with_mean_zero = {"Omega": 1, "tau": 2, "P": [1], "k": 0, "q_min": 1}
    yield with_mean_zero | {"s": [[1], [-1]], "mu": [HALF, HALF]}
    yield with_mean_zero | {"s": [[1], [HALF]], "mu": [1, -2]}


def of_the_master_inequality() -> Iterator[Point]:
    for improper in WITH_IMPROPER_MASSES:
        yield {"chain": improper, "pi": ONE_TARGET_SHARES}
    for outside in (-1, HALF, 2):
        yield {"chain": chain([[0], [outside]], 1, ([HALF, HALF], [1])), "pi": from_zero([HALF, 0])}


def of_the_sharp_mean() -> Iterator[Point]:
    yield from (point | {"c": 1, "theta": theta} for point in of_the_master_inequality() for theta in (HALF, 3))
    yield {"chain": chain([[0]], 0, ([1], [1])), "pi": from_zero([1]), "c": 1, "theta": 1}  # an equality


def of_the_bridge() -> Iterator[Point]:
    no, yes, setting = number(0), number(1), {"pi": ONE_TARGET_SHARES, "U": 1}
    for improper in WITH_IMPROPER_MASSES:
        yield setting | {"f": TOTAL_VARIATION, "chain": improper}
    concave = Convex(lambda r: -PEARSON(r), lambda r: -PEARSON.slope(r), no, no, no)
    yield setting | {"f": concave, "chain": chain(ONE_TARGET, 1, ([HALF, HALF / 2, HALF / 2], UNIFORM))}
    low_at_zero = Convex(lambda r: either(r > 0, PEARSON(r), -10), PEARSON.slope, yes, no, no)
    yield setting | {"f": low_at_zero, "chain": chain(ONE_TARGET, 1, (FIRST, UNIFORM))}


def of_log_concavity() -> Iterator[Point]:
    at_the_dip = {"n": 0, "K": 2, "M": 1, "i": 1, "j": 1}
    yield at_the_dip | {"N": [[1, 0, 1]]}
    yield at_the_dip | {"N": [[1, 0, 1]], "K": 1}
    yield at_the_dip | {"N": [[1, 0, 0], [1, 0, 1]], "n": 1}
    yield at_the_dip | {"N": lambda m, k: indicator(k == 0) + indicator(k == 2) * indicator(m < 0), "n": -1}
    yield at_the_dip | {"N": _also_at_minus_two, "i": -1, "j": -1}
    yield at_the_dip | {"N": counted(1, 2, 1), "n": 1, "i": 2, "j": 0}


def _also_at_minus_two(m: Any, k: Any) -> Any:
    return indicator(k == 0) + indicator(k == -2)


def _of_both_repairs() -> Iterator[Point]:
    for improper in WITH_IMPROPER_MASSES:
        yield {"chain": improper, "K": 1, "N": counted(2, 1, 1)}
    yield {"chain": chain(TWO_TARGETS, 1, (UNIFORM, FIRST)), "K": 2, "N": counted(2, 2, 1)}
    # Counts that are not log-concave, with the prior on the top level.
    levels, prior = [0, 0, 1, 2, 2, 2, 2], [0] * 3 + [HALF / 2] * 4
    yield {"chain": chain([[v] for v in levels], 2, (prior, [1])), "K": 2, "N": [[4, 1, 2]]}
    yield {"chain": chain([[v, v] for v in levels], 2, (prior, [1, 0])), "K": 2, "N": [[1, 0, 0], [4, 1, 2]]}
    yield {"chain": chain([[0], [2]], 2, ([0, 1], [1])), "K": 0, "N": _also_at_minus_two}


def of_theorem_5_2() -> Iterator[Point]:
    yield from (point | {"U": 1} for point in _of_both_repairs())
    yield {"chain": chain(ONE_TARGET, 1, (UNIFORM, FIRST)), "K": 1, "N": counted(2, 2, 1), "U": -1}


def of_theorem_5_3() -> Iterator[Point]:
    return (point | {"c": 1} for point in _of_both_repairs())


def of_theorem_5_5() -> Iterator[Point]:
    at_the_first = {"Omega": 3, "g": HALF, "P": FIRST}
    yield at_the_first | {"s": [-2, 0, 0], "Q": FIRST}
    yield at_the_first | {"s": [0, 1, 0], "Q": [1, 5, -5]}
    yield at_the_first | {"s": [0, 1, 0], "Q": [1, 5, 0]}
    yield at_the_first | {"s": [HALF, 0, 0], "Q": FIRST}  # an equality
