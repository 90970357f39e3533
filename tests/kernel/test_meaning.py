"""What the kernel makes of a written statement, against direct evaluation in the extended reals."""

import itertools
import math
from fractions import Fraction

import pytest
from kernel.drawing import ELEMENTARY, NAMES, WRITTEN, Draw, tally
from kernel.model import Extended, Total, Undefined

from verify.kernel.meaning import holds, reading, value
from verify.kernel.syntax import INF, ONE, Node, eq, function, le, lt, make, number, substituted, var
from verify.kernel.verdict import Statement

t, x, y = map(var, "txy")


def directly(tree, symbols):
    try:
        return Extended(symbols)(tree)
    except Undefined:
        return None


def by_the_kernel(term, symbols):
    model, meant = Total(symbols), value(term)
    if not model(meant.defined):
        return None
    assert not (model(meant.plus) and model(meant.minus))
    return math.inf if model(meant.plus) else -math.inf if model(meant.minus) else model(meant.real)


def same(a, b):
    return a is b if None in (a, b) else Extended({}).order(a, b) == 0


UNARY = ("neg", "abs", "exp", "log", "sin", "cos", "atan", "floor", "factorial", "lambertw", "integer")
BINARY = ("add", "mul", "div", "pow", "min", "max", "le", "lt", "eq", "ge", "gt", "ne")


@pytest.mark.parametrize("op", UNARY + BINARY)
def test_an_operation_at_every_kind_of_argument(op):
    """Each argument is a number, an infinity or undefined, both literally and by a case that is chosen later."""
    kinds = [INF, -INF, ONE / 0, *(number(Fraction(k, 2)) for k in (-4, -1, 0, 1, 2, 4))]

    def hidden(choice):
        return make("cases", *(part for k, it in enumerate(kinds[:3]) for part in (eq(choice, 10 + k), it)), choice)

    places = [10, 11, 12, *(Total({})(it) for it in kinds[3:])]
    arity = 1 if op in UNARY else 2
    for chosen in itertools.product(range(len(kinds)), repeat=arity):
        symbols = {name: Fraction(places[k]) for name, k in zip("xy", chosen, strict=False)}
        for tree in make(op, *(kinds[k] for k in chosen)), make(op, *map(hidden, (x, y)[:arity])):
            tree = make("if", tree, 1, 0) if tree.sort == "f" else tree
            assert same(by_the_kernel(tree, symbols), directly(tree, symbols)), (tree, symbols)


def test_a_term_has_its_value():
    def trial(draw):
        term, symbols = draw.term(3, WRITTEN), draw.symbols()
        expected = directly(term, symbols)
        assert same(by_the_kernel(term, symbols), expected), (term, symbols)
        return expected is not None

    assert tally(trial, 500) > 200


def test_a_formula_has_its_truth():
    def trial(draw):
        formula, symbols = draw.formula(2, WRITTEN), draw.symbols()
        model, expected = Total(symbols), directly(formula, symbols)
        assert (model(reading(formula).true) if model(reading(formula).defined) else None) is expected
        for lenient in (False, True):
            assert model(holds(formula, lenient=lenient)) == Extended(symbols).holds(formula, lenient=lenient)
        return expected is not None

    assert tally(trial, 400) > 200


def test_a_slope_is_the_derivative_and_a_derivative_is_never_wrong():
    def trial(draw):
        formula, symbols = function(x, draw.term(2, WRITTEN, ("x", "x", "y"))), draw.symbols()
        expected = directly(make("slope", formula, x), symbols)
        assert same(by_the_kernel(make("slope", formula, x), symbols), expected), (formula, symbols)
        found = by_the_kernel(make("derivative", formula, x), symbols)
        assert found is None or same(found, expected), (formula, symbols)
        return found is not None

    assert tally(trial, 500) > 200


def derivative(body, at):
    return make("derivative", function(t, body), at)


@pytest.mark.parametrize(
    "hypothesis",
    [
        lt(0, derivative(derivative(var("f", t), t), 1)),
        lt(0, derivative(var("h", t, t), 1)),
        eq(derivative(t**y, -1), 3),
        eq(derivative(make("cases", lt(t, 1), 0, (t - 1) ** 2), 1), 0),
        eq(derivative(make("floor", t), Fraction(1, 2)), 0),
    ],
)
def test_a_true_hypothesis_about_a_derivative_is_not_taken_for_undefined(hypothesis):
    model = Total({"f": lambda x: x * x, "h": lambda x, y: x + y, "y": Fraction(3)})
    assert model(Statement((hypothesis,), lt(1, 0)).assumption())


@pytest.mark.parametrize("kind", ["derivative", "slope"])
def test_there_is_no_derivative_at_an_isolated_point(kind):
    assert by_the_kernel(make(kind, function(t, (-(t**2)) ** Fraction(1, 2)), 0), {}) is None


@pytest.mark.parametrize("argument", [ONE / 0, INF])
def test_a_function_that_ignores_its_argument_still_needs_one(argument):
    instance = Statement((lt(0, var("f", argument)),), lt(var("h", 1, argument), 0))
    instance = instance.at({"f": function(t, ONE), "h": function(t, function(x, t))})
    assert not Total({})(instance.assumption())
    assert not Total({})(reading(instance.goal).defined)


def test_what_holds_at_a_point_holds_in_the_model_that_the_point_names():
    def trial(draw):
        statement = Statement((draw.formula(2, WRITTEN),), draw.formula(1, WRITTEN))
        constants = {(name, 0): number(Draw(draw.random()).symbols()[name]) for name in NAMES}
        point = {name: it for (name, _), it in constants.items()}
        point["f"] = substituted(function(x, draw.term(1, ELEMENTARY)), constants)
        point["h"] = substituted(function(x, function(y, draw.term(1, ELEMENTARY))), constants)
        model, instance = Total({name: Total({})(it) for name, it in point.items()}), statement.at(point)
        assert not model(instance.failure()) or (model(statement.failure()) and not model(statement.claim()))
        assert not model(instance.assumption()) or model(statement.assumption())
        return model(instance.assumption())

    assert tally(trial, 200) > 50


def test_a_notation_means_its_expansion_whatever_it_displays():
    assert holds(Node("named", (le(x, y), INF / 0), "label")) is le(x, y)
