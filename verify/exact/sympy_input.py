"""A user's sympy expressions and relations, put into the statement language. Sympy is loaded only if they loaded it."""

import itertools
import re
import sys
from collections.abc import Iterable
from typing import Any

from verify.errors import InputError
from verify.exact.numbers import rational
from verify.exact.terms import refuse_rounded
from verify.kernel.syntax import INF, PI, Node, Rejected, integer, make, number, total, var
from verify.notation import definitions
from verify.notation.latex_in import is_latex
from verify.notation.literals import quoted
from verify.notation.printing import text
from verify.notation.reading import Reading, read_statement
from verify.notation.shapes import joined
from verify.notation.tokens import is_name
from verify.notation.vocabulary import FUNCTIONS, NEVER_VARIABLES, Generators

_DOUBLE_BITS = 53
_RELATIONS = {"==": "eq", "!=": "ne", "<=": "le", "<": "lt", ">=": "ge", ">": "gt"}
_JOINED = {"Add": "add", "Min": "min", "Max": "max", "And": "and", "Or": "or"}
_CONSTANTS = {"Pi": PI, "Exp1": definitions.exp(1), "Infinity": INF, "NegativeInfinity": -INF}
_SPELLINGS = {"Abs": "abs", "ceiling": "ceil"}
_SIGNS = {"positive": "gt", "nonnegative": "ge", "negative": "lt", "nonpositive": "le", "nonzero": "ne", "zero": "eq"}
_OF_EVERY_REAL = ("commutative", "real", "finite", "complex", "extended_real")


def is_sympy(value: object) -> bool:
    return (sympy := sys.modules.get("sympy")) is not None and isinstance(value, sympy.Basic)


def read_any(
    statement: object,
    where: Iterable[object] = (),
    define: str | Iterable[str] = (),
    unit: str = "nats",
    generators: Generators | None = None,
) -> Reading:
    """As `read_statement`, but the statement and each hypothesis may be a sympy relation.

    Every symbol is a real variable, even one called e, and its assumptions are hypotheses.
    """
    given = [where] if isinstance(where, str) or is_sympy(where) else list(where)
    define, translation = [define] if isinstance(define, str) else list(define), _Translation()
    goal, *hypotheses = (translation.typed(it, "f") for it in (statement, *given))
    if any(map(is_sympy, (statement, *given))) and is_latex(*map(str, (goal, *hypotheses, *define))):
        raise InputError("sympy cannot be mixed with LaTeX, in which a name such as ab is a product; use plain text")
    assumed = [text(it) for name, symbol in translation.symbols.items() for it in _assumptions(var(name), symbol)]
    return read_statement(goal, [*assumed, *hypotheses], define, unit, generators, variables=translation.symbols)


def typed_function(expression: Any, parameter: str) -> str:
    """An expression in one symbol, whatever its name, as text in the parameter."""
    symbols = expression.free_symbols
    return _Translation(dict.fromkeys(symbols, parameter) if len(symbols) == 1 else {}).typed(expression, "t")


