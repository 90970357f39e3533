"""Formulas in ordinary Coq, for a person to read. A user's names are made into identifiers, and text into comments."""

import itertools
import re
import textwrap
import unicodedata
from collections.abc import Collection, Iterable, Mapping

from flint import fmpq

from verify.kernel.syntax import FALSE, Node, Symbol, number, range_of
from verify.notation.coq.script import FUNCTIONS, function_type

WIDTH = 116
_MAX_NAME_LENGTH = 60
_MAX_NATURAL_EXPONENT = 1000  # Coq's `^` counts in unary

_KEYWORDS = """Axiom CoFixpoint Definition Eval Fixpoint Hypothesis IF If Inline Parameter Prop SProp Set Theorem Type
Variable as at by cofix discriminated else end exists exists2 fix for forall fun if in is lazymatch let match
mod multimatch of return then using where with"""
_VOCABULARY = (
    "False R True atan cos differentiable exp factorial floor integer lambertw negative_ratio pow sin slope sqrt sum"
)
_RESERVED = frozenset([*_KEYWORDS.split(), *_VOCABULARY.split(), *FUNCTIONS.values()])

# Coq's levels. A lower one binds more tightly.
_ATOM, _CALL, _POWER, _MINUS, _PRODUCT, _SUM, _COMPARISON, _NOT, _AND, _OR, _ARROW, _BINDER = (
    0, 10, 30, 35, 40, 50, 70, 75, 80, 85, 99, 200,
)  # fmt: skip
_SIGNS = {"le": "<=", "lt": "<", "eq": "="}
_JUNCTIONS = {"and": ("/\\", _AND, "True"), "or": ("\\/", _OR, "False"), "implies": ("->", _ARROW, "")}


def identifier(text: str, taken: Collection[str], letters: str = "A-Za-zα-ωΑ-ΡΣ-Ω") -> str:
    """A name like the text, which is not taken and means nothing else in a statement."""
    stem = re.sub(f"[^{letters}0-9]+", "_", text)[:_MAX_NAME_LENGTH].strip("_")
    stem = stem if stem[:1].isalpha() else f"x{stem}"
    candidates = itertools.chain([stem], (f"{stem}_{serial}" for serial in itertools.count(1)))
    return next(name for name in candidates if name not in taken and name not in _RESERVED)


def comment(*paragraphs: str) -> str:
    """Coq looks for strings and for other comments inside a comment, so their marks are broken up."""
    lines = []
    for paragraph in paragraphs:
        plain = "".join(it if it.isprintable() else " " for it in paragraph).replace('"', "''")
        plain = plain.replace("(*", "( *").replace("*)", "* )")
        lines += textwrap.wrap(plain, WIDTH - 4, break_long_words=False, break_on_hyphens=False) or [""]
    return "(** " + "\n".join(f"    {line}".rstrip() for line in lines).lstrip() + " *)"


