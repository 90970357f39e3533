"""The kernel's rules as functions, and the rules that follow from them."""

import functools
from collections.abc import Callable, Iterable, Sequence

from verify.kernel.guards import Rejected
from verify.kernel.syntax import (
    FALSE,
    ZERO,
    Node,
    Operand,
    Symbol,
    eq,
    forall,
    fresh,
    le,
    lt,
    make,
    negation,
    term,
)
from verify.kernel.theorem import Theorem


def sure(theorem: Theorem | None) -> Theorem:
    """For a step that should not fail. If it does, the attempt ends like one that the kernel rejects."""
    if theorem is None:
        raise Rejected("a routine step was not shown")
    return theorem


def assume(formula: Node) -> Theorem:
    return Theorem("assume", formula)


def discharge(premise: Node, theorem: Theorem) -> Theorem:
    return Theorem("discharge", premise, theorem)


def apply(implication: Theorem, *premises: Theorem) -> Theorem:
    return functools.reduce(functools.partial(Theorem, "apply"), premises, implication)


def generalize(bound: Node | Symbol, theorem: Theorem) -> Theorem:
    name, arity = (bound.data, len(bound.args)) if isinstance(bound, Node) else bound
    return Theorem("generalize", name, arity, theorem)


def instance(theorem: Theorem, *values: Operand) -> Theorem:
    return Theorem("instance", theorem, tuple(map(term, values))) if values else theorem


def both(*parts: Theorem) -> Theorem:
    return Theorem("both", parts)


def parts(theorem: Theorem) -> list[Theorem]:
    return [Theorem("part", theorem, index) for index in range(len(theorem.conclusion.args))]


def cases(cover: Theorem, *branches: Theorem) -> Theorem:
    return Theorem("cases", branches[0].conclusion, cover, branches)


def excluded_middle(formula: Node) -> Theorem:
    return Theorem("excluded_middle", formula)


@functools.cache
def _law(name: str) -> Theorem:
    return Theorem("law", name)


def law(name: str, *values: Operand) -> Theorem:
    return instance(_law(name), *values)


def evaluate(goal: Node, bits: int = 64) -> Theorem:
    return Theorem("evaluate", goal, bits, (), ())


def algebra(
    goal: Node,
    form: Operand = ZERO,
    facts: Iterable[Theorem] = (),
    rewrites: Iterable[Theorem] = (),
    powers: Iterable[Theorem] = (),
) -> Theorem:
    """The bare rule: right − left = form, with every atom as it is written."""
    return Theorem("algebra", goal, term(form), tuple(facts), tuple(rewrites), tuple(powers))


def gap(comparison: Theorem | Node) -> Node:
    """right − left, the term that a comparison signs."""
    formula = comparison.conclusion if isinstance(comparison, Theorem) else comparison
    left, right = (formula.args[0] if formula.op == "implies" else formula).args
    return right - left


def from_contradiction(goal: Node, contradiction: Theorem) -> Theorem:
    return contradiction if goal is FALSE else Theorem("cases", goal, contradiction, ())


def by_contradiction(goal: Node, contradiction: Theorem) -> Theorem:
    """The goal, from a contradiction that may assume its negation."""
    return cases(excluded_middle(goal), assume(goal), from_contradiction(goal, contradiction))


def reflexive(value: Node) -> Theorem:
    return algebra(eq(value, value))


def symmetric(equation: Theorem) -> Theorem:
    left, right = equation.conclusion.args
    return algebra(eq(right, left), -gap(equation), [equation])


def chained(first: Theorem, *rest: Theorem) -> Theorem:
    """From a = b, b = c, …, that a equals the last. The first may be any comparison."""
    for equation in rest:
        left, op = first.conclusion.args[0], first.conclusion.op
        first = rewritten(first, equation, functools.partial(make, op, left))
    return first


def rewritten(theorem: Theorem, equation: Theorem, template: Callable[[Node], Node]) -> Theorem:
    """From template(a) and a = b, template(b)."""
    hole = fresh(theorem.conclusion, equation.conclusion, stem="hole")
    return Theorem("rewrite", forall(hole, template(hole)), equation, theorem)


def congruence(node: Node, equations: Sequence[Theorem | None]) -> Theorem:
    """That a term equals itself with its arguments replaced by what they equal. None keeps an argument."""
    theorem = reflexive(node)
    for index, equation in enumerate(equations):
        if equation is not None:
            theorem = rewritten(theorem, equation, functools.partial(_with_argument, theorem.conclusion, index))
    return theorem


def _with_argument(equation: Node, index: int, argument: Node) -> Node:
    left, right = equation.args
    return eq(left, Node(right.op, (*right.args[:index], argument, *right.args[index + 1 :]), right.data))


def is_comparison(formula: Node) -> bool:
    """Whether it is a ≤ b, a < b, a = b or a ≠ b."""
    return formula.op in ("le", "lt", "eq") or (is_negation(formula) and formula.args[0].op == "eq")


def is_negation(formula: Node) -> bool:
    return formula.op == "implies" and formula.args[1] is FALSE


def denial(formula: Node) -> Node:
    """The opposite of a formula, as a comparison where it can be one."""
    if formula.op in ("le", "lt"):
        return (lt if formula.op == "le" else le)(formula.args[1], formula.args[0])
    return formula.args[0] if is_negation(formula) else negation(formula)


def dichotomy(formula: Node) -> Theorem:
    """The formula or its `denial`, in either order."""
    if formula.op == "le":
        return law("order", *formula.args)
    if formula.op == "lt":
        return law("order", *reversed(formula.args))
    return excluded_middle(formula.args[0] if is_negation(formula) else formula)


def by_cases(cover: Theorem, prove: Callable[[Theorem], Theorem | None]) -> Theorem | None:
    """Prove one goal under each alternative of the cover, which `prove` is given as an assumption."""
    branches = []
    for alternative in cover.conclusion.args:
        if (branch := prove(assume(alternative))) is None:
            return None
        if alternative not in branch.hypotheses:
            return branch
        branches.append(branch)
    return cases(cover, *branches)


def defined_as(name: Node, value: Node, theorem: Theorem) -> Theorem:
    """Drop the hypothesis `name = value`, where the name is a variable that nothing else mentions."""
    return apply(instance(generalize(name, discharge(eq(name, value), theorem)), value), reflexive(value))


def pushed_negation(theorem: Theorem) -> Theorem | None:
    """From ¬F, what follows for the parts of F, if F is a negation, an inequality, or built by a connective."""
    denied = theorem.conclusion.args[0]
    match denied.op:
        case "le" | "lt":
            return algebra(denial(denied), -gap(denied), [theorem])
        case "or":
            refuted = (apply(theorem, Theorem("either", denied, assume(part))) for part in denied.args)
            return both(*map(discharge, denied.args, refuted))
        case "implies":
            premise, conclusion = denied.args
            vacuous = from_contradiction(conclusion, apply(assume(negation(premise)), assume(premise)))
            holds = by_contradiction(premise, apply(theorem, discharge(premise, vacuous)))
            fails = discharge(conclusion, apply(theorem, discharge(premise, assume(conclusion))))
            return holds if conclusion is FALSE else both(holds, fails)
        case "and":
            goal = make("or", *map(negation, denied.args))
            result = from_contradiction(goal, apply(theorem, both(*map(assume, denied.args))))
            for part in dict.fromkeys(denied.args):
                result = cases(excluded_middle(part), result, Theorem("either", goal, assume(negation(part))))
            return result
    return None
