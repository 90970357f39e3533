from fractions import Fraction

import pytest
import sympy

import verify
from verify.errors import InputError
from verify.exact.functions import computed, log, named, substitute, variable
from verify.exact.parsing import check_constants
from verify.exact.sympy_input import read_any
from verify.exact.translation import NoFormula
from verify.exact.trees import term, tree
from verify.kernel.evaluation import decided
from verify.kernel.meaning import holds
from verify.kernel.syntax import number, substituted
from verify.notation import read_statement, text

x, y = variable("x"), variable("y")


def holds_at(statement, value):
    return decided(holds(substituted(tree(statement), {("x", 0): number(value)})), 64)


def test_a_term_built_in_a_loop_has_a_flat_tree_and_a_deep_one_still_prints():
    assert term(tree(sum(verify.number(k) for k in range(5000)))).exact == 4999 * 2500
    deep = x
    for _ in range(400):
        deep = log(deep)
    assert repr(deep).count("log") == 400
    with pytest.raises(InputError, match="nested"):
        tree(deep)


def test_hidden_domains_and_the_arguments_of_names_must_be_defined():
    curvature = verify.generator("pearson").curvature(x) == 2
    assert (holds_at(curvature, 1), holds_at(curvature, -1)) == (True, False)
    constant = named("c", 1, 1 / x) == 1
    assert (holds_at(constant, 1), holds_at(constant, 0)) == (True, False)


def test_a_derivative_follows_a_substitution():
    slope = substitute(verify.derivative(lambda t: y * t**3, x), {"y": verify.number(2)})
    assert tree(slope).op == "derivative"
    assert holds_at(slope == 54, 3) is True
    assert holds_at(verify.derivative(abs, x) <= 1, 0) is not True


def test_a_computed_value_has_no_tree():
    with pytest.raises(NoFormula):
        tree(computed(lambda: verify.number(1).ball()) + 1)


@pytest.mark.parametrize(("typed", "cause"), [("sin(x + 1/0) < 2", "zero"), ("x < 9^9^9^9", "limit")])
def test_constants_are_checked(typed, cause):
    check_constants(read_statement("h(0) + kl(x,0) > sin(1)").statement.goal)
    with pytest.raises(InputError, match=cause):
        check_constants(read_statement(typed).statement.goal)


def test_sympy_relations_bring_their_assumptions():
    e, k = sympy.Symbol("e"), sympy.Symbol("k")
    n = sympy.Symbol("n", integer=True, positive=True)
    reading = read_any(sympy.Sum(1 / k**2, (k, 1, n)) <= 0.1 * e**n, [e > sympy.E, "e < 9"])
    assert text(reading.statement.goal) == "sum(1/k², k, 1, n) ≤ 1/10·e^n"
    assert list(map(text, reading.hypotheses)) == ["integer(n)", "n > 0", "e > exp(1)", "e < 9"]


@pytest.mark.parametrize(
    ("relation", "cause"),
    [
        (sympy.Symbol("a") > 1 / 3, "rounded"),
        (sympy.Symbol("a", prime=True) > 5, "prime"),
        (sympy.Symbol("a") > sympy.Symbol("a", real=True), "two different"),
        (sympy.Function("sin")(sympy.Symbol("a")) > 0, "no counterpart"),
        (sympy.Symbol("a", positive=True) > 0, "already True"),
        (sympy.Symbol("a") + 1, "not a relation"),
    ],
)
def test_sympy_input_that_would_be_misread_is_refused(relation, cause):
    with pytest.raises(InputError, match=cause):
        read_any(relation)


def test_sympy_takes_terms_and_gives_generators():
    t = sympy.Symbol("x", real=True)
    assert sympy.sympify(log(x) / 2) == sympy.log(t) / 2
    assert verify.generator((t - 1) ** 2 / t).f(Fraction(1, 2)).exact == Fraction(1, 2)


def test_a_generator_may_be_typed_with_notations():
    assert verify.generator("r*log2(r)").divergence([1, 0], ["1/4", "3/4"]) == 2
    with pytest.raises(InputError, match="by cases"):
        verify.generator("h(r)")
