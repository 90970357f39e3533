"""The order in which the methods are tried, each with its share of the steps that are left."""

import math
from collections.abc import Callable, Iterator, Sequence

from verify.kernel.syntax import Node
from verify.kernel.theorem import Theorem
from verify.prover.core.context import Context
from verify.prover.core.goals import Goal, Method, prove
from verify.prover.methods import citing, instances, products, splitting, termwise
from verify.prover.methods.analysis import (
    boxes,
    comparing,
    concave,
    contraposition,
    extremes,
    monotone,
    naming,
    pade,
    periods,
    pieces,
    scaling,
    separating,
    substitution,
    univariate,
    unwrapping,
)
from verify.prover.methods.entropies import shannon
from verify.prover.methods.integers import (
    binomials,
    exponentials,
    factorials,
    floors,
    induction,
    integrals,
    listing,
    telescoping,
)
from verify.prover.methods.polynomials import cones, constraints, means, positivstellensatz, quadratics, radicals
from verify.prover.methods.sums import chords, multipliers, pairs, pooling, sides, vanishing, weighing
from verify.prover.methods.sums.cells import about_sums
from verify.prover.witnesses import integers, laws, lines, sampled, vectors
from verify.prover.witnesses.trial import Trial

_BRIEFLY = 120  # steps


def _suits_products(goal: Goal) -> bool:
    is_long = len(goal.polynomial) > products.FEW_TERMS and all(it.op == "var" for it in goal.polynomial.atoms)
    return not is_long and not monotone.is_calculus(goal)


def _by_products_early(goal: Goal) -> Theorem | None:
    with goal.context.search.share(at_most=_BRIEFLY if monotone.is_transcendental(goal) else math.inf):
        return products.by_products(goal) if _suits_products(goal) else None


def _by_products_late(goal: Goal) -> Theorem | None:
    return None if _suits_products(goal) and not monotone.is_transcendental(goal) else products.by_products(goal)


