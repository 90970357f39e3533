"""Points for integer variables: all the small ones, and then far out, by doubling and bisection."""

import itertools
from collections.abc import Iterator
from typing import TypeAlias

from flint import fmpq

from verify.kernel.meaning import reading
from verify.kernel.syntax import Node, integer, number, var
from verify.prover.core.samples import samples
from verify.prover.core.series import Series
from verify.prover.witnesses.sampled import variables
from verify.prover.witnesses.trial import Trial

Values: TypeAlias = dict[Node, fmpq]

_REALS = [fmpq(*it) for it in ((1, 2), (1, 10), (9, 10), (2, 1), (-1, 2), (1, 100), (0, 1), (1, 1), (-3, 1), (11, 10))]
_SMALL = {1: 64, 2: 12, 3: 6}  # how far every value is tried, by the number of integers
_MAX_VARIABLES = 6
_MAX_REAL_POINTS = 10
_MAX_RAYS = 8
_MAX_TIES = 6
_DOUBLINGS = (*range(65), 96, 128, 256, 512, 1024)


class _Scan:
    def __init__(self, trial: Trial, names: list[str]) -> None:
        self.trial, self.series, self.ties = trial, Series(trial.search), 0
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

    def follow(self, base: Values, moving: tuple[Node, ...], *, scaling: bool) -> None:
        """Add to some integers, or multiply them. The first failure that bisection finds is examined."""

        def point(step: int) -> Values:
            return base | {it: base[it] * (step + 1) if scaling else base[it] + step for it in moving}

        low = 0
        for high in (1 << it for it in _DOUBLINGS):
            if self.is_done or self.series.at(self.assumed, point(high)) is False:
                return
            if self.fails(point(high)):
                while high - low > max(1, high >> 24) and not self.is_done:
                    middle = (low + high) // 2
                    low, high = (low, middle) if self.fails(point(middle)) else (middle, high)
                self.examine(point(high))
                return
            low = high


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
    """From a few small points: each integer alone, and all of them together."""
    if (scan := _scan(trial)) is None:
        return
    alone = len(scan.wholes) == 1
    bases = list(itertools.islice(scan.small_points(), _MAX_RAYS if scan.reals or not alone else 1))
    for base in bases if alone else bases[::-1]:
        rays = [((it,), False) for it in scan.wholes] + [(tuple(scan.wholes), it) for it in (True, False) if not alone]
        for moving, scaling in rays:
            with trial.search.share(1 if len(bases) == 1 else 0.25):
                scan.follow(base, moving, scaling=scaling)
