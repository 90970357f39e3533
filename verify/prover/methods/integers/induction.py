"""Induction on an integer. The hypothesis is used once, to leave a step that is about real numbers alone.

Numbers choose the way: where the step starts to hold, and which stronger statement to prove if it never does.
"""

from __future__ import annotations

from collections.abc import Iterator

from flint import arb, fmpq

from verify.exact import balls
from verify.kernel.syntax import ZERO, Node, forall, integer, le, make, number, subtrees
from verify.kernel.theorem import Theorem
from verify.notation import text
from verify.prover.core import logic, scanning
from verify.prover.core.context import Context
from verify.prover.core.evidence import NONZERO, NULL, Evidence, signing
from verify.prover.core.goals import Goal
from verify.prover.core.numeric import Numeric
from verify.prover.core.samples import leaves, samples
from verify.prover.core.search import MISSING_STEP
from verify.prover.core.series import Series
from verify.prover.methods import splitting
from verify.prover.methods.integers import eliminating, listing
from verify.prover.methods.integers.eliminating import Elimination
from verify.prover.methods.integers.generalising import About, integer_variables, replaced
from verify.prover.methods.integers.screening import fails_at_a_sample

_OFFSETS = (*range(12), 16, 24, 32, 48, 64, 128, 256, 512, 1024)  # from the start, at which the step is tried
_MAX_BASE_CASES = 32  # with parameters; without them, as many as can be evaluated
_SAMPLES = 4
_FAR = 1 << 40
_BITS = 512
_TOLERANCE = fmpq(1, 10**6)
_MARGINS = (fmpq(1), fmpq(17, 16), fmpq(2))


def by_induction(goal: Goal) -> Theorem | None:
    if not goal.is_comparison or goal.signs == NONZERO or not goal.context.integers:
        return None
    variables = [it for it in integer_variables(goal) if _is_suitable(goal, it)]
    if not variables or fails_at_a_sample(goal):
        return None
    for place, variable in enumerate(variables):
        with goal.context.search.share(1 if place == len(variables) - 1 else 0.6):
            if found := _Induction(goal, variable).attempt():
                return found
    return None


def _is_suitable(goal: Goal, variable: Node) -> bool:
    """Not the size of an alphabet, and not a variable of a summand, since the next sum would share no term."""
    value = goal.polynomial.node
    if variable.data.startswith("#") or not listing.is_discrete(value, variable):
        return False
    if any(it.op == "if" and variable.free <= it.free and not it.loose for it in subtrees(value)):
        return False  # the cases come first
    if not any(it.op in ("sum", "factorial") for it in subtrees(value)) and _has_a_moving_base(value, variable):
        return False  # as in (1 + 1/n)ⁿ, where the step is harder than the goal
    if any(it.op == "floor" or (it.op == "lambda" and variable.free <= it.free) for it in subtrees(value)):
        return False
    return not any(arity for _, arity in value.free) or not goal.context.universals


def _has_a_moving_base(value: Node, variable: Node) -> bool:
    exponents = (it.args[0] for it in subtrees(value) if it.op == "exp")
    return any(it.op == "log" and variable.free <= it.free for it in subtrees(*exponents))


def _start(context: Context, variable: Node) -> Node | None:
    """The greatest of the whole lower bounds that the facts state, as far as it is plain."""
    best = None
    for fact in context.facts:
        if not fact.quotient.bottom and fact.signs != NONZERO and fact.quotient.top.degree(variable) == 1:
            constant, slope = fact.quotient.top.coefficients(variable)
            if slope.value is not None and slope.value > 0 and not variable.free <= constant.free:
                bound = (-constant * (1 / slope.value)).node
                if context.check(integer(bound)) and (best is None or context.check(le(best, bound))):
                    best = bound
    plain = (number(it) for it in (2, 1, 0) if context.check(le(it, variable)))
    return best or next(plain, None)


