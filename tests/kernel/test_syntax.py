import ast
import pickle
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from kernel.drawing import NAMES, tally
from kernel.model import Total

import verify.kernel
from verify.kernel.guards import Rejected, limited
from verify.kernel.syntax import (
    MAX_DEPTH,
    ONE,
    TRUE,
    Node,
    applied,
    for_each,
    forall,
    function,
    implies,
    in_range,
    le,
    make,
    number,
    opened,
    range_of,
    substituted,
    var,
)

x, y = var("x"), var("y")
LOOSE = Node("bound", (), 0)


def test_substitution_is_evaluation_in_a_changed_model():
    def trial(draw):
        tree, symbols = draw.term(3), draw.symbols()
        u, v = (var(name) for name in draw.sample(NAMES, 2))
        values = {
            ("x", 0): draw.term(1),
            ("k#0", 0): draw.term(1),
            ("f", 1): function(u, draw.term(2)),
            ("h", 2): function(u, function(v, draw.term(2))),
        }
        changed = symbols | {name: Total(symbols)(value) for (name, _), value in values.items()}
        model = Total(symbols)
        assert model.order(model(substituted(tree, values)), Total(changed)(tree)) == 0
        return not tree.free.isdisjoint(values)

    assert tally(trial, 300) > 200


def test_binding_then_applying_is_substitution():
    def trial(draw):
        formula, value = draw.formula(3), draw.term(2)
        g, h = function(y, draw.term(2)), function(x, function(y, draw.term(2)))
        bound = forall(("h", 2), forall(x, forall(("f", 1), formula)))
        assert applied(bound, h, value, g) is substituted(formula, {("h", 2): h, ("x", 0): value, ("f", 1): g})
        assert forall(*opened(bound)) is bound
        return True

    assert tally(trial, 150) == 150


def test_a_range_is_recognised_only_if_its_ends_are_fixed():
    assert range_of(for_each(x, 1, y, le(x, y))) == (ONE, y)
    assert range_of(for_each(x, 1, x + y, le(x, y))) is None
    assert range_of(forall(x, implies(in_range(y, 1, 2), le(x, y)))) is None


def test_equal_trees_are_one_object_that_cannot_change():
    tree = function(x, x / Fraction(2, 6) + y)
    assert pickle.loads(pickle.dumps(tree)) is tree is function(var("z"), var("z") / Fraction(1, 3) + y)
    with pytest.raises(AttributeError):
        tree.args = ()


def repeated(step, times):
    tree = x
    for _ in range(times):
        tree = step(tree)
    return tree


ILL_FORMED = {
    "an unknown operation": lambda: Node("tan", (x,)),
    "an argument that is no tree": lambda: Node("neg", (1,)),
    "a formula as a term": lambda: make("neg", TRUE),
    "a float": lambda: Node("number", (), 0.5),
    "a negative index": lambda: Node("bound", (), -1),
    "a function of a billion arguments": lambda: Node("forall", (TRUE,), 10**9),
    "too deep": lambda: repeated(lambda tree: -tree, MAX_DEPTH),
    "too large": lambda: repeated(lambda tree: tree + tree, 40),
    "a long number too often": lambda: repeated(lambda tree: tree + tree + number(2**100_000), 22),
    "a parameter with arguments": lambda: function(var("f", x), x),
    "a loose index under a new binder": lambda: function(x, LOOSE + x),
    "a loose index as a value": lambda: substituted(function(x, x + y), {("y", 0): LOOSE}),
    "a value for no variable": lambda: applied(-x, 1),
    "a function for a number": lambda: applied(forall(x, TRUE), function(x, x)),
    "a function of two for one of one": lambda: substituted(var("f", x), {("f", 1): function(x, function(y, x))}),
}


@pytest.mark.parametrize("name", ILL_FORMED)
def test_an_ill_formed_tree_is_rejected(name):
    with pytest.raises(Rejected):
        ILL_FORMED[name]()


def test_a_limit_on_work_binds_those_inside_it_and_ends_with_its_block():
    with pytest.raises(Rejected), limited(100), limited(10**9):
        repeated(lambda tree: -tree, 50)
    assert repeated(lambda tree: -tree, 50).depth == 51


def test_the_kernel_is_small_and_imports_only_flint_and_the_standard_library():
    sources = [path.read_text(encoding="utf-8") for path in Path(verify.kernel.__file__).parent.rglob("*.py")]
    assert sum(source.count("\n") for source in sources) <= 2000
    for statement in (node for source in sources for node in ast.walk(ast.parse(source))):
        if isinstance(statement, ast.Import | ast.ImportFrom):
            for name in [statement.module] if hasattr(statement, "module") else [it.name for it in statement.names]:
                assert name.startswith("verify.kernel") or name.split(".")[0] in {"flint", *sys.stdlib_module_names}
