"""Sums and entries of vectors as plain variables, so that a question about them is one about real numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from verify.kernel.calculus import Slopes
from verify.kernel.syntax import Node, applied, mapped, range_of, substituted, subtrees, symbol, var
from verify.kernel.theorem import Theorem
from verify.notation.definitions import slope_of, symbol_name
from verify.prover.core import logic
from verify.prover.core.context import Context
from verify.prover.core.evidence import Evidence
from verify.prover.core.goals import Goal


class Names:
    """The entries that are named are those at the `indices`."""

    def __init__(self, context: Context, index: Node) -> None:
        self.context, self.indices = context, [index]
        self.terms: dict[Node, Node] = {}  # by name
        self._named: dict[Node, Node] = {}
        self._stem = index.data.replace("#", "")

    def of(self, node: Node) -> Node:
        if node not in self._named:
            if node.op == "sum" or (node.op == "var" and any(it in node.args for it in self.indices)):
                self._named[node] = name = self.fresh()
                self.terms[name] = node
            elif node.op in ("forall", "lambda"):
                self._named[node] = node
            else:
                self._named[node] = Node(node.op, tuple(map(self.of, node.args)), node.data)
        return self._named[node]

    def fresh(self) -> Node:
        """A variable that is none of the names."""
        name = var(f"{self._stem}#named{len(self._named)}")
        self._named[name] = name
        return name

    def restored(self, node: Node) -> Node:
        return substituted(node, {(name.data, 0): term for name, term in self.terms.items()})

    def proved(
        self, facts: Iterable[Theorem], prove: Callable[[Context], Theorem | None], assumed: Iterable[Theorem] = ()
    ) -> Theorem | None:
        """What `prove` shows of the names, said of the terms. It is given the facts, and may assume the others."""
        originals = {self.of(fact.conclusion): fact for fact in facts}
        if (theorem := prove(self.assuming(originals))) is None:
            return None
        originals |= {self.of(it.conclusion): it for it in assumed}
        used = [formula for formula in originals if formula in theorem.hypotheses]
        for formula in reversed(used):
            theorem = logic.discharge(formula, theorem)
        names = [name for name in self.terms if name.free <= theorem.conclusion.free]
        for name in reversed(names):
            theorem = logic.generalize(name, theorem)
        return logic.apply(logic.instance(theorem, *map(self.terms.get, names)), *map(originals.get, used))  # type: ignore[arg-type]

    def assuming(self, formulas: Iterable[Node]) -> Context:
        """A context with these formulas about the names, and nothing else."""
        if "empty" not in self.context.memo:
            self.context.memo["empty"] = Context(self.context.search)
        return self.context.memo["empty"].assuming(*formulas)


def sums_in(*nodes: Node) -> list[Node]:
    """The outermost ones."""
    found: dict[Node, None] = {}
    for node in nodes:
        if node.op == "sum":
            found[node] = None
        elif node.op not in ("forall", "lambda") and any(arity for _, arity in node.free):
            found |= dict.fromkeys(sums_in(*node.args))
    return list(found)


def is_scalar(formula: Node) -> bool:
    """Whether it says nothing of every index of a range, but within a sum."""
    if formula.op == "forall":
        return not any(it.op == "sum" or range_of(it) for it in subtrees(formula))
    return formula.op == "sum" or all(map(is_scalar, formula.args))


def scalar_facts(context: Context, sums: Iterable[Node], symbols: frozenset[tuple[str, int]]) -> list[Theorem]:
    """What is known of these sums and of the real variables, and of those functions that are among the symbols."""
    wanted, found = list(sums), list[Theorem]()
    for fact in context.facts:
        value = fact.quotient.node
        if set(sums_in(value)) <= set(wanted) and is_scalar(value):
            found.append(context.signing(value, Evidence.of(fact.theorem)))
    found += [context.signing(it, sign) for it in wanted if (sign := context.sign(it)).direction]
    found += [value for atom, (value, _) in context.solved.items() if atom.op == "var" and atom.free <= symbols]
    open_ended = (*context.universals, *context.clauses)
    found += [it for it in open_ended if is_scalar(it.conclusion) and not sums_in(it.conclusion)]
    found = [it for it in found if _outside_sums(it.conclusion) <= symbols]
    return _related(found, symbols | frozenset().union(*(it.free for it in wanted)))


def _outside_sums(node: Node) -> frozenset[tuple[str, int]]:
    """Its function symbols. That of a slope counts as its function."""
    if node.op == "sum":
        return frozenset()
    own = [(node.data.removesuffix("#slope"), len(node.args))] if node.op == "var" and node.args else []
    return frozenset(own).union(*map(_outside_sums, node.args))


def _related(facts: list[Theorem], symbols: frozenset[tuple[str, int]]) -> list[Theorem]:
    for _ in range(2):
        symbols = symbols.union(*(it.conclusion.free for it in facts if it.conclusion.free & symbols))
    return [it for it in facts if it.conclusion.free & symbols]


def derivative(node: Node, variable: Node) -> tuple[Node, list[Node]]:
    """A guess at a slope, which for a convex function's symbol is its own; and the comparisons that it needs."""

    def own_slope(part: Node, args: tuple[Node, ...], _: int) -> Node | None:
        name = symbol_name(args[0]) if part.op == "slope" else None
        return applied(slope_of(symbol(name, 1)), args[1]) if name else None

    slope, smooth = Slopes((variable.data, 0)).of(node)
    conditions = smooth.args if smooth.op == "and" else (smooth,)
    return mapped(slope, lambda part, _: not part.free, own_slope), list(filter(logic.is_comparison, conditions))


def within(goal: Goal, context: Context, formula: Node | None = None) -> Goal:
    """The goal, or another in its place, in another context."""
    return Goal(context, formula or goal.formula, goal.depth)
