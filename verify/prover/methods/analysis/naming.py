"""Taking terms as variables of their own, of which little is known: bases of high powers, repeated brackets, waves."""

import itertools
from collections import Counter
from collections.abc import Sequence

from verify.kernel.algebra import ANY_SIGN, whole_exponent
from verify.kernel.syntax import Node, substituted, subtrees
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.atoms import angles
from verify.prover.core.evidence import Evidence, signing
from verify.prover.core.goals import Goal
from verify.prover.core.solving import replaced
from verify.prover.methods.analysis import written

_HIGH = 12
_MAX_NAMES = 4
_MAX_STEPS = 3000


def by_naming_bases(goal: Goal) -> Theorem | None:
    """A high power of a sum is better not multiplied out."""
    if not goal.is_inequality:
        return None
    return _with_names(goal, list(dict.fromkeys(it.args[0] for it in written.outermost(goal, _is_high_power))))


def _is_high_power(node: Node) -> bool:
    return abs(whole_exponent(node) or 0) >= _HIGH and node.args[0].op == "add"


def by_naming_brackets(goal: Goal) -> Theorem | None:
    """A sum that is written more than once may be just an abbreviation."""
    if not goal.is_inequality:
        return None
    uses = Counter(arg for node in subtrees(goal.formula) for arg in node.args)
    brackets = written.outermost(goal, lambda node: node.op == "add" and uses[node] > 1, within_powers=True)
    return _with_names(goal, brackets)


def by_naming_waves(goal: Goal) -> Theorem | None:
    """Each innermost sine or cosine, as it was written, is some number from −1 to 1."""
    return _with_names(goal, written.innermost_waves(goal.formula)) if goal.is_inequality else None


def _with_names(goal: Goal, values: Sequence[Node]) -> Theorem | None:
    """What is kept of each value is how it plainly compares with 0, with ±1 and with the others."""
    if not 0 < len(values) <= _MAX_NAMES:
        return None
    context, formula, names = goal.context, goal.formula, list[Node]()
    for value in values:
        names.append(context.fresh(goal.formula, *names, stem="b"))
        formula = replaced(formula, value, names[-1])
    compared = [name + shift for name in names for shift in (0, -1, 1)]
    compared += [first - second for first, second in itertools.combinations(names, 2)]
    meanings, facts = {(name.data, 0): value for name, value in zip(names, values, strict=True)}, {}
    for difference in compared:
        meant = substituted(difference, meanings)
        if (evidence := _sign(goal, meant)).signs not in (ANY_SIGN, frozenset()):
            facts[signing(difference, evidence.signs)] = context.signing(meant, evidence)
    with context.search.share(at_most=_MAX_STEPS):
        found = goal.prove(formula, context.assuming(*facts))
    if found is None:
        return None
    for fact in reversed(facts):
        found = logic.discharge(fact, found)
    for name in reversed(names):
        found = logic.generalize(name, found)
    return logic.apply(logic.instance(found, *values), *facts.values())


def _sign(goal: Goal, difference: Node) -> Evidence:
    """The normal form of sin 3x hides that it is at most 1."""
    value, shift = difference.args
    if value.op in ("sin", "cos") and shift.op == "number" and shift.data:
        below, above = map(Evidence.of, angles.bounds(value))
        return below if shift.data > 0 else -above
    return goal.context.sign(difference)
