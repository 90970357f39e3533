"""How a claim reads: its statement and hypotheses, printed from the very terms that are checked."""

from contextlib import suppress
from dataclasses import dataclass

from verify.claims.formal import on_symbols
from verify.claims.fuzzing import admissible
from verify.claims.model import Claim, Point
from verify.exact import printing
from verify.exact.terms import Statement

_LONGEST_STATEMENT = 400


@dataclass(frozen=True)
class Wording:
    text: str = ""
    latex: str = ""
    hypotheses: tuple[str, ...] = ()


def wording_of(claim: Claim) -> Wording:
    """No random example is used. A part that reads otherwise in another case would mislead, and is left out."""
    with suppress(Exception):
        if claim.witness is not None:
            return _in_case(claim, claim.witness) if claim.closed else _general(claim, claim.witness)
        cases = (case for case in claim.cases() if not claim.closed or admissible(claim, case))
        shared = _in_case(claim, next(cases))
        for case in cases:
            if shared == Wording():
                break
            shared = _in_common(shared, _in_case(claim, case))
        return shared
    return Wording()


def _in_common(one: Wording, other: Wording) -> Wording:
    statement = one if one.text == other.text else Wording()
    return Wording(statement.text, statement.latex, one.hypotheses if one.hypotheses == other.hypotheses else ())


def _general(claim: Claim, witness: Point) -> Wording:
    """An erratum on symbols if it runs on them, and otherwise at its witness."""
    with suppress(Exception):
        return _in_case(claim, {name: witness[name] for name in next(claim.cases())})
    return _printed(claim.statement(witness), ())


def _in_case(claim: Claim, case: Point) -> Wording:
    if claim.closed:
        return _printed(claim.statement(case), ())
    formal = on_symbols(claim, case)
    return _printed(formal.goal, tuple(map(printing.text, formal.stated_hypotheses)))


def _printed(statement: Statement, hypotheses: tuple[str, ...]) -> Wording:
    text = printing.text(statement)
    if len(text) > _LONGEST_STATEMENT:
        return Wording(hypotheses=hypotheses)
    return Wording(text, printing.latex(statement), hypotheses)
