"""A goal that depends on an angle through its sine and cosine alone need only hold from −π to π."""

import functools

from verify.kernel.syntax import FALSE, PI, Node, eq, le, lt, make, ne, var
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.atoms import angles
from verify.prover.core.goals import Goal
from verify.prover.core.samples import leaves
from verify.prover.core.solving import replaced
from verify.prover.methods.analysis import written

_X = var("x")
_SINE, _COSINE = make("sin", _X), make("cos", _X)
_LONGER_THAN_A_TURN = 7


def by_one_period(goal: Goal) -> Theorem | None:
    context = goal.context
    if not goal.is_inequality or len(found := {it.args[0] for it in written.innermost_waves(goal.reduced)}) != 1:
        return None
    angle, u = found.pop(), context.fresh(goal.formula, stem="u")

    def with_waves(sine: Node, cosine: Node) -> Node:
        return replaced(replaced(goal.reduced, make("sin", angle), sine), make("cos", angle), cosine)

    formula, within = with_waves(make("sin", u), make("cos", u)), make("and", le(-PI, u), le(u, PI))
    if formula.free & angle.free or _is_within_a_turn(goal, angle):
        return None
    if (on_a_turn := goal.prove(formula, context.assuming(within))) is None:
        return None
    everywhere = logic.generalize(u, logic.discharge(within, on_a_turn))

    def in_case(case: Theorem) -> Theorem:
        lemma = _at_a_half_turn() if case.conclusion.op == "le" else _by_the_half_angle()
        inside, sines, cosines = logic.parts(logic.apply(logic.instance(lemma, angle), case))
        cosine = cosines.conclusion.args[0]
        theorem = logic.apply(logic.instance(everywhere, *cosine.args), inside)
        theorem = logic.rewritten(theorem, sines, lambda hole: with_waves(hole, cosine))
        return logic.rewritten(theorem, cosines, lambda hole: with_waves(make("sin", angle), hole))

    return logic.by_cases(logic.law("order", 1 + make("cos", angle), 0), in_case)


def _is_within_a_turn(goal: Goal, angle: Node) -> bool:
    return all(
        goal.context.sign(_LONGER_THAN_A_TURN + side * it).direction > 0 for it in leaves(angle) for side in (-1, 1)
    )


def _same_waves(name: str, case: Theorem, *parts: Theorem) -> Theorem:
    """In this case, an angle from −π to π has the sine and cosine of x."""
    theorem = logic.discharge(case.conclusion, logic.both(logic.both(*parts[:2]), *parts[2:]))
    return Theorem("lemma", name, logic.generalize(_X, theorem))


@functools.cache
def _by_the_half_angle() -> Theorem:
    case, tangent = logic.assume(lt(0, 1 + _COSINE)), _SINE / (1 + _COSINE)
    half = make("atan", tangent)
    above, below, sine = logic.parts(logic.law("atan", tangent))
    ends = [
        logic.algebra(formula, 2 * logic.gap(it), [it])
        for formula, it in ((le(-PI, half + half), above), (le(half + half, PI), below))
    ]
    pythagoras, equations = logic.law("pythagoras", half), []
    for wave, weight in ((_SINE, 2 * tangent), (_COSINE, 1 - tangent**2)):
        doubled, form = logic.law(f"{wave.op}_of_sum", half, half), weight * logic.gap(pythagoras) / (1 + tangent**2)
        same = eq(doubled.conclusion.args[0], wave)
        equations.append(logic.algebra(same, form, [case, pythagoras], [doubled, sine], [logic.law("pythagoras", _X)]))
    return _same_waves("every angle has the sine and cosine of one from −π to π", case, *ends, *equations)


@functools.cache
def _at_a_half_turn() -> Theorem:
    case, least = logic.assume(le(1 + _COSINE, 0)), angles.bounds(_COSINE)[0]
    vanishes = logic.algebra(
        eq(0, 1 + _COSINE), 1 + _COSINE, [case, logic.algebra(le(0, 1 + _COSINE), logic.gap(least), [least])]
    )
    nonzero = logic.assume(ne(0, _SINE))
    form = _SINE**2 + (_COSINE - 1) * (1 + _COSINE)
    absurd = logic.algebra(FALSE, form, [nonzero, vanishes], powers=[logic.law("pythagoras", _X)])
    level = logic.by_contradiction(eq(0, _SINE), absurd)
    turn, right_angle = PI / 2 + PI / 2, logic.parts(logic.law("right_angle"))
    ends = [logic.algebra(le(-PI, turn), 2 * PI), logic.algebra(le(turn, PI))]
    equations = [
        logic.algebra(
            eq(make(wave.op, turn), wave),
            fact.conclusion.args[1],
            [fact],
            [logic.law(f"{wave.op}_of_sum", PI / 2, PI / 2), *right_angle],
        )
        for wave, fact in ((_SINE, level), (_COSINE, vanishes))
    ]
    return _same_waves("where the cosine is −1 the sine is 0, as at π", case, *ends, *equations)
