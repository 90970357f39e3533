"""A generator as the data that the statement language needs for D[…]."""

from verify.exact.trees import tree
from verify.generators.algebra import term_of
from verify.generators.model import Generator
from verify.generators.reading import formula, generator
from verify.kernel.syntax import function, var
from verify.notation.definitions import GeneratorTrees, named


def generator_trees(spec: str | Generator) -> GeneratorTrees:
    """f as it was typed, under the generator's name, with its limits f(0) and f′(∞)."""
    found = generator(spec)
    canonical = found.derivation  # which has gauge·(r − 1) taken off
    at_zero, slope = canonical.at_zero - canonical.gauge, canonical.slope_at_infinity + canonical.gauge
    f = function(var("r"), named(found.name, tree(formula(found.name))))
    return GeneratorTrees(f, tree(term_of(at_zero)), tree(term_of(slope)))
