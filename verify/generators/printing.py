"""Derived expressions as text that the product can read back, and as LaTeX."""

import re
from dataclasses import dataclass
from fractions import Fraction

import sympy
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

from verify.exact.functions import number
from verify.exact.numbers import short_text
from verify.exact.printing import latex as term_latex
from verify.exact.quantity import enclose
from verify.generators.algebra import Root

_ROOT_DIGITS = 12
_LONG = 10**30


@dataclass(frozen=True)
class Formula:
    text: str
    latex: str


def formula(expression: sympy.Expr) -> Formula:
    return Formula(text(expression), latex(expression))


def words(phrase: str) -> Formula:
    """The product's own plain words, which a line of LaTeX may break between."""
    return Formula(phrase, re.sub(r" ?\S+ ?", r"\\text{\g<0>}\\allowbreak ", phrase))


def joined(*parts: Formula) -> Formula:
    return Formula("".join(part.text for part in parts), "".join(part.latex for part in parts))


def _positive_first(terms: list[sympy.Expr]) -> list[sympy.Expr]:
    """1 − q, not −q + 1."""
    lead = next((term for term in terms if not term.could_extract_minus_sign()), terms[0])
    return [lead, *(term for term in terms if term is not lead)]


class _Text(StrPrinter):
    def _as_ordered_terms(self, expression: sympy.Expr, order: str | None = None) -> list[sympy.Expr]:
        return _positive_first(super()._as_ordered_terms(expression, order))

    def _print_Root(self, root: Root) -> str:
        return f"{enclose(root.value, _ROOT_DIGITS).text()}…"

    def _print_Parameter(self, parameter: sympy.Symbol) -> str:
        return parameter.name

    def _print_Infinity(self, _: sympy.Expr) -> str:
        return "inf"

    def _print_NegativeInfinity(self, _: sympy.Expr) -> str:
        return "-inf"

    def _print_Exp1(self, _: sympy.Expr) -> str:
        return "exp(1)"

    def _print_Rational(self, value: sympy.Rational) -> str:
        return short_text(Fraction(int(value.p), int(value.q)))

    _print_Integer = _print_Rational


class _Latex(LatexPrinter):
    def _as_ordered_terms(self, expression: sympy.Expr, order: str | None = None) -> list[sympy.Expr]:
        return _positive_first(super()._as_ordered_terms(expression, order))

    def _print_Rational(self, value: sympy.Rational) -> str:
        return (
            super()._print_Rational(value)
            if max(abs(value.p), value.q) < _LONG
            else rf"\left({term_latex(number(value))}\right)"
        )

    _print_Integer = _print_Rational

    def _hprint_Function(self, name: str) -> str:
        return {"f*": "f^*", "E_s": r"\mathrm{E}_s"}.get(name) or super()._hprint_Function(name)

    def _print_Root(self, root: Root) -> str:
        return rf"{enclose(root.value, _ROOT_DIGITS).text()}\ldots"


def text(expression: sympy.Expr) -> str:
    plain = _Text().doprint(expression)
    return plain.replace("**", "^").replace("Min(", "min(").replace("Max(", "max(").replace("Abs(", "abs(")


def latex(expression: sympy.Expr) -> str:
    return _Latex({"ln_notation": True}).doprint(expression)


def point_text(point: sympy.Expr) -> str:
    """A point, with the equation that defines it if it has no closed form."""
    return f"{text(point)} (a root of {text(point.equation)})" if isinstance(point, Root) else text(point)
