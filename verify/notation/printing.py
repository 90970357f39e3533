"""Any tree as plain text and as LaTeX, in the shape in which it was written."""

import itertools
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction

from verify.caching import cached_property
from verify.kernel.syntax import FALSE, ONE, ZERO, Node, applied, opened, range_of, subtrees, symbol, var
from verify.notation.definitions import OUTCOMES, SIZE, generator, is_genuine, label_of, symbol_name
from verify.notation.layouts import layout
from verify.notation.pieces import (
    AND,
    ATOM,
    OR,
    POWER,
    PRODUCT,
    QUANTIFIER,
    RELATION,
    SERIES,
    SUM,
    Piece,
    called,
    filled,
    listed,
    name_piece,
    number_piece,
    symbol_latex,
)
from verify.notation.shapes import fraction, is_chain, operands
from verify.notation.tokens import is_name, name_parts
from verify.notation.vocabulary import FUNCTION_NAMES

MAX_PRINTED_LENGTH = 50_000

_RELATIONS = {
    "eq": Piece("=", "="),
    "ne": Piece("≠", r"\ne"),
    "le": Piece("≤", r"\le"),
    "lt": Piece("<", "<"),
    "ge": Piece("≥", r"\ge"),
    "gt": Piece(">", ">"),
}
_OPERATORS = {"lambertw": "W", "atan": r"\arctan", "integer": r"\mathrm{integer}"}
_FUNCTION_WORDS = FUNCTION_NAMES | {"lambertw", "not"}
_RAISED = {2: "²", 3: "³"}
_HIDDEN = {
    "law": Piece("Pr", r"\Pr"),
    "outcomes": Piece("#Ω", r"\#\Omega"),
    "slope": Piece("′", "'"),
    "conjugate": Piece("*", "^{*}"),
    "limit": Piece("′(∞)", r"'(\infty)"),
}
_INDICES, _ENTRIES, _REALS, _FUNCTIONS = "kjlmi", "ijkl", "tuvw", "gφψ"


def text(
    node: Node, *, labels: bool = True, typed: bool = False, terse: bool = False, limit: int = MAX_PRINTED_LENGTH
) -> str:
    """With `labels` off, only genuine notations print by name, so that nothing in the tree can mislead.

    With `typed`, it spells *, ^ and abs as in Python. With `terse`, a sum over a range is written with Σ, which cannot
    be read back. The text is cut at `limit` characters.
    """
    return _Printer(node, labels, typed, limit, terse).piece(node).text


def latex(node: Node, *, labels: bool = True, limit: int = MAX_PRINTED_LENGTH) -> str:
    return _Printer(node, labels, False, limit).piece(node).latex


def index_letters(low: Node, high: Node) -> str:
    """The elements of a set S are called s, if that is free."""
    is_set = low is ONE and high.op == "var" and len(high.data) == 1 and high.data.isupper()
    return high.data.lower() + _INDICES if is_set else _INDICES


