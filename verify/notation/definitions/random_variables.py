"""Finite random variables: functions on the outcomes 1 … `OUTCOMES`, which have the probabilities `LAW`.

A notation takes each set of variables as a `group`, and then the law and the range of the outcomes.
"""

import itertools

from verify.kernel.meaning import value
from verify.kernel.syntax import (
    ONE,
    TRUE,
    ZERO,
    Node,
    applied,
    eq,
    for_each,
    fresh,
    integer,
    le,
    lt,
    make,
    require,
    symbol,
    total,
    var,
)
from verify.notation.definitions.elementary import log
from verify.notation.definitions.registry import is_genuine, named, notation, symbol_name

OUTCOMES = var("#outcomes")
LAW = symbol("#law", 1)
MAX_INFORMATION_GROUPS = 12  # an information among n groups has 2^n terms


@notation("sample space")
def sample_space(law: Node = LAW, outcomes: Node = OUTCOMES) -> Node:
    outcome = fresh(law, outcomes)
    mass = applied(law, outcome)
    positive, whole = for_each(outcome, 1, outcomes, lt(0, mass)), eq(total(outcome, 1, outcomes, mass), 1)
    return named("sample space", make("and", integer(outcomes), le(1, outcomes), positive, whole), law, outcomes)


@notation("group")
def group(*variables: Node) -> Node:
    """A set of random variables, in sorted order and without repeats, so that one set is one tree."""
    require(all(it.sort == "1" for it in variables), "a random variable is a function of the outcome")
    return named("group", TRUE, *sorted(dict.fromkeys(variables), key=lambda it: symbol_name(it) or repr(it)))


NOTHING = group()


def members(*groups: Node) -> tuple[Node, ...]:
    require(all(is_genuine(it, "group") for it in groups), "expected a group of random variables")
    return tuple(variable for it in groups for variable in it.args[1:])


def union(*groups: Node) -> Node:
    return group(*members(*groups))


@notation("groups")
def groups(*parts: Node) -> Node:
    """A list of groups, as one argument."""
    members(*parts)
    return named("groups", TRUE, *parts)


def _listed(parts: Node, least: int) -> tuple[Node, ...]:
    require(is_genuine(parts, "groups") and len(parts.args) > least, f"expected {least} or more groups")
    return parts.args[1:]


@notation("joint entropy")
def joint_entropy(variables: Node, law: Node = LAW, low: Node = ONE, high: Node = OUTCOMES) -> Node:
    """The mean over outcomes of −log Pr(the variables take the values that they have there).

    In a sample space that logarithm is always defined. Its guard only spares each statement the proof of that.
    """
    outcome = fresh(variables, law, low, high)
    other = fresh(variables, law, low, high, outcome)
    agreements = [eq(applied(it, other), applied(it, outcome)) for it in members(variables)]
    agree = agreements[0] if len(agreements) == 1 else make("and", *agreements)
    probability = total(other, low, high, applied(law, other) * make("if", agree, 1, 0))
    logarithm = make("if", value(log(probability)).defined, log(probability), 0)
    expansion = -total(outcome, low, high, applied(law, outcome) * logarithm)
    return named("joint entropy", expansion, variables, law, low, high)


def _combination(signed: list[tuple[int, Node]], *space: Node) -> Node:
    entropies = [(sign, joint_entropy(variables, *space)) for sign, variables in signed if variables is not NOTHING]
    terms = [it if sign > 0 else -it for sign, it in entropies]
    return make("add", *terms) if len(terms) > 1 else terms[0] if terms else ZERO


@notation("conditional entropy")
def conditional_entropy(variables: Node, given: Node, law: Node = LAW, low: Node = ONE, high: Node = OUTCOMES) -> Node:
    expansion = _combination([(1, union(variables, given)), (-1, given)], law, low, high)
    return named("conditional entropy", expansion, variables, given, law, low, high)


@notation("I")
def information(parts: Node, given: Node = NOTHING, law: Node = LAW, low: Node = ONE, high: Node = OUTCOMES) -> Node:
    """I(X;Y|Z) of `groups(X, Y)`. With more, the sign is that of I(X;Y;Z) = I(X;Y) − I(X;Y|Z)."""
    listed = _listed(parts, 2)
    require(len(listed) <= MAX_INFORMATION_GROUPS, f"an information may have at most {MAX_INFORMATION_GROUPS} parts")
    subsets = (chosen for count in range(1, len(listed) + 1) for chosen in itertools.combinations(listed, count))
    signed = [(1 if len(chosen) % 2 else -1, union(*chosen, given)) for chosen in subsets]
    return named("I", _combination([*signed, (-1, given)], law, low, high), parts, given, law, low, high)


def _all_vanish(informations: list[Node]) -> Node:
    return eq(informations[0], 0) if len(informations) == 1 else make("and", *(eq(it, 0) for it in informations))


@notation("markov")
def markov_chain(parts: Node, law: Node = LAW, low: Node = ONE, high: Node = OUTCOMES) -> Node:
    """Given each group, the next is independent of all the earlier ones."""
    chain = _listed(parts, 3)
    links = [
        information(groups(union(*chain[:now]), chain[now + 1]), chain[now], law, low, high)
        for now in range(1, len(chain) - 1)
    ]
    return named("markov", _all_vanish(links), parts, law, low, high)


@notation("independent")
def independent(parts: Node, given: Node = NOTHING, law: Node = LAW, low: Node = ONE, high: Node = OUTCOMES) -> Node:
    """Mutual independence: each group is independent of all the earlier ones together."""
    listed = _listed(parts, 2)
    links = [
        information(groups(union(*listed[:now]), listed[now]), given, law, low, high) for now in range(1, len(listed))
    ]
    return named("independent", _all_vanish(links), parts, given, law, low, high)
