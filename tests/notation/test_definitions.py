"""Each notation, read from text and evaluated by the kernel, against a value found in floats by another route."""

import itertools
import math
import random
from collections import Counter
from fractions import Fraction

import pytest

from verify.generators.trees import generator_trees
from verify.kernel.evaluation import decided
from verify.kernel.meaning import holds, reading
from verify.kernel.syntax import function, make, number, var
from verify.notation import point_of_law, read_statement, vector_of

INF = math.inf


def truth(statement, where=(), point=(), **options):
    """True, False, or None where it is undefined. The point must meet the hypotheses."""
    instance = read_statement(statement, where, generators=generator_trees, **options).statement.at(point)
    assert decided(instance.assumption(), 100) is True
    defined = decided(reading(instance.goal).defined, 100)
    assert defined is not None
    return decided(holds(instance.goal), 100) if defined else None


def assert_value(expression, expected, where=(), point=(), **options):
    if expected is None:
        assert truth(f"{expression} <= inf", where, point, **options) is None
    elif expected == INF:
        assert truth(f"{expression} == inf", where, point, **options) is True
    else:
        assert truth(f"{expected - 1e-9:.12f} < {expression} < {expected + 1e-9:.12f}", where, point, **options) is True


@pytest.mark.parametrize(
    "name", ["sinh", "cosh", "tanh", "tan", "asin", "acos", "atan", "log2", "log10", "ceil", "floor"]
)
@pytest.mark.parametrize("x", [-2, -1, -0.3, 0, 0.7, 1, 2.5])
def test_elementary_functions(name, x):
    try:
        expected = getattr(math, name)(x)
    except ValueError:
        expected = None
    assert_value(f"{name}({x})", expected)


def test_binomials():
    for n, k in itertools.product(range(6), range(-1, 8)):
        assert truth(f"binomial({n},{k}) == {math.comb(n, k) if k >= 0 else 0}")


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("log(8,2)", 3),
        ("log(8,1)", None),
        ("binomial(-1,2)", None),
        ("binomial(1/2,2)", None),
        ("h(0)", 0),
        ("h(1)", 0),
        ("h(1/2)", math.log(2)),
        ("h(2)", None),
        ("kl(0,0)", 0),
        ("kl(1,1/2)", math.log(2)),
        ("kl(1/2,1)", INF),
        ("kl(0,-1)", None),
        ("sum(k^2,k,1,4)", 30),
        ("sum(k,k,3,2)", 0),
    ],
)
def test_conventions(expression, expected):
    assert_value(expression, expected)


def kl(p, q):
    return sum(a * math.log(a / b) if b else INF for a, b in zip(p, q, strict=True) if a)


def renyi(order, p, q):
    if order > 1 and any(a and not b for a, b in zip(p, q, strict=True)):
        return INF
    moment = sum(float(a) ** order * float(b) ** (1 - order) for a, b in zip(p, q, strict=True) if a and b)
    return math.log(moment) / (order - 1) if moment else INF


def pearson(p, q):
    return sum(float((a - b) ** 2 / b) if b else INF for a, b in zip(p, q, strict=True) if a or b)


QUANTITIES = {
    "KL(p||q)": kl,
    "D[kl](p,q)": kl,
    "D[r*log(r)](p‖q)": kl,
    "D[-log(r)](p‖q)": lambda p, q: kl(q, p),
    "renyi[1](p||q)": kl,
    "renyi[2](p||q)": lambda p, q: renyi(2, p, q),
    "renyi[1/3](p||q)": lambda p, q: renyi(1 / 3, p, q),
    "renyi[sqrt(2)](p||q)": lambda p, q: renyi(2**0.5, p, q),
    "renyi[log(2)](p||q)": lambda p, q: renyi(math.log(2), p, q),
    "D[pearson](p||q)": pearson,
    "D[r^2-1](p||q)": pearson,
    "D[neyman](p||q)": lambda p, q: pearson(q, p),
    "D[hellinger](p||q)": lambda p, q: 2 - 2 * sum(math.sqrt(a * b) for a, b in zip(p, q, strict=True)),
    "D[max(r-1,0)](p||q)": lambda p, q: float(1 - sum(map(min, p, q))),
    "TV(p||q)": lambda p, q: float(1 - sum(map(min, p, q))),
    "KL(p||(p+q)/2)": lambda p, q: kl(p, [(a + b) / 2 for a, b in zip(p, q, strict=True)]),
    "KL(2p||q)": lambda p, q: None,
    "H(p)": lambda p, q: math.log(len(p)) - kl(p, [1 / len(p)] * len(p)),
}
PAIRS = [("1 2 3", "3 1 1"), ("0 1 1", "1 1 2"), ("1 1 2", "0 1 3"), ("0 1 2", "0 2 1"), ("1 0", "0 1"), ("1", "1")]


def normalised(weights):
    weights = [int(it) for it in weights.split()]
    return [Fraction(it, sum(weights)) for it in weights]


@pytest.mark.parametrize("expression", QUANTITIES)
def test_divergences_at_zero_masses(expression):
    for p, q in (map(normalised, pair) for pair in PAIRS):
        point = {"#size": number(len(p)), "p": vector_of(p), "q": vector_of(q)}
        assert_value(expression, QUANTITIES[expression](p, q), ["distribution(p,q)"], point)


@pytest.mark.parametrize(("bounded", "expected"), [(1, "1"), (0, "inf")])
def test_a_symbolic_generator_charges_its_limiting_slope_where_q_has_no_mass(bounded, expected):
    r = var("r")
    point = {"#size": number(2), "p": vector_of([1, 0]), "q": vector_of([0, 1]), "f#bounded": number(bounded)}
    point |= {"f": function(r, make("abs", r - 1) / 2), "f#limit": number(Fraction(1, 2))}
    statement = read_statement(f"D[f](p||q) == {expected}", ["distribution(p,q)", "generator(f)"]).statement
    assert decided(holds(statement.at(point).goal), 64) is True


def test_informations_of_random_laws():
    generator = random.Random(1)
    for _ in range(4):
        weights = [generator.randint(1, 5) for _ in range(5)]
        law = [({name: generator.randint(0, 1) for name in "XYZ"}, Fraction(it, sum(weights))) for it in weights]

        def entropy(names, law=law):
            masses = Counter()
            for values, mass in law:
                masses[tuple(values[name] for name in names)] += mass
            return -sum(mass * math.log2(mass) for mass in masses.values())

        mutual = entropy("X") + entropy("Y") - entropy("XY")
        conditional = entropy("XZ") + entropy("YZ") - entropy("XYZ") - entropy("Z")
        expected = {"H(Y,X|Z)": entropy("XYZ") - entropy("Z"), "I(X;Y)": mutual, "I(X;Y|Z)": conditional}
        for expression, value in (expected | {"I(X;Y;Z)": mutual - conditional}).items():
            assert_value(expression, value, point=point_of_law(law), unit="bits")


@pytest.mark.parametrize(
    ("declared", "spelt_out"),
    [
        ("X -> Y -> Z", "I(X;Z|Y) == 0"),
        ("A -> B -> C -> D", "I(A;C|B) == 0 and I(A,B;D|C) == 0"),
        ("independent(X,Y,Z)", "I(X;Y) == 0 and I(X,Y;Z) == 0"),
        ("independent((X,Y),Z|W)", "I(X,Y;Z|W) == 0"),
    ],
)
def test_chains_and_independence_are_vanishing_informations(declared, spelt_out):
    assert holds(read_statement(declared).statement.goal) is holds(read_statement(spelt_out).statement.goal)
