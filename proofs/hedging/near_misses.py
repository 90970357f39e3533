"""Why the theorems have their hypotheses: points at which one of them fails, and so does the conclusion.

`verify mutate` tries these when it drops a hypothesis. It finds the easier ones by itself.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from verify import number
from verify.lemmas.any_generator import NEYMAN, PEARSON, Convex, either
from verify.lemmas.conjugates import CONJUGATED_PEARSON

Point = dict[str, Any]

FAIR, SIGNED = ["1/2", "1/2"], [2, -1]
NOISY, COPY, BLIND = [["3/4", "1/4"], ["1/4", "3/4"]], [[1, 0], [0, 1]], [FAIR, FAIR]
ZEROS, ONES, HAMMING = [[0, 0], [0, 0]], [[1, 1], [1, 1]], [[0, 1], [1, 0]]

CONCAVE = Convex(lambda r: -((r - 1) ** 2), lambda r: 2 * (1 - r), number(0), number(0), number(0))
LOW_AT_ZERO = replace(PEARSON, formula=lambda r: either(r > 0, PEARSON(r), -9))
LOW_CONJUGATE = replace(CONJUGATED_PEARSON, supremum=lambda y: CONJUGATED_PEARSON.conjugate(y) - 9)
HIGH_AT_ZERO = replace(CONJUGATED_PEARSON, supremum=lambda y: CONJUGATED_PEARSON.conjugate(y) + either(y == 0, 9, 0))


def bit(rows: Sequence[Any], prior: Sequence[Any] = FAIR, **others: Any) -> Point:
    return {"S": 2, "A": 2, "p": prior, "W": rows, **others}


def diagonal(share: Any) -> list[list[Any]]:
    return [[share, 0], [0, share]]


def of_the_information() -> Iterator[Point]:
    yield bit(COPY, SIGNED, f=NEYMAN)
    yield bit([["1/4", "3/4"], FAIR], SIGNED, f=PEARSON)
    yield from (bit([SIGNED, other], f=PEARSON) for other in (SIGNED, SIGNED[::-1], FAIR))


def of_data_processing() -> Iterator[Point]:
    usual: Point = {"f": PEARSON, "B": 2, "K": BLIND}
    yield bit(NOISY, **usual) | {"f": CONCAVE}
    yield bit(COPY, **usual) | {"f": LOW_AT_ZERO}
    yield from (bit(rows, SIGNED, **usual) for rows in (NOISY, [FAIR, ["3/4", "1/4"]]))
    yield from (bit([SIGNED, other], **usual) for other in (FAIR, ["1/4", "3/4"], [1, 0]))
    yield from (bit(NOISY, **usual) | {"K": K} for K in ([SIGNED, SIGNED[::-1]], diagonal(2)))


def of_the_tail_transfer() -> Iterator[Point]:
    yield bit(NOISY, f=CONCAVE, event=COPY, bound="5/8")
    yield bit(COPY, f=LOW_AT_ZERO, event=[[1, 0], [0, 0]], bound="1/4")
    yield bit([FAIR, ["3/4", "1/4"]], SIGNED, f=PEARSON, event=[["1/2", 0], [0, 0]], bound="1/4")
    yield bit(BLIND, ["1/8", "1/8"], f=PEARSON, event=ONES, bound="1/16")
    yield bit([SIGNED, SIGNED], f=PEARSON, event=COPY, bound="1/2")
    yield bit([SIGNED, FAIR], f=PEARSON, event=COPY, bound="1/2")
    yield bit([[3, 1], [1, 3]], f=NEYMAN, event=diagonal("2/5"), bound="4/5")
    yield bit(NOISY, f=NEYMAN, event=diagonal("8/5"), bound="4/5")
    yield bit(NOISY, f=PEARSON, event=[[1, -1], [-1, 1]], bound="1/100")
    yield bit(NOISY, f=PEARSON, event=COPY, bound="1/10")


def of_the_gradient() -> Iterator[Point]:
    usual: Point = {"f": PEARSON, "D": [[1, -1], [0, 0]], "beta": 1, "t": "1/10"}
    yield bit([SIGNED, SIGNED[::-1]], **usual) | {"f": NEYMAN}
    yield bit([SIGNED, FAIR], **usual)
    yield bit(COPY, **usual) | {"f": NEYMAN, "D": ZEROS}
    yield bit(COPY, **usual) | {"D": [[-1, 1], [0, 0]]}


def of_the_level() -> Iterator[Point]:
    yield bit(NOISY, f=PEARSON, loss=HAMMING, beta=1, x=1)


def of_the_tilt() -> Iterator[Point]:
    yield bit(NOISY, loss=HAMMING, beta=1)
    yield {"S": 1, "A": 1, "p": [1], "W": [[2]], "loss": [[0]], "beta": 1}


def of_the_free_reference() -> Iterator[Point]:
    yield bit([["1/4", "3/4"], [1, 0]], SIGNED, q=["1/100", "99/100"])
    yield bit(BLIND, [2, 2], q=FAIR)
    yield bit([FAIR, ["7/5", "-2/5"]], q=["3/4", "1/4"])
    yield bit([[1, 0], [1, 0]], q=SIGNED)


def of_the_product_law_step() -> Iterator[Point]:
    yield bit(BLIND, f=LOW_CONJUGATE, y=ZEROS, level=1)
    yield bit(BLIND, f=HIGH_AT_ZERO, y=ONES, level=0)
    yield bit(BLIND, SIGNED, f=CONJUGATED_PEARSON, y=[[0, 0], [9, 9]], level=100)
    yield bit([SIGNED, SIGNED], f=CONJUGATED_PEARSON, y=[[0, 9], [0, 9]], level=100)
    yield bit(BLIND, [2, 2], f=CONJUGATED_PEARSON, y=ZEROS, level=0)
    yield bit(ONES, f=CONJUGATED_PEARSON, y=ZEROS, level=0)


def of_the_saddle_point() -> Iterator[Point]:
    usual = bit(BLIND, f=CONJUGATED_PEARSON, loss=ZEROS, beta=1, level=[0, 0], y=ZEROS, V=COPY, C=ZEROS)
    usual |= {"mu": [0, 0], "nu": [0, 0]}
    yield usual | {"f": HIGH_AT_ZERO}
    yield usual | {"f": LOW_CONJUGATE, "C": ONES}
    yield usual | {"level": [1, 1]}
    yield usual | {"level": [1, 1], "loss": ONES, "V": ONES}
    yield usual | {"W": [[1, 0], [1, 0]], "loss": [[0, -1], [0, -1]]}
    yield usual | {"y": [[1, -1], [-1, 1]], "loss": [[-1, 1], [1, -1]]}
    yield usual | {"beta": -1, "C": ONES}


def of_the_centred_distortion() -> Iterator[Point]:
    yield {"S": 2, "X": 2, "n": 1, "p": FAIR, "population": FAIR, "draw": [[1], [1]], "loss": [0, 1]}
