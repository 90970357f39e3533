"""The best constants between the generators, which bound how far a projection (19) can move a channel."""

from fractions import Fraction

from verify.proofs.hedging.inputs import SMOOTH

from verify import (
    NONNEGATIVE,
    POSITIVE,
    Generator,
    Proof,
    Statement,
    Term,
    claim,
    derivative,
    each,
    generator,
    interval,
    log,
    number,
)

KL, PEARSON, HELLINGER = map(generator, ("kl", "pearson", "hellinger"))

# f, g, the least c with f ≤ c·g, and a ratio at which f/g is within 1e-11 of c.
_NEAR_ZERO, _NEAR_ONE, _FAR = "1e-60", 1 + Fraction(1, 10**30), "1e60"
BEST_CONSTANTS: list[tuple[str, str, Term, str | Fraction]] = [
    ("kl", "pearson", number(1), _NEAR_ZERO),
    ("hellinger", "kl", number(1), _NEAR_ZERO),
    ("hellinger", "pearson", number(1), _NEAR_ZERO),
    ("hellinger", "reverse-kl", number(1), _FAR),
    ("hellinger", "neyman", number(1), _FAR),
    ("hellinger", "jensen-shannon", 2 / log(2), _NEAR_ZERO),
    ("hellinger", "triangular", number(1), _NEAR_ZERO),
    ("reverse-kl", "neyman", number(1), _FAR),
    ("jensen-shannon", "kl", log(2) / 2, _NEAR_ZERO),
    ("jensen-shannon", "pearson", log(2) / 2, _NEAR_ZERO),
    ("jensen-shannon", "hellinger", number("1/2"), _NEAR_ONE),
    ("jensen-shannon", "reverse-kl", log(2) / 2, _FAR),
    ("jensen-shannon", "neyman", log(2) / 2, _FAR),
    ("jensen-shannon", "triangular", log(2) / 2, _NEAR_ZERO),
    ("triangular", "kl", number("1.11591232242"), "0.22337926"),
    ("triangular", "pearson", number(1), _NEAR_ZERO),
    ("triangular", "hellinger", number(2), _NEAR_ONE),
    ("triangular", "reverse-kl", number("1.11591232242"), "4.4766913"),
    ("triangular", "neyman", number(1), _FAR),
    ("triangular", "jensen-shannon", number(4), _NEAR_ONE),
]
_CONSTANT = {(f, g): (constant, ratio) for f, g, constant, ratio in BEST_CONSTANTS}
_NAMES = list(dict.fromkeys(name for pair in _CONSTANT for name in pair))
_MIRRORS, _OWN_MIRRORS = {"reverse-kl": "kl", "neyman": "pearson"}, ("jensen-shannon", "triangular")
COMPARABLE = each(_CONSTANT)
INCOMPARABLE = each((f, g) for f in _NAMES for g in _NAMES if f != g and (f, g) not in _CONSTANT)


@claim("hedging:4", expect="proved", generator=SMOOTH, r=POSITIVE, examples=40)
def smooth_generators_are_strictly_convex(generator: Generator, r: Term) -> Statement:
    """f″ is positive for each smooth generator."""
    return derivative(generator.derivative, r) > 0


@claim("hedging:4", expect="proved", r=NONNEGATIVE, examples=60)
def hellinger_kl_pearson_chain(r: Term) -> list[Statement]:
    """Squared Hellinger ≤ KL ≤ Pearson at every ratio."""
    return [HELLINGER.f(r) <= KL.f(r), KL.f(r) <= PEARSON.f(r)]


@claim("hedging:19", "hedging:table-1", expect="proved", pair=COMPARABLE, r=POSITIVE, examples=60)
def best_constants_bound_the_ratio(pair: tuple[str, str], r: Term) -> Statement:
    """f ≤ c·g, for each pair in the table of best constants that has a c."""
    f, g = map(generator, pair)
    return f.f(r) <= _CONSTANT[pair][0] * g.f(r)


@best_constants_bound_the_ratio.proof
def _(proof: Proof, pair: tuple[str, str], r: Term) -> None:
    (f, g), constant = map(generator, pair), _CONSTANT[pair][0]
    if (mirrored := (pair[0], _MIRRORS.get(pair[1], ""))) in _CONSTANT and pair[0] in _OWN_MIRRORS:
        bound = proof.parts(proof.cite(best_constants_bound_the_ratio, pair=mirrored, r=1 / r))[-1]
        proof.scale(bound, r)
        proof.say("Exchanging the two laws turns f(r) into r·f(1/r)")
    elif pair == ("jensen-shannon", "pearson"):
        proof.cite(best_constants_bound_the_ratio, pair=("jensen-shannon", "triangular"))
        proof.scale(proof.have(generator("triangular").f(r) <= g.f(r)), constant)
    proof.have(f.f(r) <= constant * g.f(r))


@claim("hedging:19", "hedging:table-1", expect="certified", pair=COMPARABLE)
def best_constants_are_sharp(pair: tuple[str, str]) -> Statement:
    """None of those constants can be lowered by 1e-11."""
    (f, g), (constant, ratio) = map(generator, pair), _CONSTANT[pair]
    return f.f(ratio) > (constant - number("1e-11")) * g.f(ratio)


@claim("hedging:19", "hedging:table-1", expect="proved", pair=INCOMPARABLE, x=interval(1000, "inf", "[)"), examples=60)
def other_pairs_have_no_constant(pair: tuple[str, str], x: Term) -> Statement:
    """For each other pair, f/g exceeds ln(x)/2 at r = x or at r = 1/x, so no constant bounds it."""
    f, g = map(generator, pair)
    return f.f(_far(f, x)) >= log(x) / 2 * g.f(_far(f, x))


def _far(f: Generator, x: Term) -> Term:
    return 1 / x if f.at_zero.infinite else x


@other_pairs_have_no_constant.proof
def _(proof: Proof, pair: tuple[str, str], x: Term) -> None:
    f, g = map(generator, pair)
    r = _far(f, x)
    if g.name != "jensen-shannon":
        proof.have(f.f(r) >= log(x) / 2 * g.f(r))
        return
    proof.by_name()
    above = proof.parts(proof.cite(other_pairs_have_no_constant, pair=(f.name, "hellinger")))[-1]
    below = proof.parts(proof.cite(best_constants_bound_the_ratio, pair=(g.name, "hellinger"), r=r))[-1]
    spare = proof.scale(proof.have(HELLINGER.f(r) >= 0), log(x))
    proof.have(f.f(r) >= log(x) / 2 * g.f(r), above, proof.scale(below, log(x) / 2), spare)
