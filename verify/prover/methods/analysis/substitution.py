"""Changes of variable. The goal is proved for every u that obeys some facts, and so for the term that u stands for."""

import functools
import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from flint import fmpq

from verify.kernel.algebra import ANY_SIGN
from verify.kernel.syntax import ONE, ZERO, Node, eq, le, lt, make, subtrees
from verify.kernel.theorem import Theorem
from verify.prover.core import logic, solving
from verify.prover.core.atoms.angles import MAX_MULTIPLE
from verify.prover.core.context import Context
from verify.prover.core.evidence import signing
from verify.prover.core.goals import Goal
from verify.prover.core.numeric import Numeric
from verify.prover.core.polynomials import UNIT, Quotient, rank
from verify.prover.core.samples import is_leaf, leaves, samples
from verify.prover.core.solving import depends, moving_atoms, replaced
from verify.prover.methods.analysis import forgetting, order
from verify.prover.methods.analysis.forms import is_root

_MAX_SIZE = 2000
_MAX_REPEATED = 2
_MAX_LEAVES = 4
_FUNCTIONS = ("exp", "log", "abs", "min", "max", "sin", "cos", "atan", "lambertw")
_RECIPROCAL = "r"


def for_the_term(u: Node, value: Node, theorem: Theorem, facts: Sequence[tuple[Node, Theorem]]) -> Theorem:
    """From a theorem about u, the same about the value. A fact is an assumption on u, with its proof there."""
    used = [(formula, proof) for formula, proof in dict(facts).items() if formula in theorem.hypotheses]
    for formula, _ in reversed(used):
        theorem = logic.discharge(formula, theorem)
    return logic.apply(logic.instance(logic.generalize(u, theorem), value), *(proof for _, proof in used))


def plain_signs(context: Context, u: Node, value: Node, terms: Sequence[Node]) -> Iterator[tuple[Node, Theorem]]:
    """What is plain about these terms in u, when u is the value."""
    for node in dict.fromkeys(terms):
        at_value = replaced(node, u, value)
        if (evidence := context.sign(at_value)).signs not in (ANY_SIGN, frozenset()):
            yield signing(node, evidence.signs), context.signing(at_value, evidence)


def _is_function(node: Node) -> bool:
    return node.op in _FUNCTIONS or (
        node.op == "pow" and not (node.args[1].op == "number" and node.args[1].data.q == 1)
    )


def by_repeated_term(goal: Goal) -> Theorem | None:
    """Take a term that the goal repeats as a variable, if that leaves no more variables that matter."""
    if not goal.is_inequality or goal.formula.size > _MAX_SIZE or not any(map(_is_function, goal.polynomial.atoms)):
        return None
    for value in _repeated(goal.formula)[:_MAX_REPEATED]:
        context, u = goal.context, goal.context.fresh(goal.formula, stem="u")
        formula = replaced(goal.formula, value, u)
        if _needs_the_link(goal, u, value, formula):
            continue
        guarded = [
            it.args[-1] if it.op == "div" else it.args[0]
            for it in subtrees(formula)
            if it.op in ("log", "div") or (it.op == "pow" and _is_function(it))
        ]
        terms = [u, u - ONE, u + ONE, *(it for it in guarded if not it.loose and leaves(it) == [u])]
        facts = list(plain_signs(context, u, value, terms))
        wider = context.assuming(*(it for it, _ in facts))
        factors = wider.cleared(logic.gap(formula))[0].factors[1]
        that_matter = leaves(*(factor.node for factor, _ in factors if u.free <= factor.free))
        if not set(that_matter) & set(leaves(value)) and (found := goal.prove(formula, wider)):
            return for_the_term(u, value, found, facts)
    return None


def _repeated(formula: Node) -> list[Node]:
    """The terms that occur under a function and elsewhere too, the largest first."""
    nodes = [it for it in subtrees(formula) if it.free and not it.loose]
    uses = Counter(arg for node in nodes for arg in node.args)
    inner = set(subtrees(*(arg for node in nodes if _is_function(node) for arg in node.args)))
    found = [it for it in nodes if uses[it] > 1 and it in inner and it.sort == "t" and not is_leaf(it)]
    found = [it for it in found if not (it.op == "div" and _is_reciprocal(it.args[1]))]
    return sorted(found, key=rank, reverse=True)


