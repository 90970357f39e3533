"""A proved theorem at one point, and without one of its hypotheses."""

from verify.claims.clauses import clauses
from verify.claims.collecting import select
from verify.claims.formal import on_symbols, symbol_values
from verify.claims.mutants import mutants_of
from verify.claims.mutation import near_miss
from verify.claims.writing import in_reals
from verify.kernel.evaluation import Evaluator
from verify.kernel.syntax import subtrees
from verify.notation.definitions import label_of
from verify.prover import strategy
from verify.prover.budget import DEFAULT_EFFORT
from verify.prover.core.search import Search
from verify.prover.witnesses.trial import Trial


class Instance:
    def __init__(self, theorem, **point):
        self.statement = on_symbols(theorem, {}).statement.at(symbol_values(theorem, point))

    @property
    def meets_the_hypotheses(self):
        trial = Trial(self.statement, Search(strategy.METHODS, limit=DEFAULT_EFFORT))
        return trial.confirmed(self.statement.assumption()) is not None

    @property
    def sides(self):
        assert self.meets_the_hypotheses
        return [value_of(side) for side in self.statement.goal.args]

    def __getitem__(self, label):
        named = (it for it in subtrees(self.statement.goal, *self.statement.hypotheses) if it.op == "named")
        return value_of(next(it for it in named if label_of(it)[0] == label))


def value_of(term):
    found = Evaluator({}).value(in_reals(term))
    return float(getattr(found, "low", found))


def key_of(hypothesis, sets):
    """A clause is known by its relation and its symbols, sets apart."""
    ((_, clause),) = clauses(hypothesis)
    return " ".join([clause.op, *sorted({name for name, _ in hypothesis.free} - sets)])


def check_each_hypothesis(name, accounted_for, sets, settings):
    """Dropping a clause gives a refuted statement, unless `accounted_for` maps it to words of one of the notes."""
    (claim,) = (address.load() for address in select([name]))
    drops = [mutant for mutant in mutants_of(claim) if mutant.dropped]
    assert drops and {key_of(mutant.dropped, sets) for mutant in drops} >= set(accounted_for)
    unsaid = [words for words in accounted_for.values() if words not in " ".join(claim.notes)]
    assert not unsaid, unsaid
    needed = [mutant for mutant in drops if key_of(mutant.dropped, sets) not in accounted_for]
    unrefuted = [mutant.change for mutant in needed if not near_miss(mutant, settings)]
    assert not unrefuted, unrefuted
