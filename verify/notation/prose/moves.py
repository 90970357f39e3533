"""The moves of a proof that an author would mention. The steps between them are routine."""

from __future__ import annotations

from dataclasses import dataclass, field

from verify.kernel.syntax import FALSE, Node
from verify.kernel.theorem import Theorem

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


class Finder:
    """Each move is found once, where it is first needed."""

    def __init__(self) -> None:
        self._seen: set[Theorem] = set()

    def moves(self, *theorems: Theorem) -> list[Move]:
        found: list[Move] = []
        pending = list(reversed(theorems))
        while pending:
            if (step := pending.pop()) not in self._seen:
                self._seen.add(step)
                if (move := self._move(step)) is None:
                    pending += reversed(step.premises)
                else:
                    found.append(move)
        return found

    def _move(self, step: Theorem) -> Move | None:
        if step.rule == "cases" and len(step.arguments[2]) > 1:
            return self._cases(step)
        if step.rule == "oracle":
            return Move("oracle", step, [self.moves(*step.premises)])
        if step.rule == "evaluate" and step.arguments[2]:
            return Move("boxes", step)
        head, values, premises = application(step)
        kind = _KIND_OF_LAW.get(head.arguments[0]) if head.rule == "law" else head.rule
        if kind in ("lemma", "induction") or (head.rule == "law" and kind):
            return Move(kind or "", step, [self.moves(*premises)], head, values)
        return None

    def _cases(self, step: Theorem) -> Move:
        _, cover, branches = step.arguments
        shared = self.moves(cover)
        within = [self.moves(branch) for branch in branches]
        if all(moves and all(move.kind == "boxes" for move in moves) for moves in within):
            return Move("boxes", step, [[move for moves in within for move in moves]])
        within[0][:0] = shared
        return Move("cases", step, within)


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
    return sum((move.kind != "cases") + sum(map(weight, move.within * (move.kind != "boxes"))) for move in moves)


def outline(moves: list[Move]) -> tuple[object, ...]:
    """What two cases have in common if they are alike."""
    return tuple((move.kind, *map(outline, move.within)) for move in moves if weight([move]))
