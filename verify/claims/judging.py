"""Whether a closed statement holds, and how firmly that is known."""

import math
from dataclasses import dataclass
from enum import IntEnum

from flint import arb

from verify.exact import balls
from verify.exact.printing import text
from verify.exact.quantity import enclose
from verify.exact.terms import HOLDS_AT, Junction, Relation, Statement, Term

# A formula costs little more at this precision, where a difference of 1e-300 still shows.
_FORMULA_BITS = 1024
_EVIDENCE_DIGITS = 20


class Standing(IntEnum):
    FALSE = 0
    UNKNOWN = 1
    # In the next three the sides agree to the digits asked, and a tie would satisfy the relation, but none is proved.
    CLOSE_FORMULAS = 2  # an inequality between formulas: more precision might still refute it
    CLOSE = 3
    AGREES = 4  # an equality with a root or an optimum, which has no formula: agreement is all there is to be had
    ENCLOSED = 5
    EXACT = 6


@dataclass(frozen=True)
class Judgement:
    """`relation` is the one that decides the statement; `slack`, from −1 to 1, is how far it is from failing."""

    standing: Standing
    slack: float
    relation: Relation

    def evidence(self) -> str:
        """The two sides and their difference, enclosed."""
        left, right, gap = (
            enclose(term, _EVIDENCE_DIGITS)
            for term in (self.relation.left, self.relation.right, self.relation.difference())
        )
        shown = text(self.relation)
        claimed = f"in {shown}, " if len(shown) <= 160 else ""
        return f"{claimed}the left side is {left}, the right side is {right}, and left − right is {gap}"


def judge(statement: Statement, digits: int, extra_bits: int, *, prove_equalities: bool) -> Judgement:
    if isinstance(statement, Junction):
        parts = [judge(part, digits, extra_bits, prove_equalities=prove_equalities) for part in statement.parts]
        return (min if statement.op == "and" else max)(parts, key=_firmness)
    assert isinstance(statement, Relation)
    gap = statement.difference()
    if gap.exact is not None:
        return _with_sign(statement, gap.sign(), Standing.EXACT)
    computed, needed = gap.rests_on_computed(), balls.bits_for(digits)
    tie_holds = 0 in HOLDS_AT[statement.op]
    first_bits, tie_tried, close = needed if computed else max(needed, _FORMULA_BITS), False, False
    for bits, enclosure in gap.refinements(first_bits, needed + extra_bits):
        if (sign := balls.sign(enclosure)) is not None:
            return _with_sign(statement, sign, Standing.ENCLOSED)
        close = tie_holds and _agree(statement, enclosure, digits, bits, may_be_zero=bits > needed)
        if close and statement.op == "==" and not prove_equalities:
            break
        if not tie_tried and enclosure.is_finite():
            tie_tried = True
            if gap.vanishes():
                return _with_sign(statement, 0, Standing.EXACT)
        if close and computed and bits > first_bits:
            break
    closeness = (Standing.CLOSE_FORMULAS, Standing.CLOSE, Standing.AGREES)[computed + (statement.op == "==")]
    return Judgement(closeness if close else Standing.UNKNOWN, 0.0, statement)


def _firmness(judgement: Judgement) -> tuple[Standing, float]:
    return judgement.standing, judgement.slack


def _agree(relation: Relation, gap: arb, digits: int, bits: int, *, may_be_zero: bool) -> bool:
    with balls.precision(bits):
        size = max(side.ball().abs_lower() for side in (relation.left, relation.right))
        scale = arb(1) if size.is_zero() and may_be_zero else size
        return bool(gap.is_finite() and gap.abs_upper() <= scale * arb(10) ** -digits)


def _with_sign(relation: Relation, sign: int, standing: Standing) -> Judgement:
    distance = _relative_distance(relation.left, relation.right) if sign else 0.0
    if sign in HOLDS_AT[relation.op]:
        return Judgement(standing, distance, relation)
    return Judgement(Standing.FALSE, -distance, relation)


def _relative_distance(left: Term, right: Term) -> float:
    if left.infinite or right.infinite:
        return 1.0
    with balls.precision(64):
        distance = float((abs(left.ball() - right.ball()) / (abs(left.ball()) + abs(right.ball()))).mid())
    return distance if math.isfinite(distance) else 0.0
