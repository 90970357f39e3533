"""High powers of sums, which are better named than multiplied out."""

import itertools

from verify.kernel.algebra import ANY_SIGN, whole_exponent
from verify.kernel.syntax import Node, substituted
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.evidence import signing
from verify.prover.core.goals import Goal
from verify.prover.core.solving import replaced
from verify.prover.methods.analysis import written

_HIGH = 12
_MAX_BASES = 4
_MAX_STEPS = 3000


def by_naming_bases(goal: Goal) -> Theorem | None:
    """Each base becomes a variable, of which it is known how it compares with 0, with ±1 and with the others."""
    if not goal.is_inequality:
        return None
    context, formula = goal.context, goal.formula
    bases = list(dict.fromkeys(it.args[0] for it in written.outermost(goal, _is_high_power)))
    if not 0 < len(bases) <= _MAX_BASES:
        return None
    names: dict[Node, Node] = {}
    for base in bases:
        name = context.fresh(goal.formula, *names, stem="b")
        names[name], formula = base, replaced(formula, base, name)
    values = {(name.data, 0): base for name, base in names.items()}
    compared = [
        *(it + shift for it in names for shift in (0, -1, 1)),
        *(a - b for a, b in itertools.combinations(names, 2)),
    ]
    facts = {}
    for difference in compared:
        at_bases = substituted(difference, values)
        if (evidence := context.sign(at_bases)).signs not in (ANY_SIGN, frozenset()):
            facts[signing(difference, evidence.signs)] = context.signing(at_bases, evidence)
    with context.search.share(at_most=_MAX_STEPS):
        found = goal.prove(formula, context.assuming(*facts))
    if found is None:
        return None
    for fact in reversed(facts):
        found = logic.discharge(fact, found)
    for name in reversed(names):
        found = logic.generalize(name, found)
    return logic.apply(logic.instance(found, *bases), *facts.values())


def _is_high_power(node: Node) -> bool:
    return abs(whole_exponent(node) or 0) >= _HIGH and node.args[0].op == "add"
