"""Both sides through a rising function: squaring out a root, taking logarithms, and undoing them."""

from flint import fmpq

from verify.kernel.syntax import Node, eq, le, lt, make, number
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.evidence import NEGATIVE, NULL, POSITIVE, Evidence, signing
from verify.prover.core.goals import Goal
from verify.prover.core.polynomials import Polynomial, product_of
from verify.prover.core.samples import sampled_signs
from verify.prover.methods import splitting
from verify.prover.methods.analysis import order, written
from verify.prover.methods.analysis.forms import grouped, is_algebraic, is_root

_HALF = number(fmpq(1, 2))
_MAX_TERMS = 300
_MAX_ROOTS = 4
_MAX_POWER = 12
_SLACK = fmpq(1, 100)


def by_squaring(goal: Goal) -> Theorem | None:
    """A + B·root has the sign of its product with a positive conjugate, which is free of that root."""
    context, polynomial = goal.context, goal.polynomial
    roots = [it for it in polynomial.atoms if it.free and is_root(context, it)]
    if not roots or len(roots) > _MAX_ROOTS or len(polynomial) > _MAX_TERMS or polynomial.degree(roots[0]) != 1:
        return None
    if any(atom.op in ("log", "atan") and atom.free & roots[0].free for atom in polynomial.atoms):
        return None  # a derivative will remove it, which its square would hinder
    found = _by_conjugate(goal, roots[0], *(it.node for it in polynomial.coefficients(roots[0])))
    return goal.by(found) if isinstance(found, Evidence) else found


def by_squaring_nested_roots(goal: Goal) -> Theorem | None:
    """With several variables, a change of variable would only bend the domain."""
    roots = [it for it in goal.polynomial.atoms if len(it.free) > 1 and is_root(goal.context, it)]
    is_nested = any(is_root(goal.context, it) for root in roots for it in goal.context.normal(root.args[0]).atoms)
    return by_squaring(goal) if is_nested else None


def by_squaring_as_written(goal: Goal) -> Theorem | None:
    """The same for a root that the normal form breaks into several."""
    context = goal.context
    if sum(it.op == "pow" and bool(it.free) for it in goal.polynomial.atoms) < 2 or not goal.is_comparison:
        return None
    roots = written.outermost(goal, lambda node: node.op == "pow" and node.args[1] is _HALF)
    if len(roots) != 1 or any(it.op in ("log", "atan") and it.free for it in goal.polynomial.atoms):
        return None
    if not context.check(le(0, roots[0].args[0])) or (parts := written.linear_in(goal, roots)) is None:
        return None
    found = _by_conjugate(goal, roots[0], parts[0], parts[1][0])
    return context.conclude(goal.formula, found) if isinstance(found, Evidence) else found


def _by_conjugate(goal: Goal, root: Node, rest: Node, weight: Node) -> Evidence | Theorem | None:
    """Evidence for rest + weight·root, or else the goal itself, if the signs of those two had to be settled first."""
    context = goal.context
    for part in (weight, rest):
        if not context.sign(part).direction:
            return _with_sign(goal, context.cleared(part)[0])
    side, degree = context.sign(weight).direction, int(root.args[1].data.q)
    if context.normal(rest).value == 0 or context.sign(rest).direction == side:
        return None
    a, b = -context.sign(rest) * side, context.sign(weight) * context.sign(root) * side
    conjugate = Evidence.sum(a**it * b ** (degree - 1 - it) for it in range(degree))
    if not conjugate.strict:
        is_open = context.check(eq(0, rest)) is None and not a.strict
        return splitting.on(goal, lt(0, -side * rest)) if is_open else None
    product = side * ((side * weight) ** degree * root.args[0] - (-side * rest) ** degree)
    found = goal.prove(signing(product, goal.signs))
    return found and Evidence.of(found) / conjugate


def by_squaring_a_cosine(goal: Goal) -> Theorem | None:
    """A + B·cos is not negative if A is not, and A² exceeds B²·cos², which is a polynomial in the sine."""
    polynomial, cosine = goal.polynomial, next((it for it in goal.polynomial.atoms if it.op == "cos" and it.free), None)
    if (
        cosine is None
        or not goal.is_inequality
        or any(it.free and it.op not in ("sin", "cos") for it in polynomial.atoms)
    ):
        return None
    rest, weight = polynomial.coefficients(cosine)
    conjugate = (rest - weight * Polynomial.atom(cosine)).node
    signed = goal.prove(signing(rest.node, goal.signs))
    product = signed and goal.prove(signing(goal.context.normal(polynomial.node * conjugate).node, goal.signs))
    if signed is None or product is None:
        return None

    def in_case(case: Theorem) -> Theorem | None:
        if case.conclusion.op == "lt":
            return goal.by(Evidence.of(product) / Evidence.of(case))
        return goal.by(Evidence.of(signed) * 2 + Evidence.of(case))

    return logic.by_cases(logic.law("order", conjugate, 0), in_case)


def _with_sign(goal: Goal, part: Polynomial) -> Theorem | None:
    if len(seen := sampled_signs(goal.context, part.node) - NULL) == 1:
        with goal.context.search.share(0.4):
            known = goal.prove(signing(part.node, seen)) or goal.prove(signing(part.node, seen | NULL))
        if known:
            return goal.using(known)
    return splitting.on(goal, le(0, part.node))


def by_exponents(goal: Goal) -> Theorem | None:
    """Two products of nothing but exponentials compare as their logarithms do."""
    return by_logarithms(goal) if _has_exponents_alone(goal.polynomial) else None