def _needs_the_link(goal: Goal, u: Node, value: Node, formula: Node) -> bool:
    """Whether the goal fails when the term has its value from another sample."""
    points, search = samples(goal.context), goal.context.search
    position, gap = Numeric(search, value), Numeric(search, logic.gap(formula))
    return any(gap.at(one, {u: position.at(other)}) < 0 for one, other in itertools.pairwise(points))


def by_any_root(goal: Goal) -> Theorem | None:
    """One of several roots, which makes the others worse."""
    return by_inner_function(goal, any_root=True)


def by_inner_function(goal: Goal, *, any_root: bool = False) -> Theorem | None:
    """Take a root as the variable, or the one exponential, logarithm or Lambert W through which a variable acts."""
    variables = leaves(*goal.polynomial.atoms)
    if not goal.is_comparison or len(variables) > _MAX_LEAVES:
        return None
    for leaf in variables:
        for atom in _inner_functions(goal, leaf, any_root=any_root):
            u = goal.context.fresh(goal.formula, stem="u")
            if inverse := solving.zeros(goal.context, atom.args[0] - _undone(atom, u), leaf):
                return _changed(goal, leaf, u, atom, inverse[0])
    return None


def _undone(atom: Node, u: Node) -> Node:
    if atom.op == "pow":
        return u ** atom.args[1].data.q
    return u * make("exp", u) if atom.op == "lambertw" else make("log" if atom.op == "exp" else "exp", u)


def _inner_functions(goal: Goal, leaf: Node, *, any_root: bool) -> Iterator[Node]:
    context, whole = goal.context, goal.polynomial.node
    inner = [it for it in subtrees(*moving_atoms(goal.polynomial, leaf)) if not it.loose and _is_function(it)]
    inner = sorted((it for it in inner if depends(it, leaf)), key=rank)
    roots = [it for it in inner if is_root(context, it) and _is_homographic(context, it.args[0], leaf)]
    if (len(roots) > 1) == any_root:
        yield from roots
    for atom in () if any_root else inner:
        if atom.op in ("exp", "log", "lambertw") and _is_homographic(context, atom.args[0], leaf):
            is_alone = not depends(replaced(whole, atom, ZERO), leaf)
            if atom.op == "lambertw" or (is_alone and _gains(goal, atom, leaf)):
                yield atom


def _is_homographic(context: Context, node: Node, leaf: Node) -> bool:
    """Whether it is (a·x + b)/(c·x + d) in the leaf x."""
    quotient = context.normal(node)
    parts = (quotient.top, Quotient(UNIT).over(quotient.bottom))
    return all(moving_atoms(it, leaf) in ([], [leaf]) and it.degree(leaf) <= 1 for it in parts)


def _gains(goal: Goal, atom: Node, leaf: Node) -> bool:
    """Not if the goal is linear in the atom, since the facts would only be turned inside out."""
    return goal.polynomial.degree(atom) > 1 or len(moving_atoms(goal.polynomial, leaf)) > 1


def _is_reciprocal(node: Node) -> bool:
    return node.op == "var" and node.data.startswith(f"{_RECIPROCAL}#")


def reciprocal(goal: Goal, leaf: Node) -> Theorem | None:
    """u = 1/x, which brings infinity to 0."""
    if _is_reciprocal(leaf):
        return None
    u, direction = goal.context.fresh(goal.formula, stem=_RECIPROCAL), goal.context.sign(leaf).direction
    return _changed(goal, leaf, u, direction / leaf, direction / u)


def rescaled(goal: Goal, leaf: Node, unit: Node, power: int) -> Theorem | None:
    """u = x/m (1), or u = x·m (−1)."""
    u = goal.context.fresh(goal.formula, stem="u")
    return _changed(goal, leaf, u, *((leaf / unit, u * unit) if power > 0 else (leaf * unit, u / unit)))


def by_reciprocal(goal: Goal) -> Theorem | None:
    """For a variable that a function's argument is divided by, as the goal was written."""
    if not goal.is_inequality or len(variables := leaves(*goal.polynomial.atoms)) > _MAX_LEAVES:
        return None
    arguments = [it.args[0] for it in subtrees(*goal.context.landmarks) if _is_function(it) and not it.loose]
    divisors = [it.args[1] for it in subtrees(*arguments) if it.op == "div"]
    for leaf in variables:
        if leaf in divisors and goal.context.sign(leaf).strict and not goal.context.bound(leaf, 1):
            return reciprocal(goal, leaf)
    return None


