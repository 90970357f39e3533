"""The order in which the methods are tried, each with its share of the steps that are left."""

from collections.abc import Callable, Iterator, Sequence

from verify.kernel.syntax import Node
from verify.kernel.theorem import Theorem
from verify.prover.core.context import Context
from verify.prover.core.goals import Method, prove
from verify.prover.methods import instances, products, splitting, termwise
from verify.prover.methods.analysis import monotone
from verify.prover.methods.polynomials import cones, constraints, quadratics, radicals
from verify.prover.witnesses import sampled, vectors
from verify.prover.witnesses.trial import Trial

METHODS = (
    # Quick, and with no subgoals.
    Method(products.by_linear_combination, scalar=False),
    Method(splitting.by_contradiction, scalar=False),
    # Reductions that seldom lose anything.
    Method(splitting.by_questions, 0.8, scalar=False),
    Method(splitting.by_factors, 0.6),
    # Polynomials.
    Method(products.by_products, 0.3),
    Method(quadratics.by_completing_the_square, 0.3),
    Method(cones.by_cones, 0.5),
    Method(constraints.by_homogenising, 0.5),
    Method(radicals.by_bounding_roots, 0.5),
    # Real analysis.
    Method(products.by_tangents),
    Method(monotone.by_monotonicity, 0.7),
    # Sums, entropies and integers.
    Method(termwise.by_terms, 0.6, scalar=False),
    # More facts, at the price of more cases.
    Method(instances.by_instances, 0.6, scalar=False),
    Method(splitting.by_questions_in_facts, 0.6, scalar=False),
    Method(splitting.by_few_integers, 0.7, scalar=False),
    Method(splitting.by_counterexample, 0.6, scalar=False),
    Method(splitting.by_clauses, 0.7, scalar=False),
    Method(splitting.by_two_sides, 1),
)

Finder = Callable[[Trial], None]

# Ways to look for points, with the steps that each may take: at the start, after a short search for a proof, and last.
_AT_ONCE: tuple[tuple[Finder, float], ...] = ((vectors.at_plain_vectors, 1000), (sampled.at_plain_points, 150))
_SOON: tuple[tuple[Finder, float], ...] = (
    (vectors.at_small_vectors, 4000),
    (sampled.at_plain_points, 1000),
    (sampled.at_suspects, 2000),
    (sampled.at_samples, 2000),
)
_LATER: tuple[tuple[Finder, float], ...] = ((vectors.near_ties, 20_000), (sampled.at_suspects, 4000))

_FIRST_ROUND_STEPS = 3000
_GROWTH = 5


def rounds(effort: float) -> Iterator[tuple[Sequence[tuple[Finder, float]], float]]:
    """The searches for points, each time followed by a search for a proof with so many steps."""
    yield _AT_ONCE, _FIRST_ROUND_STEPS
    yield _SOON, _FIRST_ROUND_STEPS * _GROWTH
    yield _LATER, effort
    yield ((sampled.at_suspects, 4000),), 0


def within(context: Context, formula: Node, steps: float) -> Theorem | None:
    with context.search.allowing(steps):
        return prove(context, formula) if steps > 0 else None


def with_rising_effort(context: Context, formula: Node, effort: float) -> Theorem | None:
    """In rounds, so that a short proof is not held up by a method that fails slowly."""
    return next(filter(None, (within(context, formula, min(steps, effort)) for _, steps in rounds(effort))), None)
