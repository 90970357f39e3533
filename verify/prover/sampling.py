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

_PLAIN = "1 2 1/2 0 -1 3 1/4 3/4 -1/2 -2 1/10 9/10 10 3/2 -10 1/100 99/100 100 1e-6 -100 1e6 1e-12 1e12"
_NODES_PER_STEP = 4


def try_plain_points(question: Question, budget: Budget) -> None:
    for point in _points(question, budget):
        question.examine(point, glance=True)
        if question.settled:
            return
        budget.spend(1 + len(question.nodes) // _NODES_PER_STEP)


def _points(question: Question, budget: Budget) -> Iterator[Point]:
    choices = [_values(question, name, budget) for name in question.variables]
    if len(choices) <= 2:
        ranks = sorted(itertools.product(*(range(len(values)) for values in choices)), key=sum)
        rows = ([values[rank] for values, rank in zip(choices, row, strict=True)] for row in ranks)
    else:
        draw, count = random.Random(0), math.prod(map(len, choices))
        rows = ([draw.choice(values[: 3 + turn]) for values in choices] for turn in range(count))
    return (dict(zip(question.variables, row, strict=True)) for row in rows)


def _values(question: Question, name: str, budget: Budget) -> list[Term]:
    """Plain numbers and those near its bounds, among the values that the variable's own hypotheses allow."""
    own = [hypothesis for hypothesis in question.hypotheses if hypothesis.variables() == [name]]
    bounds = [side for hypothesis in own for side in hypothesis.terms() if isinstance(side.exact, Fraction)]
    exact = [Fraction(bound.exact or 0) for bound in bounds[:8]]
    nearby = [*exact, *((a + b) / 2 for a, b in itertools.pairwise(exact)), *(a + d for a in exact for d in (1, -1))]
    values = [number(value) for value in dict.fromkeys([*map(Fraction, _PLAIN.split()), *nearby])]
    budget.spend(0)
    return [value for value in values if all(holds_at(part, {name: value}, glance=True) for part in own)]
