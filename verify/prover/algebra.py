"""The algebraic case, by Z3's decision procedure for real polynomial arithmetic (nlsat).

A root is an unknown with its defining equation. A logarithm or an exponential is an unknown between two bounds, so
"no counterexample" is still a proof, but a counterexample may be spurious, and is only ever proposed.
"""

import math
import operator
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce

import z3

from verify.errors import Undecided
from verify.exact import balls
from verify.exact.functions import number, sqrt
from verify.exact.numbers import exact_text, rational
from verify.exact.terms import Junction, Relation, Statement, Term
from verify.prover.budget import Budget, OutOfSteps
from verify.prover.processes import run_apart
from verify.prover.question import Point, Proof, Question

# Z3's own count of work leaves out its arithmetic on algebraic numbers, which these keep small.
MAX_DEGREE = 32
MAX_ROOT_DEGREE = 100
MAX_SECONDS = 20
_MAX_NODES = 2_000
_CONSTANT_BITS = 128
_SETUP_STEPS, _LEMMA_STEPS = 200, 1_500
_RESOURCES_PER_STEP = 40
_CONCLUSION = (
    "With denominators cleared, the statement is one about polynomials. Z3's decision procedure for real "
    "arithmetic finds no point of the domain at which it is undefined, and none at which it fails."
)
_COMPARE = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    "<": operator.lt,
    ">=": operator.ge,
    ">": operator.gt,
}


@dataclass
class _Findings:
    points: list[Point] = field(default_factory=list)
    empty: bool = False
    defined: bool = False
    out_of_steps: bool = False
    proof: Proof | None = None


def prove_by_algebra(question: Question, budget: Budget) -> Proof | None:
    if len(question.nodes) > _MAX_NODES:
        raise Undecided("the statement is too long for Z3")
    budget.spend(len(question.nodes))
    found = run_apart(lambda: _findings(question, budget), budget, MAX_SECONDS)
    for point in found.points:
        question.examine(point)
    question.empty |= found.empty
    question.defined |= found.defined
    if found.out_of_steps:
        raise OutOfSteps
    return found.proof


def _findings(question: Question, budget: Budget) -> _Findings:
    encoding, found = _Encoding(), _Findings()
    domain = [part for hypothesis in question.hypotheses for part in encoding.statement(hypothesis)]
    defined, holds = encoding.statement(question.statement)

    def possible(*conditions: z3.BoolRef) -> bool:
        model = _satisfy([*encoding.axioms, *domain, *conditions], budget)
        if model is not None:
            found.points.append(encoding.point(model, question.variables))
        return model is not None

    try:
        found.empty = question.member is None and not possible()
        found.defined = not found.empty and (question.defined or not possible(z3.Not(defined)))
        if found.defined and not possible(z3.Not(holds)):
            found.proof = Proof("proved", [*dict.fromkeys(encoding.notes), _CONCLUSION])
    except OutOfSteps:
        found.out_of_steps = True
    return found


def is_impossible(conditions: Sequence[Statement], budget: Budget) -> bool:
    """Whether no point satisfies them all, as far as Z3 can show in a part of the budget."""
    share = Budget(min(budget.steps, _LEMMA_STEPS), budget.deadline)
    budget.spend(_SETUP_STEPS + share.steps)

    def attempt() -> bool:
        encoding = _Encoding()
        parts = [part for condition in conditions for part in encoding.statement(condition)]
        return _satisfy([*encoding.axioms, *parts], share) is None

    try:
        return run_apart(attempt, share, MAX_SECONDS)
    except OutOfSteps:
        return False
    finally:
        budget.steps += max(0, share.steps)


