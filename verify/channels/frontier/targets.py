"""Equation (16) both ways: the least loss within some information, and the least information within some loss.

The frontier is convex. Each β gives a line L + I/β ≥ F below it, and mixing two channels gives a chord above it, since
I is convex in the channel. The search moves β until line and chord meet at the target; neither bound rests on it.
"""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction

from verify.caching import cached_property
from verify.channels.certify.solving import solve_within_limits
from verify.channels.display import negated, with_unit
from verify.channels.frontier.ends import Ends
from verify.channels.frontier.transitions import Probe, bounds, crossing, enclosure
from verify.channels.problem import Problem
from verify.errors import InputError
from verify.exact.display import html_table
from verify.exact.numbers import Extended, short_text
from verify.exact.quantity import Quantity, decimal_text

_GUARD_DIGITS = 12
_MOST_STEPS = 80
_WIDEST_RATIO = 10**14


@dataclass(frozen=True)
class Target:
    """A point of the frontier. One of `information` and `loss` was asked for, and the other is enclosed.

    `beta` is roughly the β whose optimum is that point. It is None at an end of the frontier.
    """

    information: Quantity
    loss: Quantity
    beta: float | None
    unit: str | None = None
    notes: tuple[str, ...] = ()

    @property
    def utility(self) -> Quantity:
        return negated(self.loss)

    def _repr_html_(self) -> str:
        columns = [f"information I ({self.unit})" if self.unit else "information I", "loss L", "β"]
        return html_table(columns, [[self.information, self.loss, self.beta or "—"]], "; ".join(self.notes))


def least_loss(ends: Ends, information: Extended, digits: int) -> Target:
    if information < 0:
        raise InputError("the target of information cannot be negative")
    known, asked = _Landmarks(ends, digits + _GUARD_DIGITS), Quantity.of_exact(information, digits)
    if information == math.inf or information >= known.information_for_least_loss[1]:
        return Target(asked, Quantity.of_exact(known.least_loss, digits), None)
    if information < known.least_information[0]:
        least = with_unit(decimal_text(Fraction(known.least_information[0]), 12, "up"), ends.generator)
        raise InputError(f"no channel of finite loss has so little information: the forbidden pairs need {least}")
    if information == 0 and ends.generator.strictly_convex:
        return Target(asked, Quantity.of_exact(known.constant_loss, digits), None)
    loss, beta = _Search(known, Fraction(information), digits, for_loss=True).run()
    return Target(asked, loss, beta)


def least_information(ends: Ends, loss: Extended, digits: int, maximize: bool) -> Target:
    known, asked = _Landmarks(ends, digits + _GUARD_DIGITS), Quantity.of_exact(loss, digits)
    if loss < known.least_loss:
        if maximize:
            raise InputError(f"no channel has so much utility: the most is {short_text(-known.least_loss)}")
        raise InputError(f"no channel has so little loss: the least is {short_text(known.least_loss)}")
    if loss == math.inf or loss >= known.constant_loss:
        return Target(Quantity.of_exact(0, digits), asked, None)
    if loss == known.least_loss:
        return Target(_between(*known.information_for_least_loss, digits), asked, None)
    information, beta = _Search(known, Fraction(loss), digits, for_loss=False).run()
    return Target(information, asked, beta)


def _between(lower: Extended, upper: Extended, digits: int) -> Quantity:
    if isinstance(lower, float) or isinstance(upper, float):
        return Quantity(Quantity.of_exact(lower, digits).lower, Quantity.of_exact(upper, digits).upper, digits)
    return enclosure(lower, upper, digits)


@dataclass(frozen=True)
class _Landmarks:
    """The ends of the frontier, exactly or between two bounds."""

    ends: Ends
    digits: int

    @cached_property
    def _prior(self) -> list[Fraction]:
        return [self.ends.problem.prior[s] for s in self.ends.stimuli]

    @cached_property
    def _loss(self) -> list[list[Extended]]:
        return [[self.ends.problem.loss[s][a] for a in self.ends.actions] for s in self.ends.stimuli]

    def _mean(self, losses: Sequence[Extended]) -> Extended:
        return math.inf if math.inf in losses else sum(map(operator.mul, self._prior, losses))

    @cached_property
    def least_loss(self) -> Extended:
        return self._mean([min(row) for row in self._loss])

    @cached_property
    def constant_loss(self) -> Extended:
        return min(map(self._mean, zip(*self._loss, strict=True)))

    @cached_property
    def information_for_least_loss(self) -> tuple[Extended, Extended]:
        return self._least_information_on([[cell == best for cell in row] for row in self._loss for best in [min(row)]])

    @cached_property
    def least_information(self) -> tuple[Extended, Extended]:
        return self._least_information_on([[cell < math.inf for cell in row] for row in self._loss])

    def _least_information_on(self, allowed: list[list[bool]]) -> tuple[Extended, Extended]:
        """Among the channels that keep to these cells. It is F at β = 1 for a loss of 0 on them, and ∞ elsewhere."""
        if any(map(all, zip(*allowed, strict=True))):
            return Fraction(0), Fraction(0)
        if self.ends.generator.at_zero.infinite:
            return math.inf, math.inf
        problem = Problem(self._prior, [[0 if cell else math.inf for cell in row] for row in allowed])
        return bounds(solve_within_limits(problem, self.ends.generator, Fraction(1), self.digits).free_energy)


