"""Citing a lemma whose sums, logarithms and other atoms have the form of those in the goal and the facts."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from typing import TypeAlias

from verify.kernel.syntax import Node, Symbol, applied, fresh, function, substituted, symbol, term
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.goals import Goal
from verify.prover.core.search import Lemma

Values: TypeAlias = dict[Symbol, Node]

_ARITHMETIC = ("number", "add", "mul", "neg", "div")
_MAX_MATCHES = 12
_MAX_CITED = 6


def by_lemmas(goal: Goal) -> Theorem | None:
    context = goal.context
    if not context.search.lemmas or not goal.is_comparison or context.recalls(("cited", goal.formula)):
        return None
    stated = [goal.formula, *(fact.theorem.conclusion for fact in context.facts)]
    normal = [*goal.polynomial.atoms, *(atom for fact in context.facts for atom in fact.quotient.atoms)]
    targets, at_hand = _atoms(*stated, *normal), set(_atoms(*normal))
    cited: list[Theorem] = []
    for lemma in context.search.lemmas:
        for values in itertools.islice(_matches(_atoms(lemma.claim.args[1]), targets, {}), _MAX_MATCHES):
            context.search.spend(5)
            if len(cited) < _MAX_CITED and not context.search.exhausted and _is_of_use(goal, lemma, values, at_hand):
                cited += filter(None, [_instance(goal, lemma, values)])
    larger = context.given(*cited)
    if larger is context:
        return None
    larger.memo["cited", goal.formula] = True
    return goal.prove(goal.formula, larger)


def _atoms(*nodes: Node) -> list[Node]:
    """The terms outside binders that are neither arithmetic nor plain variables, the largest first."""
    found: dict[Node, None] = {}
    for node in nodes:
        if node.free and node.op not in ("forall", "lambda"):
            is_power = node.op == "pow" and node.args[1].op == "number" and node.args[1].data.q == 1
            if node.sort == "t" and node.args and node.op not in _ARITHMETIC and not is_power:
                found[node] = None
            found |= dict.fromkeys(_atoms(*node.args))
    return sorted(found, key=lambda it: (it.op != "sum", -it.size))


def _matches(patterns: list[Node], targets: list[Node], values: Values) -> Iterator[Values]:
    """Each pattern that holds a symbol with no value yet is matched against some target."""
    pattern = next((it for it in patterns if not it.free <= set(values)), None)
    if pattern is None:
        yield values
        return
    for target in targets:
        if _matched(pattern, target, extended := dict(values), ()):
            yield from _matches(patterns, targets, extended)


def _matched(pattern: Node, target: Node, values: Values, indices: tuple[Node, ...]) -> bool:
    """A variable, or a vector at the open indices, stands for any term. Any other function stands for a symbol."""
    if pattern.op == "var":
        key = pattern.data, len(pattern.args)
        if pattern in indices:
            return pattern is target
        if all(it in indices for it in pattern.args):
            value = target
            for index in reversed(pattern.args):
                value = function(index, value)
            return not any(it.free <= value.free for it in indices) and values.setdefault(key, value) is value
        if target.op != "var" or values.setdefault(key, own := symbol(target.data, key[1])) is not own:
            return False
    elif pattern.op != target.op or pattern.data != target.data:
        return False
    if pattern.op == "lambda":
        index = fresh(pattern, target, *indices, *values.values(), stem="match")
        return _matched(applied(pattern, index), applied(target, index), values, (*indices, index))
    if len(pattern.args) != len(target.args) or pattern.op == "forall":
        return False
    return all(_matched(*pair, values, indices) for pair in zip(pattern.args, target.args, strict=True))


def _is_of_use(goal: Goal, lemma: Lemma, values: Values, at_hand: set[Node]) -> bool:
    """Whether it brings in no new sum."""
    sums = (it for it in _atoms(substituted(lemma.claim.args[1], values)) if it.op == "sum")
    return all(atom.op != "sum" or atom in at_hand for it in sums for atom in goal.context.normal(it).atoms)


def _instance(goal: Goal, lemma: Lemma, values: Values) -> Theorem | None:
    """A symbol with no value keeps its name."""
    with goal.context.search.share(0.1):
        premise = goal.prove(substituted(lemma.claim.args[0], values))
    if premise is None or (theorem := lemma.theorem()) is None:
        return None
    return logic.apply(_at(theorem, {it: values.get(it) or symbol(*it) for it in sorted(lemma.claim.free)}), premise)


def _at(theorem: Theorem, values: Values) -> Theorem:
    for bound in reversed(values):
        theorem = logic.generalize(bound, theorem)
    return logic.instance(theorem, *values.values())


def citing(goal: Goal, name: str, use: Callable[[Theorem], Theorem | None], **values: Node | int) -> Theorem | None:
    """Prove the lemma's hypotheses, and give its comparison to `use`. It is proved only once it has been of use."""
    lemma = next((it for it in goal.context.search.lemmas if it.name.rpartition(".")[2] == name), None)
    if lemma is None:
        return None
    given = {it: term(values[it[0]]) if it[0] in values else symbol(*it) for it in sorted(lemma.claim.free)}
    hypotheses, conclusion = substituted(lemma.claim, given).args
    comparison = conclusion.args[-1] if conclusion.op == "and" else conclusion
    with goal.context.search.share(0.4):
        met = goal.prove(hypotheses)
    if met is None or (found := use(logic.assume(comparison))) is None or (theorem := lemma.theorem()) is None:
        return None
    cited = logic.apply(_at(theorem, given), met)
    return logic.apply(logic.discharge(comparison, found), logic.parts(cited)[-1] if conclusion.op == "and" else cited)
