"""Everything that is derived from a generator, as lists of cases for people to read."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import sympy

from verify.generators.algebra import INFINITY, R, Y
from verify.generators.calculus import limit
from verify.generators.conjugates import Branch, is_kink
from verify.generators.hedges import PENALTY, PRIOR_MEAN
from verify.generators.pieces import Piece
from verify.generators.printing import Formula, formula, joined, words
from verify.generators.rewriting import tidy
from verify.generators.tail_formulas import INFO, P, Q

if TYPE_CHECKING:
    from verify.generators.model import Generator

_F, _CONJUGATE, _PSI = map(sympy.Function, ("f", "f*", "psi"))
_BETA, _U = sympy.symbols("beta u", positive=True)
_ALWAYS = words("")

# The key of each part, with its name as text and as LaTeX.
PARTS = {
    "f": Formula("f(r)", "f(r)"),
    "derivative": Formula("f′(r)", "f'(r)"),
    "psi": Formula("ψ(r)", r"\psi(r)"),
    "correction": Formula("G(a)", "G(a)"),
    "hedge": Formula("β·C*(s,a)", r"\beta C^*(s,a)"),
    "at_zero": Formula("f(0)", "f(0)"),
    "slope_at_infinity": Formula("f′(∞)", r"f'(\infty)"),
    "conjugate": Formula("f*(y)", "f^*(y)"),
    "binary": Formula("d(p‖q)", r"d_f(p\,\|\,q)"),
    "product_tail": Formula("Pr⊗(C ≥ u) ≤", r"\Pr_\otimes(C \ge u) \le"),
    "tail": Formula("upper tail", r"\text{upper tail}"),
    "lower_tail": Formula("lower tail", r"\text{lower tail}"),
}


@dataclass(frozen=True)
class Case:
    value: Formula
    when: Formula = _ALWAYS

    def to_json(self) -> dict[str, str]:
        return {"when": self.when.text or "always", "value": self.value.text}


@dataclass(frozen=True)
class Description:
    """`parts` has the keys of `PARTS`."""

    name: str
    parts: dict[str, list[Case]]
    notes: tuple[str, ...]
    assumed_convex: bool = False


def typeset(generator: Generator) -> str:
    """f and f*, as LaTeX for a notebook."""

    def side(key: str, cases: Sequence[Case]) -> str:
        rows = r" \\ ".join(f"{case.value.latex} & {case.when.latex}" for case in cases)
        body = cases[0].value.latex if len(cases) == 1 else rf"\begin{{cases}} {rows} \end{{cases}}"
        return f"{PARTS[key].latex} = {body}"

    describer = Describer(generator)
    sides = [side("f", describer.on_pieces(lambda piece: piece.f)), side("conjugate", describer.conjugate())]
    sides += [r"\text{convexity assumed}"] * generator.assumed_convex
    return r"$\displaystyle " + r", \qquad ".join(sides) + "$"


class Describer:
    def __init__(self, generator: Generator) -> None:
        self.generator = generator

    def parts(self) -> dict[str, list[Case]]:
        derivation, binary = self.generator.derivation, self.generator.binary_expression
        correction = self.generator.correction_expression
        by_definition = Q * _F(P / Q) + (1 - Q) * _F((1 - P) / (1 - Q))
        return {
            "f": self.on_pieces(lambda piece: piece.f),
            "derivative": self.on_pieces(lambda piece: piece.derivative, lambda _, slope: slope),
            "psi": self.on_pieces(lambda piece: piece.psi, _psi_at_kink),
            "correction": [Case(formula(PRIOR_MEAN(_PSI(R)) if correction is None else correction))],
            "hedge": [Case(self.hedge())],
            "at_zero": [Case(formula(derivation.at_zero))],
            "slope_at_infinity": [Case(formula(derivation.slope_at_infinity))],
            "conjugate": self.conjugate(),
            "binary": [Case(formula(by_definition if binary is None else binary))],
            "product_tail": self.product_tail(),
            "tail": self.tail(lower=False),
            "lower_tail": self.tail(lower=True),
        }

    def on_pieces(
        self,
        part: Callable[[Piece], sympy.Expr],
        at_kink: Callable[[Piece, sympy.Expr], sympy.Expr] | None = None,
    ) -> list[Case]:
        """`at_kink(piece, slope)` is the value at the top of a piece, for one end of the interval of slopes there."""
        pieces, cases = self.generator.pieces, []
        for piece, after in pairwise([*pieces, None]):
            assert piece is not None
            jumps = at_kink is not None and after is not None and is_kink(piece, after)
            when = between(R, piece.low or -INFINITY, piece.high, (False, not jumps))
            cases.append(Case(formula(part(piece)), when))
            if jumps and at_kink and after:
                ends = [formula(at_kink(piece, slope)) for slope in (piece.high_slope, after.low_slope)]
                interval = joined(words("from "), ends[0], words(" to "), ends[1])
                cases.append(Case(interval, between(R, piece.high, piece.high)))
        return cases

    def hedge(self) -> Formula:
        if self.generator.correction_expression is None:
            return joined(PARTS["derivative"], Formula(" + ", " + "), PARTS["correction"])
        return formula(self.generator.pieces[0].derivative + self.generator.correction_expression)

    def conjugate(self) -> list[Case]:
        return [
            Case(self.branch_value(it), between(Y, it.low, it.high, (it.low_closed, it.high_closed)))
            for it in self.generator.branches
        ]

    def branch_value(self, branch: Branch) -> Formula:
        if branch.value is not None:
            return formula(branch.value)
        assert branch.piece is not None
        return joined(
            words("no closed form found; "),
            formula(-branch.piece.psi),
            words(" at the root of "),
            formula(branch.piece.derivative),
            Formula(" = y", " = y"),
        )

    def product_tail(self) -> list[Case]:
        at_zero, level = self.generator.derivation.at_zero, _BETA * _U
        by_definition = (PENALTY + at_zero) / (_CONJUGATE(Y) + at_zero)
        return [
            Case(
                formula((by_definition if step.value is None else step.value).subs(Y, level)),
                between(level, step.low, step.high, (step.low_closed, step.high_closed)),
            )
            for step in self.generator.product_steps
        ] or [Case(words("does not apply, as f(0) is infinite"))]

    def tail(self, lower: bool) -> list[Case]:
        tail, end = self.generator.tails[lower], 0 if lower else 1
        divergence = Formula(f"d({end}‖q)", rf"d_f({end}\,\|\,q)")
        saturation = divergence if tail.saturation is None else formula(tail.saturation)
        root = joined(
            words("no closed form found; the root "),
            Formula("P < q", "P < q") if lower else Formula("P > q", "P > q"),
            words(" of "),
            Formula("d(P‖q) = I", r"d_f(P\,\|\,q) = I"),
        )
        reached = Formula(" == ", " = ") if tail.saturation == INFINITY else Formula(" >= ", r" \ge ")
        return [
            Case(root if tail.value is None else formula(tail.value), joined(Formula("I < ", "I < "), saturation)),
            Case(formula(sympy.Integer(end)), joined(formula(INFO), reached, saturation)),
        ]


def between(
    symbol: sympy.Expr, low: sympy.Expr, high: sympy.Expr, closed: tuple[bool, bool] = (False, False)
) -> Formula:
    below, above = (Formula(" <= ", r" \le ") if end else Formula(" < ", " < ") for end in closed)
    if low == high:
        return joined(formula(symbol), Formula(" == ", " = "), formula(low))
    if high == INFINITY:
        exceeds = Formula(" >= ", r" \ge ") if closed[0] else Formula(" > ", " > ")
        return _ALWAYS if low == -INFINITY else joined(formula(symbol), exceeds, formula(low))
    start = () if low == -INFINITY else (formula(low), below)
    return joined(*start, formula(symbol), above, formula(high))


def _psi_at_kink(piece: Piece, slope: sympy.Expr) -> sympy.Expr:
    return tidy(limit(piece.f, piece.high, -1) - piece.high * slope)
