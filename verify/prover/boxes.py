"""Branch and bound in Arb, over a bounded box. It needs no formula for anything, but cannot settle a tie.

A term is enclosed on a box twice, directly and by the mean value theorem, and the two enclosures are intersected.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import TypeAlias

from flint import arb

from verify.errors import Undecided
from verify.exact import balls
from verify.exact.functions import number
from verify.exact.terms import HOLDS_AT, Junction, Relation, Statement, Term
from verify.prover.budget import Budget
from verify.prover.question import Proof, Question
from verify.prover.rationals import bounds_of, plain_between

Box: TypeAlias = dict[str, tuple[Fraction, Fraction]]

_MAX_VARIABLES = 3
_BITS = 128
_MAX_DEPTH = 90


def prove_by_boxes(question: Question, budget: Budget) -> Proof | None:
    if len(question.variables) > _MAX_VARIABLES:
        return None
    with balls.precision(_BITS):
        whole = _bounding_box(question)
        pending, covered = [(whole, 0)], 0
        while pending:
            box, depth = pending.pop()  # the deepest, so that a tie is met early, and giving up is quick
            budget.spend(1 + len(question.nodes) // 3)
            enclosures = _Enclosures(box)
            if any(enclosures.truth(hypothesis) is False for hypothesis in question.hypotheses):
                continue
            if truth := enclosures.truth(question.statement):
                covered += 1
            if truth is False or (truth and question.member is None):
                question.examine({name: number(_plain(*ends)) for name, ends in box.items()}, glance=True)
            if question.settled or (not truth and (not box or depth > _MAX_DEPTH)):
                return None
            pending += [] if truth else [(half, depth + 1) for half in _halves(box)]
    if not whole:
        return Proof("certified", ["Enclosures of the two sides, in ball arithmetic, decide the statement."])
    place = ", ".join(f"{number(low)!r} ≤ {name} ≤ {number(high)!r}" for name, (low, high) in whole.items())
    steps = [
        f"The domain lies in the box {place}.",
        f"Bisect it into {covered:,} boxes that may meet the domain. On each, ball arithmetic with the mean value "
        "theorem shows that the statement is defined and holds.",
    ]
    return Proof("certified", steps)


def _bounding_box(question: Question) -> Box:
    """From hypotheses that compare one variable with something already bounded."""
    lower, upper = dict[str, Fraction](), dict[str, Fraction]()
    relations = [part for part in question.hypotheses if isinstance(part, Relation) and part.op != "!="]
    for _, relation in itertools.product(range(len(question.variables) + 1), relations):
        pairs = [(relation.left, relation.right)] * (relation.op[0] != ">")
        for small, large in pairs + [(relation.right, relation.left)] * (relation.op[0] != "<"):
            if small.op == "variable" and (end := _end(large, upper, 1)) is not None:
                upper[small.data] = min(end, upper.get(small.data, end))
            if large.op == "variable" and (end := _end(small, lower, 0)) is not None:
                lower[large.data] = max(end, lower.get(large.data, end))
    if not all(name in lower and name in upper and lower[name] <= upper[name] for name in question.variables):
        raise Undecided("the domain is not a bounded box")
    return {name: (lower[name], upper[name]) for name in question.variables}


def _end(term: Term, known: dict[str, Fraction], side: int) -> Fraction | None:
    if term.op == "variable":
        return known.get(term.data)
    end = None if not term.closed else term.exact if term.exact is not None else bounds_of(term.ball())[side]
    return end if isinstance(end, Fraction) else None


def _plain(low: Fraction, high: Fraction) -> Fraction:
    return plain_between(low, high) if low < high else low


def _halves(box: Box) -> list[Box]:
    """Cut the side that is widest for its size; a side that spans many orders of magnitude, at a middle order."""
    widths = {name: (high - low) / max(Fraction(1), low, -high) for name, (low, high) in box.items()}
    name = max(widths, key=widths.__getitem__)
    low, high = box[name]
    middle = (low + high) / 2
    if low > 0 and high > 16 * low:
        middle = low * 2 ** (int(high / low).bit_length() // 2)
    return [box | {name: (low, middle)}, box | {name: (middle, high)}]


@dataclass(frozen=True)
class _Form:
    """Enclosures of a function on the box, of its value at the centre, and of its slopes between any two points."""

    whole: arb
    centre: arb
    slopes: Sequence[arb]

    def through(self, function: Callable[[arb], arb], derivative: arb) -> _Form:
        return _Form(function(self.whole), function(self.centre), [derivative * slope for slope in self.slopes])

    def __add__(self, other: _Form) -> _Form:
        slopes = [a + b for a, b in zip(self.slopes, other.slopes, strict=True)]
        return _Form(self.whole + other.whole, self.centre + other.centre, slopes)

    def __neg__(self) -> _Form:
        return self.through(lambda x: -x, arb(-1))

    def __mul__(self, other: _Form) -> _Form:
        slopes = [a * other.whole + b * self.whole for a, b in zip(self.slopes, other.slopes, strict=True)]
        return _Form(self.whole * other.whole, self.centre * other.centre, slopes)

    def power(self, exponent: Fraction) -> _Form:
        derivative = balls.ball(exponent) * balls.power(self.whole, exponent - 1)
        return self.through(lambda x: balls.power(x, exponent), derivative)

    def log(self) -> _Form:
        return self.through(arb.log, 1 / self.whole)

    def exp(self) -> _Form:
        return self.through(arb.exp, self.whole.exp())

    def absolute(self) -> _Form:
        return self.through(balls.absolute, arb(balls.sign(self.whole) or arb(0, 1)))


class _Enclosures:
    """A finite enclosure shows that the term is defined on the whole box."""

    def __init__(self, box: Box) -> None:
        self.forms: dict[int, _Form] = {}
        self.variables: dict[str, _Form] = {}
        self.offsets = [arb(0, balls.ball((high - low) / 2).upper()) for low, high in box.values()]
        for (name, (low, high)), offset in zip(box.items(), self.offsets, strict=True):
            centre = balls.ball((low + high) / 2)
            self.variables[name] = _Form(centre + offset, centre, [arb(int(name == other)) for other in box])
        self.unknown = self.constant(balls.NAN)

    def truth(self, statement: Statement) -> bool | None:
        """None unless the statement is defined on the whole box, and has one truth value there."""
        if isinstance(statement, Junction):
            truths, decisive = [self.truth(part) for part in statement.parts], statement.op == "or"
            if not all(side.infinite or self.form(side).whole.is_finite() for side in statement.terms()):
                return None
            return decisive if decisive in truths else None if None in truths else not decisive
        assert isinstance(statement, Relation)
        gap = self.tightened(self.form(statement.left) + -self.form(statement.right)).whole
        if not gap.is_finite():
            return None
        signs = {sign for sign, ruled_out in ((-1, gap >= 0), (0, gap > 0 or gap < 0), (1, gap <= 0)) if not ruled_out}
        return True if signs <= HOLDS_AT[statement.op] else None if signs & HOLDS_AT[statement.op] else False

    def constant(self, value: arb) -> _Form:
        return _Form(value, value, [arb(0)] * len(self.offsets))

    def tightened(self, form: _Form) -> _Form:
        centred = sum((slope * offset for slope, offset in zip(form.slopes, self.offsets, strict=True)), form.centre)
        if not (form.whole.is_finite() and centred.is_finite()):
            return form
        return _Form(form.whole.intersection(centred), form.centre, form.slopes)

    def form(self, term: Term) -> _Form:
        if id(term) not in self.forms:
            self.forms[id(term)] = self.node(term)
        return self.forms[id(term)]

    def node(self, node: Term) -> _Form:
        if node.closed:
            return self.constant(node.ball())
        if node.op == "variable":
            return self.variables[node.data]
        if node.op == "cases":
            truths = [self.truth(test) for test in node.data]
            return self.unknown if None in truths else self.form(node.args[[*truths, True].index(True)])
        args = [self.form(arg) for arg in node.args]
        if not all(arg.whole.is_finite() for arg in args):
            return self.unknown
        match node.op:
            case "named" | "add":
                return self.tightened(reduce(_Form.__add__, args))
            case "neg":
                return -args[0]
            case "mul":
                return args[0] * args[1]
            case "div":
                return args[0] * args[1].power(Fraction(-1))
            case "pow" if isinstance(exponent := node.args[1].exact, Fraction):
                return args[0].power(exponent)
            case "pow" if args[0].whole > 0:
                return (args[0].log() * args[1]).exp()
            case "log":
                return args[0].log()
            case "exp":
                return args[0].exp()
            case "abs":
                return args[0].absolute()
            case "min" | "max":
                return reduce(lambda a, b: _extreme(a, b, node.op), args)
        return self.unknown


def _extreme(first: _Form, second: _Form, op: str) -> _Form:
    choose = balls.maximum if op == "max" else balls.minimum
    slopes = [a.union(b) for a, b in zip(first.slopes, second.slopes, strict=True)]
    return _Form(choose(first.whole, second.whole), choose(first.centre, second.centre), slopes)
