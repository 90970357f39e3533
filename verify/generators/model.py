"""A generator: a convex f with f(1) = 0, and all that is derived from it."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping, Sequence
from functools import partial, wraps
from typing import Any, Literal, TypeAlias, TypeVar, cast

import sympy

from verify.caching import cached_property
from verify.errors import InputError, Undecided, Undefined
from verify.exact.caveats import Assumption, Caveat, record
from verify.exact.functions import cases, computed, measured, named, number, total
from verify.exact.numbers import quoted
from verify.exact.terms import Operand, Statement, Term
from verify.generators import algebra
from verify.generators.algebra import ZERO, R, Y, term_of
from verify.generators.budget import within_limit
from verify.generators.calculus import limit
from verify.generators.conjugates import Branch, conjugate_branches, is_kink
from verify.generators.derivation import Derivation
from verify.generators.describing import typeset
from verify.generators.enclosures import Balls
from verify.generators.floats import Floats
from verify.generators.hedges import PENALTY, PRIOR_MEAN, derive_correction, derive_product_steps
from verify.generators.pieces import Piece
from verify.generators.requiring import requiring
from verify.generators.tail_formulas import INFO, P, Q, TailFormula, derive_binary, derive_tails
from verify.generators.tail_terms import tail_term
from verify.generators.units import unit_of

T = TypeVar("T")
Method = TypeVar("Method", bound=Callable[..., Term | None])
Side: TypeAlias = Literal["left", "right"] | None
Case: TypeAlias = tuple[Statement, Callable[[], Operand]]


def _with_assumptions(method: Method) -> Method:
    """Mark what a method returns with what was assumed of the generator."""

    @wraps(method)
    def marked(self: Generator, *arguments: Any, **options: Any) -> Term | None:
        record(self.assumptions)
        value = method(self, *arguments, **options)
        return None if value is None else value.with_caveats(self.assumptions)

    return cast(Method, marked)


class Generator:
    """Make one with `verify.generator`. Its methods take exact numbers or terms, and return terms.

    f is in canonical form: 0 is a subgradient at r = 1, so f is never negative.
    """

    def __init__(self, name: str, derivation: Derivation, typed: bool = False) -> None:
        self.name, self.derivation, self._typed = name, derivation, typed
        self.assumptions: frozenset[Caveat] = frozenset(
            [Assumption(f"the generator {quoted(name)} is convex")] * derivation.assumed_convex
        )

    @property
    def pieces(self) -> tuple[Piece, ...]:
        """f between the points at which its formula changes, as sympy expressions."""
        return self.derivation.pieces

    @cached_property
    def branches(self) -> tuple[Branch, ...]:
        """f* from left to right, as sympy expressions."""
        return self._closed_if_possible(partial(conjugate_branches, self.pieces))

    @cached_property
    def tails(self) -> tuple[TailFormula, TailFormula]:
        """The upper tail and the lower, as sympy expressions."""
        return self._closed_if_possible(partial(derive_tails, self.derivation))

    @cached_property
    def binary_expression(self) -> sympy.Expr | None:
        return self._closed_if_possible(lambda closed: derive_binary(self.pieces) if closed else None)

    @cached_property
    def correction_expression(self) -> sympy.Expr | None:
        return self._closed_if_possible(lambda closed: derive_correction(self.pieces) if closed else None)

    @cached_property
    def product_steps(self) -> tuple[Branch, ...]:
        return within_limit(partial(derive_product_steps, self.branches, self.derivation.at_zero), self._typed)

    @cached_property
    def floats(self) -> Floats:
        """f, f* and their derivatives on numpy arrays."""
        return Floats(self.derivation, lambda: self.branches)

    @cached_property
    def balls(self) -> Balls:
        """f, f* and their derivatives on Arb balls."""
        return Balls(self.derivation, lambda: self.branches)

    @property
    @_with_assumptions
    def at_zero(self) -> Term:
        """f(0), which may be infinite."""
        return named("f", term_of(self.derivation.at_zero), 0)

    @property
    @_with_assumptions
    def slope_at_zero(self) -> Term:
        return named("f'", term_of(self.pieces[0].low_slope), 0, latex="f'")

    @property
    @_with_assumptions
    def slope_at_infinity(self) -> Term:
        return named("f'", term_of(self.derivation.slope_at_infinity), "inf", latex="f'")

    @cached_property
    def kinks(self) -> tuple[Term, ...]:
        """The ratios at which f′ jumps."""
        return tuple(term_of(after.low) for before, after in itertools.pairwise(self.pieces) if is_kink(before, after))

    @property
    def smooth(self) -> bool:
        """Whether f′ exists at every r > 0."""
        return not self.kinks

    @property
    def strictly_convex(self) -> bool:
        return not any(piece.linear for piece in self.pieces)

    @property
    def piecewise_linear(self) -> bool:
        return all(piece.linear for piece in self.pieces)

    @property
    def assumed_convex(self) -> bool:
        """Whether convexity could be neither proved nor refuted. If so, every result rests on that assumption."""
        return self.derivation.assumed_convex

    @cached_property
    def unit(self) -> str | None:
        """`"nats"` or `"bits"` for a divergence that is made of logarithms, as KL is. Any other has no unit."""
        return unit_of(self.pieces)

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader of any result must be told."""
        return self.derivation.notes

    @_with_assumptions
    def f(self, r: Operand) -> Term:
        """f(r) for r ≥ 0. At 0 it is the limit."""
        value = self._on_pieces(r, lambda it: it.f, self.derivation.at_zero, lambda it, _: _top_value(it))
        return named("f", value, measured(r))

    @_with_assumptions
    def derivative(self, r: Operand, side: Side = None) -> Term:
        """f′(r). At a kink, `side` picks the left or the right derivative; the default is the subgradient nearest 0."""
        value = self._on_pieces(r, lambda it: it.derivative, self.pieces[0].low_slope, _slope_between(side))
        mark = {None: "", "left": "-", "right": "+"}[side]
        return named(f"f'{mark}", value, measured(r), latex=f"f'_{{{mark}}}" if mark else "f'")

    @_with_assumptions
    def psi(self, r: Operand, side: Side = None) -> Term:
        """ψ(r) = f(r) − r·f′(r), with f′ as `derivative` gives it. At 0 it is f(0)."""
        slope = _slope_between(side)
        value = self._on_pieces(
            r, lambda it: it.psi, self.derivation.at_zero, lambda it, after: _top_value(it) - it.high * slope(it, after)
        )
        return named("ψ", value, measured(r))

    @_with_assumptions
    def conjugate(self, y: Operand) -> Term:
        """f*(y), the supremum over r ≥ 0 of ry − f(r). It may be infinite."""
        y = measured(y)
        if y.infinite:
            value = y if y > 0 else -self.at_zero
        else:
            value = _on_branches(self.branches, y, lambda it: it.value, self._conjugate_by_root)
        return named("f*", value, y, latex="f^{*}")

    @_with_assumptions
    def curvature(self, r: Operand) -> Term:
        """f″(r) for r > 0. Where two pieces meet, it is the left one's."""
        if measured(r).closed and not (measured(r) > 0) & (measured(r) < "inf"):
            raise Undefined("f″ takes a finite ratio r > 0")
        *bounded, last = ((piece, partial(term_of, piece.curvature, {R: measured(r)})) for piece in self.pieces)
        value = cases(*((measured(r) <= term_of(piece.high), it) for piece, it in bounded), otherwise=last[1])
        return named("f''", requiring(value, measured(r), strictly=True), measured(r), latex="f''")

    @_with_assumptions
    def ratio(self, y: Operand) -> Term:
        """(f*)′(y), the least r that attains the supremum, for y below f′(∞)."""
        value = _on_branches(self.branches, measured(y), lambda it: it.ratio, self._ratio_by_root)
        return named("r*", value, measured(y), latex="r^{*}")

    @_with_assumptions
    def correction_formula(self, prior: Sequence[Operand], ratios: Sequence[Operand]) -> Term | None:
        """G(a) by its closed form, for an action's positive ratios, whose mean is 1. None if there is no such form."""
        if (formula := self.correction_expression) is None:
            return None
        means = {mean: sympy.Dummy() for mean in formula.atoms(PRIOR_MEAN)}
        values = {
            symbol: total(
                measured(p) * term_of(mean.args[0], {R: measured(r)}) for p, r in zip(prior, ratios, strict=True)
            )
            for mean, symbol in means.items()
        }
        return term_of(formula.xreplace(means), values)

    @_with_assumptions
    def divergence(self, p: Sequence[Operand], q: Sequence[Operand]) -> Term:
        """D_f(p‖q) = Σ q·f(p/q), where 0·f(0/0) = 0 and 0·f(x/0) = x·f′(∞). The masses need not sum to 1."""
        if len(p) != len(q):
            raise InputError(f"p has {len(p)} masses and q has {len(q)}; they must have as many")
        return named("D_f", requiring(total(map(self.perspective, p, q)), *map(measured, (*p, *q))))

    @_with_assumptions
    def binary(self, p: Operand, q: Operand) -> Term:
        """d_f(p‖q), the divergence between coins of these biases."""
        p, q = measured(p), measured(q)
        return named(
            "d_f", requiring(self.perspective(p, q) + self.perspective(1 - p, 1 - q), p, q, 1 - p, 1 - q), p, q
        )

    @_with_assumptions
    def binary_formula(self, p: Operand, q: Operand) -> Term | None:
        """d_f(p‖q) by its closed form, for 0 < p, q < 1. None if there is no such form."""
        formula = self.binary_expression
        return None if formula is None else term_of(formula, {P: measured(p), Q: measured(q)})

    @_with_assumptions
    def perspective(self, p: Operand, q: Operand) -> Term:
        """q·f(p/q), one term of a divergence."""
        p, q = measured(p), measured(q)
        if any(mass.closed and mass.sign() < 0 for mass in (p, q)):
            raise Undefined("a mass must not be negative")

        def unmatched() -> Term:
            slope = self.slope_at_infinity
            return cases((p == 0, lambda: 0), otherwise=lambda: slope) if slope.infinite else p * slope

        return cases((q == 0, unmatched), otherwise=lambda: q * self.f(p / q))

    @_with_assumptions
    def tail(self, q: Operand, info: Operand, lower: bool = False) -> Term:
        """The largest P with d_f(P‖q) ≤ info, or with `lower` the smallest."""
        return tail_term(self, measured(q), measured(info), lower)

    @_with_assumptions
    def tail_formula(self, q: Operand, info: Operand, lower: bool = False) -> Term | None:
        """The tail's bare closed form, which is right only below saturation. None if no closed form was found."""
        formula = self.tails[bool(lower)].value
        return None if formula is None else term_of(formula, {Q: measured(q), INFO: measured(info)})

    @_with_assumptions
    def saturation(self, q: Operand, lower: bool = False) -> Term:
        """The least information at which the upper tail is 1, or the lower tail 0. It may be infinite."""
        q, formula = measured(q), self.tails[bool(lower)].saturation
        if formula is None:
            return named("I_sat", self.binary(0 if lower else 1, q), q)
        if q.closed and not (q >= 0) & (q <= 1):
            raise Undefined("q must be a probability, from 0 to 1")
        ends = [(q == end, partial(self.binary, 0 if lower else 1, end)) for end in (0, 1)]
        return named("I_sat", requiring(cases(*ends, otherwise=partial(term_of, formula, {Q: q})), q, 1 - q), q)

    @_with_assumptions
    def product_tail(self, penalty: Operand, level: Operand) -> Term:
        """The bound (Φ + f(0))/(f*(βu) + f(0)) on Pr⊗(C ≥ u), for the penalty Φ = E⊗ f*(βC) and the level βu > 0."""
        if self.at_zero.infinite:
            raise Undefined(f"the product-law step needs a finite f(0), which {self.name} does not have")
        penalty, level = measured(penalty), measured(level)
        if penalty.infinite or (level.closed and not (level > 0) & (level < "inf")):
            raise Undefined("the product-law step needs a finite penalty and a finite level above 0")

        def by_definition(_: Branch, y: Term) -> Term:
            return (penalty + self.at_zero) / (self.conjugate(y) + self.at_zero)

        bound = _on_branches(self.product_steps, level, lambda it: it.value, by_definition, {PENALTY: penalty})
        return named("bound", requiring(bound, level, strictly=True), penalty, level, latex=r"\mathrm{bound}")

    def _closed_if_possible(self, derive: Callable[[bool], T]) -> T:
        try:
            return within_limit(partial(derive, True), self._typed)
        except Undecided:
            return within_limit(partial(derive, False), self._typed)

    def _on_pieces(
        self,
        ratio: Operand,
        formula: Callable[[Piece], sympy.Expr],
        at_zero: sympy.Expr,
        at_seam: Callable[[Piece, Piece], sympy.Expr],
    ) -> Term:
        r = measured(ratio)
        if r.closed and (r.infinite or r.sign() < 0):
            raise Undefined("a generator takes a finite ratio r ≥ 0")
        branches: list[Case] = []
        if r.closed or not algebra.defined_at(formula(self.pieces[0]), ZERO):
            branches.append((r == 0, partial(term_of, at_zero)))
        for piece, after in itertools.pairwise(self.pieces):
            branches.append((r < term_of(piece.high), partial(term_of, formula(piece), {R: r})))
            branches.append((r == term_of(piece.high), partial(term_of, at_seam(piece, after))))
        return requiring(cases(*branches, otherwise=partial(term_of, formula(self.pieces[-1]), {R: r})), r)

    def _conjugate_by_root(self, branch: Branch, y: Term) -> Term:
        # `sign` raises `Undecided` if y has variables: a root is known only by its enclosure.
        return computed(lambda: self.balls.conjugate_by_root(branch, y.ball)) if y.sign() else number(0)

    def _ratio_by_root(self, branch: Branch, y: Term) -> Term:
        return computed(lambda: self.balls.ratio_by_root(branch, y.ball)) if y.sign() else number(1)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Generator) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return self.name

    def _repr_latex_(self) -> str:
        return typeset(self)


def _on_branches(
    branches: Sequence[Branch],
    y: Term,
    formula: Callable[[Branch], sympy.Expr | None],
    without_formula: Callable[[Branch, Term], Term],
    others: Mapping[sympy.Symbol, Term] | None = None,
) -> Term:
    def value(branch: Branch) -> Term:
        expression = formula(branch)
        return without_formula(branch, y) if expression is None else term_of(expression, {Y: y, **(others or {})})

    *bounded, last = branches
    conditions = [y <= term_of(it.high) if it.high_closed else y < term_of(it.high) for it in bounded]
    return cases(*zip(conditions, (partial(value, it) for it in bounded), strict=True), otherwise=partial(value, last))


def _top_value(piece: Piece) -> sympy.Expr:
    return limit(piece.f, piece.high, -1)


def _slope_between(side: Side) -> Callable[[Piece, Piece], sympy.Expr]:
    if side not in (None, "left", "right"):
        raise InputError(f"side must be 'left' or 'right', not {side!r}")

    def slope(before: Piece, after: Piece) -> sympy.Expr:
        left, right = before.high_slope, after.low_slope
        if side:
            return left if side == "left" else right
        return left if algebra.sign(left) > 0 else right if algebra.sign(right) < 0 else ZERO

    return slope
