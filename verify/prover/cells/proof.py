"""Covering the domain with cells."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction

from verify.errors import Undecided, Undefined
from verify.exact.numbers import Extended
from verify.exact.terms import Statement
from verify.limits import MAX_EXTRA_BITS
from verify.prover.budget import Budget, OutOfSteps
from verify.prover.cells.formulas import Formula
from verify.prover.cells.model import Cell, Respell, Split, Workspace
from verify.prover.cells.reading import Reading
from verify.prover.cells.signs import find_sign
from verify.prover.cells.writing import write_proof
from verify.prover.question import Proof, Question
from verify.prover.sampling import plain_points

# After a cell has failed, a few more are visited, in the hope of a counterexample.
_MAX_FAILED_CELLS = 6
_STEPS_PER_LINE = 2_500


def prove_by_cells(question: Question, budget: Budget, order: Sequence[str]) -> Proof | None:
    whole = _whole_space(question, budget, order)
    cases = _cover(question, whole)
    if question.settled:
        return None
    question.defined, question.empty = bool(cases), not cases
    budget.steps = math.inf  # writing out a proof must not lose it
    return Proof("proved", write_proof(question.statement, cases)) if cases else None


def show_defined(question: Question, budget: Budget, order: Sequence[str]) -> None:
    if not question.defined:
        cases = _cover(question, _whole_space(question, budget, order), only_defined=True)
        if not question.settled:
            question.defined, question.empty = bool(cases), not cases


def search_lines(question: Question, budget: Budget) -> None:
    """Look for a counterexample along lines through plain points, where there is one variable and little is missed."""
    names, seen = question.variables, set()
    for point in plain_points(question) if len(names) > 1 else ():
        for free in reversed(names):
            fixed = {name: point[name].exact for name in names if name != free}
            if (line := tuple(fixed.items())) in seen:
                continue
            seen.add(line)
            share = Budget(allowance := min(budget.steps, _STEPS_PER_LINE), budget.deadline)
            with suppress(Undecided, OutOfSteps):
                _cover(question, _whole_space(question, share, [*fixed, free], fixed))
            if question.settled:
                return
            budget.spend(allowance - share.steps)


def _whole_space(
    question: Question, budget: Budget, order: Sequence[str], fixed: Mapping[str, Extended | None] | None = None
) -> Cell:
    numbers = [node.exact for node in question.nodes if isinstance(node.exact, Fraction)]
    height = max((abs(part).bit_length() for value in numbers for part in value.as_integer_ratio()), default=0)
    cell = Cell(Workspace(budget, min(2048 + 4 * height, MAX_EXTRA_BITS), find_sign))
    for name in order:
        cell = cell.extended(name)
        if fixed and isinstance(value := fixed.get(name), Fraction):
            cell = cell.part(lower=Formula.of(value), upper=Formula.of(value), shape="point")
        _ = cell.variable  # variables come before all other atoms, in their own order
    return cell


def _cover(question: Question, whole: Cell, *, only_defined: bool = False) -> list[Reading]:
    """The cells that may meet the domain; the statement is defined on each, and holds there.

    The list means nothing if the question is then settled. Otherwise a cell that fails raises `Undecided`.
    """
    # Each reading waits with the hypotheses that are not yet known to hold on its cell.
    pending = [(Reading(whole), sorted(question.hypotheses, key=lambda hypothesis: len(hypothesis.variables())))]
    cases, failures = list[Reading](), 0
    while pending and failures < _MAX_FAILED_CELLS and not question.settled:
        reading, hypotheses = pending.pop()
        cell = reading.cell
        try:
            with cell.workspace.recording(reading.facts):
                if _outside(reading, hypotheses):
                    continue
                if only_defined:
                    reading.require_side_conditions(question.statement)
                elif not reading.holds(question.statement):
                    question.seems_false |= not hypotheses
                    raise Undecided("the statement fails on a cell")
            cases.append(reading)
            if question.member is None:
                _examine_sample(question, cell)
        except Split as split:
            below, at, above = cell.parts(split)
            # Open cells come first, as their points are plainer.
            pending.insert(0, (Reading(at), hypotheses[:]))
            pending += [(Reading(part, reading), hypotheses[:]) for part in (above, below)]
        except Respell:
            pending.append((Reading(cell), hypotheses))
        except (Undecided, Undefined):
            failures += 1
            _examine_sample(question, cell)
    if failures and not question.settled:
        raise Undecided("the statement could not be shown on every cell")
    return cases


def _outside(reading: Reading, hypotheses: list[Statement]) -> bool:
    """Those that hold are struck from the list. One that cannot be decided is passed over, which asks for more."""
    for hypothesis in hypotheses[:]:
        try:
            if not reading.holds(hypothesis):
                return True
            hypotheses.remove(hypothesis)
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
