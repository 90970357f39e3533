"""Appendix B: the generators of Table 1, with the three of the main text and two of the alpha family."""

from verify.proofs.hedging.forms import FORMS
from verify.proofs.hedging.inputs import GENERATORS

from verify import POSITIVE, REALS, Generator, Statement, Term, claim, named, number


@claim("hedging:table-1", origin="reconstructed", expect="proved", generator=GENERATORS, y=REALS)
def tabulated_conjugates(generator: Generator, y: Term) -> Statement:
    """The derived f* is the tabulated one, on its flat, curved, linear and infinite branches, and at their ends."""
    return generator.conjugate(y) == named("tabulated", FORMS[generator.name].conjugate(y), y)


@claim("hedging:table-1", origin="reconstructed", expect="proved", generator=GENERATORS, r=POSITIVE)
def tabulated_corrections(generator: Generator, r: Term) -> Statement:
    """The derived ψ is the tabulated one."""
    return generator.psi(r) == named("tabulated", FORMS[generator.name].psi(r), r)


@claim("hedging:table-1", origin="reconstructed", expect="certified", generator=GENERATORS)
def behaviour_at_the_ends(generator: Generator) -> list[Statement]:
    """Only reverse KL and Neyman forbid suppressing an action; f(0) and f′(∞) are the limits that the table implies."""
    conjugate, forbids = FORMS[generator.name].conjugate, generator.name in ("reverse-kl", "neyman")
    edge, far, near = generator.slope_at_infinity, number("1e90"), number("1e-20")
    relations: list[Statement] = [generator.at_zero == generator.f(0), generator.psi(0) == generator.f(0)]
    relations.append(generator.f(0) == "inf" if forbids else abs(generator.f(0) - generator.f(1 / far)) < near)
    if edge.infinite:
        return [*relations, edge > 0, conjugate(number(1000)) < "inf"]
    return [*relations, conjugate(edge - near) < "inf", conjugate(edge + near) == "inf"]
