"""§2: f-divergences and native information, equations (4) and (5)."""

from fractions import Fraction

from verify.proofs.hedging import near_misses
from verify.proofs.hedging.inputs import GENERATORS
from verify.proofs.hedging.notation import CHANNEL, SETS, Joint, called

from verify import (
    REALS,
    Channel,
    Generator,
    Statement,
    Term,
    claim,
    distributions,
    each,
    generator,
    log,
    number,
)
from verify.claims.writing import Proof
from verify.exact.binders import Function, Indices, implies
from verify.kernel.theorem import Theorem
from verify.lemmas.any_generator import ANY_GENERATOR, Convex, bracketed, convex, either
from verify.lemmas.convexity import chord_from_zero, cite_finite, pooling_shares

KL = convex("kl")


def term_of_a_cell(f: Convex, channel: Joint, s: Term, a: Term) -> list[Statement]:
    """That a cell of I is φ of its joint and its product mass."""
    joint, product = channel.p(s) * channel.W(s, a), channel.p(s) * channel.m(a)
    return [f.is_finite(joint, product), f.real.perspective(joint, product) == product * f(channel.r(s, a))]


def cells_are_perspectives(proof: Proof, f: Convex, channel: Joint) -> list[Theorem]:
    """Where I is finite: that so is each φ, and, last, that it is the cell's term."""
    with channel.cell(proof) as (s, a):
        proof.have(term_of_a_cell(f, channel, s, a), cases=channel.zeros(s, a))
    return proof.parts(proof.last)


@claim("hedging:5", origin="reconstructed", expect="proved", f=ANY_GENERATOR, **CHANNEL, examples=12)
def information_is_the_mean_divergence(f: Convex, S: Indices, A: Indices, p: Function, W: Function) -> list[Statement]:
    """I = E⊗ f(r) is the mean divergence of the rows from the marginal, and that of the joint law from the product.

    It rests on homogeneity alone. What makes f a generator, and the sums to 1, only give the terms their meaning.
    """
    channel = Joint(S, A, p, W)
    return [channel.information(f) == divergence for divergence in _divergences(f, channel)]


information_is_the_mean_divergence.near_misses(near_misses.of_the_information)


def _divergences(f: Convex, channel: Joint) -> tuple[Term, Term]:
    p, W, m = channel.p, channel.W, channel.m
    from_the_product = channel.total(lambda s, a: f.perspective(p(s) * W(s, a), p(s) * m(a)))
    return channel.mean_divergence(f, m, "m"), called("D_f(pW‖pm)", from_the_product)


@information_is_the_mean_divergence.proof
def _(proof: Proof, f: Convex, S: Indices, A: Indices, p: Function, W: Function) -> None:
    proof.by_name()
    channel, g = Joint(S, A, p, W), f.real
    m, r, finite = channel.m, channel.r, channel.is_finite(f)
    with proof.suppose(finite):
        *cells_finite, cells = cells_are_perspectives(proof, f, channel)
        with channel.cell(proof) as (s, a):
            in_a_row = p(s) * g.perspective(W(s, a), m(a)) == p(s) * m(a) * f(r(s, a))
            proof.have([implies(p(s) > 0, f.is_finite(W(s, a), m(a))), in_a_row], cases=channel.zeros(s, a))
            proof.say("Every term of a row is finite, and is the cell of I")
        rows_finite, rows = proof.parts(proof.last)
        by_rows, by_cells = _divergences(f, channel)
        proof.know(proof.have(by_rows < "inf", rows_finite), proof.have(by_cells < "inf", *cells_finite))
        sums = (
            proof.sum(rows),
            proof.sum(cells),
            channel.by_stimulus(proof, lambda s, a: p(s) * g.perspective(W(s, a), m(a))),
        )
        equal = [proof.have(channel.information(g) == it, *sums, only=True) for it in _divergences(g, channel)]
        proof.say("Summing by rows", equal[0])
        proof.say("As φ is homogeneous, summing by cells", equal[1])
        proof.have([channel.information(f) == it for it in _divergences(f, channel)], *equal)
    equalities = [proof.last]
    for divergence in _divergences(f, channel):
        with proof.suppose(divergence < "inf"), channel.cell(proof) as (s, a):
            proof.have(channel.cell_is_finite(f, s, a), cases=channel.zeros(s, a))
            proof.say("Then I needs no infinite f(0) either")
        equalities.append(proof.last)
    proof.have([channel.information(f) == it for it in _divergences(f, channel)], *equalities, cases=[finite])


