"""The cell prover, for statements about reals that the kernel's prover leaves open. Its steps are not checked."""

from collections.abc import Sequence

from verify.claims.formal import Formal
from verify.claims.requirements import requirements
from verify.errors import InputError
from verify.exact.printing import text
from verify.exact.terms import Compound, Junction, Statement
from verify.exact.translation import NoFormula
from verify.exact.trees import tree
from verify.kernel.meaning import reading
from verify.kernel.syntax import TRUE
from verify.prover import Decision, decide


def applies_to(formal: Formal) -> bool:
    is_scalar = not formal.unknowns.indices and all(map(_is_scalar, [formal.goal, *formal.hypotheses]))
    return is_scalar and all(map(_alternatives_are_defined, formal.hypotheses))


def _alternatives_are_defined(hypothesis: Statement) -> bool:
    """A point that meets one side of an `or` is in the domain. The cell prover drops it if the other has no value."""
    if not isinstance(hypothesis, Junction):
        return True
    if hypothesis.op == "and":
        return all(map(_alternatives_are_defined, hypothesis.parts))
    try:
        return reading(tree(hypothesis)).defined is TRUE
    except (NoFormula, InputError):
        return False


def _is_scalar(statement: Statement) -> bool:
    if isinstance(statement, Junction):
        return all(map(_is_scalar, statement.parts))
    nodes = (node for side in statement.terms() for node in side.nodes())
    return not isinstance(statement, Compound) and all(node.op != "tree" for node in nodes)


def decided(formal: Formal, seconds: float | None) -> Decision:
    hypotheses = formal.hypotheses
    decision = decide(formal.goal, hypotheses, seconds=seconds)
    if decision.verdict in ("proved", "certified"):
        for requirement, conditions in requirements([formal.goal]):
            met = _met(requirement, [*hypotheses, *conditions], seconds)
            if met.verdict not in ("proved", "certified") and not met.empty:
                reason = f"it was not shown that {text(requirement)}, without which it is undefined"
                return Decision("undecided", reason=reason, undefined_at=met.witness, timed_out=met.timed_out)
    return decision


def _met(requirement: Statement, hypotheses: Sequence[Statement], seconds: float | None) -> Decision:
    """Most requirements follow at once from the hypotheses on their own variables."""
    few = [hypothesis for hypothesis in hypotheses if set(hypothesis.variables()) <= set(requirement.variables())]
    if len(few) < len(hypotheses) and (decision := decide(requirement, few, seconds=seconds)).verdict == "proved":
        return decision
    return decide(requirement, hypotheses, seconds=seconds)
