"""The moves of a proof that an author would mention. The steps between them are routine."""

from __future__ import annotations

from dataclasses import dataclass, field

from verify.kernel.syntax import FALSE, Node, Symbol, substituted
from verify.kernel.theorem import Theorem
from verify.notation.prose.remarks import accounts

# The laws that carry an idea. The others only rewrite.
_KIND_OF_LAW = {
    "rises": "rises",
    "rises_strictly": "rises",
    "fermat": "fermat",
    "exp_tangent": "tangent",
    "sum_is_nonnegative": "sum",
    "sum_exceeds_a_term": "term",
}


@dataclass
class Move:
    """`within` holds the moves that justify it: one list, or one for each case."""

    kind: str
    theorem: Theorem
    within: list[list[Move]] = field(default_factory=list)
    head: Theorem | None = None  # the lemma or the law that it applies
    values: tuple[Node, ...] = ()  # at which it applies it
    premises: list[Theorem] = field(default_factory=list)  # that it feeds it
    meant: dict[Symbol, Node] = field(default_factory=dict)  # what its variables come to stand for


class Finder:
    """Each move is found once, where it is first needed."""

    def __init__(self, *, in_full: bool) -> None:
        self._in_full, self._seen = in_full, set[Theorem]()

    def moves(self, *theorems: Theorem) -> list[Move]:
        found: list[Move] = []
        pending: list[tuple[Theorem, dict[Symbol, Node]]] = [(it, {}) for it in reversed(theorems)]
        while pending:
            step, meant = pending.pop()
            if step not in self._seen:
                self._seen.add(step)
                if (move := self._move(step)) is None:
                    meant = meant | {name: substituted(it, meant) for name, it in _values_given(step).items()}
                    pending += [(it, meant) for it in reversed(step.premises)]
                else:
                    move.meant = meant
                    found.append(move)
        return found

    def _move(self, step: Theorem) -> Move | None:
        if step in accounts and not self._in_full:
            self.moves(*accounts[step].covered)
            return Move("account", step, [self.moves(accounts[step].main)])
        if step.rule == "cases" and len(step.arguments[2]) > 1:
            return self._cases(step)
        if step.rule == "oracle":
            return Move("oracle", step, [self.moves(*step.premises)])
        if step.rule == "evaluate" and step.arguments[2]:
            return Move("boxes", step)
        head, values, premises = application(step)
        kind = _KIND_OF_LAW.get(head.arguments[0]) if head.rule == "law" else head.rule
        if kind in ("lemma", "induction") or (head.rule == "law" and kind):
            return Move(kind or "", step, [self.moves(*premises)], head, values, premises)
        return None

    def _cases(self, step: Theorem) -> Move:
        _, cover, branches = step.arguments
        shared = self.moves(cover)
        within = [self.moves(branch) for branch in branches]
        if all(moves and all(move.kind == "boxes" for move in moves) for moves in within):
            return Move("boxes", step, [[move for moves in within for move in moves]])
        within[0][:0] = shared
        return Move("cases", step, within)


def _values_given(step: Theorem) -> dict[Symbol, Node]:
    """If the step is an instance of what was proved of some variables, their values."""
    given, general = {}, step.premises[0] if step.rule == "instance" else step
    for value in step.arguments[1] if step.rule == "instance" else ():
        if general.rule == "generalize":
            name, arity, general = general.arguments
            given[name, arity] = value
    return given


def application(step: Theorem) -> tuple[Theorem, tuple[Node, ...], list[Theorem]]:
    """The theorem that a step applies, the values that it gives it, and the premises that it feeds it."""
    values: tuple[Node, ...] = ()
    premises: list[Theorem] = []
    while step.rule in ("apply", "instance", "part") or (step.rule == "generalize" and values):
        if step.rule == "apply":
            premises.insert(0, step.arguments[1])
        elif step.rule == "instance":
            values = (*step.arguments[1], *values)
        step = step.premises[0]
    return step, values, premises


def is_absurd(branch: Theorem) -> bool:
    return branch.conclusion is FALSE or (branch.rule == "cases" and not branch.arguments[2])


def weight(moves: list[Move]) -> int:
    """How many ideas they hold. A split whose cases hold none is none."""
    return sum(_is_an_idea(move) + sum(map(weight, move.within * (move.kind != "boxes"))) for move in moves)


def _is_an_idea(move: Move) -> bool:
    if move.kind == "sum" and len(move.values) == 3:  # that a sum of squares is not negative goes without saying
        return move.values[2].args[0].op == "add"
    return move.kind != "cases"


def last_algebra(theorem: Theorem) -> Theorem | None:
    """The step of algebra that shows a sign, if the theorem only wraps one."""
    while theorem.rule in ("discharge", "generalize", "both", "either", "rewrite", "apply") and theorem.premises:
        if theorem.rule == "apply" and theorem.premises[0].rule != "discharge":
            return None
        theorem = theorem.premises[0 if theorem.rule == "apply" else -1]
    return theorem if theorem.rule == "algebra" and theorem.conclusion.op in ("le", "lt") else None


def outline(moves: list[Move]) -> tuple[object, ...]:
    """What two cases have in common if they are alike."""
    return tuple((move.kind, *map(outline, move.within)) for move in moves if weight([move]))
