"""The frontier of a problem: the lower curve (I, L) and the certificate curve (I, L + I/β) that β traces.

These are equations (16), (18) and (19) of the hedging paper, as reconstructed from its prose.
"""

from __future__ import annotations

import time
from bisect import bisect
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from itertools import compress, pairwise
from operator import le
from typing import Any

import numpy as np

from verify.channels.arguments import checked_beta, checked_problem
from verify.channels.certify.solving import check_limits
from verify.channels.display import heading, imported_pandas
from verify.channels.frontier.ends import Ends
from verify.channels.frontier.polygon import corners
from verify.channels.frontier.samples import Sample, information_of, sample_frontier
from verify.channels.frontier.targets import Target, least_information, least_loss
from verify.channels.frontier.transitions import Change, Probe, changes_between, midpoint, proved_probe
from verify.channels.problem import Problem
from verify.errors import InputError, Undecided
from verify.exact.display import html_table
from verify.exact.numbers import Extended, extended, quoted
from verify.exact.quantity import Quantity
from verify.generators.model import Generator
from verify.generators.reading import for_result, in_unit
from verify.limits import DEFAULT_DIGITS, DEFAULT_FRONTIER_POINTS, MAX_FRONTIER_POINTS, checked_digits
from verify.parallel import progress
from verify.timing import OutOfTime, time_limit

# A transition costs about ten certified solutions, so on a larger problem they are enclosed only on request.
TRANSITION_CELLS = 1024
# A polygon has far more corners than the support has changes.
CORNER_CELLS = 256
# A fine grid has hundreds of transitions. Unless they were asked for, the search for them stops after so long.
TRANSITION_SECONDS = 4
# A problem this small has few, and gets longer.
_SMALL_CELLS, _SMALL_SECONDS = 100, 60

BETWEEN_SAMPLES_NOTE = (
    "the list of transitions may be incomplete: an action that enters and leaves between two samples is not seen"
)

_LEAST_JUMP = 1e-9


@dataclass(frozen=True)
class FrontierPoint:
    """The optimum at β, in float64. `information` is in the frontier's plane, and `native_information` is the
    generator's own, from which `certificate` = L + I/β is made, or U − I/β for utilities. `support` names the
    actions in use."""

    beta: float
    loss: float
    information: float
    certificate: float
    native_information: float
    support: tuple[str, ...]

    @property
    def utility(self) -> float:
        return 0.0 - self.loss


@dataclass(frozen=True)
class Transition:
    """A β at which actions enter or leave the support. `jump` says whether the marginal is seen to leap there."""

    beta: Quantity
    entering: tuple[str, ...]
    leaving: tuple[str, ...]
    jump: bool
    before: FrontierPoint
    after: FrontierPoint

    @property
    def description(self) -> str:
        moves = (("enters", "enter", self.entering), ("leaves", "leave", self.leaving))
        return "; ".join(f"{', '.join(names)} {many if names[1:] else one}" for one, many, names in moves if names)


