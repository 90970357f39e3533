"""A wrong sign in any derived formula, or a bound turned round, makes the bundled claims fail."""

from dataclasses import replace
from fractions import Fraction
from itertools import islice, product

import pytest
import sympy

from verify import check, generator
from verify.claims.collecting import select
from verify.claims.domains import Each
from verify.claims.formal import on_symbols
from verify.claims.fuzzing import Trial
from verify.claims.mutants import mutants_of
from verify.generators.model import Generator
from verify.kernel.evaluation import decided
from verify.kernel.meaning import holds

PLAIN_POINTS = [Fraction(it) for it in ("-3", "-1/4", "0", "1/20", "1/3", "4/5", "3")]
FILES = ("table_1", "derived", "duality", "generators", "tails", "branches", "conjugates")
SCALAR_CLAIMS = [
    address.load()
    for address in select(["hedging"])
    if address.source.rpartition(".")[2] in FILES and "generator" in address.load().domains
]


def sign_changes(expression):
    """The expression negated, and with the sign changed in one term of its innermost sum."""
    if expression is None or expression == 0:
        return []
    sums = [node for node in sympy.postorder_traversal(expression) if node.is_Add]
    return [-expression, *(expression.xreplace({node: node - 2 * node.args[0]}) for node in sums[:1])]


def with_one_fault(items, fields):
    for index, item in enumerate(items):
        for field in fields:
            for wrong in sign_changes(getattr(item, field)):
                yield (
                    f"[{index}].{field} = {wrong}",
                    (*items[:index], replace(item, **{field: wrong}), *items[index + 1 :]),
                )


def faulty_copies(sound):
    """Each copy keeps all the other formulas as they were, so that one fault is all there is to notice."""
    lazy = ("branches", "tails", "binary_expression", "correction_expression", "product_steps", "kinks")
    formulas = {name: getattr(sound, name) for name in lazy}

    def copy(derivation=sound.derivation, **changes):
        faulty = Generator(sound.name, derivation)
        vars(faulty).update(formulas | changes)
        return faulty

    for fault, pieces in with_one_fault(sound.pieces, ["f", "derivative", "psi", "curvature"]):
        yield f"pieces{fault}", copy(replace(sound.derivation, pieces=pieces))
    for name in ("at_zero", "slope_at_infinity"):
        for wrong in sign_changes(getattr(sound.derivation, name)):
            yield f"{name} = {wrong}", copy(replace(sound.derivation, **{name: wrong}))
    finite = [branch.kind != "infinite" for branch in sound.branches]
    for name, fields in (("branches", ["value"]), ("tails", ["value", "saturation"]), ("product_steps", ["value"])):
        for fault, items in with_one_fault(formulas[name], fields):
            yield name + fault, copy(**{name: items})
    for fault, items in with_one_fault(sound.branches[: sum(finite)], ["ratio"]):
        yield f"branches{fault}", copy(branches=(*items, *sound.branches[sum(finite) :]))
    for name in ("binary_expression", "correction_expression"):
        for wrong in sign_changes(formulas[name]):
            yield f"{name} = {wrong}", copy(**{name: wrong})


def fails_at_an_example(claim, candidate):
    """No proof is tried, and a scalar claim is tried at a few plain points."""
    if claim.on_trees:
        if len(claim.domains) == 1:
            return False  # it says "for all", which has no value at a point
        formal = on_symbols(claim, {"generator": candidate})
        goals = (formal.statement.at(point).goal for point in islice(formal.examples(0), 40))
        return any(decided(holds(goal), 64) is False for goal in goals)
    trial, free = Trial(claim, 20), [name for name in claim.domains if name != "generator"]
    for values in product(*(points_in(claim.domains[name]) for name in free)):
        trial.examine({"generator": candidate, **dict(zip(free, values, strict=True))})
        if trial.counterexample or trial.failure:
            return True
    return False


def points_in(domain):
    if isinstance(domain, Each):
        return domain.values[2:3]
    return [it for it in PLAIN_POINTS if domain.low <= it <= domain.high and (it or not domain.low_open)]


def is_noticed(candidate, claims):
    """A claim that notices a fault is tried first on the next."""
    for claim in claims:
        if fails_at_an_example(claim, candidate):
            claims.insert(0, claims.pop(claims.index(claim)))
            return True
    return False


@pytest.mark.parametrize("name", ["kl", "pearson", "hellinger", "total-variation"])
def test_a_wrong_sign_in_any_derived_formula_is_noticed(name):
    claims = [
        it for it in SCALAR_CLAIMS if it.expected != "refuted" and generator(name) in it.domains["generator"].values
    ]
    assert not is_noticed(generator(name), claims)
    faults = dict(faulty_copies(generator(name)))
    assert len(faults) > 15
    assert [fault for fault, faulty in faults.items() if not is_noticed(faulty, claims)] == []


@pytest.mark.parametrize(
    "name", ["conjugate_never_falls", "data_processing", "product_law_step", "bounded_generators_saturate"]
)
def test_a_bound_turned_round_is_refuted(name):
    (address,) = select([name])
    flipped = next(mutant for mutant in mutants_of(address.load()) if mutant.change == "flip the relation")
    assert check(flipped.claim).verdict == "refuted"


def test_the_command_fails_on_a_planted_fault(cli, monkeypatch):
    arguments = ("check", "tabulated_conjugates", "tabulated_corrections", "--jobs", 1, "--examples", 10)
    assert cli(*arguments).code == 0
    pearson = generator("pearson")
    monkeypatch.setitem(vars(pearson), "branches", list(with_one_fault(pearson.branches, ["value"]))[-1][1])
    run = cli(*arguments)
    assert run.code == 1 and "MISSED: tabulated_conjugates" in run.out
