"""Sines and cosines. What stays is the sine or cosine of one term, and cos² is 1 − sin²."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

from flint import fmpq

from verify.kernel.syntax import PI, ZERO, Node, eq, le, lt, make, number, var
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.atoms.powers import first_term
from verify.prover.core.atoms.step import Step, by_law, through
from verify.prover.core.evidence import Evidence
from verify.prover.core.polynomials import Quotient, scaled

if TYPE_CHECKING:
    from verify.prover.core.context import Context

MAX_MULTIPLE = 8
_MAX_TERMS = 4
_HALF = fmpq(1, 2)
_X = var("x")


def sine_or_cosine(context: Context, node: Node) -> Step:
    which, whole = int(node.op == "cos"), context.normal(node.args[0])
    if not whole.top:
        return Step(logic.evaluate(eq(node, which)))
    first = first_term(whole)
    if (rest := whole - first).top and len(whole.top) <= _MAX_TERMS:
        return _as_sum(context, node, first.node, rest.node)
    coefficient, primitive = whole.top.primitive
    unit = Quotient(primitive, whole.bottom).node
    if coefficient < 0:
        return Step(through(context, node, logic.parts(logic.law("reflection", (-whole).node))[which]))
    if unit is PI and (step := _at_part_of_pi(context, node, coefficient)):
        return step
    if unit.free and len(primitive) == 1 and 1 < coefficient.p <= MAX_MULTIPLE and coefficient.q <= _MAX_TERMS:
        half = fmpq(coefficient.p // 2, coefficient.q)
        return _as_sum(context, node, scaled(half, unit), scaled(coefficient - half, unit))
    if node.args[0].op == "atan":
        return Step(
            logic.instance(_cosine_of_arctangent(), *unit.args)
            if which
            else logic.parts(logic.law("atan", *unit.args))[2]
        )
    return Step(power=logic.law("pythagoras", *node.args) if which else None)


def _as_sum(context: Context, node: Node, first: Node, second: Node) -> Step:
    return Step(through(context, node, logic.law(f"{node.op}_of_sum", first, second)))


def _at_part_of_pi(context: Context, node: Node, part: fmpq) -> Step | None:
    which = int(node.op == "cos")
    if part == _HALF:
        return Step(through(context, node, logic.parts(logic.law("right_angle"))[which]))
    if part > _HALF and part.p.bit_length() < 32:
        turns = (2 * part).floor()
        split = fmpq(turns // 2 if turns == 2 * part else turns, 2)
        return _as_sum(context, node, scaled(split, PI), scaled(part - split, PI))
    if part == fmpq(1, 3):
        return _as_sum(context, node, PI / 2, -(PI / 6))
    if part in (fmpq(1, 4), fmpq(1, 6)):
        return Step(through(context, node, _at_simple_angle(int(part.q))[which]))
    return None


def _root(square: Node, nonnegative: Theorem) -> Theorem:
    """That the square of the root is the term."""
    raised = logic.apply(logic.law("power_of_power", square, _HALF, 2), nonnegative)
    undone = logic.congruence(raised.conclusion.args[1], [None, logic.algebra(eq(make("mul", _HALF, 2), 1))])
    return logic.chained(raised, undone, logic.algebra(eq(square**1, square)))


def _is_root(value: Node, square: Node, positive: Theorem, squared: Theorem, nonnegative: Theorem) -> Theorem:
    """A positive term whose square is known equals the root."""
    root = square**_HALF
    form = logic.gap(squared) / (root + value)
    return logic.algebra(eq(value, root), form, [positive, squared, nonnegative], powers=[_root(square, nonnegative)])


@functools.cache
def _at_simple_angle(parts: int) -> tuple[Theorem, Theorem]:
    """The sine and cosine of π/4 or π/6, since twice or three times the angle has cosine 0."""
    angle = PI / parts
    sine, cosine = make("sin", angle), make("cos", angle)
    sums = [logic.law(f"{op}_of_sum", angle, angle) for op in ("sin", "cos")]
    last = logic.law("cos_of_sum", angle if parts == 4 else angle + angle, angle)
    total = last.conclusion.args[0]
    vanishes = logic.chained(
        logic.congruence(total, [logic.algebra(eq(total.args[0], PI / 2))]), logic.parts(logic.law("right_angle"))[1]
    )
    positive = [logic.evaluate(lt(0, it)) for it in (sine, cosine)]
    pythagoras, of_sine = logic.law("pythagoras", angle), fmpq(1, 2 if parts == 4 else 4)
    multiple = -logic.gap(vanishes) / (2 if parts == 4 else 4 * cosine)
    found = []
    for value, square, form, sign in (
        (sine, of_sine, multiple, positive[0]),
        (cosine, 1 - of_sine, -multiple, positive[1]),
    ):
        squared = logic.algebra(eq(value**2, square), form, [vanishes, positive[1]], [*sums, last], [pythagoras])
        root = _is_root(value, number(square), sign, squared, logic.evaluate(le(0, square)))
        found.append(Theorem("lemma", f"the {'sine' if value is sine else 'cosine'} of π/{parts}", root))
    return found[0], found[1]


@functools.cache
def _cosine_of_arctangent() -> Theorem:
    angle = make("atan", _X)
    above, below, sine = logic.parts(logic.law("atan", _X))
    cosine, pythagoras = make("cos", angle), logic.law("pythagoras", angle)
    positive = logic.apply(logic.instance(cosine_is_positive(), angle), above, below)
    square = 1 / (1 + _X**2)
    squared = logic.algebra(eq(cosine**2, square), logic.gap(pythagoras) * square, [pythagoras], [sine])
    root = _is_root(cosine, square, positive, squared, logic.algebra(le(0, square), square))
    return Theorem("lemma", "the cosine of an arctangent", logic.generalize(_X, root))


def _shifted() -> Theorem:
    """sin(x + π/2) = cos x."""
    expansion = logic.law("sin_of_sum", _X, PI / 2)
    return logic.algebra(
        eq(expansion.conclusion.args[0], make("cos", _X)), rewrites=[expansion, *logic.parts(logic.law("right_angle"))]
    )


@functools.cache
def cosine_is_positive() -> Theorem:
    above, below = logic.assume(lt(-(PI / 2), _X)), logic.assume(lt(_X, PI / 2))
    ends = (
        logic.algebra(formula, logic.gap(it), [it])
        for formula, it in ((lt(0, _X + PI / 2), above), (lt(_X + PI / 2, PI), below))
    )
    positive = logic.chained(logic.apply(logic.law("sin_is_positive", _X + PI / 2), *ends), _shifted())
    rule = logic.discharge(above.conclusion, logic.discharge(below.conclusion, positive))
    return Theorem("lemma", "the cosine is positive within a right angle of 0", logic.generalize(_X, rule))


def sign_of(context: Context, atom: Node) -> Evidence:
    """Of a sine or cosine whose angle is plainly within an arch next to 0."""
    angle = atom.args[0]
    for direction, start in ((1, ZERO), (-1, -PI)) if atom.op == "sin" else ((1, -(PI / 2)),):
        turned = angle - start
        if (within := context.check(make("and", le(0, turned), le(turned, PI)))) is None:
            continue
        positive = by_law(context, "sin_is_positive", turned) or logic.apply(
            logic.instance(sine_is_nonnegative(), turned), within
        )
        sine = make("sin", turned)
        if context.normal(sine).node is context.normal(direction * atom).node:
            same = context.conclude(eq(sine, direction * atom))
            return Evidence.of(logic.chained(positive, same)) * direction
    return Evidence.plain(atom)


@functools.cache
def sine_is_nonnegative() -> Theorem:
    within, sine = logic.assume(make("and", le(0, _X), le(_X, PI))), make("sin", _X)
    half_turn = logic.law("sin_of_sum", PI / 2, PI / 2)
    at_pi = logic.algebra(
        eq(half_turn.conclusion.args[0], 0), rewrites=[half_turn, *logic.parts(logic.law("right_angle"))]
    )
    result = logic.apply(logic.law("sin_is_positive", _X), logic.assume(lt(0, _X)), logic.assume(lt(_X, PI)))
    result = logic.algebra(le(0, sine), sine, [result])
    for end, vanishes in zip(logic.parts(within), (logic.evaluate(eq(make("sin", 0), 0)), at_pi), strict=True):
        cover = logic.law("order", *reversed(end.conclusion.args))
        tie, point = logic.assume(cover.conclusion.args[0]), vanishes.conclusion.args[0].args[0]
        reverse = logic.algebra(le(logic.gap(end), 0), logic.gap(tie), [tie])
        same = logic.algebra(eq(_X, point), logic.gap(end) * (-1 if point is ZERO else 1), [end, reverse])
        zero = logic.chained(logic.congruence(sine, [same]), vanishes)
        result = logic.cases(cover, logic.algebra(le(0, sine), sine, [zero]), result)
    return Theorem(
        "lemma",
        "the sine is not negative from 0 to π",
        logic.generalize(_X, logic.discharge(within.conclusion, result)),
    )


def bounds(atom: Node) -> list[Theorem]:
    """From −1 to 1, or from −π/2 to π/2."""
    if atom.op == "atan":
        return logic.parts(logic.law("atan", *atom.args))[:2]
    other, pythagoras = make("sin" if atom.op == "cos" else "cos", *atom.args), logic.law("pythagoras", *atom.args)
    return [
        logic.algebra(formula, (logic.gap(formula) ** 2 + other**2) / 2, powers=[pythagoras])
        for formula in (le(-1, atom), le(atom, 1))
    ]
