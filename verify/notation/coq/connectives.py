"""Proof terms for "and" and "or" of any length. Each takes the formulas, and proofs as Coq text."""

from collections.abc import Sequence

from verify.kernel.syntax import Node
from verify.notation.coq.script import Script, call


def both(script: Script, parts: Sequence[Node], proofs: Sequence[str]) -> str:
    if len(parts) < 2:
        return proofs[0] if proofs else "Logic.I"
    names = _names(parts)
    statement = " -> ".join([*names, " /\\ ".join(names)])
    return call(_lemma(script, names, statement, "intros; repeat split; assumption"), *script.terms(parts), *proofs)


def part(script: Script, parts: Sequence[Node], index: int, proof: str) -> str:
    names = _names(parts)
    statement = " /\\ ".join(names) + f" -> {names[index]}"
    tactic = f"intros H; do {index} apply proj2 in H; apply H"
    return call(_lemma(script, names, statement, tactic), *script.terms(parts), proof)


def either(script: Script, alternatives: Sequence[Node], index: int, proof: str) -> str:
    names = _names(alternatives)
    statement = f"{names[index]} -> " + " \\/ ".join(names)
    tactic = f"intros; do {index} right; try left; assumption"
    return call(_lemma(script, names, statement, tactic), *script.terms(alternatives), proof)


def cases(script: Script, alternatives: Sequence[Node], goal: Node, cover: str, branches: Sequence[str]) -> str:
    """Each branch is a function from its alternative to the goal."""
    if not alternatives:
        return call("False_ind", script.term(goal), cover)
    names = _names(alternatives)
    statement = " -> ".join([" \\/ ".join(names), *(f"({name} -> goal)" for name in names), "goal"])
    lemma = _lemma(script, [*names, "goal"], statement, "intros H; intros; repeat destruct H as [H | H]; auto")
    return call(lemma, *script.terms([*alternatives, goal]), cover, *branches)


def _names(formulas: Sequence[Node]) -> list[str]:
    return [f"P{index}" for index in range(len(formulas))]


def _lemma(script: Script, names: Sequence[str], statement: str, tactic: str) -> str:
    heading = f"({' '.join(names)} : Prop) : {statement}"
    return script.once(heading, "logic", lambda name: f"Lemma {name} {heading}. Proof. {tactic}. Qed.")
