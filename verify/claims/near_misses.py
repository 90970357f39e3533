"""Looking for a witness close to a claim's own examples. Those meet every hypothesis, so a few values are disturbed."""

import functools
import itertools
import random
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from verify.claims.clauses import clauses
from verify.claims.formal import Formal, symbol_values
from verify.claims.on_trees import refutation
from verify.kernel.evaluation import decided
from verify.kernel.guards import Rejected
from verify.kernel.meaning import reading
from verify.kernel.syntax import TRUE, Node, Operand, applied, eq, function, integer, make, var
from verify.kernel.verdict import Point, Statement, Verdict
from verify.notation.definitions import alphabet

_BITS = 96
_TRIES_AT_AN_EXAMPLE = 6
_MOST_SUSPECTS = 6  # each may cost the prover some work
_AMOUNTS = [sign * Fraction(size) for sign in (1, -1) for size in ("1/10", "1/2", 1, 1, 2, 5, 30)]
_FACTORS = [Fraction(factor) for factor in (0, "1/10", "1/2", 2, 10, -1)]
_STEPS = (-2, -1, -1, 1, 1, 2)
_INDICES = (0, 1, 1, 1, 2, 2, 3)

Values = dict[str, Node]


def witness_near_the_examples(formal: Formal, dropped: Node | None, tries: int, seed: int) -> Verdict | None:
    """The kernel's refutation, if one is found. A witness must break the hypothesis that was `dropped`, if one was."""
    statement = formal.statement
    disturbed = itertools.islice(_disturbed_examples(formal, dropped or statement.goal, seed), tries)
    given = (symbol_values(formal.claim, it) for it in formal.claim.attached.get("near_misses", list)())
    suspects = (point for point in itertools.chain(given, disturbed) if _may_refute(statement, dropped, point))
    return next(filter(None, (refutation(formal, it) for it in itertools.islice(suspects, _MOST_SUSPECTS))), None)


def _may_refute(statement: Statement, dropped: Node | None, point: Values) -> bool:
    """The cheapest tests come first."""

    def truth(hypothesis: Node) -> bool | None:
        return _truth(hypothesis, tuple((name, point[name]) for name, _ in sorted(hypothesis.free) if name in point))

    try:
        if (dropped and truth(dropped)) or False in map(truth, sorted(statement.hypotheses, key=lambda it: it.size)):
            return False
        goal = reading(Statement((), statement.goal).at(point).goal)
        return decided(goal.true, _BITS) is False and decided(goal.defined, _BITS) is not False
    except Rejected:
        return False


@functools.lru_cache(1 << 8)
def _truth(hypothesis: Node, point: Point) -> bool | None:
    return decided(Statement((hypothesis,), TRUE).at(point).assumption(), _BITS)


def _disturbed_examples(formal: Formal, target: Node, seed: int) -> Iterator[Values]:
    """First a symbol of the target is disturbed, and at times others after it. Sets keep their sizes."""
    draw, hypotheses = random.Random(seed), make("and", *formal.statement.hypotheses)
    declared = {clause for _, clause in clauses(hypotheses)}
    for example in formal.examples(seed):
        symbols = [
            it for it in sorted(formal.statement.free) if it[0] in example and alphabet(var(it[0])) not in declared
        ]
        yield example
        for _ in range(_TRIES_AT_AN_EXAMPLE * bool(symbols)):
            first = draw.choice([it for it in symbols if it in target.free] or symbols)
            point = dict(example)
            for name, arity in [first, *draw.choices([first, *symbols], k=draw.choice((0, 0, 1, 2)))]:
                whole = integer(var(name)) in declared
                point[name] = point[name] + draw.choice(_STEPS) if whole else _disturbed(point[name], arity, draw)
            yield point


def _disturbed(value: Node, arity: int, draw: random.Random) -> Node:
    """Scaled or shifted, everywhere or at one entry; or with an amount moved between two entries, which keeps sums."""
    place = [var(f"#place{axis}") for axis in range(arity)]
    old, amount = applied(value, *place), draw.choice(_AMOUNTS)
    changed = draw.choice((old + amount, old * draw.choice(_FACTORS)))
    if not arity:
        return changed
    here = draw.choices(_INDICES, k=arity)
    there = [*here]
    there[draw.randrange(arity)] += 1

    def only_at(entry: Sequence[int], size: Operand) -> Node:
        return make("if", make("and", *map(eq, place, entry)), size, 0)

    def moved(size: Operand) -> Node:
        return old - only_at(here, size) + only_at(there, size)

    ways: list[Callable[[], Node]] = [
        lambda: changed,
        lambda: old + only_at(here, changed - old),
        lambda: moved(amount),
        lambda: moved(applied(value, *here)),
    ]
    result = draw.choice(ways)()
    for parameter in reversed(place):
        result = function(parameter, result)
    return result
