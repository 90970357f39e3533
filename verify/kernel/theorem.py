"""Theorems, and the rules that make them. `Theorem(rule, *arguments)` is the only way to get one.

A theorem says: for all values of the free symbols at which its hypotheses hold, its conclusion holds.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from verify.kernel import algebra as algebra_rule
from verify.kernel import calculus, evaluation
from verify.kernel.guards import limited, require, spend
from verify.kernel.laws import LAWS
from verify.kernel.syntax import (
    Frozen,
    Node,
    applied,
    eq,
    forall,
    fresh,
    implies,
    integer,
    le,
    make,
    negation,
    union,
)

Term: TypeAlias = Node
Function: TypeAlias = Node
Formula: TypeAlias = Node
Values: TypeAlias = tuple[Node, ...]
Theorems: TypeAlias = "tuple[Theorem, ...]"
# A conclusion rests on the hypotheses of all the premises, unless a rule gives its hypotheses too.
Result: TypeAlias = Node | tuple[Node, frozenset[Node]]


class Theorem(Frozen):
    __slots__ = ("__weakref__", "arguments", "conclusion", "hypotheses", "premises", "rule", "trusts")
    rule: str
    arguments: tuple[Any, ...]
    premises: Theorems
    hypotheses: frozenset[Node]
    conclusion: Node
    trusts: frozenset[str]  # the names of the oracles that it rests on

    def __new__(cls, rule: str, *arguments: Any) -> Theorem:
        require(type(rule) is str and rule in RULES, "there is no such rule")
        derive, kinds = RULES[rule]
        well_formed = len(arguments) == len(kinds) and all(map(_is_of_kind, arguments, kinds))
        require(well_formed, f"the rule {rule} takes {', '.join(kinds)}")
        listed = [item for argument in arguments for item in (argument if type(argument) is tuple else (argument,))]
        premises = tuple(item for item in listed if type(item) is Theorem)
        with limited():
            result = derive(*arguments)
        if isinstance(result, Node):
            result = result, union([premise.hypotheses for premise in premises])
        trusts = union([premise.trusts for premise in premises] + [frozenset(arguments[:1] * (rule == "oracle"))])
        theorem = object.__new__(Theorem)
        fields = {"rule": rule, "arguments": arguments, "premises": premises, "trusts": trusts}
        for field, value in (fields | {"conclusion": result[0], "hypotheses": result[1]}).items():
            object.__setattr__(theorem, field, value)
        return theorem

    def __repr__(self) -> str:
        return f"{len(self.hypotheses)} hypotheses ⊢ {self.conclusion!r}"


def steps(*theorems: Theorem) -> Iterator[Theorem]:
    """Each step behind the theorems once, after its premises."""
    seen, stack = set(), [(theorem, False) for theorem in reversed(theorems)]
    while stack:
        step, ready = stack.pop()
        if ready:
            yield step
        elif step not in seen:
            seen.add(step)
            stack += [(step, True), *((premise, False) for premise in reversed(step.premises))]


def _is_of_kind(argument: object, kind: str) -> bool:
    if kind in ("Theorems", "Values"):
        return type(argument) is tuple and all(_is_of_kind(item, kind[:-1]) for item in argument)
    if kind in _SORTS:
        return type(argument) is Node and argument.sort in _SORTS[kind] and not (argument.loose or argument.written)
    return type(argument) is {"Theorem": Theorem, "str": str, "int": int}[kind]


_SORTS = {"Term": "t", "Formula": "f", "Function": "1", "Value": "t123456789"}

# Each rule, with the kinds of its arguments as its annotations name them.
RULES: dict[str, tuple[Callable[..., Result], list[str]]] = {}


def _rule(derive: Callable[..., Result]) -> None:
    RULES[derive.__name__] = derive, [it.annotation for it in inspect.signature(derive).parameters.values()]


def _parts(formula: Node, op: str) -> tuple[Node, ...]:
    require(formula.op == op, f"expected a formula of the kind '{op}', not '{formula.op}'")
    return formula.args


def _conclusions(theorems: Theorems) -> list[Node]:
    return [theorem.conclusion for theorem in theorems]


@_rule
def assume(formula: Formula) -> Result:
    return formula, frozenset({formula})


@_rule
def discharge(premise: Formula, theorem: Theorem) -> Result:
    spend(len(theorem.hypotheses) // 4)
    return implies(premise, theorem.conclusion), theorem.hypotheses - {premise}


@_rule
def apply(implication: Theorem, premise: Theorem) -> Result:
    needed, conclusion = _parts(implication.conclusion, "implies")
    require(premise.conclusion is needed, "the premise is not the one that the implication needs")
    return conclusion


@_rule
def generalize(name: str, arity: int, theorem: Theorem) -> Result:
    require(all((name, arity) not in it.free for it in theorem.hypotheses), "a hypothesis mentions the variable")
    return forall((name, arity), theorem.conclusion)


@_rule
def instance(theorem: Theorem, values: Values) -> Result:
    return applied(theorem.conclusion, *values)


@_rule
def both(parts: Theorems) -> Result:
    return make("and", *_conclusions(parts))


@_rule
def part(theorem: Theorem, index: int) -> Result:
    parts = _parts(theorem.conclusion, "and")
    require(0 <= index < len(parts), "there is no such part")
    return parts[index]


@_rule
def either(alternatives: Formula, theorem: Theorem) -> Result:
    spend(len(alternatives.args) // 16)
    require(theorem.conclusion in _parts(alternatives, "or"), "the theorem is not among the alternatives")
    return alternatives


@_rule
def cases(goal: Formula, cover: Theorem, branches: Theorems) -> Result:
    """Each branch may assume its own alternative. With no alternatives, the cover is a contradiction."""
    alternatives = _parts(cover.conclusion, "or")
    require(_conclusions(branches) == [goal] * len(alternatives), "each case needs a proof of the goal")
    spend(sum(len(branch.hypotheses) for branch in branches) // 4)
    rest = [branch.hypotheses - {case} for branch, case in zip(branches, alternatives, strict=True)]
    return goal, union([cover.hypotheses, *rest])


@_rule
def excluded_middle(formula: Formula) -> Result:
    return make("or", formula, negation(formula))


@_rule
def rewrite(template: Formula, equation: Theorem, theorem: Theorem) -> Result:
    """From a = b and P(a), P(b). The template is written "for all x, P(x)", and is not asserted."""
    old, new = _parts(equation.conclusion, "eq")
    require(applied(template, old) is theorem.conclusion, "the theorem is not the template at the left side")
    return applied(template, new)


@_rule
def branch(choice: Term, theorem: Theorem) -> Result:
    """The value of an `if`, from its condition or from the negation of it."""
    test, then, otherwise = _parts(choice, "if")
    require(theorem.conclusion in (test, negation(test)), "the theorem does not settle the condition")
    return eq(choice, then if theorem.conclusion is test else otherwise)


@_rule
def whole(value: Term, facts: Theorems) -> Result:
    """Sums, products and the like of integers are integers."""
    known, pending = set(_conclusions(facts)), [value]
    while pending:
        if integer(node := pending.pop()) in known or node.op in ("floor", "factorial"):
            continue
        known.add(integer(node))
        if node.op == "number":
            require(node.data.q == 1, "a number is not whole")
        elif node.op == "if":
            pending += node.args[1:]
        else:
            natural_power = node.op == "pow" and node.args[1].op == "number" and node.args[1].data >= 0
            require(natural_power or node.op in ("add", "mul", "neg", "abs", "min", "max"), "a term may not be whole")
            pending += node.args
    return integer(value)


@_rule
def induction(template: Formula, start: Term) -> Result:
    """If the start is whole, P(start) holds, and each P(n) gives P(n + 1), then P holds at each integer from there."""
    n = fresh(template, start)
    reached = make("and", integer(n), le(start, n))
    step = forall(n, implies(reached, implies(applied(template, n), applied(template, n + 1))))
    conclusion = forall(n, implies(reached, applied(template, n)))
    return implies(integer(start), implies(applied(template, start), implies(step, conclusion)))


@_rule
def algebra(goal: Formula, form: Term, facts: Theorems, rewrites: Theorems, powers: Theorems) -> Result:
    algebra_rule.check(goal, form, _conclusions(facts), _conclusions(rewrites), _conclusions(powers))
    return goal


@_rule
def derivative(formula: Function, at: Term) -> Result:
    return calculus.derivative(formula, at)


@_rule
def evaluate(goal: Formula, bits: int, lower: Theorems, upper: Theorems) -> Result:
    """By exact or interval arithmetic. The bounds are `number ≤ term` and `term ≤ number`, for the same terms."""
    require(len(lower) == len(upper), "each term needs two bounds")
    box = {}
    for below, above in zip(_conclusions(lower), _conclusions(upper), strict=True):
        (low, bounded), (same, high) = _parts(below, "le"), _parts(above, "le")
        require(bounded is same and low.op == high.op == "number", "a term must lie between two numbers")
        box[bounded] = low.data, high.data
    require(evaluation.decided(goal, bits, box), "evaluation does not show the goal")
    return goal


@_rule
def law(name: str) -> Result:
    require(name in LAWS, "there is no such law")
    return LAWS[name]


@_rule
def lemma(name: str, theorem: Theorem) -> Result:
    """A theorem under a name, by which a printed proof cites it."""
    return theorem.conclusion


@_rule
def oracle(name: str, goal: Formula, premises: Theorems) -> Result:
    """A step that is not checked. Every theorem that rests on it has the name in `trusts`."""
    return goal
