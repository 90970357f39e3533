"""Floors: each is an integer within 1 of its argument, and has few values once whole periods leave the argument."""

import math

from verify.kernel.syntax import Node, eq, implies, integer, le, lt, make, number, subtrees
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.atoms.whole import floor_is
from verify.prover.core.evidence import Evidence
from verify.prover.core.goals import Goal
from verify.prover.core.polynomials import rank
from verify.prover.core.samples import samples
from verify.prover.methods import splitting
from verify.prover.methods.integers.generalising import About, replaced

_MAX_VALUES = 12
_MAX_PERIOD = 30


def by_floors(goal: Goal) -> Theorem | None:
    in_facts = [atom for fact in goal.context.facts for atom in fact.quotient.atoms if atom.op == "floor"]
    in_goal = [it for it in subtrees(*goal.polynomial.atoms) if it.op == "floor" and not it.loose]
    floors = sorted(in_goal or in_facts, key=rank)
    if not floors:
        return None
    if (values := _values(goal, floors[0].args[0])) is not None:
        return _by_values(goal, floors[0], *values)
    for variable, period in _periods(goal, floors)[:1]:
        with goal.context.search.share(0.6):
            if found := _by_period(goal, variable, period):
                return found
    return _by_naming(goal, floors[0])


def _about(goal: Goal, floor: Node) -> About:
    """With the facts in normal form too, since a floor may be written there in another way."""
    context = goal.context
    restated = [
        context.signing(fact.quotient.node, Evidence.of(fact.theorem))
        for fact in context.facts
        if floor in fact.quotient.atoms
    ]
    return About(Goal(context.given(*restated), goal.formula, goal.depth), floor, goal.reduced)


def _values(goal: Goal, argument: Node) -> tuple[int, int] | None:
    """Integers with first ≤ argument < end, if that is plain and they are near."""
    context = goal.context
    seen = [it.at(argument).floor().unique_fmpz() for it in samples(context)[:1]]
    guess = int(seen[0]) if seen and seen[0] is not None else 0
    below, above = range(guess, guess - _MAX_VALUES, -1), range(guess + 1, guess + _MAX_VALUES + 1)
    if not (context.check(le(below[-1], argument)) and context.check(lt(argument, above[-1]))):
        return None
    first = next(it for it in below if context.check(le(it, argument)))
    return first, next(it for it in above if context.check(lt(argument, it)))


def _by_values(goal: Goal, floor: Node, first: int, end: int) -> Theorem | None:
    argument, context = floor.args[0], goal.context
    if end - first > 1:
        return splitting.on(goal, le((first + end) // 2, argument))
    value, about = number(first), _about(goal, floor)
    below, above = context.check(le(value, argument)), context.check(lt(argument, value + 1))
    if not (below and above and (found := goal.prove(about.at(value), about.others))):
        return None
    equation = floor_is(argument, logic.evaluate(integer(value)), below, above)
    return about.concluded(logic.rewritten(found, logic.symmetric(equation), about.at))


def _periods(goal: Goal, floors: list[Node]) -> list[tuple[Node, int]]:
    """Unbounded variables, with a shift of each that changes every floor by an integer."""
    context, found = goal.context, []
    innermost = [it for it in floors if not any(part.op == "floor" for part in subtrees(it.args[0]))]
    arguments = [context.normal(it.args[0]) for it in innermost]
    if any(it.bottom or any(atom.op != "var" or atom.args for atom in it.atoms) for it in arguments):
        return []
    for variable in dict.fromkeys(atom for it in arguments for atom in it.atoms):
        tops = [it.top for it in arguments if variable in it.atoms]
        period = math.lcm(
            *(int(weight.q) for top in tops for weight in (top - top.coefficients(variable)[0]).terms.values())
        )
        is_whole = integer(variable) in context.known
        is_bounded = all((variable, side) in context.bounds for side in (-1, 1))
        is_linear = all(top.degree() == 1 for top in tops)
        if period <= _MAX_PERIOD and not is_bounded and (is_linear or is_whole) and not variable.data.startswith("q#"):
            found.append((variable, period))
    return found


def _by_period(goal: Goal, variable: Node, period: int) -> Theorem | None:
    """Write the variable as period·q + r, with a whole q and 0 ≤ r < period."""
    context, about = goal.context, About(goal, variable)
    quotient, remainder = (context.fresh(goal.formula, stem=stem) for stem in "qr")
    division = make("and", integer(quotient), le(0, remainder), lt(remainder, period))
    if about.is_whole:
        division = make("and", integer(remainder), *division.args)
    found = goal.prove(implies(division, about.at(period * quotient + remainder)), about.others)
    if found is None:
        return None
    floor = make("floor", variable / period)
    general = logic.generalize(quotient, logic.generalize(remainder, found))
    instance = logic.instance(general, floor, variable - period * floor)
    bounds = context.given(logic.law("floor", variable / period))
    if (divided := goal.prove(instance.conclusion.args[0], bounds)) is None:
        return None
    same = logic.algebra(eq(period * floor + (variable - period * floor), variable))
    return about.concluded(logic.rewritten(logic.apply(instance, divided), same, about.at))


def _by_naming(goal: Goal, floor: Node) -> Theorem | None:
    about, name, argument = _about(goal, floor), goal.context.fresh(goal.formula, stem="m"), floor.args[0]
    known = logic.both(Theorem("whole", floor, ()), logic.law("floor", argument))
    found = goal.prove(implies(replaced(known.conclusion, floor, name), about.at(name)), about.others)
    return found and about.concluded(logic.apply(logic.instance(logic.generalize(name, found), floor), known))
