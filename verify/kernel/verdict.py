"""What it takes for a statement, as it was written, to be proved or refuted."""

from collections.abc import Mapping
from dataclasses import dataclass

from verify.kernel.connectives import all_of
from verify.kernel.guards import limited, require
from verify.kernel.meaning import holds, reading
from verify.kernel.syntax import INF, Node, Symbol, implies, lt, make, negation, substituted
from verify.kernel.theorem import Theorem

MAX_STATEMENT_SIZE = 2_000_000

Point = tuple[tuple[str, Node], ...]  # terms for variables, and functions for function symbols


@dataclass(frozen=True)
class Statement:
    """For all values of the free symbols at which the hypotheses are defined and true, so is the goal."""

    hypotheses: tuple[Node, ...]
    goal: Node

    def __post_init__(self) -> None:
        require(type(self.hypotheses) is tuple, "the hypotheses must be a tuple")
        whole = Node("and", (*self.hypotheses, self.goal))
        require(not whole.loose, "the statement holds an unbound index")
        require(whole.size <= MAX_STATEMENT_SIZE, "the statement is too large")

    @property
    def free(self) -> frozenset[Symbol]:
        return make("and", *self.hypotheses, self.goal).free

    def assumption(self) -> Node:
        return all_of(*(holds(hypothesis, lenient=True) for hypothesis in self.hypotheses))

    def claim(self) -> Node:
        return implies(self.assumption(), holds(self.goal))

    def failure(self) -> Node:
        """The hypotheses hold, and the goal is defined and false."""
        return make("and", self.assumption(), reading(self.goal).defined, negation(reading(self.goal).true))

    def at(self, point: Point | Mapping[str, Node]) -> "Statement":
        values = {(name, 0 if value.sort == "t" else int(value.sort)): value for name, value in dict(point).items()}
        require(not any(value.written for value in values.values()), "a value must be a real number or a real function")
        values = {symbol: _strict(value, symbol[1]) for symbol, value in values.items()}
        return Statement(tuple(substituted(it, values) for it in self.hypotheses), substituted(self.goal, values))


def _strict(value: Node, arity: int) -> Node:
    """Like the symbol that it replaces, a function has no value at 1/0 or ∞, even if it ignores its argument."""
    if value.op == "lambda":
        return Node("lambda", (_strict(value.args[0], arity),))
    finite = [lt(make("abs", Node("bound", (), index)), INF) for index in range(arity)]
    return make("provided", value, make("and", *finite)) if finite else value


@dataclass(frozen=True)
class Verdict:
    """With a `proof`, the statement holds, and its hypotheses are met at the point. With none, it fails there.

    `at_point` concludes `statement.at(point).assumption()` in the first case, and its `failure()` in the second.
    """

    statement: Statement
    proof: Theorem | None
    point: Point
    at_point: Theorem

    @limited()
    def __post_init__(self) -> None:
        require(type(self.statement) is Statement and type(self.point) is tuple, "the verdict is ill-formed")
        require(all(type(it) is tuple and list(map(type, it)) == [str, Node] for it in self.point), "a point is pairs")
        require(all(value.sort != "f" for _, value in self.point), "a value is not a term")
        require(len(dict(self.point)) == len(self.point), "a variable has two values")
        instance = self.statement.at(self.point)
        if self.proof is None:
            _require_proof(self.at_point, instance.failure(), "that the statement fails at its witness")
        else:
            _require_proof(self.proof, self.statement.claim(), "the statement")
            _require_proof(self.at_point, instance.assumption(), "that the example meets the hypotheses")

    @property
    def theorems(self) -> tuple[Theorem, ...]:
        return (self.at_point,) if self.proof is None else (self.proof, self.at_point)

    @property
    def trusts(self) -> list[str]:
        return sorted({name for theorem in self.theorems for name in theorem.trusts})


def _require_proof(theorem: Theorem, formula: Node, what: str) -> None:
    require(type(theorem) is Theorem and theorem.conclusion is formula, f"the last step does not show {what}")
    require(not theorem.hypotheses, f"an assumption is left open in showing {what}")