class Statements:
    """With `abstract`, the text is for the library's `as_usually_written`, which binds some of the operations."""

    def __init__(
        self, symbols: Iterable[Symbol], definitions: Mapping[Symbol, Node] | None = None, *, abstract: bool = False
    ) -> None:
        self._definitions, self._abstract = definitions or {}, abstract
        self.names: dict[Symbol, str] = {}
        for symbol in sorted(symbols, key=lambda it: (not it[0].isidentifier(), it)):
            self.names[symbol] = identifier(symbol[0], set(self.names.values()))
        self.order = sorted(self.names, key=lambda it: (it[1], it[0]))
        for label, arity in self._definitions:
            spoken = label.replace("|", " given ") if label.count("|") == 1 else label
            self.names[label, arity] = identifier(unicodedata.normalize("NFKC", spoken), set(self.names.values()))

    def universal(self, formula: Node) -> str:
        groups = itertools.groupby(self.order, key=lambda it: it[1])
        binders = [f"({' '.join(self.names[it] for it in group)} : {function_type(arity)})" for arity, group in groups]
        heading = [f"  forall {' '.join(binders)},"] * bool(binders)
        return "\n".join([*heading, *self._defined(formula), self._block(formula, (), _BINDER, 2, broken=True)])

    def at(self, values: Mapping[Symbol, Node], formula: Node) -> str:
        lets = [self._let(it, values[it]) for it in self.order]
        return "\n".join([*lets, *self._defined(formula), self._block(formula, (), _BINDER, 2)])

    def _defined(self, formula: Node) -> list[str]:
        needed = set(formula.free)
        for symbol, definition in reversed(list(self._definitions.items())):
            if symbol in needed:
                needed |= definition.free
        return [self._let(symbol, definition) for symbol, definition in self._definitions.items() if symbol in needed]

    def _let(self, symbol: Symbol, value: Node) -> str:
        name, label = self.names[symbol], symbol[0].rstrip("#")
        remark = f"  {comment(label)}\n" if symbol in self._definitions and label != name else ""
        return remark + _wrapped(f"  let {name} := {self._text(value, (), _BINDER)} in", 2)

    def _block(self, node: Node, bound: tuple[str, ...], level: int, indent: int, broken: bool = False) -> str:
        """On one line if it fits, and otherwise with a line for each part."""
        line = " " * indent + self._text(node, bound, level)
        has_parts = node.op == "forall" or (node.op in _JUNCTIONS and len(node.args) > 1)
        if len(line) > WIDTH and node.op in _SIGNS:
            left, right = (self._text(side, bound, _SUM) for side in node.args)
            text = f"{left}\n{' ' * indent}{_SIGNS[node.op]} {right}"
            lines = " " * indent + (f"({text})" if level < _COMPARISON else text)
            return "\n".join(_wrapped(line, indent) for line in lines.splitlines())
        if (len(line) <= WIDTH and not broken) or not has_parts or self._chain(node, bound):
            return _wrapped(line, indent)
        is_negation = node.op == "implies" and node.args[1] is FALSE
        own = _BINDER if node.op == "forall" else _NOT if is_negation else _JUNCTIONS[node.op][1]
        inner = indent + (own > level)
        if node.op == "forall":
            name, binder = self._binder(node, bound)
            text = f"{binder}\n{self._block(node.args[0], (*bound, name), _BINDER, inner + 2)}"
        elif is_negation:
            text = "~ " + self._block(node.args[0], bound, _CALL, inner + 2).lstrip()
        else:
            parts = [self._block(part, bound, level, inner) for part, level in self._operands(node, bound)]
            text = f" {_JUNCTIONS[node.op][0]}\n".join(parts).lstrip()
        return " " * indent + (f"({text})" if own > level else text)

    def _operands(self, node: Node, bound: tuple[str, ...]) -> list[tuple[Node, int]]:
        """Each with the loosest level that it may have. An "and" inside an "or" gets brackets too, for the eye."""
        if node.op == "implies":
            return [(node.args[0], _OR), (node.args[1], _ARROW)]
        if len(node.args) > 2 and self._chain(last := Node(node.op, node.args[-2:]), bound):
            return [(it, _NOT) for it in (*node.args[:-2], last)]
        return [(it, _NOT) for it in node.args]

    def _chain(self, node: Node, bound: tuple[str, ...]) -> str | None:
        if node.op != "and" or [it.op in ("le", "lt") for it in node.args] != [True, True]:
            return None
        first, second = node.args
        if first.args[1] is not second.args[0]:
            return None
        return f"{self._text(first, bound, _COMPARISON)} {_SIGNS[second.op]} {self._text(second.args[1], bound, _SUM)}"

    def _binder(self, node: Node, bound: tuple[str, ...], is_index: bool = True) -> tuple[str, str]:
        is_index = is_index and (node.op == "lambda" or range_of(node) is not None)
        letters = "fgh" if node.data else "kjilm" if is_index else "tuvws"
        taken = {*self.names.values(), *bound}
        name = next((it for it in letters if it not in taken), None) or identifier(letters[0], taken)
        return name, f"forall {name} : {function_type(node.data)}," if node.op == "forall" else f"fun {name} : R =>"

    def _text(self, node: Node, bound: tuple[str, ...], level: int, is_index: bool = True) -> str:
        text, own = self._bare(node, bound, is_index)
        return f"({text})" if own > level else text

    def _bare(self, node: Node, bound: tuple[str, ...], is_index: bool) -> tuple[str, int]:
        def text(part: Node, level: int) -> str:
            return self._text(part, bound, level, is_index=node.op == "sum")

        match node.op, node.args:
            case "number", _:
                fraction = node.data.q > 1
                return str(node.data).replace("/", " / "), _PRODUCT if fraction else _MINUS if node.data < 0 else _ATOM
            case "add", [first, *rest]:
                return " ".join([text(first, _SUM), *(self._summand(it, bound) for it in rest)]), _SUM
            case "mul" | "div", [first, *rest]:
                sign = " * " if node.op == "mul" else " / "
                return sign.join([text(first, _PRODUCT), *(text(it, _POWER) for it in rest)]), _PRODUCT
            case "neg", [x]:
                return f"- {text(x, _CALL)}", _MINUS
            case "pow", [x, y]:
                return self._power(x, y, bound)
            case "if", [test, then, otherwise]:
                return f"If {text(test, _ARROW)} then {text(then, _SUM)} else {text(otherwise, _BINDER)}", _BINDER
            case "lambda" | "forall", [body]:
                name, binder = self._binder(node, bound, is_index or node.op == "forall")
                return f"{binder} {self._text(body, (*bound, name), _BINDER)}", _BINDER
            case "le" | "lt" | "eq", [x, y]:
                return f"{text(x, _SUM)} {_SIGNS[node.op]} {text(y, _SUM)}", _COMPARISON
            case "implies", [denied, conclusion] if conclusion is FALSE:
                if denied.op == "eq":
                    return " <> ".join(text(side, _SUM) for side in denied.args), _COMPARISON
                return f"~ {text(denied, _CALL)}", _NOT
            case "and" | "or" | "implies", parts:
                sign, level, empty = _JUNCTIONS[node.op]
                if len(parts) < 2:
                    return self._bare(parts[0], bound, is_index) if parts else (empty, _ATOM)
                if chain := self._chain(node, bound):
                    return chain, _COMPARISON
                return f" {sign} ".join(text(*it) for it in self._operands(node, bound)), level
            case "var", args:
                head = self.names[node.data, len(args)]
            case "bound", _:
                head = bound[-1 - node.data]
            case _:
                head = FUNCTIONS.get(node.op, node.op)
        return " ".join([head, *(text(arg, _ATOM) for arg in node.args)]), _CALL if node.args else _ATOM

    def _summand(self, node: Node, bound: tuple[str, ...]) -> str:
        if node.op == "number" and node.data < 0:
            if self._abstract and node.data.q > 1:
                return f"+ negative_ratio {-node.data.p} {node.data.q}"
            node = -number(-node.data)
        sign, size = ("-", node.args[0]) if node.op == "neg" else ("+", node)
        return f"{sign} {self._text(size, bound, _PRODUCT)}"

    def _power(self, x: Node, exponent: Node, bound: tuple[str, ...]) -> tuple[str, int]:
        text, level = self._bare(x, bound, False)
        argument, base = (f"({text})" if level > loosest else text for loosest in (_ATOM, _CALL))
        if exponent.op == "number" and exponent.data == fmpq(1, 2):
            return f"sqrt {argument}", _CALL
        if exponent.op == "number" and exponent.data.q == 1 and 0 <= exponent.data <= _MAX_NATURAL_EXPONENT:
            return (
                (f"pow {argument} {exponent.data}%nat", _CALL)
                if self._abstract
                else (f"{base} ^ {exponent.data}", _POWER)
            )
        return f"{base} ** {self._text(exponent, bound, _CALL)}", _POWER


def _wrapped(line: str, indent: int) -> str:
    return textwrap.fill(
        line, WIDTH, subsequent_indent=" " * (indent + 4), break_long_words=False, break_on_hyphens=False
    )
