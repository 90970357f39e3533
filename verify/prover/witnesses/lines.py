"""Points for real variables that no sample would hit: ties, holes, thin violations, and values far out.

One variable moves at a time, while the others stay at a base point.
"""

import itertools
from collections.abc import Iterator

from flint import arb, fmpq

from verify.kernel.meaning import holds, reading
from verify.kernel.syntax import Node, eq, number, substituted, subtrees, var
from verify.prover.core import logic, scanning, solving
from verify.prover.core.context import Context
from verify.prover.core.evidence import NULL
from verify.prover.core.numeric import Numeric
from verify.prover.core.samples import BITS, Sample, leaves, samples
from verify.prover.witnesses.sampled import variables
from verify.prover.witnesses.trial import Trial

_MAX_VARIABLES = 8
_MAX_SIZE = 20_000
_MAX_CHARTS = 4
_MAX_COMPARISONS = 12
_MAX_DIPS = 3
_MAX_BITS = 8192
_DEPTH = 9  # of the grids: from 1e-512 to 1e512
_SWEEPS = 6
_PLAIN = (fmpq(1, 2), fmpq(1), fmpq(2), fmpq(0), fmpq(-1))


def at_special_points(trial: Trial) -> None:
    """Where a subterm vanishes, and where a hypothesis or a side condition is about to fail."""
    for chart in _charts(trial):
        for base, leaf in itertools.product(chart.bases()[:1], chart.leaves):
            if chart.is_done:
                return
            chart.try_special_points(base, leaf)


def along_lines(trial: Trial) -> None:
    """Between the special points, close to each, far out, and down into each dip of the goal's margin."""
    if any(it.op == "sum" and it.args[0].free | it.args[1].free for it in subtrees(trial.statement.goal)):
        return  # far out, the kernel would add up every term
    for chart in _charts(trial):
        with trial.search.share(0.7):
            for base in chart.bases():
                for leaf in chart.leaves * (1 if len(chart.leaves) == 1 else _SWEEPS):
                    if chart.is_done:
                        break
                    base = chart.scan(base, leaf)


def _charts(trial: Trial) -> Iterator["_Chart"]:
    names = variables(trial)
    if names and len(names) <= _MAX_VARIABLES and trial.statement.goal.size <= _MAX_SIZE:
        for context in itertools.islice(_without_equations(trial.domain), _MAX_CHARTS):
            if ("chart", trial) not in context.memo:
                context.memo["chart", trial] = _Chart(trial, context, names)
            yield context.memo["chart", trial]


def _without_equations(context: Context, solved: tuple[Node, ...] = ()) -> Iterator[Context]:
    """Parts of the domain, in each of which the equations are solved for a variable."""
    if context.contradiction:
        return
    equation = next((it for it in context.facts if it.signs == NULL and it.theorem.conclusion not in solved), None)
    if equation is None:
        yield context
        return
    for leaf in leaves(equation.quotient.node):
        for zero in solving.zeros_of_fact(context, equation, leaf):
            if not context.search.exhausted:
                part = context.assuming(holds(eq(leaf, zero)))
                yield from _without_equations(part, (*solved, equation.theorem.conclusion))


