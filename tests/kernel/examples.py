"""Small verdicts, made step by step."""

from verify.kernel.syntax import ONE, le, lt, make, number, var
from verify.kernel.theorem import Theorem
from verify.kernel.verdict import Statement, Verdict

x = var("x")


def evaluated(formula):
    return Theorem("evaluate", formula, 64, (), ())


def proved(statement, point, goal_from_assumption):
    proof = Theorem("discharge", statement.assumption(), goal_from_assumption)
    return Verdict(statement, proof, point, evaluated(statement.at(point).assumption()))


def exp_exceeds(bound=3):
    """x > bound − 1 gives eˣ > bound, by a lemma."""
    exp, premise = make("exp", x), lt(bound - 1, x)
    tangent = Theorem("instance", Theorem("lemma", "tangent", Theorem("law", "exp_tangent")), (x,))
    form = (exp - (1 + x)) + (x - (bound - 1))
    goal = Theorem("algebra", lt(bound, exp), form, (tangent, Theorem("assume", premise)), (), ())
    return proved(Statement((premise,), lt(bound, exp)), (("x", number(bound)),), goal)


def refuted():
    statement, point = Statement((lt(0, x),), le(make("exp", x), 2)), (("x", ONE),)
    return Verdict(statement, None, point, evaluated(statement.at(point).failure()))


def on_trust(goal):
    return proved(Statement((), goal), (), Theorem("oracle", "z3", goal, ()))
