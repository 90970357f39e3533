"""Appendix B: the generators of Table 1, with the three of the main text and two of the alpha family."""

from verify.proofs.hedging.forms import FORMS
from verify.proofs.hedging.inputs import GENERATORS

from verify import POSITIVE, REALS, Generator, Statement, Term, claim, named


@claim("hedging:table-1", origin="reconstructed", expect="proved", generator=GENERATORS, y=REALS)
def tabulated_conjugates(generator: Generator, y: Term) -> Statement:
    """The derived f* is the tabulated one, on its flat, curved, linear and infinite branches, and at their ends."""
    return generator.conjugate(y) == named("tabulated", FORMS[generator.name].conjugate(y), y)


@claim("hedging:table-1", origin="reconstructed", expect="proved", generator=GENERATORS, r=POSITIVE)
def tabulated_corrections(generator: Generator, r: Term) -> Statement:
    """The derived ψ is the tabulated one."""
    return generator.psi(r) == named("tabulated", FORMS[generator.name].psi(r), r)
