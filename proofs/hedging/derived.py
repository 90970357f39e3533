"""The other formulas that the tables print, or that the solver uses, against their definitions."""

from verify.proofs.hedging.inputs import GENERATORS, SMOOTH, WITH_FINITE_F0

from verify import NONNEGATIVE, OPEN_UNIT, POSITIVE, Generator, Statement, Term, claim, derivative, named, number


@claim("hedging:6", expect="proved", generator=SMOOTH, r=POSITIVE)
def derived_curvature_is_the_second_derivative(generator: Generator, r: Term) -> Statement:
    """The derived f″ is the derivative of f′."""
    return generator.curvature(r) == derivative(generator.derivative, r)


@claim("hedging:10", "hedging:table-1", expect="proved", generator=SMOOTH, p=OPEN_UNIT, w=OPEN_UNIT)
def derived_correction_is_the_mean_of_psi(generator: Generator, p: Term, w: Term) -> Statement:
    """The closed form of G is Eₛ ψ(r), for two stimuli with prior p and posterior w."""
    ratios = [w / p, (1 - w) / (1 - p)]
    closed_form = named("G", number(generator.correction_formula([p, 1 - p], ratios)))
    return closed_form == p * generator.psi(ratios[0]) + (1 - p) * generator.psi(ratios[1])


@claim("hedging:A.5", expect="proved", generator=GENERATORS, p=OPEN_UNIT, q=OPEN_UNIT)
def derived_binary_divergence(generator: Generator, p: Term, q: Term) -> Statement:
    """The closed form of d_f is q·f(p/q) + (1 − q)·f((1 − p)/(1 − q))."""
    return named("derived", number(generator.binary_formula(p, q)), p, q) == generator.binary(p, q)


@claim("hedging:A.5", expect="proved", generator=WITH_FINITE_F0, Phi=NONNEGATIVE, level=POSITIVE)
def derived_product_law_step(generator: Generator, Phi: Term, level: Term) -> Statement:
    """The closed form of the product-law step is (Φ + f(0))/(f*(βu) + f(0)), which is 0 where f* is infinite."""
    by_definition = (Phi + generator.at_zero) / (generator.conjugate(level) + generator.at_zero)
    return named("derived", generator.product_tail(Phi, level), Phi, level) == by_definition
