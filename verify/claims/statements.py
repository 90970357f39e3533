"""A typed statement, checked as a claim."""

import math
from collections.abc import Iterable
from dataclasses import replace

from verify.claims.checking import check
from verify.claims.domains import Interval
from verify.claims.model import Claim
from verify.claims.outcomes import Outcome
from verify.errors import InputError
from verify.exact import printing
from verify.exact.functions import substitute_in
from verify.exact.numbers import Extended
from verify.exact.parsing import parse_statement
from verify.exact.terms import HOLDS_AT, Statement
from verify.limits import DEFAULT_DIGITS, DEFAULT_EXAMPLES, DEFAULT_PROOF_SECONDS

MAX_VARIABLES = 50
_E_IS_A_VARIABLE = "e is a variable here; write exp(x) for e^x, and exp(1) for Euler's number"


def prove(
    statement: str,
    where: str | Iterable[str] = (),
    *,
    digits: int = DEFAULT_DIGITS,
    examples: int = DEFAULT_EXAMPLES,
    seed: int = 0,
    seconds: float | None = DEFAULT_PROOF_SECONDS,
) -> Outcome:
    """Decide a statement such as `"log(x) <= x - 1"` for all real values that satisfy `where`, such as `"x > 0"`."""
    goal = parse_statement(statement)
    hypotheses = [parse_statement(text) for text in ([where] if isinstance(where, str) else where)]
    outcome = check(as_claim(goal, hypotheses), digits=digits, examples=examples, seed=seed, seconds=seconds)
    stated = tuple(map(printing.text, hypotheses))
    constrained = {name for hypothesis in hypotheses for name in hypothesis.variables()}
    domain = (*(f"real {name}" for name in goal.variables() if name not in constrained), *stated)
    if domain and outcome.verdict != "refuted":
        digits_met = [f"to {digits} digits"] * (outcome.verdict == "tested")
        outcome = replace(outcome, extent="; ".join([*domain, *digits_met]))
    if "e" in {*goal.variables(), *constrained} and outcome.verdict in ("refuted", "undecided"):
        outcome = replace(outcome, reason=f"{outcome.reason} ({_E_IS_A_VARIABLE})")
    return replace(outcome, statement=printing.text(goal), latex=printing.latex(goal), hypotheses=domain)


def as_claim(goal: Statement, hypotheses: list[Statement]) -> Claim:
    names = list(dict.fromkeys(name for part in (goal, *hypotheses) for name in part.variables()))
    if len(names) > MAX_VARIABLES:
        raise InputError(f"a statement may have at most {MAX_VARIABLES} variables")
    return Claim(
        id="statement",
        function=lambda **values: substitute_in(goal, values),
        domains={name: _bounds(name, hypotheses) for name in names},
        where=(lambda **values: (substitute_in(part, values) for part in hypotheses)) if hypotheses else None,
    )


def _bounds(name: str, hypotheses: list[Statement]) -> Interval:
    """An interval around the variable's admissible values, from its comparisons with rationals, to draw examples in."""
    lows: list[tuple[Extended, bool]] = [(-math.inf, True)]
    highs: list[tuple[Extended, bool]] = [(math.inf, True)]
    for relation in (relation for hypothesis in hypotheses for relation in hypothesis.relations()):
        for side, other, direction in ((relation.left, relation.right, 1), (relation.right, relation.left, -1)):
            if side.op == "variable" and side.data == name and other.exact is not None and not other.infinite:
                signs = {direction * sign for sign in HOLDS_AT[relation.op]}
                lows += [(other.exact, 0 not in signs)] * (-1 not in signs)
                highs += [(other.exact, 0 not in signs)] * (1 not in signs)
    (low, low_open), (high, high_open) = max(lows), min(highs, key=lambda end: (end[0], not end[1]))
    if low > high or (low == high and (low_open or high_open)):
        raise InputError(f"the domain is empty: no value of {name} satisfies the hypotheses")
    return Interval(low, high, low_open, high_open)
