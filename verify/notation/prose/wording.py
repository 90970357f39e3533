"""Saying the moves of a proof. In brief, routine cases are merged and like ones are given once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from verify.kernel.guards import Rejected
from verify.kernel.meaning import reading, value
from verify.kernel.syntax import FALSE, ZERO, Node, applied, fresh, make, mapped, subtrees, var
from verify.kernel.theorem import Theorem, steps
from verify.kernel.verdict import Verdict
from verify.notation.printing import latex, text
from verify.notation.prose.lines import Citation, Formula, Line
from verify.notation.prose.moves import Finder, Move, is_absurd, outline, weight
from verify.notation.prose.remarks import Heading, Remark, last_part, remarks_behind

_BRIEF_LINES = 15
_LONGEST_BRIEF_FORMULA, _LONGEST_FORMULA = 150, 1500
_MOST_CONDITIONS = 3

Part = str | Node | Citation


def lines_of(verdict: Verdict, *, in_full: bool = False) -> list[Line]:
    if verdict.proof is None:
        return [Line(0, ("At the witness the hypotheses hold, and the statement is defined and false.",))]
    try:
        return _Writer(verdict, in_full=in_full).lines(verdict.proof)
    except (RecursionError, Rejected):
        return [Line(0, ("The proof is nested too deeply to print; its certificate holds every step.",))]


class _Writer:
    def __init__(self, verdict: Verdict, *, in_full: bool) -> None:
        self.statement, self.in_full = verdict.statement, in_full
        written = subtrees(self.statement.goal, *self.statement.hypotheses)
        named = [it for it in written if it.op == "named" and it.sort == "t" and not it.loose]
        # A notation is printed by its name wherever its expansion occurs.
        self.names = {value(it).real: it for it in reversed(named) if value(it).real.size > 3}
        self.letters: dict[str, str] = {name: name for name, _ in self.statement.free}

    def lines(self, proof: Theorem) -> list[Line]:
        remarks = remarks_behind(proof)
        said = list(self.as_written(remarks)) if remarks else self.as_found(proof)
        lines = [self.line(depth, parts) for depth, parts in said]
        count = sum(1 for _ in steps(proof))
        return [*lines, Line(0, (f"The kernel checked all {count:,} steps, and that the hypotheses can be met.",))]

    def as_found(self, proof: Theorem) -> list[tuple[int, list[Part]]]:
        main, finder = _main_parts(proof, reading(self.statement.goal).true) or [proof], Finder()
        moves = finder.moves(*main)
        said = [*self.block(moves, 0), *self.ending(main[-1], 0, alone=not moves)]
        if self.in_full and weight(domain := finder.moves(proof)):
            said += [(0, ["Both sides are defined:"]), *self.block(domain, 1)]
        # In brief, the deepest reasons go first.
        deepest = max(depth for depth, _ in said)
        while not self.in_full and deepest > 1 and len(said) > _BRIEF_LINES:
            said, deepest = [line for line in said if line[0] < deepest], deepest - 1
        return said

    def as_written(self, remarks: list[tuple[Theorem, Remark]]) -> Iterator[tuple[int, list[Part]]]:
        finder, around = Finder(), tuple[Heading, ...]()
        for theorem, said in remarks:
            for depth, heading in enumerate(said.headings):
                if depth >= len(around) or heading is not around[depth]:
                    around = said.headings[: depth + 1]
                    yield depth, [*heading]
            around, moves = said.headings, finder.moves(theorem) if self.in_full else []
            if said.parts:
                yield len(around), [*(["By ", Citation(said.lemma), ", "] if said.lemma else []), *said.parts]
                yield from self.block([] if said.lemma else [it for it in moves if weight([it])], len(around) + 1)
        yield 0, ["The statement follows."]

    def block(self, moves: Sequence[Move], depth: int) -> Iterator[tuple[int, list[Part]]]:
        said: list[list[tuple[int, list[Part]]]] = []
        for move in moves:
            if (weight([move]) or self.in_full or len(moves) == 1) and (new := [*self.move(move, depth)]) not in said:
                said.append(new)
                yield from new

    def move(self, move: Move, depth: int) -> Iterator[tuple[int, list[Part]]]:
        result, inner = move.theorem.conclusion, move.within[0] if move.within else []
        match move.kind:
            case "cases":
                yield from self.cases(move, depth)
            case "rises":
                yield from self.rises(move, depth)
            case "boxes":
                pieces = f" on {count} pieces of the domain" if (count := _pieces(move)) > 1 else ""
                yield depth, [f"Interval arithmetic{pieces} gives ", result, "."]
            case "tangent":
                yield depth, ["As 1 + u ≤ exp(u) for every u, ", result, "."]
            case "sum" | "term":
                yield depth, ["Term by term, ", result, ":" if weight(inner) else "."]
                yield from self.block([it for it in inner if weight([it])], depth + 1)
            case "induction":
                yield depth, ["By induction, ", result, ":" if weight(inner) else "."]
                yield from self.block(inner, depth + 1)
            case "lemma" if move.head and move.head.arguments[0].endswith("."):  # a sentence says it all
                yield from self.block(inner if self.in_full else [], depth)
                yield depth, [move.head.arguments[0]]
            case "lemma":
                yield from self.block(inner if self.in_full else [], depth)
                yield (
                    depth,
                    ["By ", Citation(move.head.arguments[0] if move.head else ""), ", ", last_part(result), "."],
                )
            case "fermat":
                yield from self.block(inner, depth)
                yield depth, ["At a minimum no slope is negative, so ", result, "."]
            case "oracle":
                yield depth, [f"Unchecked, by {move.theorem.arguments[0]}: ", result, "."]

    def rises(self, move: Move, depth: int) -> Iterator[tuple[int, list[Part]]]:
        low, high, function = move.values
        t = var(self.letter(fresh(function, low, high, stem=f"t{depth}").data))
        body, verb = applied(function, t), "rises"
        if body.op == "neg":
            body, verb = body.args[0], "falls"
        reason = ", by the sign of its derivative" + (":" if weight(move.within[0]) else ".")
        yield depth, [body, f" {verb} as ", t, " goes from ", low, " to ", high, reason]
        yield from self.block([it for it in move.within[0] if weight([it])], depth + 1)

    def cases(self, move: Move, depth: int) -> Iterator[tuple[int, list[Part]]]:
        _, cover, branches = move.theorem.arguments
        rows = [row for row in zip(cover.conclusion.args, branches, move.within, strict=True) if not is_absurd(row[1])]
        if not self.in_full and not weight([move]):
            conditions = _conditions(move)
            more = f" and {len(conditions) - _MOST_CONDITIONS} more" * (len(conditions) > _MOST_CONDITIONS)
            yield depth, ["Split on ", *_listed(conditions[:_MOST_CONDITIONS]), f"{more}; each case is algebra."]
            return
        worked = [row for row in rows if self.in_full or weight(row[2])]
        if len(rows) == 1:
            yield from self.block(rows[0][2], depth)
        elif len(worked) == 1:
            yield depth, ["It is algebra unless ", worked[0][0], ". In that case:"]
            yield from self.block(worked[0][2], depth)
        else:
            yield from self.worked_cases(worked, depth)
            if routine := [case for case, _, moves in rows if not weight(moves) and not self.in_full]:
                yield depth, ["If ", *_listed(routine, " or "), ", it is algebra."]

    def worked_cases(
        self, rows: list[tuple[Node, Theorem, list[Move]]], depth: int
    ) -> Iterator[tuple[int, list[Part]]]:
        seen = set()
        for case, branch, moves in rows:
            if not self.in_full and outline(moves) in seen:
                yield depth, ["The case ", case, " is alike."]
                continue
            seen.add(outline(moves))
            yield depth, ["If ", case, ":"]
            yield from self.block(moves, depth + 1)
            if self.in_full and not moves:
                yield from self.ending(branch, depth + 1, alone=True)

    def ending(self, theorem: Theorem, depth: int, *, alone: bool) -> Iterator[tuple[int, list[Part]]]:
        """The closing algebra, with the form that shows the sign if that is the whole proof."""
        while theorem.rule in ("discharge", "generalize", "both", "either") and theorem.premises:
            theorem = theorem.premises[-1]
        if not alone:
            yield from [(depth, ["The statement follows by algebra."])] * (theorem.rule == "algebra")
        elif theorem.rule == "evaluate":
            yield depth, ["Exact or interval arithmetic shows it."]
        elif theorem.rule == "algebra" and theorem.conclusion.op in ("le", "lt") and theorem.arguments[1] is not ZERO:
            sign = "positive" if theorem.conclusion.op == "lt" else "not negative"
            yield depth, ["The difference of the two sides is ", theorem.arguments[1], f", which is {sign}."]
        else:
            yield depth, ["It follows by algebra, and the laws of the functions in it."]

    def line(self, depth: int, parts: Sequence[Part]) -> Line:
        return Line(depth, tuple(self.formula(part) if isinstance(part, Node) else part for part in parts))

    def formula(self, node: Node) -> Formula:
        shown, limit = self.readable(node), _LONGEST_FORMULA if self.in_full else _LONGEST_BRIEF_FORMULA
        return Formula(text(shown, limit=limit), latex(shown, limit=4 * limit))

    def readable(self, node: Node) -> Node:
        def tidied(node: Node, args: tuple[Node, ...], _: int) -> Node | None:
            if node in self.names:
                return self.names[node]
            if node.op == "var" and not args:
                return var(self.letter(node.data))
            return _plainer(Node(node.op, args, node.data))

        return mapped(node, lambda node, _: node.op == "number", tidied)

    def letter(self, name: str) -> str:
        """A name that a reader can take in, for a variable that the prover brought in."""
        if name not in self.letters:
            first = name[0] if name[0].isalpha() else "u"
            choices = [first, *("tsuvw" if first == "t" else "ijklm" if first == "k" else "uvwyz")]
            choices += [f"{first}_{serial}" for serial in range(1, len(self.letters) + 2)]
            self.letters[name] = next(it for it in choices if it not in self.letters.values())
            self.letters.setdefault(self.letters[name], self.letters[name])
        return self.letters[name]


def _plainer(node: Node) -> Node:
    """Without the zeros, ones and double signs that rules leave behind."""
    match node.op, node.args:
        case "add", terms:
            flat = [it for part in terms for it in (part.args if part.op == "add" else (part,)) if it is not ZERO]
            return make("add", *flat) if len(flat) > 1 else flat[0] if flat else ZERO
        case "mul", (first, *rest) if first.op == "number" and first.data < 0:
            return -_plainer(make("mul", -first.data, *rest))
        case "exp", (inner,) if inner.op == "log":
            return inner.args[0]
        case "mul", factors:
            kept = [it for it in factors if it.op != "number" or it.data != 1] or [factors[0]]
            return make("mul", *kept) if len(kept) > 1 else kept[0]
        case "neg", (inner,) if inner is ZERO or inner.op == "neg":
            return ZERO if inner is ZERO else inner.args[0]
        case "implies", (denied, falsehood) if falsehood is FALSE and denied.op in ("le", "lt"):
            return make("gt" if denied.op == "le" else "ge", *denied.args)
    return node


def _main_parts(proof: Theorem, truth: Node) -> list[Theorem]:
    """Those that show the statement to be true, as against defined."""
    body = proof.premises[0] if proof.rule == "discharge" else proof
    wanted = truth.args if truth.op == "and" else (truth,)
    return [part for part in (body.premises if body.rule == "both" else (body,)) if part.conclusion in wanted]


def _pieces(move: Move) -> int:
    return sum(map(_pieces, move.within[0])) if move.within else 1


def _conditions(move: Move) -> list[Node]:
    own = [move.theorem.arguments[1].conclusion.args[0]] if move.kind == "cases" else []
    inner = (found for moves in move.within for it in moves for found in _conditions(it))
    return list(dict.fromkeys([*own, *inner]))


def _listed(nodes: Sequence[Node], separator: str = ", ") -> list[Part]:
    return [part for node in nodes for part in (separator, node)][1:]