@claim("hedging:5", origin="reconstructed", expect="proved", **CHANNEL, examples=4)
def kl_gives_shannon_information(S: Indices, A: Indices, p: Function, W: Function) -> Statement:
    """For KL, native information is Shannon's mutual information ⟨ln r⟩."""
    channel = Joint(S, A, p, W)
    return channel.information(KL) == called("⟨ln r⟩", channel.mean(lambda s, a: _log_ratio(channel, s, a)))


def _log_ratio(channel: Joint, s: Term, a: Term) -> Term:
    """ln r. Where r = 0 its weight is zero."""
    return either(channel.r(s, a) > 0, log(channel.r(s, a)), 0)


@kl_gives_shannon_information.proof
def _(proof: Proof, S: Indices, A: Indices, p: Function, W: Function) -> None:
    proof.by_name()
    channel = Joint(S, A, p, W)
    m, r = channel.m, channel.r
    channel.sum_cells(
        proof, lambda s, a: p(s) * m(a) * KL(r(s, a)) == p(s) * (W(s, a) * (_log_ratio(channel, s, a) - 1) + m(a))
    )
    proof.know(proof.last, channel.ratios_average_one(proof))


def _gauged(f: Convex, c: Term) -> Convex:
    """f + c·(r − 1)."""
    return Convex(lambda r: f(r) + c * (r - 1), lambda r: f.slope(r) + c, f.zero_flag, f.limit + c, f.limit_flag)


@claim(
    "hedging:5", "hedging:9", origin="reconstructed", expect="proved", f=ANY_GENERATOR, **CHANNEL, c=REALS, examples=8
)
def affine_gauge_changes_nothing(
    f: Convex, S: Indices, A: Indices, p: Function, W: Function, c: Term
) -> list[Statement]:
    """Adding c(r − 1) to f changes neither the information nor the hedge. Here β = 1, and g is the new generator."""
    channel, g = Joint(S, A, p, W), _gauged(f, c)
    old, new = channel.hedge(f, 1), channel.hedge(g, 1)
    return [
        called("I_g", channel.information(g)) == channel.information(f),
        channel.everywhere(lambda s, a: called("C*_g", new(s, a), s, a) == old(s, a)),
    ]


@affine_gauge_changes_nothing.proof
def _(proof: Proof, f: Convex, S: Indices, A: Indices, p: Function, W: Function, c: Term) -> None:
    proof.by_name()
    channel, g = Joint(S, A, p, W), _gauged(f, c)
    ratios = channel.change_of_law(proof, lambda s, a: 1), channel.ratios_average_one(proof)
    proof.know(proof.have(channel.information(g.real) == channel.information(f.real), *ratios))


@claim(
    "hedging:5",
    "hedging:A.5",
    origin="reconstructed",
    expect="proved",
    f=ANY_GENERATOR,
    **CHANNEL,
    B=SETS,
    K=distributions(over="B", given="A"),
    examples=8,
)
def data_processing(f: Convex, S: Indices, A: Indices, p: Function, W: Function, B: Indices, K: Function) -> Statement:
    """Passing the action through a further channel K never adds information.

    Pooling needs neither f(1) = 0 nor the sums to 1 of p and W, which only make I an information. No cell has joint
    mass without product mass, so f′(∞) never counts; the lemma on pooling, which allows such cells, asks for it.
    """
    channel = Joint(S, A, p, W)
    return _garbled(channel, B, K).information(f) <= channel.information(f)


data_processing.near_misses(near_misses.of_data_processing)


def _garbled(channel: Joint, B: Indices, K: Function) -> Joint:
    return Joint(channel.S, B, channel.p, lambda s, b: channel.A.sum(lambda a: K(a, b) * channel.W(s, a)), "_K")


