"""Why the theorems have their hypotheses: points at which one of them fails, and perhaps the conclusion too.

`verify mutate` tries these when it drops a hypothesis, and the kernel confirms any that refutes what is left.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from verify import number
from verify.lemmas.any_generator import NEYMAN, PEARSON, TOTAL_VARIATION, Convex, either
from verify.lemmas.conjugates import CONJUGATED_PEARSON, CONJUGATED_TOTAL_VARIATION

Point = dict[str, Any]

_FAIR = ["1/2", "1/2"]
NOISY, COPY, BLIND = [["3/4", "1/4"], ["1/4", "3/4"]], [[1, 0], [0, 1]], [_FAIR, _FAIR]
SWAPPED = [[0, 1], [1, 0]]

_NO = number(0)
_CONCAVE = Convex(lambda r: -((r - 1) ** 2), lambda r: 2 * (1 - r), _NO, _NO, _NO)
_BELOW_ZERO_AT_ONE = replace(PEARSON, formula=lambda r: PEARSON(r) - 1)
_LOW_AT_ZERO = replace(PEARSON, formula=lambda r: either(r > 0, PEARSON(r), -9))
_FAULTY_GENERATORS = [(_CONCAVE, NOISY), (_BELOW_ZERO_AT_ONE, NOISY), (_LOW_AT_ZERO, COPY)]
_SOUND_GENERATORS = [(PEARSON, NOISY), (PEARSON, COPY), (PEARSON, BLIND), (NEYMAN, COPY), (TOTAL_VARIATION, BLIND)]

_FAULTY_CONJUGATES = [
    (replace(CONJUGATED_PEARSON, supremum=lambda y: CONJUGATED_PEARSON.conjugate(y) - 9), NOISY),
    (replace(CONJUGATED_PEARSON, supremum=lambda y: CONJUGATED_PEARSON.conjugate(y) + either(y == 0, 9, 0)), BLIND),
]
_SOUND_CONJUGATES = [(CONJUGATED_PEARSON, NOISY), (CONJUGATED_PEARSON, BLIND), (CONJUGATED_TOTAL_VARIATION, BLIND)]

_FAULTY_CHANNELS = [
    *((prior, rows) for prior in ([2, -1], ["5/4", "-1/4"], [2, 2], ["1/8", "1/8"]) for rows in (NOISY, COPY, BLIND)),
    *((_FAIR, [row, other]) for row in ([2, -1], [4, 4], ["1/8", "1/8"]) for other in (row, row[::-1], _FAIR)),
]


def _point(f: Convex, prior: Sequence[Any], rows: Sequence[Any]) -> Point:
    return {"f": f, "S": 2, "A": 2, "p": prior, "W": rows}


def around(usual: Point, *changes: Point, f: str = "any") -> Callable[[], Iterator[Point]]:
    """Faulty generators and channels, with the `usual` values of a theorem's other variables, or with these changes.

    The theorem is for "any" generator, for one with its "conjugate", or for "kl", which is then no variable.
    """
    faulty, sound = (
        (_FAULTY_CONJUGATES, _SOUND_CONJUGATES) if f == "conjugate" else (_FAULTY_GENERATORS, _SOUND_GENERATORS)
    )
    bases = [_point(generator, _FAIR, rows) for generator, rows in (*sound, *faulty)]
    bases += [_point(sound[0][0], prior, rows) for prior, rows in _FAULTY_CHANNELS]

    def points() -> Iterator[Point]:
        for change in ({}, *changes):
            for base in bases:
                yield {name: it for name, it in (base | usual | change).items() if (name, f) != ("f", "kl")}

    return points


_CORNER, _DIAGONAL = [[1, 0], [0, 0]], COPY
_ZEROS = [[0, 0], [0, 0]]

of_the_information = around({})
of_data_processing = around(
    {"B": 2, "K": BLIND},
    {"K": [[2, -1], [-1, 2]]},
    {"K": [[2, 0], [0, 2]]},
    {"K": [[0, 0], [0, 0]]},
    {"K": [[1, 0], [1, 0]]},
)
of_the_tail_transfer = around(
    {"event": _DIAGONAL, "bound": "1/2"},
    {"bound": "5/8"},
    {"bound": "1/10"},
    {"bound": "-1/10"},
    {"event": _CORNER, "bound": "1/4"},
    {"event": _CORNER, "bound": "1/8"},
    {"event": [[1, -1], [-1, 1]], "bound": "1/100"},
    {"event": [[2, 0], [0, 0]], "bound": "1/2"},
)
of_the_gradient = around({"D": [[1, -1], [0, 0]], "beta": 1, "t": "1/10"}, {"D": [[-1, 1], [0, 0]]}, {"D": _ZEROS})
of_the_average_hedge = around({"beta": 1})
of_the_level = around({"loss": SWAPPED, "beta": 1, "x": 1})
of_the_tilt = around({"loss": SWAPPED, "beta": 1}, f="kl")
of_the_free_reference = around({"q": _FAIR}, {"q": [2, -1]}, {"q": [1, 0]}, {"q": [4, 4]}, f="kl")
of_the_product_law_step = around(
    {"y": _ZEROS, "level": 0},
    {"y": [[1, 1], [1, 1]]},
    {"y": [[0, 0], [9, 9]], "level": 9},
    {"y": [[0, 9], [0, 9]], "level": 9},
    {"level": 9},
    f="conjugate",
)

_BLIND_SADDLE = {
    "loss": _ZEROS,
    "beta": 1,
    "level": [0, 0],
    "y": _ZEROS,
    "mu": [0, 0],
    "V": COPY,
    "C": _ZEROS,
    "nu": [0, 0],
}
of_the_saddle_point = around(
    _BLIND_SADDLE,
    {"level": [1, 1]},
    {"level": [1, 1], "V": [[2, 2], [2, 2]], "loss": [[1, 1], [1, 1]]},
    {"W": [[1, 0], [1, 0]], "loss": [[0, -1], [0, -1]]},
    {"y": [[1, -1], [-1, 1]], "loss": [[-1, 1], [1, -1]]},
    {"beta": -1, "C": [[1, 1], [1, 1]]},
    f="conjugate",
)


def of_the_centred_distortion() -> Iterator[Point]:
    one_draw = {"S": 2, "X": 2, "n": 1, "p": _FAIR, "population": _FAIR, "draw": [[1], [2]], "loss": [0, 1]}
    yield one_draw | {"draw": [[1], [1]]}
    yield one_draw | {"S": 3, "p": ["1/2", "1/2", 1], "draw": [[1], [2], [3]]}
