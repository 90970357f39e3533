"""Derived expressions as text that the product can read back, and as LaTeX."""

import sympy
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

from verify.exact.numbers import short_text
from verify.exact.quantity import enclose
from verify.generators.algebra import Root, term_of

_ROOT_DIGITS = 12


class _Text(StrPrinter):
    def _print_Root(self, root: Root) -> str:
        return f"{enclose(root.value, _ROOT_DIGITS).text()}…"

    def _print_Infinity(self, _: sympy.Expr) -> str:
        return "inf"

    def _print_NegativeInfinity(self, _: sympy.Expr) -> str:
        return "-inf"

    def _print_Exp1(self, _: sympy.Expr) -> str:
        return "exp(1)"

    def _print_Rational(self, value: sympy.Rational) -> str:
        assert (exact := term_of(value).exact) is not None
        return short_text(exact)

    _print_Integer = _print_Rational


class _Latex(LatexPrinter):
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
