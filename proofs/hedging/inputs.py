"""The generators and distributions over which the hedging claims range."""

from fractions import Fraction

from hypothesis import strategies as st

from verify import each, generator

SMOOTH_NAMES = ["kl", "pearson", "hellinger", "reverse-kl", "neyman", "jensen-shannon", "triangular"]
ALPHA_NAMES = ["alpha:1/3", "alpha:3"]
KINKED_NAMES = ["total-variation", "hockey-stick:3/2"]

GENERATORS = each(map(generator, SMOOTH_NAMES + ALPHA_NAMES + KINKED_NAMES))
SMOOTH = each(map(generator, SMOOTH_NAMES + ALPHA_NAMES))
KINKED = each(map(generator, KINKED_NAMES))
WITH_FINITE_F0 = each(it for it in GENERATORS.values if not it.at_zero.infinite)


def weights(size: int, least: int = 0) -> st.SearchStrategy[list[Fraction]]:
    """Probability vectors, now and then with a zero if `least` is 0, or with one mass that dwarfs the rest."""
    counts = st.lists(st.sampled_from([*range(1, 20), 10**12, *[0] * 4 * (least == 0)]), min_size=size, max_size=size)
    return counts.filter(any).map(lambda drawn: [Fraction(count, sum(drawn)) for count in drawn])
