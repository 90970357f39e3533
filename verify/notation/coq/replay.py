"""Kernel steps as Coq proof terms. A step that is used twice becomes a lemma; any other is written where it is used.

A variable or a hypothesis has one name throughout, so that a step's text does not depend on where it stands.
"""

import collections
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

from verify.kernel.syntax import Node, Symbol, integer
from verify.kernel.theorem import Theorem
from verify.notation.coq import computations, connectives
from verify.notation.coq.derivatives import derivative
from verify.notation.coq.script import Script, call, whole_number

Sequent: TypeAlias = tuple[frozenset[Node], Node]

_MAX_NESTING = 60  # of steps in one lemma
_LEAVES = ("assume", "law")  # shorter than the citation of a lemma


def _sequent(step: Theorem) -> Sequent:
    return step.hypotheses, step.conclusion


class Proofs:
    """The steps of several proofs, with one step for all that show the same from the same."""

    def __init__(self) -> None:
        self._steps: dict[Sequent, Theorem] = {}
        self.shared: list[Theorem] = []  # where one proof runs into an earlier one

    def add(self, *theorems: Theorem) -> None:
        own: set[Sequent] = set()

        def is_earlier(step: Theorem) -> bool:
            if _sequent(step) in self._steps and _sequent(step) not in own and step.rule not in _LEAVES:
                self.shared.append(step)
            return _sequent(step) in self._steps

        for step in _from_the_leaves(theorems, lambda step: step.premises, is_earlier):
            self._steps.setdefault(_sequent(step), step)
            own.add(_sequent(step))

    def replay(self, script: Script, theorems: Sequence[Theorem]) -> None:
        """Give each of the theorems a lemma, for `citation` to use."""
        roots = [self._steps[_sequent(theorem)] for theorem in theorems]
        order = list(_from_the_leaves(roots, self._premises, lambda step: script.knows(_sequent(step))))
        uses = collections.Counter(premise for step in order for premise in self._premises(step))
        wanted = set(roots)
        unnamed: dict[Theorem, tuple[str, int]] = {}  # each with its text, and how deeply its steps are nested
        for step in order:
            premises = [unnamed.get(it) or (citation(script, it), 0) for it in self._premises(step)]
            text = _RULES[step.rule](script, step, [text for text, _ in premises])
            nesting = 1 + max((depth for _, depth in premises), default=0)
            if step in wanted or (uses[step] > 1 and step.rule not in _LEAVES) or nesting > _MAX_NESTING:
                script.once(_sequent(step), "s", functools.partial(_lemma, script, step, text))
            else:
                unnamed[step] = text, nesting
            for premise in self._premises(step):
                if premise.rule not in _LEAVES:
                    unnamed.pop(premise, None)

    def _premises(self, step: Theorem) -> list[Theorem]:
        return [self._steps[_sequent(premise)] for premise in step.premises]


def _from_the_leaves(
    roots: Sequence[Theorem], premises: Callable[[Theorem], Sequence[Theorem]], is_done: Callable[[Theorem], bool]
) -> Iterator[Theorem]:
    seen, stack = set(), [(root, False) for root in reversed(roots)]
    while stack:
        step, ready = stack.pop()
        if ready:
            yield step
        elif step not in seen and not is_done(step):
            seen.add(step)
            stack += [(step, True), *((premise, False) for premise in reversed(premises(step)))]


def citation(script: Script, step: Theorem) -> str:
    """A step's lemma, at the variables and hypotheses that are in scope."""
    hypotheses = sorted(_hypothesis(script, formula) for formula in step.hypotheses)
    return call(script.name_of(_sequent(step)), *script.variables(_symbols(step)), *hypotheses)


def _lemma(script: Script, step: Theorem, proof: str, name: str) -> str:
    hypotheses = sorted(step.hypotheses, key=functools.partial(_hypothesis, script))
    binders = script.binders(_symbols(step)) + "".join(f" {_assumed(script, formula)}" for formula in hypotheses)
    return f"Lemma {name}{binders} : {script.term(step.conclusion)}.\nProof. exact_no_check {proof}. Qed."