class _Chart:
    """The statement in terms of the variables that a context leaves free."""

    def __init__(self, trial: Trial, context: Context, names: list[str]) -> None:
        self.trial, self.context = trial, context
        self.values = {name: context.normal(var(name)).node for name in names}
        self.leaves = leaves(*self.values.values())
        goal, solved = reading(trial.statement.goal), {(name, 0): value for name, value in self.values.items()}
        self.formulas = [substituted(it, solved) for it in (trial.statement.assumption(), goal.defined, goal.true)]
        self.assumed, self.defined, self.true = (Numeric(trial.search, it) for it in self.formulas)
        self._scanned: set[tuple[object, ...]] = set()

    @property
    def is_done(self) -> bool:
        return self.trial.settled or self.trial.search.exhausted

    def bases(self) -> list[Sample]:
        plain = [Sample(dict.fromkeys(self.leaves, value)) for value in _PLAIN]
        if len(self.leaves) <= 1:
            if not self.leaves:
                self.trial.examine({name: _as_power(value) for name, value in self.values.items()})
            return plain[: len(self.leaves)]
        inside = [it for it in plain if self.assumed.at(it)]
        return [*inside[:2], *samples(self.context)[:4]] or plain

    def _point(self, base: Sample, leaf: Node, value: Node) -> dict[str, Node]:
        numbers = {(it.data, 0): number(base.value(it)) for it in self.leaves}
        numbers[leaf.data, 0] = substituted(value, numbers)
        return {name: _as_power(self.context.normal(substituted(it, numbers)).node) for name, it in self.values.items()}

    def _special(self, base: Sample, leaf: Node) -> Iterator[tuple[Node, arb]]:
        context = self.context
        found = [*solving.landmarks(context, self.formulas[1:], leaf), *solving.limits(context, leaf)]
        for formula in _comparisons(self.formulas[1]) + _comparisons(self.formulas[2]):
            found += solving.zeros(context, logic.gap(formula), leaf)
        for value in dict.fromkeys(found):
            if (position := Numeric(context.search, value).at(base, bits=_MAX_BITS // 4)).is_finite():
                yield value, position

    def try_special_points(self, base: Sample, leaf: Node) -> list[fmpq]:
        """Returns roughly where they are."""
        positions = set()
        for value, position in self._special(base, leaf):
            moved = {leaf: position}
            if not self.trial.settled and self.assumed.at(base, moved) is not False:
                is_sound = self.defined.at(base, moved) and self.true.at(base, moved)
                if not is_sound or self.trial.example is None:
                    self._try_exactly(self._point(base, leaf, value))
            positions.add(value.data if value.op == "number" else scanning.rational(position))
        return sorted(it for it in positions if it is not None)

    def _try_exactly(self, point: dict[str, Node]) -> None:
        """A tie is no witness against a weak inequality, and the normal form says so quickly."""
        numbers = {(name, 0): value for name, value in point.items()}
        if self.trial.example is None or not _is_weak(self.formulas[2]):
            self.trial.examine(point)
            return
        goal = reading(self.trial.statement.goal)
        if not Numeric(self.trial.search, substituted(goal.defined, numbers))(bits=_MAX_BITS // 4) or (
            Numeric(self.trial.search, substituted(goal.true, numbers))(bits=_MAX_BITS // 4) is False
        ):
            self.trial.examine(point)

    def _shows_something(self, base: Sample, leaf: Node, value: fmpq) -> bool | None:
        """Whether the point is a witness, a hole or a first example; None if it is outside the domain."""
        bits, moved = BITS + 2 * value.height_bits(), {leaf: value}
        if self.assumed.at(base, moved, bits) is False:
            return None
        if self.trial.example is None or self.defined.at(base, moved, bits) is False:
            return True
        while (truth := self.true.at(base, moved, bits)) is None and bits < _MAX_BITS // 4:
            bits *= 4
        return truth is False

    def _try_near(self, base: Sample, leaf: Node, value: fmpq) -> bool:
        """If the point shows something, so may a plainer one beside it. Returns whether it is in the domain."""
        if shows := self._shows_something(base, leaf, value):
            tolerances = (max(abs(value), fmpq(1, 10**600)) / it for it in (4, *scanning.powers_of_ten(_DEPTH)))
            plainer = (scanning.plain_between(value - it, value + it) for it in tolerances)
            value = next((it for it in plainer if self._shows_something(base, leaf, it)), value)
            self.trial.examine(self._point(base, leaf, number(value)))
        return shows is not None

    def scan(self, base: Sample, leaf: Node) -> Sample:
        """Returns the base, moved to where the margin is least."""
        line = (leaf, *(base.value(it) for it in self.leaves if it is not leaf))
        if line in self._scanned:
            return base
        marks = self.try_special_points(base, leaf)
        depth = _DEPTH if len(self.leaves) == 1 or base.value(leaf) in _PLAIN else 2
        points = [it for ends in itertools.pairwise([None, *marks, None]) for it in scanning.grid(*ends, depth)]
        inside = []
        for point in sorted(points, key=fmpq.height_bits):
            if self.is_done:
                return base
            if self._try_near(base, leaf, point):
                inside.append(point)
        self._scanned.add(line)
        self._try_far_out(base, leaf)
        return self._descend(base, leaf, sorted(inside))

    def _try_far_out(self, base: Sample, leaf: Node) -> None:
        """Where a margin is −1, which may be too far out for a fraction."""
        for formula in _comparisons(self.formulas[2]):
            for zero in solving.zeros(self.context, logic.gap(formula) + 1, leaf):
                if not self.is_done:
                    self.trial.examine(self._point(base, leaf, zero))

    def _descend(self, base: Sample, leaf: Node, points: list[fmpq]) -> Sample:
        lowest = base
        for formula in _comparisons(self.formulas[2]):
            gap = logic.gap(formula) if formula.op != "eq" else logic.gap(formula) ** 2
            margin, slope = (
                Numeric(self.trial.search, it).along(base, leaf) for it in (gap, solving.slope_of(gap, leaf))
            )
            values = [margin(point, BITS) for point in points]
            found = [(value.mid(), point) for value, point in zip(values, points, strict=True) if value > 0]
            for low, high in scanning.dips(points, values)[:_MAX_DIPS]:
                if not self.is_done and (bottom := self._bottom(base, leaf, margin, slope, low, high)) is not None:
                    found.append((margin(bottom, BITS).mid(), bottom))
            if found and self.assumed.at(base, {leaf: (best := min(found)[1])}):
                lowest = base.moved(leaf, best)
        return lowest

    def _bottom(
        self, base: Sample, leaf: Node, margin: scanning.Curve, slope: scanning.Curve, low: fmpq, high: fmpq
    ) -> fmpq | None:
        bottom = scanning.zero_between(slope, low, high)
        if bottom is None:
            return None
        if (exact := scanning.recognised(bottom)) is not None:
            self.trial.examine(self._point(base, leaf, number(exact)))
        elif not abs(margin(bottom, BITS)) > 1e-30 and len(self.leaves) == 1:
            bottom = scanning.zero_between(slope, low, high, _MAX_BITS // 4) or bottom
        self._try_near(base, leaf, bottom)
        return bottom


def _as_power(value: Node) -> Node:
    """5^(10/17) reads better than its normal form, exp(10/17·log 5)."""
    if value.op == "exp" and [it.op for it in value.args[0].args] == ["number", "log"] and value.args[0].op == "mul":
        exponent, logarithm = value.args[0].args
        return logarithm.args[0] ** exponent
    return value


def _comparisons(formula: Node) -> list[Node]:
    return [it for it in subtrees(formula) if it.op in ("le", "lt", "eq") and it.free and not it.loose][
        :_MAX_COMPARISONS
    ]


def _is_weak(formula: Node) -> bool:
    return formula.op in ("le", "eq") or (formula.op in ("and", "or") and all(map(_is_weak, formula.args)))
