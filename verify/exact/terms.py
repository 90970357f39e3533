"""Terms: real expressions kept as they were written, and the statements that compare them.

Sympy turns x/x into 1 on sight, and so forgets where a formula is undefined. A term never simplifies. A term without
variables is *closed*. It is always defined, since building an undefined one raises `Undefined`; it knows its value
exactly if that is plainly rational or infinite, and it can be enclosed at any precision.
"""

from __future__ import annotations

import numbers
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NoReturn, TypeAlias, TypeVar

from flint import arb, ctx

from verify.errors import InputError, Undecided
from verify.exact import balls, folding
from verify.exact.caveats import Caveat, RoundedFloat
from verify.exact.numbers import Extended, extended, looks_rounded
from verify.kernel.syntax import negation
from verify.limits import MAX_EXTRA_BITS

Operand: TypeAlias = "Term | Fraction | int | float | str"
T = TypeVar("T")

_FIRST_BITS = 256
_TIE_BITS = 1024
_VETO_BITS = 1 << 14


class Term:
    """A node of an expression.

    `op` is one of number, variable, pi, computed, named, cases, add, neg, mul, div, pow, log, exp, abs, min, max and
    lambertw. `data` is a variable's name, a computed value's callable, a named term's `Name`, or the conditions of
    cases. `exact` is the value where it is known to be rational or infinite. `caveats` are its own and its parts'.
    One more `op`, tree, is for what only the kernel can hold; its `data` builds that from the arguments' trees.
    """

    __slots__ = ("_ball", "_bits", "args", "caveats", "closed", "data", "exact", "op")
    __array_ufunc__ = None  # so that a numpy scalar on the left defers to our operators

    def __init__(
        self,
        op: str,
        args: tuple[Term, ...] = (),
        data: Any = None,
        exact: Extended | None = None,
        caveats: frozenset[Caveat] = frozenset(),
    ) -> None:
        self.op, self.args, self.data = op, args, data
        for part in (*args, *data.arguments) if op == "named" else args:
            if part.caveats:
                caveats |= part.caveats
        if op == "cases":
            caveats = caveats.union(*(side.caveats for test in data for side in test.terms()))
        self.caveats: frozenset[Caveat] = caveats
        self.closed: bool = op not in ("variable", "cases", "tree") and all(arg.closed for arg in args)
        self.exact: Extended | None = folding.fold(op, args) if args and self.closed else exact
        self._ball, self._bits = balls.NAN, 0

    @property
    def infinite(self) -> bool:
        return isinstance(self.exact, float)

    def with_caveats(self, caveats: frozenset[Caveat]) -> Term:
        return Term(self.op, self.args, self.data, self.exact, self.caveats | caveats) if caveats else self

    def ball(self) -> arb:
        """An enclosure of a closed term, at the working precision or better."""
        self._require_closed()
        bits, stack = ctx.prec, [self]
        while stack:
            node = stack[-1]
            if node._bits < bits:
                if node.exact is None and (pending := [arg for arg in node.args if arg._bits < bits]):
                    stack += pending
                    continue
                node._ball, node._bits = folding.enclose_node(node, [arg._ball for arg in node.args]), bits
            stack.pop()
        return self._ball

    def refinements(self, first_bits: int, last_bits: int) -> Iterator[tuple[int, arb]]:
        """Enclosures at doubling precision, until `last_bits` or until more bits stop helping."""
        bits, previous = first_bits, balls.NAN
        while True:
            with balls.precision(bits):
                reused = self._bits > bits
                enclosure = self.ball()
                stalled = not reused and previous.is_finite() and 2 * enclosure.rad() > previous.rad() > 0
            yield bits, enclosure
            if bits >= last_bits or (stalled and self.rests_on_computed()):
                return
            bits, previous = min(2 * max(bits, self._bits), last_bits), enclosure

    def sign(self, max_bits: int = MAX_EXTRA_BITS) -> int:
        """−1, 0 or 1, rigorously. Zero is only ever found exactly. Raises `Undecided` if the sign stays unknown."""
        if self.exact is not None:
            return (self.exact > 0) - (self.exact < 0)
        tie_tried = False
        for bits, enclosure in self.refinements(_FIRST_BITS, max_bits):
            if (found := balls.sign(enclosure)) is not None:
                return found
            if not tie_tried and bits >= min(_TIE_BITS, max_bits):
                tie_tried = True
                if self.vanishes():
                    return 0
        raise Undecided("a value could not be told from zero")

    def vanishes(self) -> bool:
        """Whether the term is shown, symbolically, to be zero wherever it is defined."""
        from verify.exact.identities import term_vanishes  # sympy loads only when a tie needs it

        if self.closed and not self.rests_on_computed():
            # Sympy takes the signs of constants from floats, and can be wrong about a tiny one. Arb has a veto.
            with balls.precision(_VETO_BITS):
                if balls.sign(self.ball()):
                    return False
        with balls.PRECISION_LOCK:
            return term_vanishes(self)

    def nodes(self, *, inside_names: bool = True) -> Iterator[Term]:
        """Each distinct node once, arguments first, the conditions of cases included."""
        seen: set[int] = set()
        stack: list[tuple[Term, bool]] = [(self, False)]
        while stack:
            node, expanded = stack.pop()
            if expanded:
                yield node
            elif id(node) not in seen:
                seen.add(id(node))
                conditions = [side for test in node.data for side in test.terms()] if node.op == "cases" else []
                children = [*conditions, *node.args] if inside_names or node.op != "named" else []
                stack += [(node, True), *((child, False) for child in reversed(children))]

    def reduce(self, combine: Callable[[Term, Callable[[Term], T]], T], *, inside_names: bool = True) -> T:
        """Fold from the leaves up, without recursion: `combine(node, result_of)` may look up any node below."""
        results: dict[int, T] = {}
        for node in self.nodes(inside_names=inside_names):
            results[id(node)] = combine(node, lambda child: results[id(child)])
        return results[id(self)]

    def variables(self) -> list[str]:
        return list(dict.fromkeys(node.data for node in self.nodes() if node.op == "variable"))

    def rests_on_computed(self) -> bool:
        return any(node.op == "computed" for node in self.nodes())

    def _require_closed(self) -> None:
        if not self.closed:
            raise Undecided(f"the value depends on {', '.join(self.variables())}")

    def __add__(self, other: Operand) -> Term:
        return Term("add", (self, as_term(other)))

    def __radd__(self, other: Operand) -> Term:
        # The built-in `sum` starts from 0, which nobody wrote.
        return self if type(other) is int and other == 0 else as_term(other) + self

    def __neg__(self) -> Term:
        return Term("neg", (self,))

    def __sub__(self, other: Operand) -> Term:
        return self + -as_term(other)

    def __rsub__(self, other: Operand) -> Term:
        return as_term(other) - self

    def __mul__(self, other: Operand) -> Term:
        return Term("mul", (self, as_term(other)))

    def __rmul__(self, other: Operand) -> Term:
        return as_term(other) * self

    def __truediv__(self, other: Operand) -> Term:
        return Term("div", (self, as_term(other)))

    def __rtruediv__(self, other: Operand) -> Term:
        return as_term(other) / self

    def __pow__(self, other: Operand) -> Term:
        return Term("pow", (self, as_term(other)))

    def __rpow__(self, other: Operand) -> Term:
        return as_term(other) ** self

    def __abs__(self) -> Term:
        return Term("abs", (self,))

    def __eq__(self, other: Operand) -> Relation:  # type: ignore[override]
        return Relation(self, "==", as_term(other))

    def __ne__(self, other: Operand) -> Relation:  # type: ignore[override]
        return Relation(self, "!=", as_term(other))

    def __le__(self, other: Operand) -> Relation:
        return Relation(self, "<=", as_term(other))

    def __lt__(self, other: Operand) -> Relation:
        return Relation(self, "<", as_term(other))

    def __ge__(self, other: Operand) -> Relation:
        return Relation(self, ">=", as_term(other))

    def __gt__(self, other: Operand) -> Relation:
        return Relation(self, ">", as_term(other))

    def __bool__(self) -> bool:
        return self.sign() != 0

    # A lookup by identity would tell a variable from its values, and let a proof take a branch that they do not.
    __hash__ = None  # type: ignore[assignment]

    def __float__(self) -> NoReturn:
        raise InputError("a float would lose exactness: use log, exp and sqrt from verify, or enclose(term)")

    def __reduce__(self) -> tuple[Any, ...]:
        # Without the cached ball, which does not pickle.
        return Term, (self.op, self.args, self.data, self.exact, self.caveats)

    def __repr__(self) -> str:
        from verify.exact.printing import text

        return text(self)

    def _sympy_(self) -> Any:
        from verify.exact.symbolic import sympified

        return sympified(self)

    def _repr_latex_(self) -> str:
        from verify.exact.printing import latex

        return f"${latex(self)}$"


