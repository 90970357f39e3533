"""Checking mutants. One that is false must never be proved or certified."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, TypeAlias

from verify.claims.checking import outcome_of
from verify.claims.collecting import Address
from verify.claims.model import Claim
from verify.claims.mutants import Mutant, formal_cases, leading_relation, mutants_of
from verify.claims.near_misses import witness_near_the_examples
from verify.claims.on_trees import shown_point
from verify.claims.outcomes import witness_text
from verify.claims.settings import Settings
from verify.exact.terms import Relation, Statement
from verify.parallel import run_tasks

Fate: TypeAlias = Literal["killed", "survived", "fooled"]

_SECOND_OPINION_EXAMPLES = 3
_NEAR_MISSES_PER_EXAMPLE = 2


@dataclass(frozen=True)
class MutantResult:
    """A mutant is killed if `check` would fail on it. It has fooled us if it is false, and proved or certified."""

    claim: str
    change: str
    verdict: str
    fate: Fate
    explanation: str


def mutate_all(
    addresses: Sequence[Address], settings: Settings, sample: int | None = None, jobs: int | None = None
) -> list[MutantResult]:
    tasks = [(address, index) for address in addresses for index in range(len(mutants_of(address.load())))]
    if sample is not None and sample < len(tasks):
        tasks = [tasks[index] for index in sorted(random.Random(settings.seed).sample(range(len(tasks)), sample))]
    return list(run_tasks(partial(_run_at, settings), tasks, "Checking mutants", jobs))


def fate_of(original: Claim, mutant: Mutant, settings: Settings) -> MutantResult:
    # An erratum's mutant is checked with no pin, as a statement that someone hopes is true.
    hopeful = replace(mutant.claim, witness=None, expected="tested") if original.expected == "refuted" else mutant.claim
    outcome = outcome_of(hopeful, replace(settings, keep_proofs=False, prose="none"))
    result = partial(MutantResult, original.id, mutant.change, outcome.verdict)
    if outcome.verdict in ("undecided", "tested") and (witness := near_miss(mutant, settings)):
        return MutantResult(original.id, mutant.change, "refuted", "killed", witness)
    if outcome.verdict in ("refuted", "undecided"):
        return result("killed", outcome.witness_text or outcome.reason)
    searched = outcome.verdict == "tested" and mutant.claim.fault and original.expected != "refuted"
    falsity = "" if searched else _why_false(original, mutant, hopeful, settings)
    if outcome.verdict != "tested" and falsity:
        return result("fooled", falsity)
    if not outcome.ok:
        return result("killed", f"no longer {outcome.expected}")
    if falsity:
        return result("survived", f"false, but the examples missed it: {falsity}")
    if outcome.verdict == "tested":
        return result("survived", f"only tested, and no example tells it apart; probably {mutant.if_true}")
    return result("survived", f"still true: {mutant.if_true}")


def near_miss(mutant: Mutant, settings: Settings) -> str:
    """A witness against a mutant of a tree, which the kernel has confirmed; or nothing. No proof is tried."""
    for formal in formal_cases(mutant.claim) if mutant.claim.fault else ():
        tries = _NEAR_MISSES_PER_EXAMPLE * settings.examples
        if found := witness_near_the_examples(formal, mutant.dropped, tries, settings.seed):
            return witness_text(shown_point(formal, dict(found.point))) or "its one case"
    return ""


def _run_at(settings: Settings, task: tuple[Address, int]) -> MutantResult:
    claim = task[0].load()
    return fate_of(claim, mutants_of(claim)[task[1]], settings)


def _why_false(original: Claim, mutant: Mutant, hopeful: Claim, settings: Settings) -> str:
    """Evidence that does not come from the prover: logic, the erratum's witness, or a longer, fresh search."""
    if original.expected == "refuted":
        if original.witness is not None and outcome_of(mutant.claim, settings).verdict == "refuted":
            return "it fails at the erratum's witness"
    elif not original.on_trees and any(map(mutant.contradicts, _leading_relations(original, settings))):
        return "it contradicts the original claim"
    if mutant.claim.fault:
        witness = near_miss(mutant, settings)
        return witness and f"it fails at {witness}"
    harder = replace(settings, seed=settings.seed + 1, examples=_SECOND_OPINION_EXAMPLES * settings.examples)
    second = outcome_of(replace(hopeful, only_tested="a second opinion"), harder)
    return f"it fails at {second.witness_text}" if second.verdict == "refuted" else ""


def _leading_relations(claim: Claim, settings: Settings) -> list[Relation]:
    """The mutated relation of the original, at examples where the original holds."""
    seen: list[Statement] = []

    def recording(**arguments: object) -> Statement:
        statement = claim.statement_of(arguments)
        if all(side.closed for side in statement.terms()):
            seen.append(statement)
        return statement

    brief = replace(claim, function=recording, only_tested="only its examples are wanted")
    holds = outcome_of(brief, replace(settings, examples=5)).verdict not in ("refuted", "undecided")
    return [relation for statement in seen if holds and (relation := leading_relation(statement)) is not None]
