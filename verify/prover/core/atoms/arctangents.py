"""Arctangents. Two angles less than π apart are equal if the sine of their difference is 0."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

from flint import fmpq

from verify.kernel.syntax import FALSE, PI, Node, eq, le, lt, make, var
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.atoms import angles
from verify.prover.core.atoms.step import Step, through
from verify.prover.core.evidence import Evidence

if TYPE_CHECKING:
    from verify.prover.core.context import Context

_X = var("x")
_PARTS_OF_PI = {fmpq(1): 4, fmpq(3): 3, fmpq(1, 3): 6}  # by the square of the tangent


def arctangent(context: Context, node: Node) -> Step:
    tangent = context.normal(node.args[0])
    if not tangent.top:
        return Step(logic.evaluate(eq(node, 0)))
    direction = context.sign(node.args[0]).direction
    if direction < 0 or (not direction and tangent.top.primitive[0] < 0):
        return Step(through(context, node, logic.instance(_oddness(), (-tangent).node)))
    if not node.free and (parts := _PARTS_OF_PI.get(context.normal(node.args[0] ** 2).value)):
        return Step(_at_part_of_pi(context, node, PI / parts))
    if tangent.bottom and not tangent.top.free and node.free:
        inverse = context.normal(1 / node.args[0]).node
        if positive := context.check(lt(0, inverse)):
            return Step(through(context, node, logic.apply(logic.instance(_complement(), inverse), positive)))
    return Step()


def sign_of(context: Context, atom: Node) -> Evidence:
    """Its argument is never plainly negative."""
    tangent = atom.args[0]
    for op in (lt, le):
        if known := context.check(op(0, tangent)):
            return Evidence.of(logic.apply(logic.instance(_keeps_the_sign(op is lt), tangent), known))
    return Evidence.plain(atom)


def _lemma(name: str, *theorems: Theorem) -> Theorem:
    """For all x, the assumptions give the last."""
    result = theorems[-1]
    for assumption in reversed(theorems[:-1]):
        result = logic.discharge(assumption.conclusion, result)
    return Theorem("lemma", name, logic.generalize(_X, result))


@functools.cache
def _only_zero() -> Theorem:
    above, below, vanishes = map(logic.assume, (lt(-PI, _X), lt(_X, PI), eq(0, make("sin", _X))))
    cover, reflection = logic.law("trichotomy", _X, 0), logic.parts(logic.law("reflection", _X))[0]
    negative, zero, positive = map(logic.assume, cover.conclusion.args)
    absurd = []
    for angle, case, within, sign in ((-_X, negative, above, 1), (_X, positive, below, -1)):
        ends = (
            logic.algebra(it, logic.gap(fact), [fact]) for it, fact in ((lt(0, angle), case), (lt(angle, PI), within))
        )
        sine = logic.apply(logic.law("sin_is_positive", angle), *ends)
        form = make("sin", angle) + sign * make("sin", _X)
        absurd.append(
            logic.from_contradiction(zero.conclusion, logic.algebra(FALSE, form, [sine, vanishes], [reflection]))
        )
    return _lemma(
        "between −π and π the sine vanishes at 0 alone",
        above,
        below,
        vanishes,
        logic.cases(cover, absurd[0], zero, absurd[1]),
    )


def _equal(angle: Node, other: Node, difference: Node, *premises: Theorem) -> Theorem:
    zero = logic.apply(logic.instance(_only_zero(), difference), *premises)
    return logic.algebra(eq(angle, other), logic.gap(zero), [zero])


def _added(goal: Node, *facts: Theorem) -> Theorem:
    return logic.algebra(goal, make("add", 0, *map(logic.gap, facts)), facts)


def _at_part_of_pi(context: Context, node: Node, angle: Node) -> Theorem:
    difference, sine = node - angle, logic.parts(logic.law("atan", *node.args))[2]
    rest = node.args[0] * make("cos", -angle) + make("sin", -angle)
    rewrites = [logic.law("sin_of_sum", node, -angle), sine]
    vanishes = logic.algebra(
        eq(0, make("sin", difference)), make("cos", node) * rest, [context.conclude(eq(0, rest))], rewrites
    )
    return _equal(node, angle, difference, *map(logic.evaluate, (lt(-PI, difference), lt(difference, PI))), vanishes)


@functools.cache
def _oddness() -> Theorem:
    first, second = make("atan", -_X), make("atan", _X)
    above, below, sines = zip(*(logic.parts(logic.law("atan", it)) for it in (-_X, _X)), strict=True)
    total = first + second
    vanishes = logic.algebra(eq(0, make("sin", total)), rewrites=[logic.law("sin_of_sum", first, second), *sines])
    ends = _added(lt(-PI, total), *above), _added(lt(total, PI), *below)
    return _lemma("the arctangent is odd", _equal(first, -second, total, *ends, vanishes))


@functools.cache
def _keeps_the_sign(strict: bool) -> Theorem:
    angle, op = make("atan", _X), lt if strict else le
    known, denial = logic.assume(op(0, _X)), logic.assume(logic.denial(op(0, angle)))
    above, below, sine = logic.parts(logic.law("atan", _X))
    cosine = logic.apply(logic.instance(angles.cosine_is_positive(), angle), above, below)
    opposite = le if strict else lt
    ends = _added(opposite(0, -angle), denial), logic.algebra(opposite(-angle, PI), logic.gap(above) + PI / 2, [above])
    if strict:
        mirrored = logic.apply(logic.instance(angles.sine_is_nonnegative(), -angle), logic.both(*ends))
    else:
        mirrored = logic.apply(logic.law("sin_is_positive", -angle), *ends)
    rewrites = [logic.parts(logic.law("reflection", angle))[0], sine]
    absurd = logic.algebra(FALSE, make("sin", -angle) + _X * make("cos", angle), [mirrored, known, cosine], rewrites)
    cover, goal = logic.dichotomy(op(0, angle)), op(0, angle)
    branches = (
        logic.assume(it) if it is goal else logic.from_contradiction(goal, absurd) for it in cover.conclusion.args
    )
    return _lemma("the arctangent has its argument's sign", known, logic.cases(cover, *branches))


@functools.cache
def _complement() -> Theorem:
    positive = logic.assume(lt(0, _X))
    first, second = make("atan", 1 / _X), make("atan", _X)
    above, below, sines = zip(*(logic.parts(logic.law("atan", it)) for it in (1 / _X, _X)), strict=True)
    difference = (first + second) - PI / 2
    rewrites = [logic.law("sin_of_sum", first + second, -(PI / 2)), logic.law("cos_of_sum", first, second), *sines]
    rewrites += [*logic.parts(logic.law("reflection", PI / 2)), *logic.parts(logic.law("right_angle"))]
    vanishes = logic.algebra(eq(0, make("sin", difference)), 0, [positive], rewrites)
    signed = logic.apply(logic.instance(_keeps_the_sign(strict=True), _X), positive)
    upper = logic.algebra(lt(difference, PI), logic.gap(below[0]) + logic.gap(below[1]) + PI / 2, below)
    lower = _added(lt(-PI, difference), above[0], signed)
    return _lemma(
        "the arctangents of x and 1/x add up to π/2",
        positive,
        _equal(first, PI / 2 - second, difference, lower, upper, vanishes),
    )
