from dataclasses import replace

import pytest
from kernel.examples import evaluated, exp_exceeds, on_trust, proved, refuted, x

from verify.kernel.guards import Rejected
from verify.kernel.meaning import value
from verify.kernel.syntax import FALSE, INF, ONE, TRUE, ZERO, Node, eq, lt, make
from verify.kernel.theorem import Theorem
from verify.kernel.verdict import Statement, Verdict


def test_a_verdict_names_what_it_trusts():
    assert exp_exceeds().trusts == refuted().trusts == []
    assert on_trust(lt(x, x)).trusts == ["z3"]


def refuted_at(goal, at):
    statement, point = Statement((), goal), (("x", at),)
    return Verdict(statement, None, point, evaluated(statement.at(point).failure()))


def doubled(times):
    tree = x
    for _ in range(times):
        tree += tree
    return tree


UNEARNED = {
    "another statement": lambda: replace(exp_exceeds(), statement=Statement((lt(2, x),), FALSE)),
    "an assumed claim": lambda: replace(it := exp_exceeds(), proof=Theorem("assume", it.proof.conclusion)),
    "an example that misses": lambda: replace(exp_exceeds(), point=(("x", ZERO),)),
    "hypotheses that nothing meets": lambda: proved(Statement((FALSE,), FALSE), (), Theorem("assume", FALSE)),
    "a proof taken for a refutation": lambda: replace(exp_exceeds(), proof=None),
    "a witness where the goal is undefined": lambda: refuted_at(eq(x / x, 1), ZERO),
    "an infinite witness": lambda: refuted_at(lt(x, x + 1), INF),
    "two values": lambda: replace(it := exp_exceeds(), point=(("x", ZERO), *it.point)),
    "a formula as a value": lambda: replace(it := exp_exceeds(), point=(("y", TRUE), *it.point)),
    "a point that could change": lambda: replace(it := exp_exceeds(), point=list(it.point)),
    "a pair that could change": lambda: replace(it := exp_exceeds(), point=(list(it.point[0]),)),
    "hypotheses that could change": lambda: Statement([TRUE], TRUE),
    "a loose index": lambda: Statement((), lt(Node("bound", (), 0), ONE)),
    "a statement that unfolds too far": lambda: Statement((), lt(doubled(22), ONE)),
    "a formula's value": lambda: value(make("and")),
}


@pytest.mark.parametrize("name", UNEARNED)
def test_an_unearned_verdict_is_rejected(name):
    with pytest.raises(Rejected):
        UNEARNED[name]()
