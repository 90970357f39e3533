"""Covering the domain with cells, and writing out the proof."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

from verify.errors import Undecided, Undefined
from verify.exact import balls
from verify.exact.terms import Relation, Statement
from verify.limits import MAX_EXTRA_BITS
from verify.prover.budget import Budget
from verify.prover.cells.formulas import Formula
from verify.prover.cells.model import Cell, Fact, Respell, Split, Workspace
from verify.prover.cells.reading import Reading
from verify.prover.cells.signs import find_sign
from verify.prover.question import Question

# After a cell has failed, a few more are visited, in the hope of a counterexample.
_MAX_FAILED_CELLS = 6
_MAX_STEPS = 200


@dataclass(frozen=True)
class _Case:
    reading: Reading
    facts: Sequence[Fact]


def prove_by_cells(question: Question, budget: Budget, order: Sequence[str]) -> list[str] | None:
    workspace = _workspace(question, budget)
    cases = _cover(question, workspace, order, only_defined=False)
    if cases is None:
        return None
    budget.steps = math.inf  # writing out a proof must not lose it
    return _steps(question.statement, workspace, cases)


def show_defined(question: Question, budget: Budget, order: Sequence[str]) -> None:
    if not question.defined:
        _cover(question, _workspace(question, budget), order, only_defined=True)


def _workspace(question: Question, budget: Budget) -> Workspace:
    numbers = [node.exact for node in question.nodes if isinstance(node.exact, Fraction)]
    height = max((abs(part).bit_length() for value in numbers for part in value.as_integer_ratio()), default=0)
    return Workspace(budget, min(2048 + 4 * height, MAX_EXTRA_BITS), find_sign)


def _cover(question: Question, workspace: Workspace, order: Sequence[str], *, only_defined: bool) -> list[_Case] | None:
    """The cells that may meet the domain, if the statement is defined on each, and holds there."""
    hypotheses = sorted(question.hypotheses, key=lambda hypothesis: len(hypothesis.variables()))
    pending = [reduce(Cell.extended, order, Cell(workspace))]
    for level in pending[0].chain():
        _ = level.variable  # variables come before all other atoms, in their own order
    cases, failures = list[_Case](), list[Exception]()
    while pending and len(failures) < _MAX_FAILED_CELLS and not question.settled:
        reading = Reading(cell := pending.pop())
        try:
            if _outside(reading, hypotheses):
                continue
            with workspace.recording() as facts:
                reading.require_defined(question.statement)
                if not (only_defined or reading.holds(question.statement)):
                    raise Undecided(f"no point could be confirmed where it seems to fail: {cell}")
            cases.append(_Case(reading, facts))
            if question.member is None:
                _examine_sample(question, cell)
        except Split as split:
            below, at, above = cell.parts(split)
            pending = [at, *pending, above, below]  # open cells come first, as their points are plainer
        except Respell:
            pending.append(cell)
        except (Undecided, Undefined) as failure:
            failures.append(failure)
            _examine_sample(question, cell)
    if question.settled:
        return None
    if failures:
        raise Undecided(str(failures[0]))
    question.defined, question.empty = bool(cases), not cases
    return cases


def _outside(reading: Reading, hypotheses: Sequence[Statement]) -> bool:
    """Leaving out a hypothesis that cannot be decided only asks for more."""
    for hypothesis in hypotheses:
        try:
            if not reading.holds(hypothesis):
                return True
        except Undefined:
            return True
        except Undecided:
            continue
    return False


def _examine_sample(question: Question, cell: Cell) -> None:
    with suppress(Undecided, Undefined):
        point = cell.point()
        if not any(value.rests_on_computed() for value in point.values()):
            question.examine(point)


def _steps(statement: Statement, workspace: Workspace, cases: Sequence[_Case]) -> list[str]:
    seen: set[Fact] = set()
    steps = []
    for case in cases:
        steps += [*_reasons(case.facts, seen), _on(case.reading.cell, _conclusion(statement, case.reading))]
        if len(steps) > _MAX_STEPS:
            steps.append("The remaining cases go likewise, and are not printed.")
            break
    with balls.precision(64):
        zeros = [
            f"Write {zero} for the zero of {function} near {zero.ball({}).str(12, radius=False)}."
            for zero, function in workspace.enclosed_zeros.items()
            if any(str(zero) in step for step in steps)
        ]
    count = f"These {len(cases)} cases cover" if len(cases) > 1 else "This covers"
    return [*zeros, *dict.fromkeys(steps), f"{count} the domain, and every side condition holds throughout."]


def _reasons(facts: Sequence[Fact], seen: set[Fact]) -> Iterator[str]:
    for fact in facts:
        if fact not in seen:
            seen.add(fact)
            yield from _reasons(fact.premises, seen)
            if fact.reason is not None:
                yield _on(fact.cell, fact.reason())


def _conclusion(statement: Statement, reading: Reading) -> str:
    differences = [reading.difference(relation) for relation in statement.relations()]
    if all(isinstance(difference, Formula) and difference.is_zero for difference in differences):
        return "the two sides reduce to the same value"
    texts = list(dict.fromkeys(map(str, differences)))
    if isinstance(statement, Relation):
        return f"left minus right is {texts[0]}, so the statement holds"
    return f"left minus right is, in turn, {'; '.join(texts[:6])}{'; …' * (len(texts) > 6)}; so the statement holds"


def _on(cell: Cell, sentence: str) -> str:
    return f"For {place}: {sentence}." if (place := str(cell)) else f"Everywhere: {sentence}."
