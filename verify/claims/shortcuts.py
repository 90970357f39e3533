"""Steps of a written proof that need no look inside a sum. They stay quick however deeply the sums are nested."""

from collections.abc import Sequence

from verify.kernel.algebra import comparison
from verify.kernel.syntax import Node, fresh, mapped
from verify.kernel.theorem import Theorem
from verify.prover.core import linear, logic, sums
from verify.prover.core.evidence import NULL, Evidence


def added_up(goal: Node, facts: Sequence[Theorem]) -> Theorem | None:
    """A comparison that is a combination of the facts with constant weights, by the linearity of sums alone."""
    ring, signs = sums.Ring(), comparison(goal)[2]
    columns = [linear.signed(ring.polynomial(logic.gap(fact)), Evidence.of(fact)) for fact in facts]
    usable = [column for column in columns if signs != NULL or column.signs == NULL]
    evidence = linear.combination(ring.polynomial(logic.gap(goal)), usable, strict=0 not in signs)
    if evidence is None or not evidence.signs <= signs:
        return None
    return ring.algebra(goal, evidence.form, tuple(evidence.facts))


class Abbreviations:
    """A fresh variable for each sum in some formulas."""

    def __init__(self, *formulas: Node) -> None:
        self._formulas = formulas
        self._variables: dict[Node, Node] = {}

    def shortened(self, formula: Node) -> Node:
        def replace(node: Node, *_: object) -> Node | None:
            if node.op != "sum" or node.loose:
                return None
            if node not in self._variables:
                self._variables[node] = fresh(*self._formulas, *self._variables.values(), stem="sum")
            return self._variables[node]

        return mapped(formula, lambda node, _: not node.args, replace)

    def spelt_out(self, theorem: Theorem) -> Theorem:
        """A theorem with no hypotheses, at the sums themselves."""
        for variable in reversed(self._variables.values()):
            theorem = logic.generalize(variable, theorem)
        return logic.instance(theorem, *self._variables)
