"""Reading a typed expression or statement. Python's parser builds the tree; nothing is ever executed."""

import ast
import itertools
import operator
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable

from verify.errors import InputError, Undecided
from verify.exact import balls, functions
from verify.exact.numbers import quoted
from verify.exact.terms import Junction, Relation, Statement, Term
from verify.limits import MAX_EXPONENT, MAX_EXPRESSION_LENGTH, MAX_NESTING

_FUNCTIONS: dict[str, Callable[..., Term]] = {
    "log": functions.log,
    "ln": functions.log,
    "log2": lambda x: functions.log(x) / functions.log(2),
    "log10": lambda x: functions.log(x) / functions.log(10),
    "exp": functions.exp,
    "sqrt": functions.sqrt,
    "abs": abs,
    "min": functions.minimum,
    "max": functions.maximum,
}
_ALSO_VARIABLES = ("log2", "log10")
_CONSTANTS = {"pi": functions.PI, "π": functions.PI, "inf": functions.number("inf")}
_OPERATORS = {ast.Mult: operator.mul, ast.Div: operator.truediv, ast.Pow: operator.pow}
_RELATIONS = {ast.Eq: "==", ast.NotEq: "!=", ast.LtE: "<=", ast.Lt: "<", ast.GtE: ">=", ast.Gt: ">"}
_SPELLINGS = str.maketrans({"^": "**", "−": "-", "·": "*", "×": "*", "≤": "<=", "≥": ">=", "≠": "!=", "∞": "inf"})
_WORD = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|[^\W\d]\w*")
_ALLOWED = "numbers, variables, + - * / ^, log, ln, log2, log10, exp, sqrt, abs, min, max and pi"


def parse_expression(text: str, euler: Collection[str] = ()) -> Term:
    """The names in `euler` stand for Euler's number."""
    reader = _Reader(text, euler)
    return reader.term(reader.tree, 0)


def used_as_euler(terms: Iterable[Term]) -> set[str]:
    """Which of the variables e and E is raised to a variable power."""
    powers = [node.args for term in terms for node in term.nodes() if node.op == "pow"]
    bases = {base.data for base, power in powers if base.op == "variable" and set(power.variables()) - {base.data}}
    return bases & {"e", "E"}


def parse_statement(text: str, euler: Collection[str] = ()) -> Statement:
    """A comparison such as `x <= y`, or a chain such as `0 < p < 1`."""
    reader = _Reader(text, euler)
    tree = reader.tree
    if not isinstance(tree, ast.Compare) or not all(type(op) in _RELATIONS for op in tree.ops):
        raise reader.error("a statement compares expressions with ==, <=, <, >= or >")
    sides = [reader.term(side, 0) for side in (tree.left, *tree.comparators)]
    pairs = zip(tree.ops, itertools.pairwise(sides), strict=True)
    relations = tuple(Relation(left, _RELATIONS[type(op)], right) for op, (left, right) in pairs)
    return relations[0] if len(relations) == 1 else Junction("and", relations)