class _Translation:
    def __init__(self, renamed: dict[Any, str] | None = None) -> None:
        self.renamed = renamed or {}
        self.symbols: dict[str, Any] = {}  # the free ones
        self.indices: dict[Any, Node] = {}
        self.serial = itertools.count()

    def typed(self, item: Any, sort: str) -> str:
        if isinstance(item, bool) or type(item).__name__ in ("BooleanTrue", "BooleanFalse"):
            raise InputError(
                f"this is already {item}, so there is nothing to check; write Eq(a, b) for an equation, "
                "and Le(a, b, evaluate=False) to keep sympy from deciding a relation"
            )
        if not is_sympy(item):
            return item
        try:
            node = self.tree(item)
        except (Rejected, RecursionError):
            raise InputError("the sympy expression is ill-formed, too large, or nested too deeply") from None
        if node.sort != sort:
            raise InputError(f"{quoted(str(item))} is not {'a relation' if sort == 'f' else 'an expression'}")
        return text(node, typed=True)

    def tree(self, item: Any) -> Node:
        kind = type(item).__name__
        if item.is_Symbol:
            return self.indices.get(item) or self.variable(item)
        if item.is_Rational or item.is_Float:
            return _number(item)
        if kind in _CONSTANTS:
            return _CONSTANTS[kind]
        if item.is_Mul or item.is_Pow:
            return self.product(item)
        if item.is_Relational:
            return make(_RELATIONS[item.rel_op], self.tree(item.lhs), self.tree(item.rhs))
        if kind == "Sum":
            return self.series(item.function, item.limits)
        if kind in _JOINED and _is_sympys_own(item):
            return joined(_JOINED[kind], map(self.tree, item.args))
        if (build := FUNCTIONS.get((_SPELLINGS.get(kind, kind), len(item.args)))) and _is_sympys_own(item):
            return build(*map(self.tree, item.args))
        raise InputError(f"{quoted(str(item))} has no counterpart in the statement language")

    def variable(self, symbol: Any) -> Node:
        name = self.renamed.get(symbol) or re.sub(r"[\\{}]", "", symbol.name)
        if not is_name(name) or name in (*NEVER_VARIABLES, "pi", "inf"):
            raise InputError(f"a symbol cannot be called {quoted(symbol.name)}; choose another name")
        if self.symbols.setdefault(name, symbol) != symbol:
            raise InputError(f"two different symbols are called {name}; check that they have the same assumptions")
        return var(name)

    def product(self, item: Any) -> Node:
        factors = list(item.args) if item.is_Mul else [item]
        if factors[0].is_Rational and factors[0] < 0:
            return -self.quotient([-factors[0], *factors[1:]])
        return self.quotient(factors)

    def quotient(self, factors: list[Any]) -> Node:
        above, below = [], []
        for factor in factors:
            if not factor.is_Pow:
                above += [self.tree(factor)] * (factor != 1)
            elif factor.exp.is_Rational and factor.exp < 0:
                base = self.tree(factor.base)
                below.append(base if factor.exp == -1 else base ** self.tree(-factor.exp))
            else:
                above.append(self.tree(factor.base) ** self.tree(factor.exp))
        top = joined("mul", above or [number(1)])
        return top / joined("mul", below) if below else top

    def series(self, body: Any, limits: tuple[Any, ...]) -> Node:
        if not limits:
            return self.tree(body)
        (symbol, low, high), outer = limits[-1], self.indices
        ends, index = (self.tree(low), self.tree(high)), var(f"index#{next(self.serial)}")
        self.indices = outer | {symbol: index}
        summand = self.series(body, limits[:-1])
        self.indices = outer
        return total(index, *ends, summand)


def _is_sympys_own(item: Any) -> bool:
    """Not a user's `Function("sin")`, which has the same name."""
    return getattr(sys.modules["sympy"], type(item).__name__, None) is type(item)


def _number(item: Any) -> Node:
    value = (
        float(item)
        if item.is_Float and item._prec <= _DOUBLE_BITS and float(item) == item._to_mpmath(item._prec)
        else item
    )
    if isinstance(value, float):
        refuse_rounded(value)
    exact = rational(value)
    return -number(-exact) if exact < 0 else number(exact)


def _assumptions(variable: Node, symbol: Any) -> list[Node]:
    found = []
    for fact, holds in symbol._assumptions_orig.items():
        if holds and fact in _SIGNS:
            found.append(make(_SIGNS[fact], variable, 0))
        elif holds and fact in ("integer", "even", "odd"):
            found += [
                integer(variable),
                *{"even": [integer(variable / 2)], "odd": [integer((variable - 1) / 2)]}.get(fact, []),
            ]
        elif holds is not None and not (holds and fact in _OF_EVERY_REAL):
            raise InputError(f"the assumption {fact}={holds} on {symbol} has no counterpart; state it as a hypothesis")
    return found