@dataclass(frozen=True, repr=False)
class Frontier:
    """`points` are in order of β, and include both sides of each transition. `transitions` is None if none were sought.

    `reached` is False if a point missed its duality gap, or a change of support was seen but not enclosed to 20 digits.
    `notes` then says where. `transitions_complete` is True only if it is proved that the range of β holds no others.
    """

    problem: Problem
    generator: Generator
    plane: Generator
    points: tuple[FrontierPoint, ...]
    transitions: tuple[Transition, ...] | None
    reached: bool
    notes: tuple[str, ...]
    transitions_complete: bool = False

    @property
    def assumed_convex(self) -> bool:
        """Whether the generator, or that of the plane, is only assumed to be convex. If so, nothing here is proved."""
        return self.generator.assumed_convex or self.plane.assumed_convex

    def least_loss(self, information: object, digits: int = DEFAULT_DIGITS) -> Target:
        """The least loss of any channel with at most this much of the generator's own information, enclosed."""
        budget = extended(information, "the target of information")
        return self._annotated(least_loss(self._ends(digits), budget, checked_digits(digits)), "loss")

    def least_information(self, loss: object, digits: int = DEFAULT_DIGITS) -> Target:
        """The least information of any channel with at most this loss, enclosed."""
        ceiling = extended(loss, "the target of loss")
        target = least_information(self._ends(digits), ceiling, checked_digits(digits), self.problem.maximize)
        return self._annotated(target, "information")

    def to_pandas(self) -> Any:
        """A frame with a row for each point."""
        for_result(self.generator)
        frame = imported_pandas().DataFrame(map(asdict, self.points))
        return frame.assign(utility=-frame["loss"]) if self.problem.maximize else frame

    def _ends(self, digits: int) -> Ends:
        check_limits(self.problem, checked_digits(digits))
        return Ends(self.problem.minimizing(), self.generator)

    def _annotated(self, target: Target, sought: str) -> Target:
        enclosed = {sought: replace(getattr(target, sought), caveats=self.generator.assumptions)}
        return replace(target, **enclosed, unit=self.generator.unit, notes=self.generator.notes)

    def __repr__(self) -> str:
        counts = f"{len(self.points)} points, {len(self.transitions or ())} transitions"
        return f"Frontier({self.generator}, {counts}{', assuming that f is convex' * self.assumed_convex})"

    def _repr_html_(self) -> str:
        sides = {side for change in self.transitions or () for side in (change.before, change.after)}
        plain = [point for point in self.points if point not in sides]
        shown = [(f"{point.beta:.6g}", point, "") for point in plain[:: max(1, len(plain) // 8)]]
        shown += [(str(change.beta), change.after, change.description) for change in self.transitions or ()]
        mean = "utility" if self.problem.maximize else "loss"
        rows = [
            [beta, *(f"{getattr(point, name):.6g}" for name in ("information", mean, "certificate")), change]
            for beta, point, change in sorted(shown, key=lambda row: row[1].beta)
        ]
        caption = "; ".join([f"Frontier of {self.generator}, in the plane of {self.plane}", *self.notes])
        return html_table(["β", heading("information", self.plane), mean, "certificate", "transition"], rows, caption)


def frontier(
    problem: Problem,
    generator: str | Generator = "kl",
    *,
    plane: str | Generator | None = None,
    points: int = DEFAULT_FRONTIER_POINTS,
    beta_min: object = None,
    beta_max: object = None,
    transitions: bool | None = None,
    unit: str | None = None,
) -> Frontier:
    """Trace the frontier at so many values of β, which by default run from almost no information to almost all.

    With `plane`, each channel's information is recomputed with that generator. By default, transitions are enclosed on
    small problems, for a few seconds. Each one reported is proved. That there are no others is proved only for
    piecewise-linear generators: otherwise a support that changes and changes back between two samples is missed.
    """
    plane = None if plane is None else in_unit(plane, unit)
    trace = Trace(checked_problem(problem), in_unit(generator, unit), plane, transitions)
    trace.sample(points, beta_min, beta_max)
    trace.seek_transitions()
    return trace.frontier()


def _beta_range(ends: Ends, beta_min: object, beta_max: object) -> tuple[Fraction, Fraction]:
    lowest, highest = (None if beta is None else checked_beta(beta) for beta in (beta_min, beta_max))
    if lowest is None:
        lowest = ends.lowest_beta() if highest is None else min(ends.lowest_beta(), highest / 10)
    if highest is None:
        highest = max(ends.highest_beta(), lowest * 10)
    if lowest >= highest:
        raise InputError("the least β must be below the greatest")
    return lowest, highest


def _essential(problem: Problem) -> tuple[Problem, list[str]]:
    """The problem without impossible stimuli and needless actions, which can make the optimum arbitrary; and a note.

    An action is needless if another is never worse: giving that one its mass adds neither loss nor information.
    """
    columns = dict(zip(problem.actions, zip(*compress(problem.loss, problem.prior), strict=True), strict=True))
    kept: dict[str, tuple[Extended, ...]] = {}
    for name, column in columns.items():
        if not any(all(map(le, other, column)) for other in kept.values()):
            kept = {rival: other for rival, other in kept.items() if not all(map(le, column, other))} | {name: column}
    dropped = [quoted(name) for name in columns if name not in kept]
    note = f"left out, since another action is never worse: {', '.join(dropped[:5])}{', …' * (len(dropped) > 5)}"
    loss, stimuli = zip(*kept.values(), strict=True), compress(problem.stimuli, problem.prior)
    return Problem(filter(None, problem.prior), loss, stimuli, list(kept)), [note] * bool(dropped)


class Trace:
    """A frontier in the making. The curve is there after `sample`, and seeking its transitions adds to it."""

    def __init__(self, problem: Problem, generator: Generator, plane: Generator | None, seek: bool | None) -> None:
        self.given, self.generator, self.plane = problem, generator, plane or generator
        self.notes = list(dict.fromkeys([*problem.notes, *generator.notes, *self.plane.notes]))
        self.samples: list[Sample] = []
        self.transitions: list[Transition] | None = None
        self.reached, self.complete = True, False
        most_cells = CORNER_CELLS if generator.piecewise_linear else TRANSITION_CELLS
        seconds = _SMALL_SECONDS if problem.loss_array.size <= _SMALL_CELLS else TRANSITION_SECONDS
        self._seconds = seconds if seek is None else None
        self._seeks = problem.loss_array.size <= most_cells if seek is None else seek
        if seek is None and not self._seeks:
            self.notes.append(f"with more than {most_cells:,} cells, transitions are enclosed only on request")
        self.problem, left_out = _essential(problem) if self._seeks else (problem.minimizing(), [])
        self.notes += left_out

    def sample(self, points: int, beta_min: object, beta_max: object) -> None:
        if not 2 <= points <= MAX_FRONTIER_POINTS:
            raise InputError(f"points must be between 2 and {MAX_FRONTIER_POINTS:,}, not {points}")
        lowest, highest = _beta_range(Ends(self.problem, self.generator), beta_min, beta_max)
        self.samples = sample_frontier(self.problem, self.generator, self.plane, lowest, highest, points)

    def seek_transitions(self) -> None:
        """In order of β, so that what is found in the time allowed is the start of the list."""
        if not self._seeks:
            return
        changes: list[Change] = []
        if not self.generator.piecewise_linear:
            self.notes.append(BETWEEN_SAMPLES_NOTE)
        found, started = self._corners() if self.generator.piecewise_linear else self._changes(), time.monotonic()
        try:
            with time_limit(self._seconds):
                for change in progress(found, f"Enclosing the transitions of {self.generator.name}"):
                    changes.append(change)
        except OutOfTime:
            if self._seconds is None or time.monotonic() - started < self._seconds:
                raise  # the caller's own limit
            last = float(changes[-1].beta if changes else self.samples[0].beta)
            self.notes.append(
                f"the list of transitions of {self.generator.name} is incomplete: the search stopped after "
                f"{self._seconds} s, at β = {last:.6g}; --transitions, or transitions=True, lets it finish"
            )
        if self.complete:
            self._snap_to_vertices(changes)
        if not all(side.solution.unique_if_convex for it in changes for side in (it.before, it.after)):
            self.notes.append("where several channels are optimal, the support is that of one of them")
        self.transitions = list(filter(None, map(self._recorded, changes)))

    def frontier(self) -> Frontier:
        rough = [float(sample.beta) for sample in self.samples if not sample.reached]
        notes = [f"{len(rough)} points, the first at β = {min(rough):.6g}, missed the promised gap"] if rough else []
        ordered = sorted(self.samples, key=lambda sample: (sample.beta, sample.information))
        found = None if self.transitions is None else tuple(self.transitions)
        verdict = self.reached and not rough, (*self.notes, *notes), self.complete
        return Frontier(self.given, self.generator, self.plane, tuple(map(self._point, ordered)), found, *verdict)

    def _point(self, sample: Sample) -> FrontierPoint:
        return FrontierPoint(
            float(sample.beta),
            sample.loss,
            sample.projected,
            self.given.sign * sample.certificate,
            sample.information,
            self._names(sample.support),
        )

    def _recorded(self, change: Change) -> Transition | None:
        """Add both sides of a change to the samples. It is a transition if the support differs."""
        old, new = change.before, change.after
        sides = [self._sample(probe, change.beta.exact or probe.beta) for probe in (old, new)]
        self.samples = [sample for sample in self.samples if sample.beta not in (sides[0].beta, sides[1].beta)] + sides
        if not change.beta.reached:
            self._fall_short(f"the transition near β = {float(change.beta):.6g} is enclosed to fewer than 20 digits")
        if old.support == new.support:
            return None
        masses = zip(old.solution.marginal, new.solution.marginal, strict=True)
        jump = any(abs(float(before) - float(after)) > _LEAST_JUMP for before, after in masses)
        moves = self._names(new.support - old.support), self._names(old.support - new.support)
        return Transition(
            replace(change.beta, caveats=self.generator.assumptions), *moves, jump, *map(self._point, sides)
        )

    def _corners(self) -> Iterator[Change]:
        try:
            yield from corners(self.problem, self.generator, self.samples[0].beta, self.samples[-1].beta)
        except Undecided as error:
            self._fall_short(f"{error}, so transitions may be missing")
        else:
            self.complete = not self.generator.assumed_convex

    def _snap_to_vertices(self, changes: list[Change]) -> None:
        """Between two corners the optimum stands still, so the exact vertex replaces each float sample."""
        if changes:
            vertices, betas = (
                [changes[0].before, *(change.after for change in changes)],
                [midpoint(change.beta) for change in changes],
            )
            self.samples = [self._sample(vertices[bisect(betas, sample.beta)], sample.beta) for sample in self.samples]

    def _changes(self) -> Iterator[Change]:
        for low, high in pairwise(self._proved_samples()):
            if low.support != high.support:
                yield from changes_between(self.problem, self.generator, low, high)

    def _proved_samples(self) -> Iterator[Probe]:
        """Certify the samples on both sides of each apparent change, and further back wherever float64 was wrong."""
        probes: dict[int, Probe | None] = {}
        left, given = 0, -1
        while left + 1 < len(self.samples):
            pair = left, left + 1
            differ = self.samples[left].support != self.samples[left + 1].support
            if differ and (doubtful := [index for index in pair if index not in probes]):
                for index in doubtful:
                    probes[index] = probe = self._proved_near(index)
                    if probe:
                        self.samples[index] = self._sample(probe, probe.beta)
                left = max(left - 1, 0)
                continue
            for index in pair:
                if index > given and (probe := probes.get(index)):
                    given = index
                    yield probe
            left += 1
        if failed := [index for index, probe in probes.items() if probe is None]:
            first, *_, last = (float(sample.beta) for sample in self.samples[max(min(failed) - 1, 0) : max(failed) + 2])
            self._fall_short(
                f"the support seems to change between β = {first:.6g} and {last:.6g}, but the optimum there was not "
                "proved to be unique, so transitions may be missing"
            )

    def _proved_near(self, index: int) -> Probe | None:
        """A sample may fall on a transition exactly, so a second β is tried beside it."""
        beta, neighbour = self.samples[index].beta, self.samples[abs(index - 1)].beta
        for nearby in (beta, beta + (neighbour - beta) / 1000):
            with suppress(Undecided):
                return proved_probe(self.problem, self.generator, nearby)
        return None

    def _sample(self, probe: Probe, beta: Fraction) -> Sample:
        information = projected = max(0.0, float(probe.information))
        if self.plane != self.generator:
            channel = np.array(probe.solution.feasible_channel, dtype=float)
            projected = information_of(self.problem.prior_array, channel, self.plane)
        return Sample(beta, float(probe.loss), information, projected, probe.support)

    def _names(self, actions: frozenset[int]) -> tuple[str, ...]:
        return tuple(self.problem.actions[action] for action in sorted(actions))

    def _fall_short(self, note: str) -> None:
        self.reached = False
        self.notes.append(note)
