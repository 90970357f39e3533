"""A witness in plainer numbers, where those refute the statement too."""

from collections.abc import Iterator
from fractions import Fraction

from flint import fmpq

from verify.kernel.meaning import reading
from verify.kernel.syntax import Node, number, var
from verify.prover.core.series import Series
from verify.prover.witnesses.trial import Trial

_DENOMINATORS = (1, 2, 3, 4, 5, 10, 100, 1000, 10**4, 10**6)


def make_plainer(trial: Trial) -> None:
    """Of real variables. Those of one denominator are tried together, for a witness on a line, and then one by one."""
    if trial.refutation is None or any(value.op != "number" for _, value in trial.refutation.point):
        return
    found = point = {var(name): value.data for name, value in trial.refutation.point}
    series, assumed, goal = Series(trial.search), trial.statement.assumption(), reading(trial.statement.goal)
    for denominator in _DENOMINATORS:
        for moved in _moves(point, denominator):
            if trial.search.exhausted:
                break
            other = point | {it: value for it, value in moved.items() if value.q < point[it].q}
            if other != point and series.at(assumed, other) and series.at(goal.true, other) is False:
                point = other if series.at(goal.defined, other) is not False else point
    if point != found:
        again = Trial(trial.statement, trial.search)
        again.example = trial.example
        again.examine({variable.data: number(value) for variable, value in point.items()})
        trial.refutation = again.refutation or trial.refutation


def _moves(point: dict[Node, fmpq], denominator: int) -> Iterator[dict[Node, fmpq]]:
    nearest = {it: Fraction(int(value.p), int(value.q)).limit_denominator(denominator) for it, value in point.items()}
    yield {it: fmpq(value.numerator, value.denominator) for it, value in nearest.items()}
    for variable, value in point.items():
        scaled = value * denominator
        for whole in sorted({scaled.floor(), scaled.ceil()}, key=lambda it: abs(it - scaled)):
            yield {variable: fmpq(whole, denominator)}
