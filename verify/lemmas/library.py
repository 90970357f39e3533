"""The lemmas that the prover may cite for a typed statement."""

from verify.claims.model import Claim
from verify.lemmas import divergences, hoeffding, integers, stirling, sums

LIBRARY: tuple[Claim, ...] = (
    divergences.gibbs,
    divergences.pinsker,
    divergences.donsker_varadhan,
    divergences.uniform_law_has_most_entropy,
    sums.log_sum,
    sums.jensen_for_exp,
    sums.cauchy_schwarz,
    hoeffding.hoeffding,
    integers.binomial_theorem,
    integers.binomial_tail,
    integers.poisson_tail,
    stirling.stirling_below,
    stirling.stirling_above,
)
