"""The cell prover, for statements about reals that the kernel's prover leaves open. Its steps are not checked."""

from collections.abc import Sequence

from verify.claims.formal import Formal
from verify.claims.requirements import requirements
from verify.exact.printing import text
from verify.exact.terms import Compound, Junction, Statement
from verify.prover import Decision, decide


def applies_to(formal: Formal) -> bool:
    return not formal.unknowns.indices and all(map(_is_scalar, [formal.goal, *formal.hypotheses]))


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
