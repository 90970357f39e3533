"""A typed generator with a parameter. The parameter's range is cut wherever the derivation changes its course."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import sympy

from verify.errors import InputError, Undecided, Undefined
from verify.exact.functions import number, substitute, substitute_in
from verify.exact.numbers import quoted, short_text
from verify.exact.parsing import parse_expression, parse_statement, used_as_euler
from verify.exact.symbolic import to_sympy
from verify.exact.terms import Statement, Term
from verify.generators.algebra import INFINITY, Parameter, inside
from verify.generators.budget import within_limit
from verify.generators.derivation import Derivation, derive
from verify.generators.model import Generator
from verify.generators.reading import as_text

# Where the derivation cannot take one course, it is tried again with these cuts: an exponent matters there.
_FURTHER_CUTS = tuple(map(sympy.Rational, ("0", "1", "2", "-1", "1/2")))


class Range(NamedTuple):
    """The parameter is strictly between the two ends, or at them if they are one."""

    parameter: sympy.Symbol
    low: sympy.Expr
    high: sympy.Expr
    generator: Generator


def ranges(spec: str, where: Sequence[str]) -> list[Range]:
    """They cover all the values that the hypotheses admit."""
    written = as_text(spec)
    term = parse_expression(written, used_as_euler([parse_expression(written)]))
    hypotheses = [parse_statement(text) for text in where]
    name = _parameter_of(term, hypotheses)
    cuts = sorted({*_bounds(name, hypotheses), *_poles(name, term)})
    found: list[Range] = []
    for low, high in itertools.pairwise([-INFINITY, *cuts, INFINITY]):
        if low.is_finite and _admits(name, low, hypotheses):
            found.append(_at(term, name, low))
        if _admits(name, inside(low, high), hypotheses):
            found += _between(term, name, low, high)
    if not found:
        raise InputError(f"no value of {name} satisfies the hypotheses")
    return found


def _parameter_of(term: Term, hypotheses: Sequence[Statement]) -> str:
    names = list(dict.fromkeys(name for hypothesis in hypotheses for name in hypothesis.variables()))
    if len(names) != 1 or set(term.variables()) != {"r", *names} or names == ["r"]:
        raise InputError('a family is a formula in r and one parameter, which --where bounds, as in --where "a > 1"')
    return names[0]


def _bounds(name: str, hypotheses: Sequence[Statement]) -> Iterator[sympy.Expr]:
    for relation in (relation for hypothesis in hypotheses for relation in hypothesis.relations()):
        constant, other = sorted(relation.terms(), key=lambda side: not side.closed)
        if not isinstance(constant.exact, Fraction) or other.op != "variable":
            raise InputError(f"{quoted(repr(relation))} must compare {name} with a rational number")
        yield sympy.Rational(constant.exact)


def _poles(name: str, term: Term) -> Iterator[sympy.Expr]:
    """The rational zeros of each part of the formula that holds the parameter alone."""
    symbol = sympy.Symbol(name, real=True)
    for node in term.nodes():
        if node.variables() == [name]:
            top = sympy.fraction(sympy.together(to_sympy(node, {name: symbol})))[0]
            if top.has(symbol) and top.is_polynomial(symbol):
                yield from sympy.roots(top, symbol, filter="Q")


def _admits(name: str, value: sympy.Expr, hypotheses: Sequence[Statement]) -> bool:
    return all(substitute_in(hypothesis, {name: number(str(value))}) for hypothesis in hypotheses)


def _at(term: Term, name: str, value: sympy.Expr) -> Range:
    place = f"{name} = {short_text(Fraction(str(value)))}"
    try:
        formula = substitute(term, {name: number(str(value))})
        return Range(sympy.Symbol(name), value, value, _generator(place, within_limit(lambda: derive(formula), True)))
    except Undefined as error:
        raise InputError(f'at {place}, {error}; leave it out with --where "{name} != {value}"') from None
    except InputError as error:
        raise InputError(f"at {place}, {error}") from None


def _between(term: Term, name: str, low: sympy.Expr, high: sympy.Expr) -> list[Range]:
    _at(term, name, inside(low, high))  # a value at which it is no generator is the best message
    if low.is_finite or high.is_finite:
        parameter = Parameter.between(name, low, high)
        with suppress(Undecided):
            derivation = within_limit(lambda: derive(term, {name: parameter}), True)
            return [Range(parameter, low, high, _generator(name, derivation))]
    cut = next((cut for cut in _FURTHER_CUTS if low < cut < high), None)
    if cut is None:
        raise Undecided(f"the derivation changes its course between {name} = {low} and {high}; narrow the range")
    return [*_between(term, name, low, cut), _at(term, name, cut), *_between(term, name, cut, high)]


def _generator(name: str, derivation: Derivation) -> Generator:
    """Its conjugate is derived here, so that a change of course in that is met here too."""
    generator = Generator(name, derivation, True)
    generator.branches  # noqa: B018
    return generator
