"""A goal as a statement about one of its terms, so that another term can take its place."""

from verify.kernel.syntax import Node, implies, integer, make, mapped, subtrees
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.goals import Goal
from verify.prover.methods.analysis import forgetting


def replaced(node: Node, old: Node, new: Node) -> Node:
    """Also under sums and quantifiers."""
    return mapped(node, lambda it, _: not old.free <= it.free, lambda it, *_: new if it is old else None)


def mentions(node: Node, part: Node) -> bool:
    return part.free <= node.free and ((part.op == "var" and not part.args) or part in subtrees(node))


def integer_variables(goal: Goal) -> list[Node]:
    """Those that the user named, or a method made, and that no equation has eliminated."""
    wholes = (it.conclusion.args[0] for it in goal.context.integers)
    plain = (it for it in wholes if it.op == "var" and not it.args and it not in goal.context.solved)
    return [it for it in dict.fromkeys(plain) if it.free <= goal.polynomial.free]


class About:
    """`premises` are the facts that mention the term. `others` is the context of the rest."""

    def __init__(self, goal: Goal, term: Node, formula: Node | None = None) -> None:
        context, self.term = goal.context, term
        solved = frozenset().union(*(it.free for it in context.solved if it.op == "var"))
        self.formula = formula or (goal.reduced if solved & goal.formula.free else goal.formula)
        facts = [it for it in context.known.values() if it.conclusion.op != "and"]
        if solved and not solved & self.formula.free:
            facts = [it for it in (*facts, *forgetting.essentials(context)) if not solved & it.conclusion.free]
        self.premises = [it for it in facts if mentions(it.conclusion, term)]
        self.others = context.only([it for it in facts if it not in self.premises] + self._indices(goal))

    def _indices(self, goal: Goal) -> list[Theorem]:
        return [it for it in goal.context.indices if not mentions(it.conclusion, self.term)]

    @property
    def is_whole(self) -> bool:
        return any(it.conclusion is integer(self.term) for it in self.premises)

    def at(self, value: Node) -> Node:
        """That the premises imply the goal, at another value."""
        statement = implies(make("and", *(it.conclusion for it in self.premises)), self.formula)
        return replaced(statement, self.term, value)

    def concluded(self, theorem: Theorem) -> Theorem:
        """The goal, from the statement at the term itself."""
        return logic.apply(theorem, logic.both(*self.premises))