@dataclass(frozen=True, eq=False)
class Name:
    """How a named term prints: its label, applied to `arguments` if there are any."""

    text: str
    latex: str | None
    arguments: tuple[Term, ...]


def as_term(value: Operand) -> Term:
    if isinstance(value, Term):
        return value
    if type(value) in (int, Fraction):
        return Term("number", exact=Fraction(value))
    if hasattr(value, "term"):
        return value.term()
    if isinstance(value, bool) or not isinstance(value, (numbers.Real, str)):
        raise InputError(f"expected a number or a term, not {type(value).__name__}")
    refuse_rounded(value)
    return Term("number", exact=extended(value))


def refuse_rounded(value: object) -> None:
    if looks_rounded(value):
        raise InputError(RoundedFloat(str(value)).complaint)


# The signs of left − right at which each relation holds.
HOLDS_AT = {"==": {0}, "!=": {-1, 1}, "<=": {-1, 0}, "<": {-1}, ">=": {0, 1}, ">": {1}}


class Statement:
    """A relation, or relations joined by `&` and `|`. Using one as a bool decides it rigorously, or raises."""

    def relations(self) -> Sequence[Relation]:
        raise NotImplementedError

    def map(self, change: Callable[[Relation], Statement]) -> Statement:
        """The same connectives over changed relations."""
        raise NotImplementedError

    def terms(self) -> list[Term]:
        return [side for relation in self.relations() for side in (relation.left, relation.right)]

    def variables(self) -> list[str]:
        return list(dict.fromkeys(name for side in self.terms() for name in side.variables()))

    def __and__(self, other: Statement) -> Statement:
        return Junction("and", (self, other))

    def __or__(self, other: Statement) -> Statement:
        return Junction("or", (self, other))

    def __invert__(self) -> Statement:
        raise NotImplementedError

    def __repr__(self) -> str:
        from verify.exact.printing import text

        return text(self)


