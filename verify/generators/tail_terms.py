"""A tail bound as a term: its special cases, its closed form, or an enclosed root."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from flint import arb

from verify.errors import InputError, Undecided, Undefined
from verify.exact.functions import cases, computed, minimum, named, number
from verify.exact.terms import Operand, Statement, Term
from verify.generators.algebra import INFINITY, term_of
from verify.generators.requiring import requiring
from verify.generators.roots import enclose_root
from verify.generators.tail_formulas import zero_set

if TYPE_CHECKING:
    from verify.generators.model import Generator


def tail_term(generator: Generator, q: Term, info: Term, lower: bool) -> Term:
    special = [(condition, value) for _, condition, value in _special_cases(generator, q, info, lower)]
    value = cases(*special, otherwise=partial(_unsaturated, generator, q, info, lower))
    return named("P_min" if lower else "P_max", requiring(value, info), q, info)


def tail_branch(generator: Generator, q: Term, info: Term, lower: bool) -> str:
    """Which case gives the tail: saturated, no information, certain event, null event, closed form or root."""
    for name, condition, _ in _special_cases(generator, q, info, lower):
        if condition:
            return name
    return "root" if _closed_form(generator, q, info, lower) is None else "closed form"


def _special_cases(
    generator: Generator, q: Term, info: Term, lower: bool
) -> list[tuple[str, Statement, Callable[[], Operand]]]:
    if q.closed and not (q >= 0) & (q <= 1):
        raise InputError(f"q must be a probability, from 0 to 1, not {q}")
    if info.closed and info < 0:
        raise InputError(f"the information must not be negative; it is {info}")
    special: list[tuple[str, Statement, Callable[[], Operand]]] = [
        ("saturated", info >= generator.saturation(q, lower), lambda: 0 if lower else 1),
        ("no information", info == 0, lambda: 1 - _free(generator, 1 - q) if lower else _free(generator, q)),
    ]
    if generator.slope_at_infinity.infinite:
        special.append(("certain event", q == 1, lambda: 1) if lower else ("null event", q == 0, lambda: 0))
    return special


def _free(generator: Generator, q: Term) -> Term:
    """The upper tail at I = 0. It is above q only if f is flat on both sides of 1."""
    least, greatest = zero_set(generator.pieces)
    if 1 in (least, greatest) and greatest != INFINITY:
        return q
    by_complement = 1 - term_of(least) * (1 - q)
    return by_complement if greatest == INFINITY else minimum(term_of(greatest) * q, by_complement)


def _closed_form(generator: Generator, q: Term, info: Term, lower: bool) -> Term | None:
    try:
        return generator.tail_formula(q, info, lower)
    except Undefined:  # the formula holds inside 0 < q < 1, and at an end only if it has a value there
        return None


def _unsaturated(generator: Generator, q: Term, info: Term, lower: bool) -> Term:
    if (closed := _closed_form(generator, q, info, lower)) is not None:
        return closed
    return tail_root(generator, q, info, lower)


def tail_root(generator: Generator, q: Term, info: Term, lower: bool) -> Term:
    """The P at which d_f(P‖q) = info, for 0 < info < saturation, with no use of a closed form."""
    if not info.closed:  # a computed value is a constant, so it would hide the variable
        raise Undecided("a tail with no closed form takes numbers, not variables")
    not_q = 1 - q
    slope, null_masses = generator.slope_at_infinity, [mass.sign() == 0 for mass in (q, not_q)]

    def excess(p: arb) -> arb:
        total = -info.ball()
        for mass, reference, null in zip((p, 1 - p), (q.ball(), not_q.ball()), null_masses, strict=True):
            total += mass * slope.ball() if null else reference * generator.balls.f(mass / reference)
        return -total if lower else total

    low, high = (number(0), q) if lower else (q, number(1))
    return computed(lambda: enclose_root(excess, low.ball, high.ball))
