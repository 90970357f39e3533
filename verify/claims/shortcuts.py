"""Steps of a written proof that need no look inside a sum. They stay quick however deeply the sums are nested."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import takewhile

from verify.kernel.algebra import comparison
from verify.kernel.syntax import Node, applied, fresh, mapped, symbol
from verify.kernel.theorem import Theorem
from verify.prover.core import linear, logic, sums
from verify.prover.core.context import Context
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


def assembled(context: Context, formula: Node, assumed: Mapping[Node, Theorem] = {}) -> Theorem | None:
    """A formula that is put together from known ones by logic alone, as most conditions for being defined are."""
    if found := context.known.get(formula) or assumed.get(formula):
        return found
    if formula.op == "and":
        parts = list(takewhile(bool, (assembled(context, part, assumed) for part in formula.args)))
        return logic.both(*filter(None, parts)) if len(parts) == len(formula.args) else None
    if formula.op == "forall":
        bound = context.fresh(formula, *assumed).data, formula.data
        body = assembled(context, applied(formula, symbol(*bound)), assumed)
        return body and logic.generalize(bound, body)
    if formula.op == "implies" and not logic.is_negation(formula):
        premise, conclusion = formula.args
        supposed = logic.assume(premise)
        implied = [
            it for it in context.known.values() if it.conclusion.op == "implies" and it.conclusion.args[0] is premise
        ]
        facts = [supposed, *(logic.apply(it, supposed) for it in implied)]
        follows = assembled(context, conclusion, {**assumed, **{it.conclusion: it for it in conjuncts(facts)}})
        return follows and logic.discharge(premise, follows)
    return context.check(formula) if all(arity == 0 for _, arity in formula.free) else None


def conjuncts(theorems: Iterable[Theorem]) -> Iterator[Theorem]:
    for theorem in theorems:
        yield theorem
        if theorem.conclusion.op == "and":
            yield from conjuncts(logic.parts(theorem))
