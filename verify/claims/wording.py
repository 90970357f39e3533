"""How a claim reads: its statement and hypotheses, printed from the very terms that are checked."""

from contextlib import suppress
from dataclasses import dataclass

from verify.claims.fuzzing import admissible
from verify.claims.model import Claim, Point
from verify.claims.proving import on_symbols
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
        cases = list(claim.cases())
        first, last = (
            _in_case(claim, next(case for case in order if not claim.closed or admissible(claim, case)))
            for order in (cases, cases[::-1])
        )
        statement = first if first.text == last.text else Wording()
        return Wording(statement.text, statement.latex, first.hypotheses if first.hypotheses == last.hypotheses else ())
    return Wording()


def _general(claim: Claim, witness: Point) -> Wording:
    """An erratum on symbols if it runs on them, and otherwise at its witness."""
    with suppress(Exception):
        return _in_case(claim, {name: witness[name] for name in next(claim.cases())})
    return _printed(claim.statement(witness), ())


def _in_case(claim: Claim, case: Point) -> Wording:
    if claim.closed:
        return _printed(claim.statement(case), ())
    symbolic = on_symbols(claim, case)
    return _printed(symbolic.statement, tuple(map(printing.text, symbolic.stated_hypotheses)))


def _printed(statement: Statement, hypotheses: tuple[str, ...]) -> Wording:
    text = printing.text(statement)
    if len(text) > _LONGEST_STATEMENT:
        return Wording(hypotheses=hypotheses)
    return Wording(text, printing.latex(statement), hypotheses)