def _satisfy(conditions: Sequence[z3.BoolRef], budget: Budget) -> z3.ModelRef | None:
    """A model, or None if there is none."""
    solver = z3.Tactic("qfnra-nlsat", conditions[0].ctx).solver()
    solver.set("ctrl_c", False)  # or Z3 would catch it, and the search would go on
    solver.add(*conditions)
    before = _resources_used(solver)
    budget.spend(10)
    solver.set("rlimit", int(min(max(1, budget.steps) * _RESOURCES_PER_STEP, 2**31)))
    solver.set("timeout", max(1, math.ceil(1000 * min(budget.seconds_left(), MAX_SECONDS)) + 1))
    try:
        answer = solver.check()
    except z3.Z3Exception as error:  # as when memory runs out
        raise Undecided(f"Z3 failed: {error}") from None
    budget.spend((_resources_used(solver) - before) // _RESOURCES_PER_STEP)
    if answer == z3.unknown:
        raise OutOfSteps
    return solver.model() if answer == z3.sat else None


def _resources_used(solver: z3.Solver) -> int:
    return int(dict(iter(solver.statistics())).get("rlimit count", 0))


@dataclass(frozen=True)
class _Value:
    """top/bottom, with bottom ≠ 0, wherever `defined` holds. Elsewhere they mean nothing."""

    top: z3.ArithRef
    bottom: z3.ArithRef
    defined: z3.BoolRef
    degree: int

    def compared(self, op: str) -> z3.BoolRef:
        return _COMPARE[op](self.top if op in ("==", "!=") else self.top * self.bottom, 0)

    def needing(self, *conditions: z3.BoolRef) -> "_Value":
        return _Value(self.top, self.bottom, z3.And(self.defined, *conditions), self.degree)

    def __neg__(self) -> "_Value":
        return _Value(-self.top, self.bottom, self.defined, self.degree)

    def __add__(self, other: "_Value") -> "_Value":
        defined = z3.And(self.defined, other.defined)
        if self.bottom.eq(other.bottom):
            return _Value(self.top + other.top, self.bottom, defined, max(self.degree, other.degree))
        top = self.top * other.bottom + other.top * self.bottom
        return _Value(top, z3.simplify(self.bottom * other.bottom), defined, self.degree + other.degree)

    def __sub__(self, other: "_Value") -> "_Value":
        return self + -other

    def __mul__(self, other: "_Value") -> "_Value":
        bottom, defined = z3.simplify(self.bottom * other.bottom), z3.And(self.defined, other.defined)
        return _Value(self.top * other.top, bottom, defined, self.degree + other.degree)

    def inverse(self) -> "_Value":
        return _Value(self.bottom, self.top, z3.And(self.defined, self.top != 0), self.degree)


def _choice(condition: z3.BoolRef, first: _Value, second: _Value) -> _Value:
    parts = zip((first.top, first.bottom, first.defined), (second.top, second.bottom, second.defined), strict=True)
    top, bottom, defined = (a if a.eq(b) else z3.If(condition, a, b) for a, b in parts)
    return _Value(top, bottom, defined, max(first.degree, second.degree))


class _Encoding:
    """Each axiom can be met at every real point, so the axioms exclude none."""

    def __init__(self) -> None:
        self.context = z3.Context()  # a fresh one, so that earlier questions cannot change Z3's choices
        self.true = z3.BoolVal(True, self.context)
        self.axioms: list[z3.BoolRef] = [self.true]
        self.notes: list[str] = []
        self.unknowns: dict[Hashable, z3.ArithRef] = {}
        self.values: dict[int, _Value] = {}
        self.root_orders: dict[int, int] = {}
        self.kept: list[_Value] = []  # Z3 reuses the id of an expression that has been freed

    def statement(self, statement: Statement) -> tuple[z3.BoolRef, z3.BoolRef]:
        """Where it is defined, and where it then holds."""
        if isinstance(statement, Junction):
            defined, holds = zip(*map(self.statement, statement.parts), strict=True)
            return z3.And(*defined), (z3.And if statement.op == "and" else z3.Or)(*holds)
        assert isinstance(statement, Relation)
        sides = statement.left, statement.right
        if any(side.infinite for side in sides):
            finite = [self.term(side).defined for side in sides if not side.infinite]
            left, right = (side if side.infinite else number(0) for side in sides)
            return z3.And(self.true, *finite), z3.BoolVal(bool(Relation(left, statement.op, right)), self.context)
        difference = self.term(statement.left) - self.term(statement.right)
        return difference.defined, difference.compared(statement.op)

    def term(self, term: Term) -> _Value:
        if id(term) not in self.values:
            self.values[id(term)] = self.node(term)
            if self.values[id(term)].degree > MAX_DEGREE:
                raise Undecided("the degree is too high for Z3")
        return self.values[id(term)]

    def node(self, node: Term) -> _Value:
        if node.infinite:
            raise Undecided("Z3 has no infinite values")
        if isinstance(node.exact, Fraction):
            return self.constant(node.exact)
        if node.op == "variable":
            return self.unknown(node.data)
        rational_power = node.op == "pow" and isinstance(node.args[1].exact, Fraction)
        if node.closed and node.op in ("pi", "computed", "log", "exp", "pow", "lambertw") and not rational_power:
            return self.enclosed(node)
        args = [self.term(arg) for arg in node.args]
        match node.op:
            case "named" | "add":
                return reduce(operator.add, args)
            case "neg":
                return -args[0]
            case "mul":
                return args[0] * args[1]
            case "div":
                return args[0] * args[1].inverse()
            case "abs":
                return _choice(args[0].compared(">="), args[0], -args[0])
            case "min" | "max":
                op = "<=" if node.op == "min" else ">="
                return reduce(lambda a, b: _choice((a - b).compared(op), a, b).needing(a.defined, b.defined), args)
            case "cases":
                value, tests = args[-1], [self.statement(test) for test in node.data]
                for (_, holds), branch in zip(reversed(tests), reversed(args[:-1]), strict=True):
                    value = _choice(holds, branch, value)
                return value.needing(*(defined for defined, _ in tests))
            case "pow" if isinstance(exponent := node.args[1].exact, Fraction):
                return self.power(args[0], exponent)
            case "log" | "exp":
                return self.transcendental(node.op, args[0])
        raise Undecided("Z3 has no such function")

    def constant(self, value: Fraction | int) -> _Value:
        return _Value(z3.RealVal(exact_text(value), self.context), z3.RealVal(1, self.context), self.true, 0)

    def unknown(self, key: Hashable) -> _Value:
        if key not in self.unknowns:
            self.unknowns[key] = z3.Real(f"u{len(self.unknowns)}", self.context)
        return _Value(self.unknowns[key], z3.RealVal(1, self.context), self.true, 1)

    def function_of(self, name: Hashable, argument: _Value) -> _Value:
        self.kept.append(argument)
        return self.unknown((name, argument.top.get_id(), argument.bottom.get_id()))

    def enclosed(self, node: Term) -> _Value:
        value = self.unknown(("constant", "pi" if node.op == "pi" else id(node)))
        with balls.precision(_CONSTANT_BITS):
            ball = node.ball()
            if not 2.0**-1000 < ball.abs_upper() < 2.0**1000:
                raise Undecided("a constant is too large or too small for Z3")
            lower, upper = (self.constant(balls.fraction(end)).top for end in (ball.lower(), ball.upper()))
        self.axioms += [lower <= value.top, value.top <= upper]
        self.notes.append(f"Treat {node!r} as an unknown within its enclosure.")
        return value

    def power(self, base: _Value, exponent: Fraction) -> _Value:
        if max(abs(exponent.numerator), exponent.denominator) > MAX_DEGREE:
            raise Undecided("the degree is too high for Z3")
        if exponent.denominator > 1:
            root, defined = self.function_of(exponent.denominator, base), z3.And(base.defined, base.compared(">="))
            self.root_orders[root.top.get_id()] = exponent.denominator
            if math.prod(self.root_orders.values()) > MAX_ROOT_DEGREE:
                raise Undecided("there are too many roots for Z3")
            equation = (self.power(root, Fraction(exponent.denominator)) - base).compared("==")
            self.axioms.append(z3.Implies(defined, z3.And(root.top >= 0, equation)))
            self.notes.append("Replace each root by an unknown that is not negative, with its defining equation.")
            base = root.needing(defined)
        product = reduce(operator.mul, [base] * abs(exponent.numerator), self.constant(1).needing(base.defined))
        return product.inverse() if exponent < 0 else product

    def transcendental(self, op: str, argument: _Value) -> _Value:
        value, one = self.function_of(op, argument), self.constant(1)
        if op == "log":
            defined = z3.And(argument.defined, argument.compared(">"))
            gaps, touching = [argument - one - value, value - one + argument.inverse()], (argument - one).top == 0
            self.notes.append("Replace each log(u) by an unknown between 1 - 1/u and u - 1, strictly unless u = 1.")
        else:
            defined, touching = argument.defined, argument.top == 0
            gaps = [value - one - argument, one - value * (one - argument)]
            self.axioms.append(value.top > 0)
            self.notes.append(
                "Replace each exp(u) by an unknown v > 0 with 1 + u ≤ v and (1 - u)*v ≤ 1, strictly unless u = 0."
            )
        self.axioms += [z3.Implies(defined, z3.If(touching, gap.compared("=="), gap.compared(">"))) for gap in gaps]
        return value.needing(defined)

    def point(self, model: z3.ModelRef, names: Sequence[str]) -> Point:
        return {name: _exact(model.eval(self.unknown(name).top, model_completion=True)) for name in names}


def _exact(value: z3.ArithRef) -> Term:
    """The value if it is rational or a quadratic surd, and otherwise a rational near it."""
    if z3.is_rational_value(value):
        return number(value.as_string())
    near = rational(value.approx(30).as_string())
    coefficients = [rational(coefficient.as_string()) for coefficient in value.poly()]
    if len(coefficients) != 3:
        return number(near)
    centre = -coefficients[1] / coefficients[2] / 2
    offset = sqrt(centre**2 - coefficients[0] / coefficients[2])
    offset = offset if near > centre else -offset
    return centre + offset if centre else offset
