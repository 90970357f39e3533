"""Points for integer variables: all the small ones, and then far out, by doubling and bisection."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from flint import fmpq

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
_MAX_EVALUATED_TERMS = 1 << 15
_DOUBLINGS = (*range(65), 96, 128, 256, 512, 1024)


class _Scan:
    def __init__(self, trial: Trial, names: list[str]) -> None:
        self.trial, self.series, self.ties = trial, Series(trial.search), 0
        self.farthest = fmpq(0)
        self.wholes = [var(name) for name in names if integer(var(name)) in trial.domain.known]
        self.reals = [var(name) for name in names if var(name) not in self.wholes]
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
            if self.series.at(self.true, ray.at(base, high)):
                self.farthest = max(self.farthest, *(abs(ray.at(base, high)[it]) for it in self.wholes))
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
        if step <= _MAX_EVALUATED_TERMS or not any(it.op == "sum" for it in subtrees(self.true)):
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
