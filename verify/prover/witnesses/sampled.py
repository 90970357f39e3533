"""Points for real and integer variables: plain numbers, samples of the domain, and places where a proof got stuck."""

import itertools

from flint import fmpq

from verify.kernel.meaning import reading
from verify.kernel.syntax import Node, negation, number, substituted, subtrees, var
from verify.prover.core.context import Context
from verify.prover.core.samples import Sample, leaves, samples
from verify.prover.core.scanning import powers_of_ten
from verify.prover.witnesses.trial import Trial, constant

_PLAIN = [fmpq(1), fmpq(0), fmpq(2), fmpq(1, 2), fmpq(-1), fmpq(3)]
_MAX_PLAIN_POINTS = 40
_MAX_SUSPECTS = 12
_MAX_RAYS, _RAY_DEPTH = 3, 8


def variables(trial: Trial) -> list[str] | None:
    """Their names, unless the statement has a function symbol."""
    symbols = sorted(trial.statement.free)
    return None if any(arity for _, arity in symbols) else [name for name, _ in symbols]


def at_plain_points(trial: Trial) -> None:
    """Function symbols are taken to be constant."""
    arities = dict(sorted(trial.statement.free))
    names = list(arities)
    points = itertools.islice(itertools.product(range(len(_PLAIN)), repeat=len(names)), 50 * _MAX_PLAIN_POINTS)
    for places in sorted(points, key=sum)[:_MAX_PLAIN_POINTS]:
        values = {name: _PLAIN[place] for name, place in zip(names, places, strict=True)}
        if any(arities.values()):
            trial.examine({name: constant(arities[name], number(value)) for name, value in values.items()})
        else:
            _examine(trial, values)
        if trial.settled or trial.search.exhausted:
            return


def _examine(trial: Trial, values: dict[str, fmpq]) -> None:
    """A quick look first, since most points show nothing new."""
    sample = Sample({var(name): value for name, value in values.items()})
    statement, goal = trial.statement, reading(trial.statement.goal)
    trial.search.spend(2 + min(goal.true.size, 3000) / 10)
    if sample.holds(statement.assumption()) is False:
        return
    if trial.example is None or sample.holds(goal.defined) is not True or sample.holds(goal.true) is not True:
        trial.examine({name: number(value) for name, value in values.items()})


def at_samples(trial: Trial) -> None:
    """Of the domain, and of the part of it where the goal fails."""
    if variables(trial) is not None:
        domain = trial.domain
        at_contexts(trial, [domain, domain.assuming(negation(reading(trial.statement.goal).true))])


def along_rays(trial: Trial) -> None:
    """All the variables shrink or grow together, until terms of one degree outweigh the others."""
    names = variables(trial) or []
    if len(names) < 2 or any(it.op in ("sum", "factorial") for it in subtrees(trial.statement.goal)):
        return
    for scale, sample in itertools.product(powers_of_ten(_RAY_DEPTH), samples(trial.domain)[:_MAX_RAYS]):
        for factor in (1 / scale, scale):
            if trial.settled or trial.search.exhausted:
                return
            _examine(trial, {name: sample.value(var(name)) * factor for name in names})


def at_suspects(trial: Trial) -> None:
    """Where the search for a proof met a goal that seemed false."""
    suspects, trial.search.suspects = trial.search.suspects, []
    if variables(trial) is not None:
        at_contexts(trial, sorted(suspects, key=lambda context: -len(context.solved))[:_MAX_SUSPECTS])


def at_contexts(trial: Trial, contexts: list[Context]) -> None:
    for context in contexts:
        for sample in () if context.contradiction else samples(context):
            if trial.refutation or trial.search.exhausted:
                return
            point = {name: value_of(context, sample, var(name)) for name in variables(trial) or ()}
            if all(value.op == "number" for value in point.values()):
                _examine(trial, {name: value.data for name, value in point.items()})
            else:
                trial.examine(point)


def value_of(context: Context, sample: Sample, node: Node) -> Node:
    """A closed term for its value, also if the context has solved an equation for it."""
    formula = context.normal(node).node
    values = {(leaf.data, 0): number(sample.value(leaf)) for leaf in leaves(formula) if leaf.op == "var"}
    return context.normal(substituted(formula, values)).node
