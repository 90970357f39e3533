"""A typed statement, checked as a claim."""

import math
from collections.abc import Iterable
from dataclasses import replace

from verify.claims.checking import check
from verify.claims.domains import Interval
from verify.claims.model import Claim, flattened
from verify.claims.outcomes import Outcome
from verify.errors import InputError
from verify.exact import printing
from verify.exact.functions import substitute_in
from verify.exact.numbers import Extended, quoted
from verify.exact.parsing import parse_statement, used_as_euler
from verify.exact.terms import HOLDS_AT, Statement
from verify.limits import DEFAULT_DIGITS, DEFAULT_EXAMPLES, DEFAULT_PROOF_SECONDS

MAX_VARIABLES = 50
_E_IS_A_VARIABLE = "{0} is a variable here; write exp(x) for {0}^x, and exp(1) for Euler's number"
_PI_IS_THE_CONSTANT = "pi is the constant π = 3.14159…, not a variable"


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
    hypotheses = [_hypothesis(text) for text in flattened(where)]
    constrained = {name for hypothesis in hypotheses for name in hypothesis.variables()}
    euler = used_as_euler(parse_statement(statement).terms()) - constrained
    goal = parse_statement(statement, euler)
    notes = [f"{name} is read as Euler's number" for name in sorted(euler)]
    notes += [_PI_IS_THE_CONSTANT] * any(map(_mentions_pi, hypotheses))
    outcome = check(as_claim(goal, hypotheses), digits=digits, examples=examples, seed=seed, seconds=seconds)
    stated = tuple(map(printing.text, hypotheses))
    domain = (*(f"real {name}" for name in goal.variables() if name not in constrained), *stated)
    if domain and outcome.verdict != "refuted":
        digits_met = [f"to {digits} digits"] * (outcome.verdict == "tested")
        outcome = replace(outcome, extent="; ".join([*domain, *digits_met]))
    if outcome.verdict in ("refuted", "undecided"):
        for name in sorted({"e", "E"} & {*goal.variables(), *constrained}):
            outcome = replace(outcome, reason=f"{outcome.reason} ({_E_IS_A_VARIABLE.format(name)})")
    return replace(
        outcome, statement=printing.text(goal), latex=printing.latex(goal), hypotheses=domain, notes=(*notes,)
    )


def _hypothesis(text: object) -> Statement:
    if not isinstance(text, str):
        raise InputError(f"a hypothesis must be a string such as 'x > 0', not {type(text).__name__}")
    hypothesis = parse_statement(text)
    if _mentions_pi(hypothesis) and not hypothesis.variables():
        raise InputError(f"in {quoted(text)}, {_PI_IS_THE_CONSTANT}; give the variable another name, such as p0")
    return hypothesis


def _mentions_pi(statement: Statement) -> bool:
    return any(node.op == "pi" for side in statement.terms() for node in side.nodes())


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
