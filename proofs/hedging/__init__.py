"""Ortega, *Bounded-Rationality, Hedging, and Generalization*, arXiv:2605.15340.

The formulas are reconstructed from the paper's prose, and keep its equation numbers.
"""

# The ids of claims that were released and are gone, each with the claim that absorbed it.
RETIRED = {
    "average_hedge_is_the_information_cost": "average_hedge_with_zero_masses",
    "behaviour_at_the_ends": "derived_conjugate_is_the_supremum",
    "binary_divergence_grows_with_distance": "binary_divergence_falls_towards_its_first_argument",
    "conjugate_is_flat_below_the_first_slope": "conjugate_at_a_slope",
    "conjugate_is_linear_at_a_kink": "conjugate_at_a_slope",
    "derived_ratio_attains_the_conjugate": "derived_conjugate_is_the_supremum",
    "divergence_is_the_best_penalised_perturbation": "free_energy_is_the_worst_effective_loss",
    "empirical_loss_is_unbiased": "distortion_of_independent_draws_is_centred",
    "equal_shifts_have_opposite_effects": "centred_shift_moves_the_margin_by_its_alignment",
    "fenchel_young": "derived_conjugate_is_the_supremum",
    "forbidden_pairs_add_the_least_information": "riemann_sums_bracket_the_certificate",
    "generator_lies_above_its_tangents": "named_generators_meet_the_hypotheses",
    "generators_are_convex": "named_generators_meet_the_hypotheses",
    "kinked_binary_divergence_grows_with_distance": "binary_divergence_falls_towards_its_first_argument",
    "kl_indifference_is_the_softmax": "kl_optimum_tilts_its_marginal",
    "learning_hedge_costs_the_information_rate": "average_hedge_with_zero_masses",
    "pooled_cells_lie_above_every_tangent": "data_processing",
    "shifted_conjugate_is_a_markov_weight": "product_law_step",
    "variation_of_one_cell": "hedge_is_the_gradient_of_the_information_cost",
    "variations_consolidate": "hedge_is_the_gradient_of_the_information_cost",
}