@data_processing.proof
def _(proof: Proof, f: Convex, S: Indices, A: Indices, p: Function, W: Function, B: Indices, K: Function) -> None:
    proof.by_name()
    channel, g = Joint(S, A, p, W), f.real
    garbled, m = _garbled(channel, B, K), channel.m
    with proof.suppose(channel.is_finite(f)):
        *finite, cells = cells_are_perspectives(proof, f, channel)
        # Each cell is split by K, and the parts are pooled by output.
        with proof.fix(B, name="b") as b:
            with proof.fix(A) as a:
                proof.law("sum_exceeds_a_term", 1, B.size, lambda c: K(a, c), b)
                proof.have(K(a, b) <= 1, proof.last)
            shares = proof.last
            marginal = proof.have(A.sum(lambda a: K(a, b) * m(a)) == garbled.m(b), only=True)
            proof.say("K takes the marginal to the new marginal")
            with proof.fix(S, name="s") as s:
                with proof.given(shares, *finite):
                    masses = {"p": lambda a: p(s) * W(s, a), "q": lambda a: p(s) * m(a)}
                    pooled = cite_finite(proof, pooling_shares, S=A, **masses, share=lambda a: K(a, b))
                joint = proof.have(
                    A.sum(lambda a: K(a, b) * bracketed(p(s) * W(s, a))) == p(s) * garbled.W(s, b), only=True
                )
                product = proof.have(
                    A.sum(lambda a: K(a, b) * bracketed(p(s) * m(a))) == p(s) * garbled.m(b),
                    proof.scale(marginal, p(s)),
                    only=True,
                )
                signs = garbled.below_the_marginal(proof, s, b), proof.have([p(s) >= 0, garbled.W(s, b) >= 0])
                parts = A.sum(lambda a: K(a, b) * g.perspective(p(s) * W(s, a), p(s) * m(a)))
                lower = [garbled.cell_is_finite(f, s, b), p(s) * garbled.m(b) * f(garbled.r(s, b)) <= parts]
                proof.have(lower, proof.rewrite(pooled, joint, product), *signs, only=True, cases=garbled.zeros(s, b))
                proof.say("Split each cell by K, and pool the parts that reach b")
        finite_too, lowered = proof.parts(proof.last)
        whole = channel.total(lambda s, a: g.perspective(p(s) * W(s, a), p(s) * m(a)))
        regrouped = proof.have(
            garbled.total(lambda s, b: A.sum(lambda a: K(a, b) * g.perspective(p(s) * W(s, a), p(s) * m(a)))) == whole
        )
        proof.say("The parts of a cell add up to the cell")
        less = proof.have(
            garbled.information(g) <= channel.information(g), proof.sum(lowered), regrouped, proof.sum(cells), only=True
        )
        proof.say("Summing")
        proof.have([garbled.is_finite(f), garbled.information(g) <= channel.information(g)], finite_too, less)


@claim(
    "hedging:5",
    "hedging:finding-j",
    expect="proved",
    where=lambda f: [f.finite_at_zero, f.bounded],
    f=ANY_GENERATOR,
    **CHANNEL,
    examples=8,
)
def bounded_generators_saturate(f: Convex, S: Indices, A: Indices, p: Function, W: Function) -> Statement:
    """No channel has more information than f(0) + f′(∞)."""
    return Joint(S, A, p, W).information(f) <= f(0) + f.limit


@bounded_generators_saturate.proof
def _(proof: Proof, f: Convex, S: Indices, A: Indices, p: Function, W: Function) -> None:
    proof.by_name()
    channel = Joint(S, A, p, W)
    with channel.cell(proof) as (s, a):
        r, weight = channel.r(s, a), p(s) * channel.m(a)
        proof.know(proof.have(r >= 0))
        slope = proof.have(f.slope(r + 1) <= f.limit, proof.use(f.tangents, r + 1))
        chord = proof.have(f(r) <= f(0) + r * f.limit, proof.cite(chord_from_zero, r=r, x=r + 1), proof.scale(slope, r))
        proof.say("No chord from 0 is steeper than f′(∞)")
        proof.scale(chord, weight)
    chords, whole = proof.sum(), proof.have(channel.mean(lambda s, a: 1) == 1)
    means = channel.change_of_law(proof, lambda s, a: 1), channel.ratios_average_one(proof)
    ratio = proof.have(channel.product_mean(channel.r) == 1, whole, *means, only=True)
    proof.say("The ratios average 1")
    weight = proof.have(channel.product_mean(lambda s, a: 1) == 1, whole, *means, only=True)
    proof.have(
        channel.information(f.real) <= f(0) + f.limit,
        chords,
        proof.scale(ratio, f.limit),
        proof.scale(weight, f(0)),
        only=True,
    )
    proof.say("Averaging the chords")


def _copy_of_fair_bits(n: int) -> Channel:
    words = range(2**n)
    return Channel([Fraction(1, 2**n) for _ in words], [[int(s == a) for a in words] for s in words])


@claim("hedging:27", "hedging:finding-k", expect="certified", n=each(range(1, 6)))
def information_in_copying_bits(n: int) -> list[Statement]:
    """Copying n fair bits takes n·ln 2 of KL information, but 2ⁿ − 1 of Pearson information."""
    copy = _copy_of_fair_bits(n)
    return [copy.information("kl") == n * log(2), copy.information("pearson") == number(2) ** n - 1]


@claim(
    "hedging:27",
    "hedging:finding-k",
    expect="refuted",
    witness={"generator": generator("pearson"), "n": 2},
    generator=GENERATORS,
    n=each(range(1, 6)),
)
def information_per_observation_is_a_rate(generator: Generator, n: int) -> Statement:
    """For n independent copies, I/n is the information of one. This holds for KL only."""
    return _copy_of_fair_bits(n).information(generator) / n == _copy_of_fair_bits(1).information(generator)