@dataclass(frozen=True, eq=False, repr=False)
class Relation(Statement):
    left: Term
    op: str
    right: Term

    def relations(self) -> Sequence[Relation]:
        return [self]

    def map(self, change: Callable[[Relation], Statement]) -> Statement:
        return change(self)

    def difference(self) -> Term:
        """left − right, which is zero between equal infinities."""
        if self.left.infinite and self.left.exact == self.right.exact:
            return as_term(0)
        return self.left - self.right

    def __invert__(self) -> Relation:
        opposite = next(op for op, signs in HOLDS_AT.items() if signs == {-1, 0, 1} - HOLDS_AT[self.op])
        return Relation(self.left, opposite, self.right)

    def __bool__(self) -> bool:
        left, right = self.left.exact, self.right.exact
        sign = (
            self.difference().sign()
            if left is None or right is None
            else 0
            if left == right
            else 2 * (left > right) - 1
        )
        return sign in HOLDS_AT[self.op]


@dataclass(frozen=True, eq=False, repr=False)
class Junction(Statement):
    op: str  # "and" or "or"
    parts: tuple[Statement, ...]

    def __post_init__(self) -> None:
        if not self.parts:
            raise InputError("a statement needs at least one relation")
        for part in self.parts:
            if not isinstance(part, Statement):
                raise InputError(f"expected a relation between terms, not {type(part).__name__}; see verify.number")

    def relations(self) -> Sequence[Relation]:
        return [relation for part in self.parts for relation in part.relations()]

    def map(self, change: Callable[[Relation], Statement]) -> Statement:
        return Junction(self.op, tuple(part.map(change) for part in self.parts))

    def __invert__(self) -> Junction:
        return Junction("or" if self.op == "and" else "and", tuple(~part for part in self.parts))

    def __bool__(self) -> bool:
        return all(self.parts) if self.op == "and" else any(self.parts)


@dataclass(frozen=True, eq=False, repr=False)
class Compound(Statement):
    """A statement that only the kernel can hold, such as "for all". `build` makes it from the trees of the parts."""

    op = "compound"
    build: Callable[..., Any]
    parts: tuple[Term | Statement, ...]

    def relations(self) -> Sequence[Relation]:
        return [relation for part in self.parts if isinstance(part, Statement) for relation in part.relations()]

    def terms(self) -> list[Term]:
        return [term for part in self.parts for term in (part.terms() if isinstance(part, Statement) else [part])]

    def map(self, change: Callable[[Relation], Statement]) -> Statement:
        return Compound(self.build, tuple(it.map(change) if isinstance(it, Statement) else it for it in self.parts))

    def __invert__(self) -> Statement:
        return Compound(negation, (self,))

    def __bool__(self) -> bool:
        raise Undecided("a statement about symbols has no truth value to branch on")