class _Induction:
    def __init__(self, goal: Goal, variable: Node) -> None:
        self.goal, self.variable, self.series = goal, variable, Series(goal.context.search)
        self.n = goal.context.fresh(goal.formula, stem="n")

    def attempt(self) -> Theorem | None:
        goal = self.goal
        if (start := _start(goal.context, self.variable)) is None:
            return None
        about = _from(goal, self.variable, start)
        inside = self._inside(about, start)
        ways = self._ways(inside, about.formula)
        for way in ways[:2]:
            if (late := self._first_good_step(inside, way, start)) is not None:
                with goal.context.search.share(0.8):
                    found = self._from_later(start, late, ZERO) if late else self._inducted(about, start, way)
                if found:
                    return found
                self._remark(way)
        if goal.is_inequality and about.formula.free == self.variable.free and start.op == "number":
            for reserve, late in self._reserves(inside, about.formula, ways, start):
                return self._from_later(start, late, reserve)
        if ways and "#" not in self.variable.data and not goal.depth:
            goal.context.search.remark(MISSING_STEP, f"induction on {self.variable.data} needs a stronger statement")
        return None

    def _remark(self, way: Elimination) -> None:
        if "#" not in self.variable.data and way.rest is not ZERO:
            step = replaced(signing(way.rest, self.goal.signs), self.n, self.variable)
            self.goal.context.search.remark(MISSING_STEP, f"induction on {self.variable.data} needs {text(step)}")

    def _reached(self, start: Node) -> Node:
        return make("and", integer(self.n), le(start, self.n))

    def _inside(self, about: About, start: Node) -> Context:
        """The context of the step, with the premises at n and at n + 1."""
        premises = (about.at(it).args[0] for it in (self.n + 1, self.n))
        return about.others.assuming(self._reached(start)).assuming(next(premises)).assuming(next(premises))

    def _at(self, formula: Node, value: Node) -> Node:
        return replaced(formula, self.variable, value)

    def _ways(self, inside: Context, formula: Node) -> list[Elimination]:
        """Only those that leave less than there was, so that inductions cannot nest without end."""
        now, following = self._at(formula, self.n), self._at(formula, self.n + 1)
        gaps = [inside.normal(logic.gap(it)) for it in (now, following)]
        atoms = dict.fromkeys(atom for gap in gaps for atom in gap.atoms)
        hard = [it for it in atoms if listing.is_discrete(it, self.n)]
        before = eliminating.difficulty(inside, gaps[0], hard)[:2]
        return [it for it in eliminating.eliminations(inside, following, now, hard) if it.difficulty[:2] < before]

    def _first_good_step(self, inside: Context, way: Elimination, start: Node) -> int | None:
        """How far from the start the step seems to hold for good."""
        if way.rest is ZERO and way.multiplier.op == "number":
            return 0
        parameters = [it for it in leaves(way.rest, way.multiplier, start) if it.op == "var" and it is not self.n]
        conditions = make("and", *(fact.theorem.conclusion for fact in inside.facts))
        parameters += [it for it in leaves(conditions) if it.op == "var" and it is not self.n]
        late = 0
        for sample in samples(inside)[: _SAMPLES if parameters else 1]:
            point = {it: sample.value(it) for it in parameters}
            if not isinstance(first := sample.value(start), fmpq):
                continue
            for offset, following in zip(_OFFSETS, (*_OFFSETS[1:], None), strict=True):
                point[self.n] = first + offset
                if self._fails(way, point) and self.series.at(conditions, point) is not False:
                    if following is None or following > (_MAX_BASE_CASES if parameters else listing.MAX_EVALUATED):
                        return None
                    late = max(late, following)
        return late

    def _fails(self, way: Elimination, point: dict[Node, fmpq]) -> bool:
        rest = self.series.at(way.rest, point)
        if self.goal.signs == NULL:
            return abs(rest) > 0
        return rest < 0 or self.series.at(way.multiplier, point) < 0

    def _from_later(self, start: Node, late: int, reserve: Node) -> Theorem | None:
        """The first few values apart. From there on the goal holds with the reserve to spare."""
        goal, later = self.goal, self.goal.context.normal(start + late).node

        def in_case(case: Theorem) -> Theorem | None:
            part = Goal(goal.context.given(case), goal.formula, goal.depth + 1)
            if part.context.contradiction:
                return part.context.check(goal.formula)
            if case.conclusion.op == "lt":
                return part.prove(goal.formula) if later.op == "number" else self._each_early(part, start, late)
            about = _from(part, self.variable, later)
            if reserve is ZERO:
                ways = self._ways(self._inside(about, later), about.formula)
                good = (it for it in ways if self._first_good_step(self._inside(about, later), it, later) == 0)
                return next((self._inducted(about, later, it) for it in good), None)
            about.formula = le(reserve, logic.gap(goal.formula))
            ways = self._ways(self._inside(about, later), about.formula)
            stronger = self._inducted(about, later, ways[0]) if ways else None
            if stronger is None:
                return None
            spare = part.prove(make(goal.formula.op, 0, reserve))
            return spare and part.context.conclude(goal.formula, Evidence.of(stronger) + Evidence.of(spare))

        return logic.by_cases(logic.law("order", later, self.variable), in_case)

    def _each_early(self, goal: Goal, start: Node, late: int) -> Theorem | None:
        return splitting.on(goal, le(self.variable, start + (late - 1) // 2)) if late > 1 else goal.prove(goal.formula)

    def _inducted(self, about: _From, start: Node, way: Elimination) -> Theorem | None:
        goal, n = self.goal, self.n
        with goal.context.search.share(0.5):
            base = goal.prove(about.at(start), about.others)
        if base is None or (step := self._step(about, start, way)) is None:
            return None
        step = logic.generalize(n, logic.discharge(self._reached(start), logic.discharge(about.at(n), step)))
        rule = Theorem("induction", forall(n, about.at(n)), start)
        everywhere = logic.apply(rule, logic.sure(goal.context.check(integer(start))), base, step)
        return about.concluded(logic.apply(logic.instance(everywhere, self.variable), about.reached))

    def _step(self, about: About, start: Node, way: Elimination) -> Theorem | None:
        """The statement at n + 1. Where a premise fails at n, the hypothesis is of no use, and n + 1 is a base case."""
        hypothesis, (premises, formula) = logic.assume(about.at(self.n)), about.at(self.n + 1).args
        needed = hypothesis.conclusion.args[0]

        def within(context: Context) -> Theorem | None:
            goal = Goal(context, formula, self.goal.depth + 1)
            missing = next((it for it in needed.args if not context.check(it)), None)
            if missing is None:
                fact = logic.apply(hypothesis, logic.sure(context.check(needed)))
                return context.check(formula) or eliminating.by_elimination(goal, fact, way)
            with context.search.share(0.3):
                shown = goal.prove(missing)
            if shown:
                return within(context.given(shown))
            return logic.by_cases(
                logic.dichotomy(missing),
                lambda case: within(context.given(case)) if case.conclusion is missing else goal.using(case),
            )

        found = within(about.others.assuming(self._reached(start)).assuming(premises))
        return found and logic.discharge(premises, found)

    def _reserves(
        self, inside: Context, formula: Node, ways: list[Elimination], start: Node
    ) -> Iterator[tuple[Node, int]]:
        """If the margin shrinks at each step: a bound on all that it will still lose, and from where it holds."""
        loss = next((inside.normal(-it.rest).node for it in ways if it.multiplier is number(1)), None)
        if loss is None or leaves(loss) != [self.n]:
            return
        margin = self._at(logic.gap(formula), self.n)
        for reserve in _tail_bounds(inside, loss, self.n):
            holds = make("and", le(loss, reserve - replaced(reserve, self.n, self.n + 1)), le(reserve, margin))
            late = None
            for offset in reversed(range(listing.MAX_EVALUATED)):
                if offset < 32 or offset % 16 == 0:
                    if self.series.at(holds, {self.n: start.data + offset}) is not True:
                        break
                    late = offset
            if late is not None:
                yield replaced(reserve, self.n, self.variable), late


class _From(About):
    """Without the premises that follow from being an integer from the start on, which `reached` says."""

    reached: Theorem


def _from(goal: Goal, variable: Node, start: Node) -> _From:
    about = _From(goal, variable)
    about.reached = logic.both(*(logic.sure(goal.context.check(it)) for it in (integer(variable), le(start, variable))))
    plain = about.others.given(about.reached)
    about.premises = [it for it in about.premises if not plain.check(it.conclusion)]
    return about


def _tail_bounds(context: Context, loss: Node, n: Node) -> list[Node]:
    """Guesses for the sum of the losses from n on, from how fast they fall: as a power of n, or geometrically."""
    curve = Numeric(context.search, loss)
    with balls.precision(_BITS):
        here, following, doubled = (curve(fmpq(it), bits=_BITS) for it in (_FAR, _FAR + 1, 2 * _FAR))
        if not here > 0:
            return []
        if (ratio := following / here) < fmpq(999, 1000):
            return [number(_plain(margin / (1 - ratio))) * loss for margin in _MARGINS]
        if (power := _plain((here / doubled).log() / arb(2).log() - 1)) > 0:
            size = here * arb(_FAR) ** (power + 1) / power
            return [number(_plain(size * margin)) / n**power for margin in _MARGINS]
        return []


def _plain(value: arb) -> fmpq:
    """A plain number very near it."""
    near = scanning.rational(value) or fmpq(0)
    return scanning.simplest_between(near - _TOLERANCE, near + _TOLERANCE)
