"""The rules `algebra` and `evaluate`: a step becomes data, and a verified program of the library checks it.

The data has numbered atoms, so that steps of one shape are checked once.
"""

import collections
import functools
from collections.abc import Sequence

from flint import fmpq

from verify.kernel.algebra import whole_exponent
from verify.kernel.syntax import FALSE, ZERO, Node, eq, negation, range_of
from verify.kernel.theorem import Theorem
from verify.notation.coq.script import Data, Script, call, term_list, whole_number

_RELATIONS = {"le": "AtMost", "lt": "Below", "eq": "Equal"}
_UNARY = {"neg": "UNeg", "abs": "UAbs", "exp": "UExp", "log": "ULog", "sin": "USin", "cos": "UCos", "atan": "UAtan"}
_UNARY |= {"floor": "UFloor", "factorial": "UFactorial", "lambertw": "ULambertW"}
_BINARY = {"add": "BAdd", "mul": "BMul", "div": "BDiv", "pow": "BPow", "min": "BMin", "max": "BMax"}
_FORMULAS = {"le": "IsLe", "lt": "IsLt", "eq": "IsEq", "integer": "IsInteger", "implies": "Implies"}


def algebra(script: Script, step: Theorem, proofs: Sequence[str]) -> str:
    """`proofs` are those of the step's premises, in order."""
    goal, form, facts, rewrites, powers = step.arguments
    terms = _AlgebraTerms(script)
    # Of two rewrites of one term, the kernel takes the last and the library the first.
    first, last = len(facts), len(facts) + len(rewrites)
    proofs = [*proofs[:first], *reversed(proofs[first:last]), *proofs[last:]]
    claim = script.data(
        "algebra_step",
        terms.fact(negation(eq(ZERO, ZERO)) if goal is FALSE else goal),
        terms.of(form),
        script.data_list("Algebra.fact", [terms.fact(it.conclusion) for it in facts]),
        script.data_list("equation", [terms.equation(it.conclusion) for it in reversed(rewrites)]),
        script.data_list("equation", [terms.equation(it.conclusion) for it in powers]),
    )
    lemma = script.once(
        ("checked", claim), "a", lambda name: f"Lemma {name} : {script.spell(claim)}. Proof. by_algebra. Qed."
    )
    closing = [call("@eq_refl R", script.term(ZERO))] * (goal is FALSE)
    return call(lemma, term_list("R", script.terms(terms.atoms)), *proofs, *closing)


class _AlgebraTerms:
    def __init__(self, script: Script) -> None:
        self._script = script
        self._known: dict[Node, Data] = {}
        self.atoms: dict[Node, int] = {}

    def fact(self, formula: Node) -> Data:
        negations = 0
        while formula.op == "implies":
            formula, negations = formula.args[0], negations + 1
        relation = "(Not " * negations + _RELATIONS[formula.op] + ")" * negations
        return self._script.data(f"Fact {relation}", *map(self.of, formula.args))

    def equation(self, formula: Node) -> Data:
        return self._script.data("Equation", *map(self.of, formula.args))

    def of(self, node: Node) -> Data:
        if node not in self._known:
            self._known[node] = self._reified(node)
        return self._known[node]

    def _atom(self, node: Node) -> Data:
        return self._script.data(f"Atom {self.atoms.setdefault(node, len(self.atoms))}%nat")

    def _reified(self, node: Node) -> Data:
        data = self._script.data
        match node.op, node.args:
            case "number", _:
                return data(_number(node.data, "Whole", "Ratio"))
            case "pi", _:
                return data("Pi")
            case "exp" | "factorial", [x]:
                return data(node.op.title(), self._atom(x))
            case "neg" | "abs" | "div", args:
                return data(node.op.title(), *map(self.of, args))
            case "add" | "mul", [first, *middle, last]:
                items = [self.of(first), *(data("Same", self.of(it)) for it in middle), self.of(last)]
                return functools.reduce(functools.partial(data, node.op.title()), items)
            case "pow", [x, _] if (exponent := whole_exponent(node)) is not None:
                return data("Pow", self.of(x), data(whole_number(exponent)))
            case "pow", [x, y]:
                return data("RealPow", self.of(x), self._atom(y))
        return self._atom(node)