def by_half_angle(goal: Goal) -> Theorem | None:
    """An arcsine is 2·atan u, where the sine is 2u/(1 + u²). In terms of u the root of 1 − sine² is rational."""
    context, variables = goal.context, leaves(*goal.polynomial.atoms)
    if not goal.is_inequality or len(variables) > _MAX_LEAVES or all(it.op != "atan" for it in goal.polynomial.atoms):
        return None
    tangents = [it.args[0] for it in subtrees(*context.landmarks) if it.op == "atan" and not it.loose]
    for tangent in (it for it in tangents if it.op == "div" and it.free and any(map(_is_function, subtrees(it)))):
        sine, u = tangent.args[0], context.fresh(goal.formula, stem="u")
        if len(held := leaves(sine)) != 1 or held[0] not in variables or not _is_homographic(context, sine, held[0]):
            continue
        if not context.cleared(sine - 2 * tangent / (1 + tangent**2))[0]:
            inverse = solving.zeros(context, sine - 2 * u / (1 + u**2), held[0])
            return _changed(goal, held[0], u, tangent, inverse[0], [u - ONE, u + ONE]) if inverse else None
    return None


def by_common_angle(goal: Goal) -> Theorem | None:
    """With sin(x/2) beside cos(x), take x/2 as the variable, so that the other is expanded."""
    angles = [goal.context.normal(it.args[0]) for it in goal.polynomial.atoms if it.op in ("sin", "cos") and it.free]
    for first in angles if goal.is_comparison else ():
        primitive = first.top.primitive[1]
        multiples = {abs(it.top.primitive[0]) for it in angles if it.top.primitive[1] == primitive}
        if len(multiples) > 1 and (variables := [it for it in leaves(first.node) if primitive.degree(it) == 1]):
            unit = functools.reduce(fmpq.gcd, sorted(multiples))
            if unit != 1 and max(multiples) / unit <= MAX_MULTIPLE:
                u = goal.context.fresh(goal.formula, stem="u")
                return _changed(goal, variables[0], u, unit * variables[0], u / unit)
    return None


def _changed(
    goal: Goal, leaf: Node, u: Node, value: Node, inverse: Node, signed: Sequence[Node] = ()
) -> Theorem | None:
    """u stands for the value, and then the leaf is `inverse`. What is plain about the `signed` terms in u is kept."""
    context = goal.context
    if (undone := goal.prove(eq(replaced(inverse, u, value), leaf))) is None:
        return None

    def in_u(formula: Node, instead: Node = inverse) -> Node:
        return replaced(replaced(formula, value, u), leaf, instead)

    def template(formula: Node) -> Callable[[Node], Node]:
        return lambda hole: replaced(in_u(formula, hole), u, value)

    facts = list(plain_signs(context, u, value, [u, *signed]))
    for known in forgetting.about(context, leaf):
        translated = logic.rewritten(known, logic.symmetric(undone), template(known.conclusion))
        facts.append((in_u(known.conclusion), translated))
    facts += _images_of_bounds(goal, leaf, u, value)
    apart = forgetting.without(context, leaf, [logic.assume(formula) for formula, _ in facts])
    apart.landmarks = tuple(map(in_u, context.landmarks[:1]))
    if (found := goal.prove(in_u(goal.reduced), apart)) is None:
        return None
    return logic.rewritten(for_the_term(u, value, found, facts), undone, template(goal.reduced))


def _images_of_bounds(goal: Goal, leaf: Node, u: Node, value: Node) -> Iterator[tuple[Node, Theorem]]:
    """Bounds on u from those on the leaf, since x < 4 says u < 2 better than u² < 4 does."""
    context, points = goal.context, samples(goal.context)
    for limit in solving.limits(context, leaf) if value.op != "div" and value.op != "mul" and points else ():
        image, side = replaced(value, leaf, limit), context.sign(leaf - limit)
        if side.direction and (seen := points[0].sign(value - image)):
            ends = (image, u) if seen > 0 else (u, image)
            formula = (lt if side.strict else le)(*ends)
            if theorem := order.of_images(context, replaced(formula, u, value)):
                yield formula, theorem