def _symbols(step: Theorem) -> frozenset[Symbol]:
    return step.conclusion.free.union(*(formula.free for formula in step.hypotheses))


def _hypothesis(script: Script, formula: Node) -> str:
    return script.label(("hypothesis", formula), "h")


def _assumed(script: Script, formula: Node) -> str:
    return f"({_hypothesis(script, formula)} : {script.term(formula)})"


def _cases(script: Script, step: Theorem, proofs: Sequence[str]) -> str:
    alternatives = step.premises[0].conclusion.args
    branches = [f"(fun {_assumed(script, it)} => {proof})" for it, proof in zip(alternatives, proofs[1:], strict=True)]
    return connectives.cases(script, alternatives, step.conclusion, proofs[0], branches)


def _either(script: Script, step: Theorem, proofs: Sequence[str]) -> str:
    alternatives = step.conclusion.args
    return connectives.either(script, alternatives, alternatives.index(step.premises[0].conclusion), proofs[0])


def _rewrite(script: Script, step: Theorem, proofs: Sequence[str]) -> str:
    template, equation, _ = step.arguments
    return call("rewrite_in", script.predicate(template), *script.terms(equation.conclusion.args), *proofs)


def _branch(script: Script, step: Theorem, proofs: Sequence[str]) -> str:
    choice, settled = step.arguments
    return call("if_true" if settled.conclusion is choice.args[0] else "if_false", *script.terms(choice.args), *proofs)


def _whole(script: Script, step: Theorem, proofs: Sequence[str]) -> str:
    shown = {premise.conclusion: proof for premise, proof in zip(step.premises, proofs, strict=True)}
    definitions = []

    def whole(node: Node) -> str:
        if integer(node) not in shown:
            proof, name = by_shape(node), script.new_name("w")
            definitions.append(f"let {name} := {proof} in ")
            shown[integer(node)] = name
        return shown[integer(node)]

    def by_shape(node: Node) -> str:
        match node.op, node.args:
            case "number", _:
                return call("whole_number", whole_number(int(node.data)))
            case "floor" | "factorial", _:
                return call(f"whole_{node.op}", *script.terms(node.args))
            case "pow", [x, y]:
                return call("whole_pow", script.term(x), whole_number(int(y.data), "N"), whole(x))
            case "add" | "mul", _:
                return functools.reduce(functools.partial(call, f"whole_{node.op} _ _"), map(whole, node.args))
        return call(f"whole_{node.op}", *script.terms(node.args), *(whole(it) for it in node.args if it.sort == "t"))

    last = whole(step.arguments[0])
    return f"({''.join(definitions)}{last})"


# For each rule but `oracle`, its proof term from those of its premises.
_RULES: dict[str, Callable[[Script, Theorem, Sequence[str]], str]] = {
    "assume": lambda script, step, _: _hypothesis(script, step.conclusion),
    "discharge": lambda script, step, proofs: f"(fun {_assumed(script, step.arguments[0])} => {proofs[0]})",
    "apply": lambda script, step, proofs: call(*proofs),
    "generalize": lambda script, step, proofs: f"(fun {script.binder(step.arguments[:2])} => {proofs[0]})",
    "instance": lambda script, step, proofs: call(proofs[0], *script.terms(step.arguments[1])),
    "both": lambda script, step, proofs: connectives.both(script, step.conclusion.args, proofs),
    "part": lambda script, step, proofs: connectives.part(
        script, step.premises[0].conclusion.args, step.arguments[1], proofs[0]
    ),
    "either": _either,
    "cases": _cases,
    "excluded_middle": lambda script, step, _: call("excluded_middle", script.term(step.arguments[0])),
    "rewrite": _rewrite,
    "branch": _branch,
    "whole": _whole,
    "induction": lambda script, step, _: call(
        "integer_induction", script.predicate(step.arguments[0]), script.term(step.arguments[1])
    ),
    "algebra": computations.algebra,
    "derivative": derivative,
    "evaluate": computations.evaluate,
    "law": lambda script, step, _: f"law_{step.arguments[0]}",
    "lemma": lambda script, step, proofs: proofs[0],
}
