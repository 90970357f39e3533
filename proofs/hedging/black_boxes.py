"""§5 on real learners: what loss scaling returns for Adam and for ridge, and what (24) and (25) leave open."""

from fractions import Fraction

from verify.proofs.hedging.learning import GUESS_THE_COIN
from verify.proofs.hedging.notation import (
    CHANNEL,
    MATRIX,
    PER_STIMULUS,
    Joint,
    called,
)

from verify import (
    NONNEGATIVE,
    OPEN_UNIT,
    POSITIVE,
    REALS,
    Problem,
    Statement,
    Term,
    claim,
    derivative,
    each,
    exp,
    named,
    number,
    solve,
    sqrt,
)
from verify.claims.writing import Proof
from verify.exact.binders import Function, Indices


@claim("hedging:finding-g", expect="proved", t=POSITIVE, m=REALS, v=POSITIVE, epsilon=NONNEGATIVE, examples=40)
def adam_sees_the_scale_only_through_its_epsilon(t: Term, m: Term, v: Term, epsilon: Term) -> Statement:
    """Scaling the loss by t scales Adam's moments by t and t², and its step is then that of ε/t on the unscaled loss.

    So with ε = 0 every positive scale gives the same run, L(t) is constant, and the gap of (23) is zero.
    """
    return t * m / (sqrt(t**2 * v) + epsilon) == m / (sqrt(v) + epsilon / t)


@claim(
    "hedging:23",
    "hedging:finding-g",
    expect="refuted",
    witness={"untrained": 1, "trained": "1/5", "h": "1/10"},
    untrained=REALS,
    trained=REALS,
    h=OPEN_UNIT,
)
def trapezoid_finds_no_gap_in_a_blind_learner(untrained: Term, trained: Term, h: Term) -> Statement:
    """Is the trapezoid rule safe on a blind learner? From the untrained model it invents a gap in proportion to h."""
    return h * (untrained + trained) / 2 + (1 - h) * trained == trained


@claim(
    "hedging:24",
    "hedging:finding-h",
    expect="proved",
    gap=POSITIVE,
    loss_fall=NONNEGATIVE,
    certificate_fall=NONNEGATIVE,
    beta=POSITIVE,
    examples=20,
)
def any_monotone_path_passes_for_an_optimiser(
    gap: Term, loss_fall: Term, certificate_fall: Term, beta: Term
) -> list[Statement]:
    """Let L and L_adv fall at any rates. The β and I of (24) then rise, and are stationary: dL + dI/β = 0.

    No generator enters, so (24) tests monotonicity and not the choice of f.
    """

    def recovered_beta(step: Term) -> Term:
        return beta * exp(step * certificate_fall / gap)

    rise = named("dI", derivative(lambda u: recovered_beta(u) * (gap + u * (loss_fall - certificate_fall)), 0))
    return [rise / beta == loss_fall, rise >= 0, named("dβ", derivative(recovered_beta, 0), latex=r"d\beta") >= 0]


@claim("hedging:24", "hedging:finding-h", expect="certified", beta=each(["1/10", "1/2", "1"]))
def zero_gap_says_nothing_of_beta(beta: str) -> list[Statement]:
    """Below its first transition, the KL optimum for a coin of bias 4/5 has L = L_adv = 1/5 at any β: (24) is 0/0."""
    solution = solve(Problem([4, 1], GUESS_THE_COIN), "kl", beta)
    return [named("L", number(solution.loss)) == "1/5", named("L_adv", number(solution.free_energy)) == "1/5"]


@claim(
    "hedging:25",
    "hedging:finding-i",
    expect="proved",
    **CHANNEL,
    loss=MATRIX,
    hedge=MATRIX,
    k=PER_STIMULUS,
    examples=10,
)
def constants_per_sample_leave_no_trace(
    S: Indices, A: Indices, p: Function, W: Function, loss: Function, hedge: Function, k: Function
) -> Statement:
    """A constant k(s) on each sample's hedges adds Eₛ k to the effective loss of every channel alike.

    So it changes no choice; and if the constants are centred, it does not change the certificate either.
    """
    channel = Joint(S, A, p, W)
    shifted = called("⟨ℓ + C + k⟩", channel.mean(lambda s, a: loss(s, a) + hedge(s, a) + k(s)))
    return shifted == called("⟨ℓ + C⟩", channel.mean(lambda s, a: loss(s, a) + hedge(s, a))) + called(
        "Eₛ k", channel.prior_mean(k)
    )


@constants_per_sample_leave_no_trace.proof
def _(proof: Proof, S: Indices, A: Indices, p: Function, W: Function, k: Function) -> None:
    proof.by_name()
    Joint(S, A, p, W).mean_per_stimulus(proof, k)


@claim(
    "hedging:23",
    "hedging:finding-l",
    expect="proved",
    x=REALS,
    y=REALS,
    w=REALS,
    t=NONNEGATIVE,
    penalty=POSITIVE,
    examples=30,
)
def loss_scaling_returns_the_ridge_objective(x: Term, y: Term, w: Term, t: Term, penalty: Term) -> list[Statement]:
    """The least t·ℓ̂ + λR is 0 at t = 0 and has the slope ℓ̂, so (23) returns ℓ̂ + λR.

    Here ℓ̂ = (xw − y)² and R = w². Any ridge problem is a sum of these along the singular vectors of its design.
    """

    def fitted(scale: Term) -> Term:
        return scale * x * y / (scale * x**2 + penalty)

    def least(scale: Term) -> Term:
        return scale * (x * fitted(scale) - y) ** 2 + penalty * fitted(scale) ** 2

    value = named("V", least(t), t)
    return [
        t * (x * w - y) ** 2 + penalty * w**2 - value == (t * x**2 + penalty) * (w - fitted(t)) ** 2,
        named("V", least(number(0)), 0) == 0,
        derivative(least, t) == (x * fitted(t) - y) ** 2,
    ]


@claim(
    "hedging:finding-a",
    "hedging:finding-l",
    expect="refuted",
    witness={"p": Fraction(19, 20), "penalty": 1},
    p=OPEN_UNIT,
    penalty=POSITIVE,
)
def margin_of_ridge_is_never_positive(p: Term, penalty: Term) -> Statement:
    """Is ridge's margin never positive either? Its penalty is no f-information. Here it fits one toss of ±1."""
    coin = [(p, 1), (1 - p, -1)]
    fits = [(mass, toss, toss / (1 + penalty)) for mass, toss in coin]
    certificate = sum(mass * ((w - toss) ** 2 + penalty * w**2) for mass, toss, w in fits)
    population_loss = sum(mass * other * (w - toss) ** 2 for mass, _, w in fits for other, toss in coin)
    return named("L_adv", certificate) <= named("L_pop", population_loss)