class _Reader:
    def __init__(self, text: str, euler: Collection[str]) -> None:
        self.text, self.euler = text, euler
        if len(text) > MAX_EXPRESSION_LENGTH:
            raise self.error(f"an expression may have at most {MAX_EXPRESSION_LENGTH:,} characters")
        text = self.without_bars(self.without_superscripts(text))
        if max(itertools.accumulate((c == "(") - (c == ")") for c in text), default=0) > MAX_NESTING:
            raise self.too_deep()
        # Python sees only placeholders, so `lambda` is a plain variable and 0.1 never becomes a float.
        self.words: list[str] = []
        source = " ".join(_WORD.sub(self.placeholder, text.translate(_SPELLINGS)).split())
        if stray := re.search(r"[^w0-9+\-*/(),<>=! ]", source):
            raise self.error(f"{stray[0]!r} is not allowed; use {_ALLOWED}")
        try:
            self.tree = ast.parse(source, mode="eval").body
        except SyntaxError:
            raise self.error(_syntax_hint(source)) from None
        except (RecursionError, MemoryError):
            raise self.too_deep() from None

    def without_superscripts(self, text: str) -> str:
        """eˣ as e^(x)."""
        marks = "".join("↑" if unicodedata.decomposition(c).startswith("<super>") else c for c in text)
        if re.search(r"↑\s*(\^|\*\*)|↑\s+↑", marks) or re.search("[²³]{2}", text):
            raise self.error("write this power with ^ and brackets, as in x^23 or (x^2)^3")
        for run in reversed(list(re.finditer("↑+", marks))):
            exponent = unicodedata.normalize("NFKC", text[run.start() : run.end()])
            text = f"{text[: run.start()]}^({exponent}){text[run.end() :]}"
        return text

    def without_bars(self, text: str) -> str:
        """|x| as abs(x). A bar closes if it follows an operand, and otherwise opens."""
        spelt: list[str] = []
        opened: list[str] = []
        after_operand = False
        for character in text:
            closes = character == ")" or (character == "|" and after_operand)
            if closes and (opened[-1:] == ["|"]) != (character == "|"):
                raise self.error("its bars | | do not match; write a product with *, as in 2*|x|")
            if closes:
                del opened[-1:]
            elif character in "(|":
                opened.append(character)
            spelt.append(character if character != "|" else ")" if closes else " abs(")
            if not character.isspace():
                after_operand = closes or character.isalnum() or character in "._∞"
        return "".join(spelt)

    def placeholder(self, match: re.Match[str]) -> str:
        self.words.append(match[0])
        return f" w{len(self.words) - 1} "

    def error(self, cause: str) -> InputError:
        return InputError(f"cannot read {quoted(self.text)}: {cause}")

    def too_deep(self) -> InputError:
        return self.error(f"an expression may be nested at most {MAX_NESTING} deep")

    def term(self, node: ast.expr, depth: int) -> Term:
        if depth > MAX_NESTING:
            raise self.too_deep()
        match node:
            case ast.Name(id=name):
                return self.leaf(self.words[int(name[1:])])
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return -self.term(operand, depth + 1)
            case ast.UnaryOp(op=ast.UAdd(), operand=operand):
                return self.term(operand, depth + 1)
            case ast.BinOp(op=ast.Add() | ast.Sub()):
                return self.sum(node, depth)
            case ast.BinOp(left=ast.Name(id=name), op=ast.Pow()) if self.words[int(name[1:])] in self.euler:
                return self.applied(functions.exp, [node.right], depth)
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                return self.applied(_OPERATORS[type(op)], [left, right], depth)
            case ast.Call(func=ast.Name(id=name), args=args, keywords=[]):
                return self.applied(self.function(self.words[int(name[1:])], len(args)), args, depth)
            case ast.Call():
                raise self.error("write a product with *, as in 2*(r-1)")
            case ast.Tuple():
                raise self.error("a comma separates only the arguments of min and max; decimals take a point")
        raise self.error(f"an expression may use only {_ALLOWED}")

    def leaf(self, word: str) -> Term:
        if word[0] in "0123456789.":
            return functions.number(word)
        if word in self.euler:
            return functions.exp(1)
        if word in _FUNCTIONS and word not in _ALSO_VARIABLES:
            raise self.error(f"{word} needs an argument in brackets")
        if not word.isidentifier():
            raise self.error(f"{quoted(word)} is not a name")
        return _CONSTANTS[word] if word in _CONSTANTS else functions.variable(word)

    def function(self, name: str, arity: int) -> Callable[..., Term]:
        if name[0] in "0123456789.":
            raise self.error("write a product with *, as in 2*(r-1)")
        if name not in _FUNCTIONS:
            raise self.error(f"{quoted(name)} is not a function; use {_ALLOWED}")
        if (arity < 2) if name in ("min", "max") else (arity != 1):
            raise self.error(f"{name} takes {'two or more arguments' if name in ('min', 'max') else 'one argument'}")
        return _FUNCTIONS[name]

    def sum(self, node: ast.expr, depth: int) -> Term:
        # A long sum is flat on paper, though Python's tree of it is deep.
        parts = []
        while isinstance(node, ast.BinOp) and isinstance(node.op, (ast.Add, ast.Sub)):
            part = self.term(node.right, depth + 1)
            parts.append(-part if isinstance(node.op, ast.Sub) else part)
            node = node.left
        return functions.total([self.term(node, depth + 1), *reversed(parts)])

    def applied(self, function: Callable[..., Term], nodes: list[ast.expr], depth: int) -> Term:
        arguments = [self.term(node, depth + 1) for node in nodes]
        try:
            term = function(*arguments)
        except (InputError, Undecided) as error:
            raise self.error(str(error)) from None
        if term.closed and not term.infinite and _out_of_range(term):
            raise self.error(f"a number in it is past the limit of 1e±{MAX_EXPONENT}")
        return term


def _out_of_range(term: Term) -> bool:
    with balls.precision(128 + 4 * MAX_EXPONENT * (term.op in ("exp", "pow") and term.exact is None)):
        size, largest = abs(term.ball()), balls.ball(10) ** (MAX_EXPONENT + 1)
        return bool(size > largest or 0 < size < 1 / largest or (term.op in ("exp", "pow") and not size.is_finite()))


def _syntax_hint(source: str) -> str:
    if not source:
        return "it is empty"
    if source.count("(") != source.count(")"):
        return "its brackets do not match"
    if re.search(r"(?<![<>=!])=(?![=<>])", source):
        return "write an equality with =="
    if re.search(r"[\d)] w", source):
        return "an operator is missing; write a product with *, as in 2*r"
    return "an operator is out of place"
