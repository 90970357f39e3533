"""A statement that is printed as LaTeX reads back as the same tree."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verify.claims.collecting import select
from verify.claims.formal import on_symbols
from verify.generators.trees import generator_trees
from verify.kernel.syntax import Node, mapped, subtrees
from verify.notation import latex, read_statement
from verify.notation.definitions import is_genuine
from verify.notation.shapes import joined

STATEMENTS = [
    ("KL(p||q) >= 2*TV(p||q)^2 + 4/9*TV(p||q)^4", "distribution(p,q)"),
    ("D[f](p||(p+q)/2) <= D[f](p||q)/2 + f(1)", "distribution(p,q)", "generator(f)"),
    ("D[triangular](p||q) <= 2*D[hellinger](p||q)", "distribution(p,q)"),
    ("D[jensen-shannon](p||q) <= D[reverse-kl](p||q) + D[alpha:3/2](p||q)", "distribution(p,q)"),
    ("D[(r - 1)^2](p||q) >= D[kl](p||q)", "distribution(p,q)", "q > 0"),
    ("renyi[1/2](p||q) <= renyi[a](p||q)", "distribution(p,q)", "a > 1"),
    ("-log(sum(p^2)) <= H(p) <= log(size(p))", "distribution(p)"),
    ("sum(p*(x - sum(p*x))^2) <= 1/4", "distribution(p)", "vector(x)", "0 <= x <= 1"),
    ("g(sum(w*x_1)) <= sum(w*g(x_1))", "distribution(w)", "vector(x_1)", "convex(g)"),
    ("sum(x)*sum(1/x) >= size(x)^2", "vector(x)", "x > 0"),
    ("sum(sum(x[i]*x[j], j, 1, size(x)), i, 1, size(x)) >= 0", "vector(x)"),
    ("sum(k^3, k, 1, n) == sum(k, k, 1, n)^2", "integer(n)", "n >= 0"),
    ("sum(binomial(n,j)*(-1)^j, j, 0, n) == 0", "integer(n)", "n >= 1"),
    ("factorial(n)^2 >= n^n and factorial(2*n) != factorial(n)", "integer(n)", "n >= 1"),
    ("binomial(n,k)*exp(-n*h(k/n)) <= 1", "integer(n,k)", "1 <= k <= n"),
    ("kl(p,q) <= c or abs(p-q) > 1e-40", "0 < p, q < 1", "c > 0"),
    ("h*(1+x) <= e*E^x + pi", "e > 0", "E > 0"),
    ("atan(x) + acos(x) + asin(x) <= log(x, b) + log10(x) + ceil(x)", "0 < x <= 1", "b > 1"),
    ("x < inf", "x^1.7 == 5 or (x > 1 and x < 2)"),
    ("I(X;Y;Z) <= I(X,W;Y|Z) + H(X,Y|Z) - H(W)", "X -> (Y,W) -> Z", "independent(X,Y|Z)"),
]

NAMES = st.sampled_from(["x", "y", "t", "d", "h", "H", "D", "alpha", "Delta", "x_1", "p̂", "y'", "snr", "lambda_max"])
LEAVES = NAMES | st.sampled_from(["0", "1", "2", "10", "37", "0.25", "(1/3)", "1e-30", "pi"])
FORMS = [
    *["({}+{})", "({}-{})", "({}*{})", "({}*{})", "({}/{})", "({})^({})", "(-{})", "min({},{})", "max({},{})"],
    *(f"{name}({{}})" for name in ("log", "exp", "sqrt", "abs", "sin", "cosh", "floor", "factorial", "log2")),
    *["binomial({},{})", "kl({},{})", "sum(k*{}, k, 1, n)", "sum(v*{})"],
]
EXPRESSIONS = st.recursive(
    LEAVES, lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner), max_leaves=10
)


def assert_reads_back(statement, *where):
    first = read_statement(statement, where, generators=generator_trees)
    printed = [latex(first.statement.goal) + r"\,", *map(latex, first.hypotheses)]
    second = read_statement(printed[0], printed[1:], generators=generator_trees)
    assert second.statement.goal is first.statement.goal, printed
    assert second.statement.hypotheses == first.statement.hypotheses, printed


@pytest.mark.parametrize("texts", STATEMENTS, ids=lambda texts: texts[0])
def test_statement(texts):
    assert_reads_back(*texts)


@settings(max_examples=200)
@given(EXPRESSIONS, st.sampled_from(["<=", "<", "==", "!=", ">="]), EXPRESSIONS)
def test_any_statement(left, relation, right):
    assert_reads_back(f"{left} {relation} {right}", "vector(v)")


BEYOND_THE_LANGUAGE = {"if", "cases", "derivative", "provided", "lambertw", "forall", "implies", "slope"}


def without_labels(tree):
    def expanded(node, args, _):
        return args[0] if node.op == "named" and not is_genuine(node) else None

    return mapped(tree, lambda node, _: not node.written, expanded)


def spelt_one_way(tree):
    """Python builds -1, (a + b) + c and s1 in ways that LaTeX does not tell from -(1), a + b + c and s_1."""

    def spelt(node, args, _):
        if node.op == "var":
            return Node("var", args, node.data.replace("_", ""))
        if node.op == "neg" and args[0].op == "number":
            return Node("number", (), -args[0].data)
        if node.op == "div" and args[0].op == args[1].op == "number" and args[1].data:
            return Node("number", (), args[0].data / args[1].data)
        return joined(node.op, args) if node.op in ("add", "mul", "and", "or") else None

    return mapped(tree, lambda node, _: False, spelt)


def bundled_statements():
    """Those about numbers alone that use nothing but the language, and fit its limit on length."""
    for claim in (address.load() for address in select([])):
        with suppress(Exception):  # it is only tested, or has no formula
            goal = without_labels(on_symbols(claim, next(claim.cases())).statement.goal)
            is_scalar = not any(arity for _, arity in goal.free)
            if is_scalar and goal.size < 1000 and not BEYOND_THE_LANGUAGE & {it.op for it in subtrees(goal)}:
                yield claim.id, goal


def test_bundled_statements():
    goals = dict(bundled_statements())
    assert len(goals) >= 20
    for name, goal in goals.items():
        back = read_statement(latex(goal) + r"\,", [], generators=generator_trees).statement.goal
        assert spelt_one_way(back) is spelt_one_way(goal), name
