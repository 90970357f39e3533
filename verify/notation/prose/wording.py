"""Saying the moves of a proof. In brief, routine cases are merged and like ones are given once."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from verify.kernel.guards import Rejected
from verify.kernel.meaning import reading
from verify.kernel.syntax import ZERO, Node, applied, fresh, substituted, subtrees, var
from verify.kernel.theorem import Theorem, steps
from verify.kernel.verdict import Statement, Verdict
from verify.notation.prose.lines import Citation, Formula, Line
from verify.notation.prose.moves import Finder, Move, is_absurd, last_algebra, outline, weight
from verify.notation.prose.remarks import Heading, Remark, accounts, last_part, remarks_behind
from verify.notation.prose.tidying import Tidier, moving_part

_BRIEF_LINES = 12  # before the closing ones
_MOST_CONDITIONS = 3
_LARGEST_DERIVATIVE = 70  # in nodes

Part: TypeAlias = str | Node | Citation
Sentence: TypeAlias = tuple[int, list[Part]]  # with its depth
Case: TypeAlias = tuple[Node, Theorem, list[Move]]


def lines_of(verdict: Verdict, *, in_full: bool = False) -> list[Line]:
    if verdict.proof is None:
        return [Line(0, ("At the witness the hypotheses hold, and the statement is defined and false.",))]
    try:
        return _Writer(verdict.statement, remarks_behind(verdict.proof), in_full=in_full).lines(verdict.proof)
    except (RecursionError, Rejected):
        return [Line(0, ("The proof is nested too deeply to print; its certificate holds every step.",))]


class _Writer:
    def __init__(self, statement: Statement, remarks: list[tuple[Theorem, Remark]], *, in_full: bool) -> None:
        self.statement, self.remarks, self.in_full = statement, remarks, in_full
        written = (part for _, said in remarks for part in said.parts if isinstance(part, Node))
        self.tidier = Tidier(statement, written, in_full=in_full)
        self.main_cases_only, self.deepest = False, math.inf

    def lines(self, proof: Theorem) -> list[Line]:
        said = list(self.as_written()) if self.remarks else self.as_found(proof)
        lines = [Line(depth, tuple(self.shown(parts))) for depth, parts in said]
        if self.tidier.hid_a_zero_mass:
            lines.append(Line(0, ("A term with a zero mass is read as its limit, and was checked apart.",)))
        count = sum(1 for _ in steps(proof))
        return [*lines, Line(0, (f"The kernel checked all {count:,} steps, and that the hypotheses can be met.",))]

    def shown(self, parts: Sequence[Part]) -> Iterator[str | Citation | Formula]:
        return (self.tidier.formula(part) if isinstance(part, Node) else part for part in parts)

    def as_found(self, proof: Theorem) -> list[Sentence]:
        main, finder = _main_parts(proof, reading(self.statement.goal).true) or [proof], Finder(in_full=self.in_full)
        moves = finder.moves(*main)
        said = [*self.block(moves, 0), *self.ending(main[-1], 0, alone=not moves)]
        if self.in_full:
            domain = finder.moves(proof)
            return [*said, *self.headed(0, ["Both sides are defined"], domain)] if weight(domain) else said
        # The lesser cases go first, and then the deepest reasons.
        for deepest in (math.inf, 3, 2, 1, 0):
            if len(said) > _BRIEF_LINES:
                self.main_cases_only, self.deepest = True, deepest
                said = [*self.block(moves, 0), (0, ["The full proof has the other cases and reasons."])]
        return said

    def as_written(self) -> Iterator[Sentence]:
        finder, around = Finder(in_full=self.in_full), tuple[Heading, ...]()
        for theorem, said in self.remarks if self.in_full else self.key_steps():
            for depth, heading in enumerate(said.headings):
                if depth >= len(around) or heading is not around[depth]:
                    around = said.headings[: depth + 1]
                    yield depth, [*heading]
            around, moves = said.headings, finder.moves(theorem) if self.in_full else []
            if said.parts:
                yield len(around), [*_opening(said), *said.parts]
                yield from self.block([] if said.lemma else _weighty(moves), len(around) + 1)
        yield 0, ["The statement follows."]

    def key_steps(self) -> list[tuple[Theorem, Remark]]:
        """Those to which the author gave words. Failing any, those that are neither routine nor too long to read."""
        if spoken := [step for step in self.remarks if step[1].words]:
            return spoken
        first: dict[Node, tuple[Theorem, Remark]] = {}
        for theorem, said in self.remarks:
            formulas = [part for part in said.parts if isinstance(part, Node)]
            if formulas and all(map(self.tidier.is_short, formulas)) and (said.lemma or not _is_a_sign(formulas[0])):
                first.setdefault(theorem.conclusion, (theorem, said))
        return list(first.values())

    def block(self, moves: Sequence[Move], depth: int) -> Iterator[Sentence]:
        said: list[list[Sentence]] = []
        for move in moves if depth <= self.deepest else ():
            if weight([move]) or self.in_full or len(moves) == 1:
                new = [(place, [_meant(it, move) for it in parts]) for place, parts in self.move(move, depth)]
                if new not in said:
                    said.append(new)
                    yield from new

    def headed(self, depth: int, heading: list[Part], reasons: Sequence[Move]) -> Iterator[Sentence]:
        below = list(self.block(reasons, depth + 1))
        yield depth, [*heading, ":" if below else "."]
        yield from below

    def move(self, move: Move, depth: int) -> Iterator[Sentence]:
        result, inner = move.theorem.conclusion, move.within[0] if move.within else []
        match move.kind:
            case "account":
                yield from self.account(move, depth)
            case "cases":
                yield from self.cases(move, depth)
            case "rises":
                yield from self.rises(move, depth)
            case "induction":
                yield from self.induction(move, depth)
            case "boxes":
                pieces = f" on {count} pieces of the domain" if (count := _pieces(move)) > 1 else ""
                yield depth, [f"Interval arithmetic{pieces} gives ", result, "."]
            case "tangent":
                yield depth, ["As 1 + u ≤ exp(u) for every u, ", result, "."]
            case "sum" | "term":
                yield from self.headed(depth, ["Term by term, ", result], _weighty(inner))
            case "lemma" if move.head:
                yield from self.block(inner if self.in_full else [], depth)
                name = move.head.arguments[0]
                says_it_all = name.endswith(".")
                yield depth, [name] if says_it_all else ["By ", Citation(name), ", ", last_part(result), "."]
            case "fermat":
                yield from self.block(inner, depth)
                yield depth, ["At a minimum no slope is negative, so ", result, "."]
            case "oracle":
                yield depth, [f"Unchecked, by {move.theorem.arguments[0]}: ", result, "."]

    def account(self, move: Move, depth: int) -> Iterator[Sentence]:
        account = accounts[move.theorem]
        for term, letter in account.letters.items():
            self.tidier.abbreviate(term, letter)
        for sentence in account.sentences:
            yield depth, [*sentence]
        yield from self.block(_weighty(move.within[0]), depth)
        yield depth, [account.aside]

    def rises(self, move: Move, depth: int) -> Iterator[Sentence]:
        low, high, function = move.values
        slope = move.premises[-1] if len(move.premises) == 3 else move.theorem
        t = var(slope.arguments[0]) if slope.rule == "generalize" else fresh(function, low, high, stem="t")
        curve, reasons = applied(function, t), _weighty(move.within[0])
        falls = curve.op == "neg"
        trend = [moving_part(curve.args[0] if falls else curve, t), " falls as " if falls else " rises as ", t]
        trend += [" goes from ", low, " to ", high]
        signed = None if reasons or slope is move.theorem else last_algebra(slope)
        if signed and signed.conclusion.args[0] is ZERO and signed.arguments[1].size <= _LARGEST_DERIVATIVE:
            yield (
                depth,
                [*trend, ", since its derivative is ", -signed.arguments[1] if falls else signed.arguments[1], "."],
            )
        else:
            yield from self.headed(depth, [*trend, ", by the sign of its derivative"], reasons)

    def induction(self, move: Move, depth: int) -> Iterator[Sentence]:
        assert move.head is not None
        heading: list[Part] = ["By induction from ", move.head.arguments[1], ", ", move.theorem.conclusion]
        if weight(move.within[0]) or len(move.premises) < 3 or (step := last_algebra(move.premises[2])) is None:
            yield from self.headed(depth, heading, move.within[0])
        else:
            yield depth, [*heading, ":"]
            n = var(move.premises[2].arguments[0]) if move.premises[2].rule == "generalize" else var("n")
            yield depth + 1, ["From ", n, " to ", n + 1, ", the difference of the two sides is ", *_signed(step)]

    def cases(self, move: Move, depth: int) -> Iterator[Sentence]:
        _, cover, branches = move.theorem.arguments
        every_row = zip(cover.conclusion.args, branches, move.within, strict=True)
        rows = [row for row in every_row if not is_absurd(row[1]) or weight(row[2])]
        if not self.in_full and not weight([move]):
            conditions = _conditions(move)
            more = f" and {len(conditions) - _MOST_CONDITIONS} more" * (len(conditions) > _MOST_CONDITIONS)
            yield depth, ["Split on ", *_listed(conditions[:_MOST_CONDITIONS]), f"{more}; each case is routine."]
            return
        worked = [row for row in rows if self.in_full or weight(row[2])]
        if len(rows) == 1 and not is_absurd(rows[0][1]):
            yield from self.block(rows[0][2], depth)
        elif len(worked) == 1:
            case, branch, moves = worked[0]
            if is_absurd(branch):
                yield from self.headed(depth, ["It cannot be that ", case], moves)
            elif rest := list(self.block(moves, depth)):
                yield from [(depth, ["It is routine unless ", case, ". In that case:"]), *rest]
        elif worked and self.main_cases_only:
            case, _, moves = max(worked, key=lambda row: weight(row[2]))
            yield depth, ["Take the case ", case, "."]
            yield from self.block(moves, depth)
        else:
            yield from self.worked_cases(worked, depth)
            if routine := [case for case, _, moves in rows if not weight(moves) and not self.in_full]:
                yield depth, ["If ", *_listed(routine, " or "), ", it is routine."]

    def worked_cases(self, rows: list[Case], depth: int) -> Iterator[Sentence]:
        seen = set()
        for case, branch, moves in rows:
            if not self.in_full and outline(moves) in seen:
                yield depth, ["The case ", case, " is alike."]
                continue
            seen.add(outline(moves))
            yield depth, ["It cannot be that " if is_absurd(branch) else "If ", case, ":"]
            yield from self.block(moves, depth + 1)
            if self.in_full and not moves:
                yield from self.ending(branch, depth + 1, alone=True)

    def ending(self, theorem: Theorem, depth: int, *, alone: bool) -> Iterator[Sentence]:
        """The closing algebra, with the form that shows the sign if that is the whole proof."""
        while theorem.rule in ("discharge", "generalize", "both", "either") and theorem.premises:
            theorem = theorem.premises[-1]
        if not alone:
            if theorem.rule == "algebra":
                yield depth, ["The statement follows by algebra."]
        elif theorem.rule == "evaluate":
            yield depth, ["Exact or interval arithmetic shows it."]
        elif last_algebra(theorem) is theorem and theorem.arguments[1] is not ZERO:
            yield depth, ["The difference of the two sides is ", *_signed(theorem)]
        else:
            yield depth, ["It follows by algebra, and the laws of the functions in it."]


def _opening(said: Remark) -> list[Part]:
    if said.words:
        return [said.words, " (by ", Citation(said.lemma), "): "] if said.lemma else [said.words, ": "]
    return ["By ", Citation(said.lemma), ", "] if said.lemma else []


def _is_a_sign(formula: Node) -> bool:
    """Whether it only says that an entry or a sum of them has a sign, or that something is whole."""
    if formula.op in ("and", "forall", "implies") and formula.args:
        return all(map(_is_a_sign, formula.args[formula.op == "implies" :]))
    if formula.op in ("le", "lt", "ge", "gt") and ZERO in formula.args:
        return not any(it.op in ("add", "neg", "log") for it in subtrees(formula))
    return formula.op == "integer"


def _signed(algebra: Theorem) -> list[Part]:
    return [algebra.arguments[1], f", which is {'positive' if algebra.conclusion.op == 'lt' else 'not negative'}."]


def _meant(part: Part, move: Move) -> Part:
    return substituted(part, move.meant) if isinstance(part, Node) and move.meant else part


def _weighty(moves: Sequence[Move]) -> list[Move]:
    return [it for it in moves if weight([it])]


def _main_parts(proof: Theorem, truth: Node) -> list[Theorem]:
    """Those that show the statement to be true, as against defined."""
    body = proof.premises[0] if proof.rule == "discharge" else proof
    wanted = truth.args if truth.op == "and" else (truth,)
    return [part for part in (body.premises if body.rule == "both" else (body,)) if part.conclusion in wanted]


def _pieces(move: Move) -> int:
    return sum(map(_pieces, move.within[0])) if move.within else 1


def _conditions(move: Move) -> list[Part]:
    own = [move.theorem.arguments[1].conclusion.args[0]] if move.kind == "cases" else []
    inner = (found for moves in move.within for it in moves for found in _conditions(it))
    return [_meant(it, move) for it in dict.fromkeys([*own, *inner])]


def _listed(nodes: Sequence[Part], separator: str = ", ") -> list[Part]:
    return [part for node in nodes for part in (separator, node)][1:]
