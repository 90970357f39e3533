"""Points for integer variables: all the small ones, and then far out, by doubling and bisection."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from flint import fmpq

from verify.kernel.algebra import whole_exponent
from verify.kernel.evaluation import MAX_OPERATIONS
from verify.kernel.meaning import reading
from verify.kernel.syntax import Node, integer, number, subtrees, var
from verify.prover.core.samples import samples
from verify.prover.core.series import MAX_TERMS, Series
from verify.prover.witnesses.sampled import variables
from verify.prover.witnesses.trial import Trial

Values: TypeAlias = dict[Node, fmpq]

_REALS = [fmpq(*it) for it in ((1, 2), (1, 10), (9, 10), (2, 1), (-1, 2), (1, 100), (0, 1), (1, 1), (-3, 1), (11, 10))]
_SMALL = {1: 64, 2: 12, 3: 6}  # how far every value is tried, by the number of integers
_MAX_VARIABLES = 6
_MAX_REAL_POINTS = 10
_MAX_RAYS = 8
_MAX_TIES = 6
_MAX_NOTED = 200
_TIE = 1e-25
_FINEST_STRIDE = fmpq(1, 1 << 12)
_DESCENTS = 4
_MAX_EVALUATED_TERMS = 1 << 15
_DOUBLINGS = (*range(65), 96, 128, 256, 512, 1024)


class _Scan:
    def __init__(self, trial: Trial, names: list[str]) -> None:
        self.trial, self.series, self.ties = trial, Series(trial.search), 0
        self.margins: dict[tuple[fmpq, ...], float] = {}  # at the points where the statement was seen to hold
        self.wholes = [var(name) for name in names if integer(var(name)) in trial.domain.known]
        self.reals = [var(name) for name in names if var(name) not in self.wholes]
        self.variables = [*self.wholes, *self.reals]
        self.assumed, self.true = trial.statement.assumption(), reading(trial.statement.goal).true

    @property
    def is_done(self) -> bool:
        return self.trial.settled or self.trial.search.exhausted

    def origin(self, whole: Node) -> fmpq:
        """The allowed value that is nearest to 0, as far as plain bounds tell."""
        low, high = (self.trial.domain.bounds.get((whole, side)) for side in (-1, 1))
        return fmpq(max(low.value.ceil(), 0) if low else min(high.value.floor(), 0) if high else 0)

    def small_points(self) -> Iterator[Values]:
        """Those that the hypotheses allow, from the origin outwards."""
        reach = _SMALL.get(len(self.wholes), 3)
        offsets = sorted(
            itertools.product(range(-reach, reach + 1), repeat=len(self.wholes)), key=lambda it: sum(map(abs, it))
        )
        plain = sorted(itertools.product(range(len(_REALS)), repeat=min(len(self.reals), 3)), key=sum)
        reals = [dict(zip(self.reals, (_REALS[it] for it in places * 2), strict=False)) for places in plain]
        reals = reals[: 4 * _MAX_REAL_POINTS]
        reals += [{it: sample.value(it) for it in self.reals} for sample in samples(self.trial.domain) if self.reals]
        bounds = self.trial.domain.bounds
        for offset in offsets:
            wholes = {whole: self.origin(whole) + step for whole, step in zip(self.wholes, offset, strict=True)}
            if self.is_done:
                return
            if not any((bound.value - wholes[it]) * side < 0 for (it, side), bound in bounds.items() if it in wholes):
                allowed = (point for it in reals if self.series.at(self.assumed, point := wholes | it) is not False)
                yield from itertools.islice(allowed, _MAX_REAL_POINTS)

    def fails(self, point: Values) -> bool:
        return self.series.at(self.assumed, point) is not False and self.series.at(self.true, point) is False

    def margin(self, point: Values) -> float:
        """From −1 to 1: by what share of its sides the statement holds. It is infinite where that is not known."""
        if self.true.op not in ("le", "lt") or self.series.at(self.assumed, point) is False:
            return math.inf
        low, high = (self.series.at(side, point) for side in self.true.args)
        if low < high or high < low:
            return float((high - low) / (abs(high) + abs(low)))
        return 0 if (high - low).rad() < _TIE else math.inf

    def note(self, point: Values) -> None:
        if 0 <= (margin := self.margin(point)) < math.inf:
            self.margins[tuple(point[it] for it in self.variables)] = margin

    def descend(self, point: Values) -> None:
        """A pattern search for a smaller margin."""
        margin, stride = self.margin(point), fmpq(1, 2)
        while 0 < margin < math.inf and stride > _FINEST_STRIDE and not self.is_done:
            lower = ((found, it) for it in self._neighbours(point, stride) if (found := self.margin(it)) < margin)
            if (better := next(lower, None)) is None:
                stride /= 2
            else:
                margin, point = better
        self.note(point)
        if margin < 0:
            self.examine(point)

    def _neighbours(self, point: Values, stride: fmpq) -> Iterator[Values]:
        for variable, side in itertools.product(reversed(self.variables), (-1, 1)):
            change = stride * abs(point[variable])
            if variable in self.wholes:
                yield point | {variable: point[variable] + side * max(1, change.floor())}
            else:
                yield point | {variable: fmpq(*float(point[variable] + side * (change or stride)).as_integer_ratio())}
        yield point | {it: 2 * point[it] for it in self.wholes}

    def remark(self) -> None:
        if not self.margins:
            return
        variables, search = self.variables, self.trial.search
        farthest = max(abs(value) for point in self.margins for value in point[: len(self.wholes)])
        extent = f"at {len(self.margins)} points, with integers up to {_shown(farthest)}"
        if len(variables) == 1:
            first = last = min(self.margins)[0]
            while (last + 1,) in self.margins:
                last += 1
            extent = f"for each {variables[0].data} from {first} to {last}, and at some up to {_shown(farthest)}"
        search.remark("numerically it holds", extent)
        tightest = min(self.margins, key=self.margins.__getitem__)
        place = ", ".join(f"{it.data} = {_shown(value)}" for it, value in zip(variables, tightest, strict=True))
        search.remark("the tightest case found is", f"{place}, with a relative margin of {self.margins[tightest]:.1g}")

    def examine(self, point: Values) -> None:
        self.trial.examine({variable.data: number(value) for variable, value in point.items()})

    def follow(self, base: Values, ray: Ray) -> None:
        """The first failure that bisection finds is examined. If the kernel cannot confirm it, clearer ones are."""
        low = 0
        for high in (1 << it for it in _DOUBLINGS):
            if self.is_done or self.series.at(self.assumed, ray.at(base, high)) is False:
                return
            if self.fails(ray.at(base, high)):
                break
            self.note(ray.at(base, high))
            low = high
        else:
            return
        while high - low > max(1, high >> 24) and not self.is_done:
            middle = (low + high) // 2
            low, high = (low, middle) if self.fails(ray.at(base, middle)) else (middle, high)
        for step in self._confirmable(high):
            if not self.trial.settled and self.fails(point := ray.at(base, step)):
                self.examine(point)

    def _confirmable(self, step: int) -> list[int]:
        """A long sum is compared with an integral, which takes some margin, and a length past what is evaluated."""
        summands = [it.args[2] for it in subtrees(self.true) if it.op == "sum"]
        is_dear = any(
            it.op in ("exp", "log") or (it.op == "pow" and whole_exponent(it) is None) for it in subtrees(*summands)
        )
        if not summands or step <= _MAX_EVALUATED_TERMS // (8 if is_dear else 1):
            return [step]
        rounded = 10 ** len(str(max(2 * step, MAX_OPERATIONS)))
        return [rounded - 1, rounded**2 - 1, step][: 2 + (step <= MAX_TERMS)]

    def rays(self) -> Iterator[Ray]:
        """Each integer alone, all together, and all together with one far ahead."""
        yield from (Ray({it: 1}) for it in self.wholes)
        if len(self.wholes) > 1:
            together = dict.fromkeys(self.wholes, 1)
            yield from (Ray(together, scaling=True), Ray(together))
            yield from (Ray(together | {it: 3}) for it in self.wholes)


class Ray(NamedTuple):
    """Each of some integers grows by a power of the step, or is multiplied by it."""

    powers: dict[Node, int]
    scaling: bool = False

    def at(self, base: Values, step: int) -> Values:
        if self.scaling:
            return base | {it: base[it] * (step + 1) for it in self.powers}
        return base | {it: base[it] + step**power for it, power in self.powers.items()}


def _shown(value: fmpq) -> str:
    return str(value) if abs(value) < 10**9 else f"about {'-' * (value < 0)}1e{len(str(abs(value).floor())) - 1}"


def _scan(trial: Trial) -> _Scan | None:
    names = variables(trial)
    if not names or len(names) > _MAX_VARIABLES or not trial.domain.integers:
        return None
    if ("integers", trial) not in trial.domain.memo:
        trial.domain.memo["integers", trial] = _Scan(trial, names)
    scan = trial.domain.memo["integers", trial]
    return scan if 0 < len(scan.wholes) <= 4 else None


def at_small_integers(trial: Trial) -> None:
    if (scan := _scan(trial)) is None:
        return
    for point in scan.small_points():
        truth = scan.series.at(scan.true, point)
        scan.ties += truth is None
        if truth is False or trial.example is None or (truth is None and scan.ties <= _MAX_TIES):
            scan.examine(point)
        if scan.is_done:
            return


def far_out(trial: Trial) -> None:
    """From a few small points, along each ray."""
    if (scan := _scan(trial)) is None:
        return
    alone = len(scan.wholes) == 1
    bases = list(itertools.islice(scan.small_points(), _MAX_RAYS if scan.reals or not alone else 1))
    for base, ray in itertools.product(bases if alone else bases[::-1], list(scan.rays())):
        with trial.search.share(1 if len(bases) == 1 else 0.25):
            scan.follow(base, ray)


def near_ties(trial: Trial) -> None:
    """Downhill from the tightest small points. Then it says how far the statement was seen to hold."""
    if trial.settled or (scan := _scan(trial)) is None:
        return
    with trial.search.share(0.3):
        points = list(itertools.islice(scan.small_points(), _MAX_NOTED))
        for point in points:
            scan.note(point)
    loose = sorted(
        (it for it, margin in scan.margins.items() if margin > 0 and max(it) < 100), key=scan.margins.__getitem__
    )
    for start in loose[: _DESCENTS * (len(scan.variables) > 1)]:
        with trial.search.share(0.5):
            scan.descend(dict(zip(scan.variables, start, strict=True)))
    scan.remark()
