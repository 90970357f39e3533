"""Points for random variables: real distributions, with rational masses, at which every entropy is known exactly."""

import functools
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence

from flint import fmpq

from verify.kernel.evaluation import decided
from verify.kernel.meaning import reading
from verify.kernel.syntax import ZERO, Node, function, lt, make, negation, number, substituted, var
from verify.kernel.theorem import Theorem
from verify.kernel.verdict import Point, Statement, Verdict
from verify.notation.definitions import OUTCOMES
from verify.notation.points import point_of_law
from verify.prover.core import logic
from verify.prover.core.context import Context
from verify.prover.core.samples import samples
from verify.prover.methods.entropies.shannon import MAX_VARIABLES
from verify.prover.methods.entropies.systems import LAW_SYMBOL
from verify.prover.witnesses.exact_entropies import entropies_in, exactly, replaced
from verify.prover.witnesses.lattices import Lattice, Weights, all_partitions, linear_codes, masses
from verify.prover.witnesses.sampled import value_of
from verify.prover.witnesses.trial import Example, Trial, constant

MAX_OUTCOMES = 256

_MAX_CASES = 16
_STEPS_TO_CONFIRM = 3000
_SKEWED_ROUNDS = 12

# A lattice, with its masses or with None for skewed ones that are then tuned.
Family = tuple[Lattice, Weights | None]


def at_plain_laws(trial: Trial) -> None:
    if LAW_SYMBOL in trial.statement.free:
        _look(trial, _uniform(_plain()), refuting=True)


def for_an_example(trial: Trial) -> None:
    if LAW_SYMBOL in trial.statement.free and trial.example is None:
        _look(trial, _all_families(), refuting=False)


def at_small_laws(trial: Trial) -> None:
    if LAW_SYMBOL in trial.statement.free:
        _look(trial, _small_families(), refuting=True)


def at_larger_laws(trial: Trial) -> None:
    """It starts with the small ones again, in case their steps ran out."""
    symbols = trial.statement.free
    if LAW_SYMBOL in symbols and sum(arity for _, arity in symbols - {LAW_SYMBOL}) <= MAX_VARIABLES:
        _look(trial, _all_families(), refuting=True)


def _plain() -> Iterator[Lattice]:
    yield from (linear_codes(2, 1), linear_codes(2, 2))


def _small() -> Iterator[Lattice]:
    yield from _plain()
    yield from (all_partitions(3), all_partitions(4), linear_codes(2, 3), linear_codes(3, 2))


def _uniform(lattices: Iterable[Lattice]) -> Iterator[Family]:
    return ((lattice, lattice.uniform) for lattice in lattices)


def _small_families() -> Iterator[Family]:
    """Roughly from the fewest outcomes to the most, since a small witness is the easiest to read and to check."""
    yield from _uniform(_small())
    yield from ((all_partitions(3), ((2, 1, 1),)), (all_partitions(4), ((4, 2, 1, 1),)))  # entropies rational in bits
    yield from _uniform(linear_codes(size, 1) for size in range(5, MAX_OUTCOMES + 1))
    yield from ((lattice, None) for lattice in _small())


def _all_families() -> Iterator[Family]:
    yield from _small_families()
    yield from _uniform(build() for build in _LARGER)
    for _ in range(_SKEWED_ROUNDS):
        yield from ((lattice, None) for lattice in (*_small(), all_partitions(5)))


_LARGER = (
    functools.partial(all_partitions, 5),
    functools.partial(linear_codes, 2, 4),
    functools.partial(linear_codes, 4, 2),
    functools.partial(linear_codes, 5, 2),
    functools.partial(all_partitions, 6),
    functools.partial(linear_codes, 3, 3),
    *(functools.partial(linear_codes, 2, length, parities=False) for length in (5, 6)),
    functools.partial(linear_codes, 8, 2),
)


def _look(trial: Trial, families: Iterable[Family], *, refuting: bool) -> None:
    from verify.prover.witnesses.law_search import Conditions  # it loads numpy

    search, statement = trial.search, trial.statement
    wanted = [statement.assumption(), *[negation(reading(statement.goal).true)] * refuting]
    cases = list(map(Conditions, itertools.islice(_cases(Context(search).assuming(*wanted)), _MAX_CASES)))
    for lattice, weights in families if cases else ():
        for case in cases:
            if case.homogeneous and len(lattice.partitions) == 2 and lattice.sizes != (2,):
                continue  # it only scales the entropies of a bit
            for odds, choice in case.candidates(lattice, weights or case.skewed(lattice), tuned=weights is None):
                labels = {name: lattice.partitions[place] for name, place in zip(case.names, choice, strict=True)}
                if _confirms(trial, _point(labels, odds), refuting=refuting) or search.exhausted:
                    return
        search.spend(5)
        if search.exhausted:
            return


