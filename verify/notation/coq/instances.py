"""From a verdict's example or witness to what Coq needs: the theorem's own formulas at that point.

The kernel puts the point into the statement and then works out its meaning, which drops whatever has become obvious,
such as 0 < 1/2. So its theorem has to be restated.
"""

from verify.kernel.meaning import reading
from verify.kernel.syntax import TRUE, Node, Symbol, substituted
from verify.kernel.theorem import Theorem, steps
from verify.kernel.verdict import Statement, Verdict
from verify.notation.coq.restating import restated


def values_at(verdict: Verdict) -> dict[Symbol, Node]:
    return {(name, 0 if value.sort == "t" else int(value.sort)): value for name, value in verdict.point}


def at_the_point(verdict: Verdict) -> Theorem | None:
    """The statement's `assumption()`, or its `failure()` if it is refuted, with the point's values put in."""
    formula = verdict.statement.failure() if verdict.proof is None else verdict.statement.assumption()
    goal = substituted(formula, values_at(verdict))
    if goal is verdict.at_point.conclusion:
        return verdict.at_point
    bits = max((step.arguments[1] for step in steps(verdict.at_point) if step.rule == "evaluate"), default=0)
    return restated(verdict.at_point, goal, bits)


def claim(statement: Statement) -> Node:
    """With no hypotheses, there is no need to say that they hold."""
    return statement.claim().args[1] if statement.assumption() is TRUE else statement.claim()


def in_general(verdict: Verdict) -> Theorem | None:
    """The `claim`; or, if it is refuted, that the statement's `failure()` implies that the claim is false."""
    statement = verdict.statement
    if verdict.proof:
        return Theorem("apply", verdict.proof, Theorem("both", ())) if statement.assumption() is TRUE else verdict.proof
    failure, claimed = Theorem("assume", statement.failure()), Theorem("assume", claim(statement))
    holds = claimed if statement.assumption() is TRUE else Theorem("apply", claimed, Theorem("part", failure, 0))
    true = restated(holds, reading(statement.goal).true)
    absurd = true and Theorem("apply", Theorem("part", failure, 2), true)
    return absurd and Theorem("discharge", failure.conclusion, Theorem("discharge", claimed.conclusion, absurd))
