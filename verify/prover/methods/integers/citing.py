"""A lemma of the library at given values. It is proved only once it has turned out to be of use."""

from collections.abc import Callable

from verify.kernel.syntax import Node, substituted, symbol, term
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.goals import Goal


def citing(goal: Goal, name: str, use: Callable[[Theorem], Theorem | None], **values: Node | int) -> Theorem | None:
    """Prove the lemma's hypotheses, and give its comparison to `use`."""
    lemma = next((it for it in goal.context.search.lemmas if it.name.rpartition(".")[2] == name), None)
    if lemma is None:
        return None
    symbols = sorted(lemma.claim.free)
    given = {it: term(values[it[0]]) if it[0] in values else symbol(*it) for it in symbols}
    hypotheses, conclusion = substituted(lemma.claim, given).args
    comparison = conclusion.args[-1] if conclusion.op == "and" else conclusion
    with goal.context.search.share(0.4):
        met = goal.prove(hypotheses)
    if met is None or (found := use(logic.assume(comparison))) is None or (theorem := lemma.theorem()) is None:
        return None
    for bound in reversed(symbols):
        theorem = logic.generalize(bound, theorem)
    cited = logic.apply(logic.instance(theorem, *given.values()), met)
    return logic.apply(logic.discharge(comparison, found), logic.parts(cited)[-1] if conclusion.op == "and" else cited)