METHODS = (
    # Before anything multiplies the goal out.
    Method(naming.by_naming_bases, scalar=False),
    # Quick, and with no subgoals.
    Method(products.by_linear_combination, scalar=False),
    Method(shannon.by_shannon, 0.9, scalar=False),
    Method(splitting.by_contradiction, scalar=False),
    # Integers, before any case split or calculus loses sight of them.
    Method(listing.by_listing, 0.7, scalar=False),
    Method(floors.by_floors, 0.7, scalar=False),
    Method(binomials.by_binomial_sums, 0.8, scalar=False),
    Method(telescoping.by_telescoping, 0.7, scalar=False),
    Method(binomials.by_binomial_term, 0.5),
    Method(integrals.by_integral, 0.6, scalar=False),
    Method(induction.by_induction, 0.6, scalar=False),
    Method(exponentials.by_exponential_series, 0.8, scalar=False),
    Method(factorials.by_stirling, 0.9),
    Method(factorials.by_logarithms_of_powers, 0.8),
    Method(factorials.by_proportions, 0.8),
    Method(sides.at_extreme_sums, scalar=False),
    # Reductions that seldom lose anything.
    Method(separating.by_tangent_lines, 0.6),
    Method(comparing.by_lone_atom, 0.6),
    Method(unwrapping.by_exponents, 0.8),
    Method(unwrapping.by_dropping_slack, 0.8),
    Method(substitution.by_repeated_term, 0.8),
    Method(monotone.by_hard_bound),
    Method(contraposition.by_transcendental_fact, 0.6),
    Method(unwrapping.by_squaring_as_written, 0.7),
    Method(extremes.by_amplitude, 0.4),
    Method(extremes.by_branches, 0.8),
    Method(splitting.by_questions, 0.8, scalar=False),
    Method(unwrapping.by_signing_divisors, 0.9),
    Method(shannon.with_elemental_facts, 0.9, scalar=False),
    Method(splitting.by_factors, 0.6),
    Method(scaling.by_scaling, 0.6),
    # Polynomials.
    Method(univariate.by_bernstein),
    Method(_by_products_early, 0.3),
    Method(quadratics.by_completing_the_square, 0.3),
    Method(cones.by_few_cones),
    Method(means.by_means),
    Method(constraints.by_solving, 0.7),
    Method(constraints.by_homogenising, 0.6),
    Method(cones.by_cones, 0.7),
    Method(constraints.by_ratios, 0.7),
    Method(radicals.by_bounding_roots, 0.7),
    # Real analysis.
    Method(products.by_tangents),
    Method(pade.by_tangents_as_written, 0.3),
    Method(unwrapping.by_squaring_nested_roots),
    Method(substitution.by_common_angle, 0.8),
    Method(substitution.by_half_angle, 0.8),
    Method(substitution.by_inner_function, 0.8),
    Method(unwrapping.by_exponentials, 0.7),
    Method(unwrapping.by_logarithms, 0.8),
    Method(unwrapping.by_squaring, 0.7),
    Method(extremes.by_envelope),
    Method(periods.by_one_period, 0.8),
    Method(unwrapping.by_squaring_a_cosine),
    Method(pieces.by_pieces, 0.9),
    Method(boxes.by_few_boxes),
    Method(monotone.by_monotonicity, 0.8),
    Method(concave.by_turning_points, 0.8),
    Method(concave.by_ends, 0.7),
    Method(_by_products_late, 0.3),
    Method(monotone.by_any_derivative),
    Method(naming.by_naming_waves),
    Method(comparing.by_comparing_atoms, 0.3),
    Method(pade.by_approximants),
    Method(unwrapping.by_undoing_a_logarithm),
    Method(substitution.by_reciprocal),
    Method(substitution.by_any_root),
    Method(contraposition.by_contraposition, 0.7),
    Method(naming.by_naming_brackets, 0.3),
    Method(positivstellensatz.by_sums_of_squares, 0.7),  # late, since its coefficients come from floats
    Method(boxes.by_boxes, 0.7),
    # Sums, entropies and integers.
    about_sums(sides.by_bounding_sums, 0.9),
    Method(sides.by_dropping_slack, 0.6, scalar=False),
    about_sums(multipliers.by_constant_multipliers, 0.9),
    about_sums(sides.by_vanishing_factor, 0.9),
    about_sums(multipliers.by_relations, 0.9),
    about_sums(chords.by_total_variation, 0.9),
    about_sums(chords.by_hoeffding, 0.7),
    about_sums(pooling.by_pooling_without_roots, 0.9),
    about_sums(weighing.by_weighing, 0.6),
    about_sums(sides.by_inner_tangents, 0.4),
    about_sums(multipliers.by_multipliers, 0.9),
    about_sums(pooling.by_pooling_with_roots, 0.8),
    about_sums(sides.by_dropping_a_sum, 0.6),
    about_sums(pairs.by_pairs, 0.4),
    about_sums(chords.by_chords, 0.9),
    about_sums(sides.by_outer_tangents, 0.8),
    Method(termwise.by_terms, 0.6, scalar=False),
    Method(sides.by_each_side, 0.9, scalar=False),
    Method(vanishing.by_emptied_sums, 0.6, scalar=False),
    Method(vanishing.by_terms_of_sums, 0.7, scalar=False),
    # More facts, at the price of more cases.
    Method(sides.by_first_outcome, 0.6, scalar=False),
    Method(sides.by_summing_bounds, 0.6, scalar=False),
    Method(citing.by_lemmas, 0.6, scalar=False),
    Method(instances.by_instances, 0.6, scalar=False),
    Method(splitting.by_questions_in_facts, 0.6, scalar=False),
    Method(splitting.by_few_integers, 0.7, scalar=False),
    Method(splitting.by_counterexample, 0.6, scalar=False),
    Method(splitting.by_clauses, 0.7, scalar=False),
    Method(splitting.by_two_sides, 1),
)

Finder = Callable[[Trial], None]

# Ways to look for points, with the steps that each may take: at the start, after a short search for a proof, and last.
_AT_ONCE: tuple[tuple[Finder, float], ...] = (
    (laws.at_plain_laws, 600),
    (vectors.at_plain_vectors, 1000),
    (sampled.at_plain_points, 60),
    (integers.at_small_integers, 300),
    (lines.at_special_points, 250),
)
_SOON: tuple[tuple[Finder, float], ...] = (
    (laws.for_an_example, 10_000),
    (laws.at_small_laws, 4000),
    (vectors.at_small_vectors, 4000),
    (sampled.at_plain_points, 1000),
    (integers.at_small_integers, 2000),
    (integers.far_out, 2500),
    (sampled.at_suspects, 2000),
    (sampled.at_samples, 2000),
    (lines.along_lines, 1000),
    (sampled.along_rays, 1000),
)
_LATER: tuple[tuple[Finder, float], ...] = (
    (laws.at_larger_laws, 25_000),
    (lines.along_lines, 8000),
    (integers.far_out, 25_000),
    (integers.near_ties, 8000),
    (vectors.near_ties, 20_000),
    (sampled.at_suspects, 4000),
)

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
