"""Using one comparison to take a sum, a factorial or a power out of a goal: subtract the right multiple of it."""

from collections.abc import Iterator
from typing import NamedTuple

from verify.kernel.syntax import Node, le, lt, make
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.context import Context
from verify.prover.core.evidence import NULL, Evidence, signing
from verify.prover.core.goals import Goal
from verify.prover.core.polynomials import UNIT, Polynomial, Quotient
from verify.prover.core.samples import sampled_signs
from verify.prover.methods.analysis import order


class Elimination(NamedTuple):
    """The goal's right − left is `multiplier` times the fact's, plus `rest`."""

    multiplier: Node
    rest: Node
    difficulty: tuple[int, ...]


def eliminations(context: Context, goal: Node, fact: Node, hard: list[Node]) -> list[Elimination]:
    """The multiples that cancel one of the hard atoms, with the easiest rest first."""
    wanted, known, found = context.normal(logic.gap(goal)), context.normal(logic.gap(fact)), {}
    for multiplier in _multipliers(wanted, known, hard):
        if multiplier.node not in found:
            rest = context.normal((wanted - known * multiplier).node)
            context.search.spend(3 + len(rest.top) / 4)
            found[multiplier.node] = Elimination(multiplier.node, rest.node, difficulty(context, rest, hard))
    return sorted(found.values(), key=lambda it: it.difficulty)


def _multipliers(wanted: Quotient, known: Quotient, hard: list[Node]) -> Iterator[Quotient]:
    yield Quotient(UNIT)
    for atom in hard:
        for place in (-1, 0) if atom in wanted.top.atoms and atom in known.top.atoms else ():
            new, old = (Quotient(it.top.coefficients(atom)[place], it.bottom) for it in (wanted, known))
            if new.top and old.top:
                yield new * old.inverse()


def difficulty(context: Context, value: Quotient, hard: list[Node]) -> tuple[int, ...]:
    """How many hard atoms stand in the factors whose signs are not plain, and how long those factors are."""
    factors: list[Polynomial] = [it for it, _ in value.top.factors[1] if not context.sign_of(it).direction]
    left = [atom for atom in hard if any(atom in it.atoms for it in factors)]
    return sum(it.op not in ("exp", "pow") for it in left), len(left), sum(map(len, factors))


def by_elimination(goal: Goal, fact: Theorem, elimination: Elimination) -> Theorem | None:
    """The fact need not be in the goal's context, where it would only distract the search for the rest's sign."""
    multiplier, rest, _ = elimination
    used = Evidence.plain(multiplier) * Evidence.of(fact)
    if fact.conclusion.op != "eq":
        strict = goal.strict and fact.conclusion.op == "lt"
        sign = (strict and goal.context.check(lt(0, multiplier))) or goal.prove(le(0, multiplier))
        if sign is None or goal.signs == NULL:
            return None
        used = Evidence.of(sign) * Evidence.of(fact)
    if (shown := goal.prove(le(0, rest) if used.strict else signing(rest, goal.signs))) is None:
        return None
    return goal.context.conclude(goal.formula, used + Evidence.of(shown))


def factorials(goal: Goal) -> list[Node]:
    """Those that the goal has as atoms, or under a logarithm."""
    bare = (it.args[0] if it.op == "log" else it for it in goal.polynomial.atoms)
    return [it for it in dict.fromkeys(bare) if it.op == "factorial" and it.free]


def is_bounded_above(goal: Goal, atom: Node) -> bool:
    """Whether the goal is linear in the atom, and seems to fall with it."""
    slope = goal.polynomial.derivative(atom).node
    return goal.polynomial.degree(atom) == 1 and 1 not in sampled_signs(goal.context, slope)


def by_bound(goal: Goal, atom: Node, bound: Theorem) -> Theorem | None:
    """Take the atom out by a comparison of it, or by the logarithm of a comparison of its argument."""
    context = goal.context
    if atom.op == "log" and atom not in context.normal(logic.gap(bound)).atoms:
        if (logarithms := order.kept(context, make("log", bound.conclusion.args[0]), bound)) is None:
            return None
        bound = logarithms
    ways = (it for it in eliminations(context, goal.formula, bound.conclusion, [atom]) if not it.difficulty[1])
    return next((by_elimination(goal, bound, way) for way in ways), None)
