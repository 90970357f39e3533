"""A statement on its domain, and what has been found out about it so far.

The methods only propose points. A point counts once it has been put into the terms as they were written.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, TypeAlias

from verify.errors import Undecided, Undefined
from verify.exact import balls
from verify.exact.functions import substitute_in
from verify.exact.terms import HOLDS_AT, Junction, Relation, Statement, Term

Point: TypeAlias = dict[str, Term]

_GLANCE_BITS = 256


@dataclass(frozen=True)
class Proof:
    """That the statement is defined, and holds, on the whole domain."""

    verdict: Literal["proved", "certified"]
    steps: Sequence[str]


@dataclass
class Question:
    """The domain is the set of real points at which every hypothesis has a value and holds."""

    statement: Statement
    hypotheses: Sequence[Statement]
    variables: list[str] = field(init=False)
    member: Point | None = field(default=None, init=False)
    witness: Point | None = field(default=None, init=False)
    undefined_at: Point | None = field(default=None, init=False)
    why_undefined: str = field(default="", init=False)
    seems_false: bool = field(default=False, init=False)
    defined: bool = field(default=False, init=False)
    empty: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        self.hypotheses = [part for hypothesis in self.hypotheses for part in conjuncts(hypothesis)]
        names = (name for part in (*self.hypotheses, self.statement) for name in part.variables())
        self.variables = list(dict.fromkeys(names))

    @cached_property
    def nodes(self) -> list[Term]:
        sides = [side for part in (*self.hypotheses, self.statement) for side in part.terms()]
        return list(Term("add", (Term("variable", data=""), *sides)).nodes())[1:-1]

    @property
    def settled(self) -> bool:
        """Whether a proof is known to be impossible."""
        return self.empty or self.witness is not None or self.undefined_at is not None

    def examine(self, point: Point, *, glance: bool = False) -> None:
        """Record what the point shows. A glance passes over ties, which are slow to settle."""
        if not all(holds_at(hypothesis, point, glance=glance) for hypothesis in self.hypotheses):
            return
        point = {name: point[name] for name in self.variables}
        if self.member is None:
            self.member = point
        try:
            if _truth(substitute_in(self.statement, point), glance) is False and self.witness is None:
                self.witness = point
        except Undefined as error:
            if self.undefined_at is None:
                self.undefined_at, self.why_undefined = point, str(error)
        except Undecided:
            return


def conjuncts(statement: Statement) -> list[Statement]:
    if isinstance(statement, Junction) and (statement.op == "and" or len(statement.parts) == 1):
        return [inner for part in statement.parts for inner in conjuncts(part)]
    return [statement]


def holds_at(statement: Statement, point: Point, *, glance: bool) -> bool:
    """Whether the statement is shown to have a value at the point, and to hold."""
    try:
        return _truth(substitute_in(statement, point), glance) is True
    except (Undefined, Undecided):
        return False


def point_text(point: Point) -> str:
    return ", ".join(f"{name} = {value!r}" for name, value in point.items())


def _truth(statement: Statement, glance: bool) -> bool | None:
    if isinstance(statement, Junction):
        decisive = statement.op == "or"
        truths = {_truth(part, glance) for part in statement.parts}
        return decisive if decisive in truths else None if None in truths else not decisive
    assert isinstance(statement, Relation)
    difference = statement.difference()
    try:
        if difference.exact is not None or not glance:
            return difference.sign() in HOLDS_AT[statement.op]
        with balls.precision(_GLANCE_BITS):
            sign = balls.sign(difference.ball())
    except Undecided:
        return None
    return None if sign is None else sign in HOLDS_AT[statement.op]
