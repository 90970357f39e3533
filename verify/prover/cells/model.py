"""Cells, and the facts that are known on them.

A cell gives each variable in turn an open interval or a single value, by formulas in the variables before it. So it
is connected and not empty, and a continuous function without a zero on it has one sign there.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Literal, TypeAlias

from flint import arb, ctx

from verify.errors import Undecided, Undefined
from verify.exact import balls
from verify.exact.functions import number, substitute, variable
from verify.exact.terms import Statement, Term
from verify.prover.budget import Budget
from verify.prover.cells.formulas import Formula
from verify.prover.cells.polynomials import CONSTANT_LEVEL, Atom, Kind, Polynomial
from verify.prover.rationals import bounds_of, plain_between

# The only floats are the two infinities.
Value: TypeAlias = Formula | float
Show: TypeAlias = Callable[[Value | Polynomial], str]
# It says why a sign holds, and is called only if the fact ends up in a proof.
Reason: TypeAlias = Callable[[Show], str] | None
Finding: TypeAlias = tuple[int, Reason]

_FIRST_BITS = 96
_MAX_DEPTH = 40


@dataclass(eq=False)
class Fact:
    sign: int
    cell: Cell
    reason: Reason
    premises: Sequence[Fact] = ()


class Split(Exception):
    """The question has no one answer on this cell: ask it on each of its parts, below, at and above a cut."""

    def __init__(self, cell: Cell, cut: Formula) -> None:
        self.cell, self.cut = cell, cut
        self.parts = cell.part(upper=cut), cell.part(lower=cut, upper=cut, shape="point"), cell.part(lower=cut)


class Respell(Exception):
    """A finer root or exponential has replaced an atom, so formulas must be built again."""


@dataclass
class Workspace:
    """What the cells of one proof share. `find_sign` is given an irreducible polynomial and the cell of its level."""

    budget: Budget
    max_bits: int
    find_sign: Callable[[Polynomial, Cell], Finding]
    atoms: dict[Hashable, Atom] = field(default_factory=dict)
    units: dict[Hashable, list[Fraction]] = field(default_factory=dict)
    enclosed_zeros: dict[Formula, Formula] = field(default_factory=dict)  # each with its function
    isolated: dict[Hashable, list[tuple[Fraction, Fraction]]] = field(default_factory=dict)
    used: list[list[Fact]] = field(default_factory=lambda: [[]])

    def leaf(self, key: Hashable, term: Term, level: int = CONSTANT_LEVEL) -> Atom:
        kind: Kind = "constant" if level == CONSTANT_LEVEL else "variable"
        return self.atoms.setdefault((kind, key), Atom(kind, len(self.atoms), level, self.budget, term))

    def applied(self, kind: Kind, argument: Formula, order: int = 1) -> Formula:
        atom = Atom(kind, len(self.atoms), argument.level, self.budget, None, argument, order)
        return Formula.of(self.atoms.setdefault((kind, argument, order), atom))

    @contextmanager
    def recording(self, facts: list[Fact]) -> Iterator[list[Fact]]:
        """Add to the list the facts that the block uses."""
        if len(self.used) > _MAX_DEPTH:
            raise Undecided("the argument grew too deep")
        self.used.append(facts)
        try:
            yield self.used[-1]
        finally:
            self.used.pop()

    def precisions(self, last_bits: int | None = None) -> Iterator[int]:
        bits, last_bits = _FIRST_BITS, last_bits or self.max_bits
        while bits < 2 * last_bits:
            self.budget.spend(bits // 256)
            yield bits
            bits *= 3


@dataclass(eq=False)
class Cell:
    """The range of one variable, over the `base` cell of those before it. The first base has no variable.

    In a `germ` the variable is large enough, for each point of the base; that is where limits are taken.
    """

    workspace: Workspace
    _base: Cell | None = None
    level: int = CONSTANT_LEVEL
    name: str = ""
    lower: Value = -math.inf
    upper: Value = math.inf
    shape: Literal["interval", "point", "germ"] = "interval"
    facts: dict[Polynomial, Fact] = field(default_factory=dict)
    obstacles: dict[Polynomial, Split | Undecided] = field(default_factory=dict, init=False)
    limits: dict[Formula, Value] = field(default_factory=dict, init=False)
    _germ: Cell | None = field(default=None, init=False)
    _balls: dict[int, dict[Atom, arb]] = field(default_factory=dict, init=False)

    @property
    def base(self) -> Cell:
        assert self._base is not None
        return self._base

    @cached_property
    def variable(self) -> Atom:
        return self.workspace.leaf(self.name, variable(self.name), self.level)

    def chain(self) -> list[Cell]:
        """The cells of each variable up to this one."""
        return [] if self._base is None else [*self._base.chain(), self]

    def at(self, level: int) -> Cell:
        cell = self
        while cell.level > level:
            cell = cell.base
        return cell

    def extended(self, name: str, shape: Literal["interval", "germ"] = "interval") -> Cell:
        return Cell(self.workspace, self, self.level + 1, name, shape=shape)

    @property
    def germ(self) -> Cell:
        if self.base._germ is None:
            self.base._germ = self.base.extended(self.name, "germ")
        return self.base._germ

    def part(self, **changes: object) -> Cell:
        """A subset, which inherits what is known."""
        return replace(self, facts=dict(self.facts), **changes)  # type: ignore[arg-type]

    def parts(self, split: Split) -> list[Cell]:
        if self is split.cell:
            return list(split.parts)
        return [self.part(_base=base) for base in self.base.parts(split)]

    def sign(self, value: Value) -> int:
        """The one sign of a formula on the cell. Raises `Split` or `Undecided` if none is found."""
        return self._sign(value, lambda factor, power: False)

    def weak_sign(self, value: Formula) -> int:
        """As `sign`, but the formula may also touch zero."""
        return self._sign(value, lambda factor, power: power % 2 == 0)

    def sign_between_zeros(self, value: Formula) -> int:
        """As `sign`, but the formula may be zero at finitely many values of the last variable, over each base point."""

        def isolated(factor: Polynomial, power: int) -> bool:
            if power % 2 or [atom for atom in factor.atoms if atom.level == self.level] != [self.variable]:
                return False
            return any(part.rational is not None for part in factor.coefficients(self.variable).values())

        return self._sign(value, isolated)

    def sign_if_known(self, value: Formula) -> int | None:
        """The sign, if it can be found without a split."""
        try:
            return self.sign(value)
        except (Split, Undecided):
            return None

    def _sign(self, value: Value, skip: Callable[[Polynomial, int], bool]) -> int:
        if isinstance(value, float):
            return 1 if value > 0 else -1
        sign = (value.content > 0) - (value.content < 0)
        for factor, power in sorted(value.factors, key=lambda pair: (pair[0].level, len(pair[0]))):
            if sign and (power > 0 or power % 2) and not skip(factor, power):
                sign *= self.at(factor.level)._factor_sign(factor) ** abs(power)
        return sign

    def _factor_sign(self, factor: Polynomial) -> int:
        self.workspace.budget.spend()
        if factor not in self.facts:
            if factor in self.obstacles:
                raise self.obstacles[factor].with_traceback(None)
            with self.workspace.recording([]) as premises:
                self.obstacles[factor] = Undecided("the argument went in a circle")
                try:
                    sign, reason = self.workspace.find_sign(factor, self)
                except (Split, Undecided) as obstacle:
                    self.obstacles[factor] = obstacle
                    raise
                except Undefined as error:
                    # Only the statement's own terms may be found undefined, never a formula made on the way.
                    raise Undecided(str(error)) from None
                except Respell:
                    del self.obstacles[factor]
                    raise
            self.facts[factor] = Fact(sign, self, reason, premises)
        self.workspace.used[-1].append(self.facts[factor])
        return self.facts[factor].sign

    @cached_property
    def sample(self) -> Fraction:
        """A plain value inside the interval, over the sample of the base."""
        for bits in self.workspace.precisions():
            with balls.precision(bits):
                lower, upper = self.base.range_of(self.lower)[1], self.base.range_of(self.upper)[0]
            if lower < upper:
                return plain_between(lower, upper)
        raise Undecided("the ends of an interval could not be told apart")

    def range_of(self, value: Value) -> tuple[Fraction | float, Fraction | float]:
        """Bounds on a value at the sample."""
        exact = value if isinstance(value, float) else value.rational
        return bounds_of(self.ball(value)) if isinstance(value, Formula) and exact is None else (exact, exact)  # type: ignore[return-value]

    def ball(self, value: Formula) -> arb:
        """An enclosure at the sample, at the working precision."""
        return value.ball(self.at(value.level).sample_balls())

    def sample_balls(self) -> dict[Atom, arb]:
        if ctx.prec not in self._balls:
            known = {} if self._base is None else dict(self._base.sample_balls())
            if self._base is not None:
                pinned = self.shape == "point" and isinstance(self.lower, Formula)
                known[self.variable] = self.lower.ball(known) if pinned else balls.ball(self.sample)  # type: ignore[union-attr]
            self._balls[ctx.prec] = known
        return self._balls[ctx.prec]

    def sample_sign(self, value: Formula, last_bits: int | None = None) -> int | None:
        for bits in self.workspace.precisions(last_bits):
            with balls.precision(bits):
                if (sign := balls.sign(self.ball(value))) is not None:
                    return sign
        return None

    def point(self) -> dict[str, Term]:
        """The sample, as exact terms."""
        point: dict[str, Term] = {}
        for cell in self.chain():
            value = substitute(cell._sample_term(), point)
            point[cell.name] = value if value.exact is None else number(value.exact)
        return point

    def _sample_term(self) -> Term:
        ends = [end.term() for end in (self.lower, self.upper) if isinstance(end, Formula)]
        if self.shape == "point":
            return ends[0]
        try:
            return number(self.sample)
        except Undecided:  # as past exp(1e300), where no rational can be written out
            if len(ends) == 2:
                return (ends[0] + ends[1]) / 2
            return (2 if isinstance(self.lower, Formula) else -2) * abs(ends[0])

    def bounds(self) -> Iterator[Statement]:
        """The cell, as hypotheses."""
        for cell in self.chain():
            x, pinned = variable(cell.name), cell.shape == "point"
            if isinstance(cell.lower, Formula):
                yield x == cell.lower.term() if pinned else x > cell.lower.term()
            if isinstance(cell.upper, Formula) and not pinned:
                yield x < cell.upper.term()

    def __str__(self) -> str:
        return ", ".join(text for cell in self.chain() if (text := cell._range_text()))

    def _range_text(self) -> str:
        if self.shape == "point":
            return f"{self.name} = {self.lower}"
        if isinstance(self.upper, float):
            return "" if isinstance(self.lower, float) else f"{self.name} > {self.lower}"
        return (
            f"{self.name} < {self.upper}"
            if isinstance(self.lower, float)
            else f"{self.lower} < {self.name} < {self.upper}"
        )
