"""Knell, Rane, Bicker, Che, Wu and Montañez, "From Targets to Rewards", ICAART 2024, doi:10.5220/0012370600003636.

A statement as printed, its repair, and a sharper result of ours are separate claims. Logarithms are natural: the
theorems' ratios are the same in any unit.
"""

# Each of these ids selects the claim whose proof has it as a step.
RETIRED = {
    "famine_markov_step": "famine_of_favourable_satisfactions",
    "bridge_1_budget_splits": "budget_is_a_divergence",
    "bridge_2_a_shared_draw_is_free": "bridge",
    "bridge_3_merging_never_raises_a_divergence": "bridge",
    "bridge_3_kl_lies_above_its_tangent": "change_of_measure",
    "bridge_4_a_blind_query_has_the_law_pi": "tau_k_has_the_counts",
    "bridge_5_the_divergence_rises_past_the_blind_chance": "sharp_success_bound",
    "master_inequality_from_the_bridge": "master_inequality",
    "tilt_step": "sharp_mean_bound",
    "success_bound_level_by_level": "success_bound_repaired",
    "success_is_impossible_at_an_infinite_denominator": "success_bound_repaired",
    "mean_bound_level_by_level": "mean_bound_sharpened",
    "rounding_moves_one_element_little": "rounding_lemma_repaired",
    "rounding_theorem_coupling_step": "rounding_theorem_sharpened",
}
