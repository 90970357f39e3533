"""A typed statement, checked as a claim."""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from verify.claims.checking import outcome_of
from verify.claims.intervals import Interval
from verify.claims.model import Claim, Expectation
from verify.claims.outcomes import Outcome
from verify.claims.settings import Settings
from verify.errors import InputError, Undecided
from verify.exact import trees
from verify.exact.binders import stated
from verify.exact.functions import substitute_in
from verify.exact.numbers import Extended
from verify.exact.terms import HOLDS_AT, Junction, Relation, Statement
from verify.kernel.syntax import subtrees
from verify.notation import Reading, latex, text
from verify.notation.prose import Formula

MAX_VARIABLES = 50


def claim_of_statement(
    reading: Reading, name: str = "statement", *, covers: Iterable[str] = (), expected: Expectation = "tested"
) -> Claim:
    """A statement that terms can hold is also run on them, so that Hypothesis can test it if it is not proved."""
    statement = reading.statement
    names = list(dict.fromkeys(it.data for it in subtrees(statement.goal, *statement.hypotheses) if it.op == "var"))
    if len(names) > MAX_VARIABLES:
        raise InputError(f"a statement may have at most {MAX_VARIABLES} variables")
    whole = Claim(name, lambda: stated(statement.goal), {}, tuple(covers), expected=expected, reading=reading)
    with suppress(trees.NoTerm, Undecided):
        goal, hypotheses = trees.statement(statement.goal), [*map(trees.statement, statement.hypotheses)]
        return replace(
            whole,
            function=lambda **values: substitute_in(goal, values),
            domains={name: _bounds(name, hypotheses) for name in names},
            where=(lambda **values: (substitute_in(part, values) for part in hypotheses)) if hypotheses else None,
        )
    return replace(whole, beyond_terms=True)


def outcome_of_statement(claim: Claim, settings: Settings) -> Outcome:
    """The outcome, worded as the statement was typed."""
    outcome, reading = outcome_of(claim, settings), claim.reading
    if reading is None:
        return outcome
    goal = reading.statement.goal
    constrained = {symbol for hypothesis in reading.statement.hypotheses for symbol in hypothesis.free}
    free = (it.data for it in subtrees(goal) if it.op == "var" and not it.args and (it.data, 0) not in constrained)
    domain = (
        *(f"real {name}" for name in free if "#" not in name),
        *(text(it, typed=True) for it in reading.hypotheses),
    )
    sizes = ["an alphabet of any size"] * bool(reading.vectors)
    sizes += ["any finite random variables"] * bool(reading.random_variables)
    if outcome.verdict == "refuted":
        outcome = replace(outcome, extent="at the witness" if reading.statement.free else outcome.extent)
    elif domain or sizes:
        digits_met = [f"to {settings.digits} digits"] * (outcome.verdict == "tested")
        outcome = replace(outcome, extent="; ".join([*domain, *sizes, *digits_met]))
    if outcome.verdict in ("refuted", "undecided"):
        outcome = replace(outcome, reason=outcome.reason + "".join(f" ({it})" for it in reading.refutation_notes))
    return replace(
        outcome,
        statement=text(goal, typed=True),
        latex=latex(goal),
        hypotheses=domain,
        notes=reading.notes,
        names=(),
        conditions=tuple(Formula(text(it), latex(it)) for it in reading.hypotheses),
    )


def _bounds(name: str, hypotheses: list[Statement]) -> Interval:
    """An interval around the variable's admissible values, from its comparisons with rationals, to draw examples in."""
    lows: list[tuple[Extended, bool]] = [(-math.inf, True)]
    highs: list[tuple[Extended, bool]] = [(math.inf, True)]
    for relation in (relation for hypothesis in hypotheses for relation in _required(hypothesis)):
        for side, other, direction in ((relation.left, relation.right, 1), (relation.right, relation.left, -1)):
            if side.op == "variable" and side.data == name and other.exact is not None and not other.infinite:
                signs = {direction * sign for sign in HOLDS_AT[relation.op]}
                lows += [(other.exact, 0 not in signs)] * (-1 not in signs)
                highs += [(other.exact, 0 not in signs)] * (1 not in signs)
    (low, low_open), (high, high_open) = max(lows), min(highs, key=lambda end: (end[0], not end[1]))
    if low > high or (low == high and (low_open or high_open)):
        raise InputError(f"the domain is empty: no value of {name} satisfies the hypotheses")
    return Interval(low, high, low_open, high_open)


def _required(hypothesis: Statement) -> list[Relation]:
    """The relations that must all hold, and so none from an alternative."""
    if isinstance(hypothesis, Junction):
        return [it for part in hypothesis.parts for it in _required(part)] if hypothesis.op == "and" else []
    return list(hypothesis.relations())