def _has_exponents_alone(polynomial: Polynomial) -> bool:
    return len(polynomial) == 2 and bool(polynomial.free) and all(it.op == "exp" for it in polynomial.atoms)


def by_logarithms(goal: Goal) -> Theorem | None:
    """Compare the logarithms of two products, if that removes exponentials of more than a multiple of a variable."""
    context, polynomial = goal.context, goal.polynomial
    exponentials = [it for it in polynomial.atoms if it.op == "exp" and it.free]
    if goal.signs == NULL and len(polynomial) == 2 and any(it.op in ("exp", "pow") for it in polynomial.atoms):
        parts = [Polynomial.of_terms({monomial: weight}) for monomial, weight in polynomial.terms.items()]
    elif goal.is_inequality and (_has_exponents_alone(polynomial) or any(it.args[0].depth > 2 for it in exponentials)):
        parts = [
            Polynomial.of_terms({it: fmpq(1)}) * weight for it, weight in grouped(polynomial, exponentials).items()
        ]
    else:
        return None
    if len(parts) != 2:
        return None
    for part in parts:
        if not context.sign_of(part).strict:
            return None if context.sign_of(part).direction else _with_sign(goal, _without_exponentials(part))
    larger, smaller = parts if context.sign_of(parts[0]).direction > 0 else parts[::-1]
    sides = ((-smaller).node, larger.node)
    positive = [found for it in sides if (found := context.check(lt(0, it)))]
    logarithms = Node(goal.formula.op, tuple(make("log", it) for it in sides))
    if len(positive) < len(sides) or (found := goal.prove(logarithms)) is None:
        return None
    image = make("exp", logarithms.args[0])
    raised = logic.congruence(image, [found]) if goal.signs == NULL else logic.sure(order.kept(context, image, found))
    undone = [logic.apply(logic.law("exp_of_log", side), it) for side, it in zip(sides, positive, strict=True)]
    return logic.algebra(goal.reduced, logic.gap(raised), [raised], undone)


def _without_exponentials(polynomial: Polynomial) -> Polynomial:
    return next(iter(grouped(polynomial, [it for it in polynomial.atoms if it.op == "exp"]).values()))


def by_exponentials(goal: Goal) -> Theorem | None:
    """A sum of logarithms with small whole weights is the logarithm of a quotient."""
    context, polynomial = goal.context, goal.polynomial
    weights = {
        it[0][0]: weight
        for it, weight in polynomial.terms.items()
        if len(it) == 1 and it[0][0].op == "log" and it[0][1] == 1
    }
    if not goal.is_inequality or not polynomial.free or len(weights) != len(polynomial):
        return None
    scale = abs(polynomial.primitive[0])
    if max(abs(weight) for weight in weights.values()) > _MAX_POWER * scale:
        return None
    smaller, larger = (
        product_of(atom.args[0] ** (side * weight / scale) for atom, weight in weights.items() if side * weight > 0)
        for side in (-1, 1)
    )
    found = goal.prove(Node(goal.formula.op, (smaller, larger)))
    kept = found and order.kept(context, make("log", smaller), found)
    return kept and context.given(kept).check(goal.formula)


def by_undoing_a_logarithm(goal: Goal) -> Theorem | None:
    """Compare the argument of the one logarithm with the exponential of the rest."""
    context, polynomial = goal.context, goal.polynomial
    logarithms = [it for it in polynomial.atoms if it.op == "log" and it.free]
    if not goal.is_inequality or len(logarithms) != 1 or polynomial.degree(logarithm := logarithms[0]) != 1:
        return None
    (rest, weight), argument = polynomial.coefficients(logarithm), logarithm.args[0]
    if weight.value is None or is_algebraic(argument) or (positive := context.check(lt(0, argument))) is None:
        return None
    level = (rest * (-1 / weight.value)).node
    sides = (make("exp", level), argument) if weight.value > 0 else (argument, make("exp", level))
    found = goal.prove(Node(goal.formula.op, sides))
    kept = found and order.kept(context, make("log", sides[0]), found)
    if kept is None:
        return None
    undone = [logic.law("log_of_exp", level)]
    return logic.algebra(goal.reduced, abs(weight.value) * logic.gap(kept), [kept, positive], undone)


def by_signing_divisors(goal: Goal) -> Theorem | None:
    """A divisor whose sign is not plain would be multiplied in twice."""
    if not goal.is_inequality:
        return None
    for factor, power in goal.context.normal(logic.gap(goal.formula)).bottom.items():
        if power % 2 and not goal.context.sign_of(factor).strict and not is_algebraic(factor.node):
            seen = sampled_signs(goal.context, factor.node)
            if seen in (POSITIVE, NEGATIVE) and (known := goal.prove(signing(factor.node, seen))):
                return goal.using(known)
    return None


def by_dropping_slack(goal: Goal) -> Theorem | None:
    """A small number that was added to the larger side only hides the factors and the ties of the rest."""
    if not goal.is_inequality or all(atom.op == "var" for atom in goal.polynomial.atoms):
        return None
    slack = sum((it for it in _constants(logic.gap(goal.formula), 1) if abs(it) <= _SLACK), fmpq(0))
    if slack <= 0:
        return None
    low, high = goal.formula.args
    if -1 in sampled_signs(goal.context, goal.context.normal(high - low - slack).node):
        return None
    found = goal.prove(le(low + slack, high))
    return found and logic.algebra(goal.formula, logic.gap(found) + slack, [found])


def _constants(node: Node, sign: int) -> list[fmpq]:
    if node.op in ("add", "neg"):
        return [it for arg in node.args for it in _constants(arg, sign if node.op == "add" else -sign)]
    return [sign * node.data] if node.op == "number" else []