class _Printer:
    def __init__(self, root: Node, labels: bool, typed: bool, limit: int, terse: bool = False) -> None:
        self.root, self.labels, self.typed, self.limit, self.terse = root, labels, typed, limit, terse
        self.taken = {name for name, _ in root.free} | {label_of(it)[0] for it in subtrees(root) if it.op == "named"}
        # As an index, the k of x_k would make that name seem to vary.
        self.subscripts = {part for name, _ in root.free for part in name_parts(name)[1:]}
        self.open: set[str] = set()  # the names given to the binders around
        self.entries: tuple[Node, ...] = ()  # the open indices that run over the alphabet
        self.silent: Node | None = None  # the one of them at which a vector prints as its bare name
        self.done: dict[tuple[Node, Node | None, tuple[Node, ...], frozenset[str]], Piece] = {}

    def piece(self, node: Node) -> Piece:
        key = (node, self.silent, self.entries, frozenset(self.open))
        if key not in self.done:
            whole = self.formula(node) if node.sort == "f" and node.op != "named" else self.term(node)
            cut = whole.text[: self.limit - 1] + "…" if len(whole.text) > self.limit else whole.text
            self.done[key] = replace(
                whole, text=cut, latex=whole.latex if len(whole.latex) <= self.limit else r"\ldots"
            )
        return self.done[key]

    def term(self, node: Node) -> Piece:
        match node.op:
            case "number":
                return number_piece(fraction(node))
            case "pi":
                return Piece("pi", r"\pi")
            case "inf":
                return Piece("inf", r"\infty")
            case "var" | "bound":
                return self.variable(node)
            case "named":
                return self.named(node)
            case "lambda":
                return self.function(node)
            case "add":
                return self.sum(node)
            case "mul":
                return self.product(node)
            case "pow":
                return self.power(*node.args)
            case "sum":
                return self.series(*node.args)
            case "if" | "cases":
                return self.cases(node)
            case "slope" | "derivative":
                return self.derivative(*node.args)
            case "min" | "max":
                parts = operands(node.op, node.args) if node.size <= self.limit else node.args
                return called(Piece(node.op, "\\" + node.op), *map(self.piece, parts))
        return self.operation(node.op, list(map(self.piece, node.args)))

    def operation(self, op: str, args: list[Piece]) -> Piece:
        match op, args:
            case "neg", [x]:
                return filled("-%s", "-%s", x.within(SERIES), binding=SUM)
            case "div", [top, bottom]:
                plain = f"{top.within(PRODUCT).text}/{bottom.within(POWER).text}"
                return Piece(plain, rf"\frac{{{top.latex}}}{{{bottom.latex}}}", PRODUCT)
            case "abs", [x]:
                return filled("abs(%s)" if self.typed or "|" in x.text else "|%s|", r"\left|%s\right|", x)
            case "floor", [x]:
                return filled("floor(%s)", r"\left\lfloor %s \right\rfloor", x)
            case "factorial", [x]:
                # log(x)! would have two readings.
                operand = replace(x, binding=POWER) if x.latex.endswith(r"\right)") else x
                return Piece(f"factorial({x.text})", f"{{{operand.within(ATOM).latex}!}}")
            case "provided", [x, condition]:
                return filled("(%s, provided %s)", r"\left(%s \text{, provided } %s\right)", x, condition)
        return called(Piece(op, _OPERATORS.get(op, "\\" + op)), *args)

    def sum(self, node: Node) -> Piece:
        parts = [self.piece(node.args[0])]
        for arg in node.args[1:]:
            if arg.op == "neg":
                parts.append(filled("- %s", "- %s", self.piece(arg.args[0]).within(SERIES)))
            else:
                part = self.piece(arg)
                parts.append(filled("+ %s", "+ %s", part.within(SERIES) if part.text.startswith("-") else part))
        return listed(parts, " ", " ", SUM)

    def product(self, node: Node) -> Piece:
        parts = [self.piece(node.args[0]).within(PRODUCT)]
        for factor in map(self.piece, node.args[1:]):
            loose = factor.within(PRODUCT)
            plain = (
                "*" + loose.text if self.typed else "·" + (factor.within(POWER) if "/" in loose.text else loose).text
            )
            dot = r" \cdot " if loose.latex.lstrip("{")[0].isdigit() or loose.latex.startswith(r"\frac") else r" \, "
            parts.append(Piece(plain, dot + loose.latex))
        return listed(parts, "", "", PRODUCT)

    def power(self, base: Node, exponent: Node) -> Piece:
        value = fraction(exponent) if exponent.op == "number" else None
        if value == Fraction(1, 2):
            return filled("sqrt(%s)", r"\sqrt{%s}", self.piece(base))
        lower, upper = self.piece(base).within(ATOM), self.piece(exponent)
        raised = _RAISED[int(value)] if value in _RAISED and not self.typed else "^" + upper.within(ATOM).text
        return Piece(lower.text + raised, f"{{{lower.latex}}}^{{{upper.latex}}}", POWER)

    def cases(self, node: Node) -> Piece:
        if node.args[1:] == (ONE, ZERO):
            return filled("1[%s]", r"\mathbf{1}\left[%s\right]", self.piece(node.args[0]))
        rows = []
        while node.op in ("if", "cases"):
            rows += [
                (self.piece(it), self.piece(test)) for test, it in zip(node.args[::2], node.args[1::2], strict=False)
            ]
            node = node.args[-1]
        body = listed((filled("%s if %s, else ", r"%s & %s \\ ", *row) for row in rows), "", "")
        return filled("(%s%s)", r"\begin{cases} %s%s & \text{otherwise} \end{cases}", body, self.piece(node))

    def variable(self, node: Node) -> Piece:
        if node is SIZE:
            return called(Piece("size", r"\mathrm{size}"), self.some_vector())
        head = self.name(node.data) if node.op == "var" else name_piece(f"#{node.data}")
        if node.args and not self.labels and node.data in _FUNCTION_WORDS and node.args[0] is not self.silent:
            head = name_piece(repr(node.data))
        if len(node.args) == 1 and node.args[0] in self.entries:
            index = self.piece(node.args[0])
            typeset = f"{{{head.latex}}}" if "_" in head.latex else head.latex
            is_bare = node.args[0] is self.silent and (node.data, 0) not in self.root.free
            plain = head.text if is_bare else f"{head.text}[{index.text}]"
            return Piece(plain, f"{typeset}_{{{index.latex}}}")
        return called(head, *map(self.piece, node.args)) if node.args else head

    def name(self, name: str) -> Piece:
        stem, mark, role = name.partition("#")
        if mark and role in _HIDDEN and (role in ("law", "outcomes")) == (not stem):
            shown = filled("%s%s", "%s%s", self.name(stem), _HIDDEN[role]) if stem else _HIDDEN[role]
            if self.labels or shown.text not in self.taken:
                return shown
        if self.labels:
            return name_piece(name.replace("#", "_").lstrip("_") if mark else name)
        # A name from a file could be spelt like a number or a formula.
        return name_piece(name if is_name(name) and name not in ("pi", "inf") else repr(name))

    def some_vector(self) -> Piece:
        """Any function that is summed over the alphabet, or declared on it."""
        holders = (it for it in subtrees(self.root) if SIZE in it.args or (it.op, it.data) == ("named", "vector"))
        entries = (it for it in subtrees(*holders) if it.op == "var" and [arg.op for arg in it.args] == ["bound"])
        functions = (name for name, arity in sorted(self.root.free) if arity == 1)
        random = {symbol_name(member) for it in self.parts if it.data == "group" for member in it.args[1:]}
        names = itertools.chain((it.data for it in entries), functions)
        return self.name(next((it for it in names if "#" not in it and it not in random), "alphabet"))

    def named(self, node: Node) -> Piece:
        genuine = not node.loose and is_genuine(node)
        if genuine and node.data in ("generator at", "D[f]") and not (self.labels or self.is_generator(node.args[1])):
            return self.piece(node.args[0])
        if genuine and (usual := layout(node, self)):
            return usual
        label, typeset = label_of(node)
        if not genuine and not (self.labels and label):
            return self.piece(node.args[0])
        head = Piece(label, typeset or symbol_latex(label))
        return called(head, *map(self.piece, node.args[1:])) if node.args[1:] else head

    def is_generator(self, f: Node) -> bool:
        """Only its declaration tells a reader that f(x) needs x ≥ 0, and that D[f] is of no bundled generator."""
        name = symbol_name(f)
        return name is not None and name not in _FUNCTION_WORDS and generator(f) in self.parts

    @cached_property
    def parts(self) -> set[Node]:
        return set(subtrees(self.root))

    @contextmanager
    def binding(self, letters: str, *, entry: bool = False) -> Iterator[Node]:
        """A variable with a free letter, for as long as a binder is open."""
        names = (f"{letter}{serial or ''}" for serial in itertools.count() for letter in letters)
        name = next(name for name in names if name not in self.taken | self.subscripts | self.open)
        before = self.entries, self.silent
        self.open.add(name)
        if entry:
            self.entries += (var(name),)
        try:
            yield var(name)
        finally:
            self.open.remove(name)
            self.entries, self.silent = before

    def falls_silent(self, index: Node, body: Node) -> bool:
        """Let vectors stand for their entries at this index, if it has no other use, and none in a sum of entries."""
        wanted = (index.data, 0)
        pending, seen, silent = [body], set(), True
        while pending and silent:
            node = pending.pop()
            if wanted in node.free and node not in seen and not (node.op == "var" and node.args == (index,)):
                seen.add(node)
                silent = node is not index and node.op not in ("lambda", "forall")
                if node.op == "sum" and node.args[:2] != (ONE, SIZE):
                    pending += [*node.args[:2], opened(node.args[2])[1]]
                else:
                    pending += node.args[1:] if is_genuine(node) else node.args
        self.silent = index if silent else self.silent
        return silent

    def series(self, low: Node, high: Node, summand: Node) -> Piece:
        over_alphabet = low is ONE and high is SIZE
        ends = self.piece(low), self.piece(high)
        letters = _ENTRIES if over_alphabet else "ωυ" if high is OUTCOMES else index_letters(low, high)
        with self.binding(letters, entry=over_alphabet) as index:
            body = applied(summand, index)
            silent = over_alphabet and self.falls_silent(index, body)
            cell, name = self.piece(body), self.piece(index)
        tight = cell.within(SERIES)
        if silent:
            return Piece(f"Σ {tight.text}", rf"\sum_{{{name.latex}}} {tight.latex}", SERIES)
        lower = name.latex if over_alphabet else f"{name.latex}={ends[0].latex}}}^{{{ends[1].latex}"
        typeset = rf"\sum_{{{lower}}} {tight.latex}"
        if self.terse:
            return Piece(f"Σ[{name.text}={ends[0].text}…{ends[1].text}] {tight.text}", typeset, SERIES)
        return Piece(f"sum({cell.text}, {name.text}, {ends[0].text}, {ends[1].text})", typeset, SERIES, is_call=True)

    def vector(self, function: Node) -> Piece:
        """A function on the alphabet, as an expression in vectors."""
        if name := symbol_name(function):
            return self.name(name)
        with self.binding(_ENTRIES, entry=True) as index:
            body = applied(function, index)
            if self.falls_silent(index, body):
                whole = self.piece(body)
                return Piece(whole.text, whole.latex.replace(f"_{{{index.data}}}", ""), whole.binding)
        return self.function(function)

    def function(self, function: Node, letters: str = _REALS) -> Piece:
        if name := symbol_name(function):
            return self.name(name)
        with self.binding(letters) as parameter:
            parts = self.piece(parameter), self.piece(applied(function, parameter))
        return filled("(%s ↦ %s)", r"\left(%s \mapsto %s\right)", *parts)

    def generator(self, f: Node, at_zero: Node, slope_at_infinity: Node) -> Piece:
        if self.labels and f.args[0].op == "named" and len(f.args[0].args) == 1:
            name = self.piece(f.args[0])
            if "r" not in re.findall(r"[^\W\d]+", name.text):
                return name
            return replace(name, latex=latex(applied(f, var("r")).args[0]))
        parts = self.function(f, "r" + _REALS), self.piece(at_zero), self.piece(slope_at_infinity)
        return filled("%s, f(0) = %s, f′(∞) = %s", r"%s,\; f(0) = %s,\; f'(\infty) = %s", *parts)

    def derivative(self, function: Node, at: Node) -> Piece:
        point = self.piece(at)
        with self.binding(_REALS) as parameter:
            name, body = self.piece(parameter), self.piece(applied(function, parameter))
        return filled("[d/d%s %s at %s = %s]", r"\left.\tfrac{d}{d%s} %s\right|_{%s=%s}", name, body, name, point)

    def formula(self, node: Node) -> Piece:
        match node.op, node.args:
            case "and" | "or", ():
                word = "true" if node.op == "and" else "false"
                return Piece(word, rf"\text{{{word}}}")
            case "and" | "or", (only,):
                return self.piece(only)
            case "and", links if is_chain(node):
                return self.chain(*links)
            case "and" | "or", parts:
                binding = AND if node.op == "and" else OR
                shown = [self.piece(part).within(binding) for part in parts]
                return listed(shown, f" {node.op} ", rf" \;\text{{ {node.op} }}\; ", binding)
            case "implies", (premise, conclusion) if conclusion is FALSE:
                if premise.op == "eq":
                    return self.chain(Node("ne", premise.args))
                return filled("not (%s)", r"\lnot\left(%s\right)", self.piece(premise), binding=RELATION)
            case "implies", (premise, conclusion):
                sides = self.piece(premise).within(OR), self.piece(conclusion)
                return filled("%s ⇒ %s", r"%s \implies %s", *sides, binding=QUANTIFIER)
            case "forall", _:
                return self.universal(node)
            case "integer", (tested,):
                return self.operation("integer", [self.piece(tested)])
            case "differentiable", (function, at):
                sides = self.function(function), self.piece(at)
                return filled(
                    "%s is differentiable at %s", r"%s \text{ is differentiable at } %s", *sides, binding=RELATION
                )
        return self.chain(node)

    def chain(self, *links: Node) -> Piece:
        parts = [self.piece(links[0].args[0])]
        for link in links:
            parts += [_RELATIONS[link.op], self.piece(link.args[1])]
        return listed(parts, " ", " ", RELATION)

    def universal(self, node: Node) -> Piece:
        ends = None if node.loose else range_of(node)
        over_alphabet = ends == (ONE, SIZE)
        limits = [self.piece(end) for end in ends or ()]
        letters = index_letters(*ends).replace(_INDICES, _ENTRIES) if ends else _FUNCTIONS if node.data else _REALS
        with self.binding(letters, entry=over_alphabet) as bound:
            body, name = applied(node, symbol(bound.data, node.data)), self.piece(bound)
            if ends is None:
                kind = "functions " if node.data else ""
                typeset = rf"\text{{for all {kind}}} %s,\; %s"
                return filled(f"for all {kind}%s: %s", typeset, name, self.piece(body), binding=QUANTIFIER)
            if over_alphabet and self.falls_silent(bound, body.args[1]):
                inner = self.piece(body.args[1]).within(OR)
                typeset = rf"{inner.latex} \;\text{{ for all }} {name.latex}"
                return Piece(f"{inner.text} for every entry", typeset, QUANTIFIER)
            parts = name, *limits, self.piece(body.args[1])
        typeset = r"\text{for all } %s = %s, \ldots, %s,\; %s"
        return filled("for all %s = %s … %s: %s", typeset, *parts, binding=QUANTIFIER)
