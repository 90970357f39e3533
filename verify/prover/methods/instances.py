"""Using facts about all reals, such as the tangents of a convex function, at the terms that the goal mentions."""

import itertools
from collections.abc import Iterator

from verify.kernel.syntax import ONE, Node, applied, make, range_of, subtrees
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.context import Context
from verify.prover.core.goals import Goal
from verify.prover.core.polynomials import rank, sum_of

_MAX_INSTANCES = 40


def by_instances(goal: Goal) -> Theorem | None:
    context = goal.context
    universals = [it for it in context.universals if not it.conclusion.data and range_of(it.conclusion) is None]
    if not universals:
        return None
    stated = [it for fact in context.facts if not _is_instance(fact.theorem) for it in fact.quotient.atoms]
    atoms = [*goal.polynomial.atoms, *stated, *context.solved]
    calls = sorted({it for it in _outside_binders(atoms) if it.op == "var" and it.args}, key=rank)
    found = (theorem for universal in universals for theorem in _instances(context, universal, calls))
    return goal.using(*itertools.islice(found, _MAX_INSTANCES))


def _is_instance(theorem: Theorem) -> bool:
    """Matching against what an instance brought in would never end."""
    while theorem.rule in ("apply", "part"):
        theorem = theorem.premises[0]
    source = theorem.premises[0].conclusion if theorem.rule == "instance" else None
    return source is not None and bool(theorem.hypotheses) and range_of(source) is None


def _outside_binders(nodes: list[Node]) -> Iterator[Node]:
    for node in nodes:
        if node.op not in ("lambda", "forall"):
            yield node
            yield from _outside_binders(list(node.args))


def _instances(context: Context, theorem: Theorem, calls: list[Node]) -> Iterator[Theorem]:
    formula = theorem.conclusion
    if formula.op == "forall" and not formula.data:
        for value in _candidates(context, formula, calls):
            context.search.spend(2)
            yield from _instances(context, logic.instance(theorem, value), calls)
    elif formula.op == "implies" and (premise := context.check(formula.args[0])):
        yield logic.apply(theorem, premise)
    elif formula.op != "implies" or formula.args[0].op != "forall":
        yield theorem


def _candidates(context: Context, universal: Node, calls: list[Node]) -> list[Node]:
    """The arguments that the functions of its variable have elsewhere; with none, a small and a large value."""
    variable = context.fresh(universal)
    inner = [it for it in subtrees(applied(universal, variable)) if it.op == "var" and variable in it.args]
    if not inner:
        others = sorted(name for name, arity in universal.free if not arity)
        return [] if any(arity for _, arity in universal.free) else [ONE, 3 + sum_of(map(_size_of, others))]
    places = {(_family(it), it.args.index(variable), len(it.args)) for it in inner}
    found = (
        argument
        for call in calls
        for place, argument in enumerate(call.args)
        if (_family(call), place, len(call.args)) in places
    )
    return list(dict.fromkeys(found))


def _family(call: Node) -> str:
    """f and its slope count as one."""
    return str(call.data).partition("#")[0] or str(call.data)


def _size_of(name: str) -> Node:
    return make("abs", Node("var", (), name))