def _cases(context: Context) -> Iterator[Context]:
    """Contexts that hold comparisons alone: with no alternatives left open, and no maxima or the like."""
    if context.contradiction or context.search.exhausted:
        return
    questions = context.questions(atom for fact in context.facts for atom in fact.quotient.atoms)
    unequal = [it for it in context.known if logic.is_negation(it) and it.args[0].op == "eq"]
    open_sides = (sides for it in unequal if not any(map(context.check, sides := _either_side(it.args[0]))))
    if context.clauses:
        clause = context.clauses[0].conclusion
        options = clause.args if clause.op == "or" else (negation(clause.args[0]), clause.args[1])
    else:
        options = (questions[0], logic.denial(questions[0])) if questions else next(open_sides, ())
    if not (untried := [it for it in options if it not in context.known]):
        yield context
    for option in untried:
        yield from _cases(context.assuming(option))


def _either_side(equation: Node) -> tuple[Node, ...]:
    return lt(*equation.args), lt(*reversed(equation.args))


def _point(labels: Mapping[str, Sequence[int]], weights: Weights) -> dict[str, Node]:
    """Outcomes that no variable tells apart become one."""
    law: dict[tuple[int, ...], fmpq] = {}
    for outcome, mass in enumerate(masses(weights)):
        values = tuple(column[outcome] for column in labels.values())
        law[values] = law.get(values, 0) + mass
    point = dict(point_of_law([(dict(zip(labels, values, strict=True)), mass) for values, mass in law.items()]))
    counting = function(var("k"), var("k") - 1)  # far quicker to evaluate than a table
    return point | {name: counting for name, column in labels.items() if max(column) + 1 == len(law)}


def _confirms(trial: Trial, law: dict[str, Node], *, refuting: bool) -> bool:
    statement, symbols = trial.statement, sorted(trial.statement.free)
    law = {name: constant(arity, ZERO) for name, arity in symbols if arity} | law
    wanted = Statement.failure if refuting else Statement.assumption
    formula = wanted(statement.at(law))
    equations = [exactly(it) for it in entropies_in(formula)]
    trial.search.spend(len(equations) * (30 + int(law[OUTCOMES.data].data) ** 2))
    values = {it.conclusion.args[1]: it.conclusion.args[0] for it in equations}
    parameters = [name for name, _ in symbols if name not in law]
    for chosen in _parameters(trial, replaced(formula, values), parameters):
        point: Point = tuple((name, (law | chosen)[name]) for name, _ in symbols)
        if theorem := _confirmed(trial, wanted(statement.at(point)), equations):
            if refuting:
                trial.refutation = Verdict(statement, None, point, theorem)
            else:
                trial.example = Example(point, theorem)
            return True
    return False


def _parameters(trial: Trial, formula: Node, names: list[str]) -> Iterator[dict[str, Node]]:
    if not names:
        yield {}
        return
    parts = [part for whole in formula.args for part in (whole.args if whole.op == "and" else [whole])]
    conditions = [it for it in (parts if formula.op == "and" else [formula]) if it.free]
    for case in itertools.islice(_cases(Context(trial.search).assuming(*conditions)), _MAX_CASES):
        for sample in samples(case)[:2]:
            values = {name: value_of(case, sample, var(name)) for name in names}
            for digits in range(4):  # short numbers are easier to read, if they will do
                short = {(name, 0): _rounded(value, digits) for name, value in values.items()}
                if decided(substituted(make("and", *conditions), short), 64):
                    yield {name: value for (name, _), value in short.items()}
            yield values


def _rounded(value: Node, digits: int) -> Node:
    return number(fmpq((value.data * 10**digits).round(), 10**digits)) if value.op == "number" else value


def _confirmed(trial: Trial, formula: Node, equations: list[Theorem]) -> Theorem | None:
    """With each entropy at its exact value, a tie is a matter of algebra."""
    values = {it.conclusion.args[1]: it.conclusion.args[0] for it in equations}
    with trial.search.allowing(_STEPS_TO_CONFIRM):
        theorem = trial.confirmed(replaced(formula, values))
    if theorem is None:
        return None

    def template(entropy: Node, hole: Node) -> Node:
        return replaced(formula, values | {entropy: hole})

    for equation in equations:
        theorem = logic.rewritten(theorem, equation, functools.partial(template, equation.conclusion.args[1]))
        del values[equation.conclusion.args[1]]
    return theorem
