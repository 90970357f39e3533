"""Trying plain points, which finds the counterexamples that are easiest to read."""

import itertools
import math
import random
from collections.abc import Iterator
from fractions import Fraction

from verify.exact.functions import number
from verify.exact.terms import Term
from verify.prover.budget import Budget
from verify.prover.question import Point, Question, holds_at

_PLAINEST = [Fraction(text) for text in ("1", "2", "1/2", "0", "-1", "1/4")]
_PLAIN = [Fraction(text) for text in ("3", "3/4", "-1/2", "-2", "3/2", "9/10", "99/100")]
_PLAIN += [sign * Fraction(10) ** power for power in (1, -1, 2, -2, 6, -6, 12, -12) for sign in (1, -1)]
_OFFSETS = 1, -1, Fraction(1, 2), Fraction(-1, 2)
_NODES_PER_STEP = 2


def try_plain_points(question: Question, budget: Budget, *, few: bool = False) -> None:
    for point in plain_points(question, few=few):
        question.examine(point, glance=True)
        if question.settled:
            return
        budget.spend(1 + len(question.nodes) // _NODES_PER_STEP)


def plain_points(question: Question, *, few: bool = False) -> Iterator[Point]:
    choices = [_values(question, name, _PLAINEST if few else _PLAINEST + _PLAIN) for name in question.variables]
    if len(choices) <= 2:
        ranks = sorted(itertools.product(*(range(len(values)) for values in choices)), key=sum)
        rows = ([values[rank] for values, rank in zip(choices, row, strict=True)] for row in ranks)
    else:
        draw, count = random.Random(0), math.prod(map(len, choices))
        rows = ([draw.choice(values[: 3 + turn]) for values in choices] for turn in range(count))
    return (dict(zip(question.variables, row, strict=True)) for row in rows)


def _values(question: Question, name: str, plain: list[Fraction]) -> list[Term]:
    """Plain numbers and those near its bounds, among the values that the variable's own hypotheses allow."""
    own = [hypothesis for hypothesis in question.hypotheses if hypothesis.variables() == [name]]
    bounds = [side for hypothesis in own for side in hypothesis.terms() if isinstance(side.exact, Fraction)]
    exact = [Fraction(bound.exact or 0) for bound in bounds[:8]]
    nearby = [*exact, *((a + b) / 2 for a, b in itertools.pairwise(exact)), *(a + d for a in exact for d in _OFFSETS)]
    values = [number(value) for value in dict.fromkeys([*plain, *nearby])]
    return [value for value in values if all(holds_at(part, {name: value}, glance=True) for part in own)]