def evaluate(script: Script, step: Theorem, proofs: Sequence[str]) -> str:
    goal, bits, lower, upper = step.arguments
    bounded = [it.conclusion.args[1] for it in lower]
    expressions = _Expressions(script, bounded)
    formula = expressions.with_sharing(goal)
    box = [
        script.data("Bounds", expressions.of(low.conclusion.args[0], 0), expressions.of(high.conclusion.args[1], 0))
        for low, high in zip(lower, upper, strict=True)
    ]
    claim = script.data("evaluation_step", script.data_list("bounds", box), formula)

    def sentence(name: str) -> str:
        return f"Lemma {name} : {script.spell(claim)}. Proof. by_evaluation {bits}%positive. Qed."

    def unknowns(sort: str, kind: str) -> str:
        def function(node: Node) -> str:
            bound = [f"(@List.nth R {index}%nat env R0)" for index in reversed(range(node.loose))]
            return f"(fun env : list R => {script.term(node, bound)})"

        return term_list(f"(list R -> {kind})", [function(node) for node in expressions.unknown[sort]])

    limits = zip(script.terms(bounded), proofs[: len(lower)], proofs[len(lower) :], strict=True)
    lemma = script.once(("checked", claim), "e", sentence)
    return call(lemma, unknowns("t", "R"), unknowns("f", "Prop"), *(item for triple in limits for item in triple))


class _Expressions:
    """The library's environment holds the bound variables, then the shared terms, then the terms of the box."""

    def __init__(self, script: Script, bounded: Sequence[Node]) -> None:
        self._script = script
        self._levels = {node: -1 - position for position, node in enumerate(bounded)}
        self._known: dict[tuple[Node, int], Data] = {}
        self.unknown: dict[str, dict[Node, int]] = {"t": {}, "f": {}}

    def with_sharing(self, goal: Node) -> Data:
        """The goal, in which a term is worked out just once if it occurs twice, or is constant in a sum."""
        values = []
        for level, node in enumerate(self._repeated(goal)):
            values.append(self._reified(node, level))
            self._levels[node] = level
        body = self.of(goal, len(values))
        return functools.reduce(lambda rest, it: self._script.data("Sharing", it, rest), reversed(values), body)

    def _repeated(self, goal: Node) -> list[Node]:
        uses: collections.Counter[Node] = collections.Counter()
        finished = []

        def visit(node: Node, parent: Node) -> None:
            is_new = node not in uses
            uses[node] += 2 if parent.loose else 1
            if is_new and node not in self._levels and not _is_unknown(node):
                for arg in node.args:
                    visit(arg, node)
                finished.append(node)

        visit(goal, goal)
        return [node for node in finished if uses[node] > 1 and node.sort == "t" and node.args and not node.loose]

    def of(self, node: Node, depth: int) -> Data:
        """`depth` counts the shared terms and the binders around the node."""
        if node in self._levels and node.op != "number":
            return self._script.data(f"Local {depth - 1 - self._levels[node]}%nat")
        if (node, depth) not in self._known:
            self._known[node, depth] = self._reified(node, depth)
        return self._known[node, depth]

    def _reified(self, node: Node, depth: int) -> Data:
        data = self._script.data
        if _is_unknown(node):
            index = self.unknown[node.sort].setdefault(node, len(self.unknown[node.sort]))
            return data(f"{'Foreign' if node.sort == 't' else 'Opaque'} {index}%nat")
        if node.op == "sum":
            low, high, summand = node.args
            return data("Total", self.of(low, depth), self.of(high, depth), self.of(summand.args[0], depth + 1))
        if ends := range_of(node):
            return data("ForEach", *(self.of(end, depth) for end in ends), self.of(node.args[0].args[1], depth + 1))
        args = [self.of(arg, depth) for arg in node.args]
        match node.op:
            case "number":
                return data(_number(node.data, "Integral", "Fraction"))
            case "bound":
                return data(f"Local {node.data}%nat")
            case "pi" | "if":
                return data("Circle" if node.op == "pi" else "Choice", *args)
            case "and" | "or" if not args:
                return data("Top" if node.op == "and" else "Bottom")
            case "and" | "or":
                return functools.reduce(lambda rest, it: data(node.op.title(), it, rest), reversed(args))
            case op if op in _BINARY:
                return functools.reduce(functools.partial(data, f"Binary {_BINARY[op]}"), args)
        return data(f"Unary {_UNARY[node.op]}" if node.op in _UNARY else _FORMULAS[node.op], *args)


def _is_unknown(node: Node) -> bool:
    return node.op in ("var", "slope", "differentiable") or (node.op == "forall" and range_of(node) is None)


def _number(value: fmpq, whole: str, fraction: str) -> str:
    top = whole_number(int(value.p))
    return f"{whole} {top}" if value.q == 1 else f"{fraction} {top} {whole_number(int(value.q), 'positive')}"