@dataclass
class _Search:
    """Encloses the least loss at the information `target` if `for_loss`, or else the least information at that loss."""

    known: _Landmarks
    target: Fraction
    digits: int
    for_loss: bool
    lower: Extended = -math.inf
    # What some channel achieves or beats: the constrained quantity first, and then the one to be least.
    achieved: list[tuple[Extended, Extended]] = field(default_factory=list)
    probes: list[Probe] = field(default_factory=list)

    def run(self) -> tuple[Quantity, float | None]:
        known = self.known
        self.lower = known.least_loss if self.for_loss else known.least_information[0]
        self._achieve(Fraction(0), known.constant_loss)
        self._achieve(known.information_for_least_loss[1], known.least_loss)
        first = known.ends.typical_beta(0.93)
        beta, tried = first, set[Fraction]()
        while beta not in tried and len(tried) < _MOST_STEPS and 1 / _WIDEST_RATIO < beta / first < _WIDEST_RATIO:
            tried.add(beta)
            if not self._probe(beta):
                # β is at a jump, where F is sharp but the channel is not. Its two sides give the chord.
                for side in (-1, 1):
                    self._probe(beta * (1 + Fraction(side, 10 ** (self.digits // 2 + 4))))
            if self._done():
                return self._answer(), float(beta)
            beta = self._next_beta() if self.probes else beta * Fraction(11, 10)
        return self._answer(), None

    def _achieve(self, information: Extended, loss: Extended) -> None:
        if math.inf not in (information, loss):
            self.achieved.append((information, loss) if self.for_loss else (loss, information))

    def _probe(self, beta: Fraction) -> bool:
        """Tighten both bounds with the optimum at β, and say whether that is a single point of the frontier."""
        ends, start = self.known.ends, self.probes[-1].solution if self.probes else None
        solution = solve_within_limits(ends.problem, ends.generator, beta, self.known.digits, start)
        floor = bounds(solution.free_energy)[0]
        self.lower = max(self.lower, floor - self.target / beta if self.for_loss else beta * (floor - self.target))
        self._achieve(bounds(solution.information)[1], bounds(solution.loss)[1])
        if sharp := solution.loss.reached and solution.information.reached:
            self.probes.append(Probe.of(beta, solution))
        return sharp

    def _answer(self) -> Quantity:
        within = [point for point in self.achieved if point[0] <= self.target]
        beyond = [point for point in self.achieved if point[0] > self.target]
        chords = (y + (v - y) * (self.target - x) / (u - x) for x, y in within for u, v in beyond)
        return _between(self.lower, min([*chords, *(y for _, y in within)], default=math.inf), self.digits)

    def _done(self) -> bool:
        answer = self._answer()
        return (
            answer.lower == answer.upper
            or answer.exact is not None
            or (answer.reached and not self.known.ends.generator.piecewise_linear)
        )

    def _miss(self, probe: Probe) -> Fraction:
        """How far past the target a probe is. This never falls as β grows."""
        return probe.information - self.target if self.for_loss else self.target - probe.loss

    def _next_beta(self) -> Fraction:
        low = max(
            (probe for probe in self.probes if self._miss(probe) <= 0), key=lambda probe: probe.beta, default=None
        )
        high = min(
            (probe for probe in self.probes if self._miss(probe) > 0), key=lambda probe: probe.beta, default=None
        )
        if low is None or high is None:
            return self.probes[-1].beta * Fraction(2) ** (len(self.probes) * (1 if high is None else -1))
        at_jump = crossing(low, high) or (low.beta + high.beta) / 2
        if self.known.ends.generator.piecewise_linear:
            return at_jump
        # The secant is the quicker on a curve, but it stalls at a jump.
        previous, last = sorted(self.probes, key=lambda probe: abs(self._miss(probe)))[1::-1]
        beta = at_jump
        if last is self.probes[-1] and 2 * abs(self._miss(last)) < abs(self._miss(previous)):
            secant = last.beta - self._miss(last) * (last.beta - previous.beta) / (
                self._miss(last) - self._miss(previous)
            )
            beta = secant if low.beta < secant < high.beta else at_jump
        return Fraction(Decimal(decimal_text(beta, self.known.digits)))
