from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verify.errors import InputError
from verify.generators.trees import generator_trees
from verify.kernel.meaning import holds
from verify.kernel.syntax import ZERO, Node, le, number, symbol, var
from verify.notation import definitions, latex, point_of_law, read_statement, text, vector_of

VECTORS = ["distribution(p,q)", "vector(v)", "generator(f)"]


def read(statement, where=(), **options):
    return read_statement(statement, where, generators=generator_trees, **options)


@pytest.mark.parametrize(
    ("short", "spelt_out"),
    [
        ("2x + 2(x-y) <= x(1-x)", "2*x + 2*(x-y) <= x*(1-x)"),
        ("x(1-x)^2 ≥ 2x²y", "x*((1-x)^2) >= 2*(x^2)*y"),
        ("|x - |y|| = 2|x||y|", "abs(x-abs(y)) == 2*abs(x)*abs(y)"),
        ("eˣ > e⁻ˣ e", "exp(x) > exp(-x)*exp(1)"),
        ("x^-2*y < n!", "(x^(-2))*y < factorial(n)"),
        ("0 < x, y < 1", "0 < x and x < 1 and 0 < y and y < 1"),
        ("x, y > 0", "x > 0 and y > 0"),
        ("x > 0, y > 0", "x > 0 and y > 0"),
        ("0<x<1,0<y<1", "0 < x < 1 and 0 < y < 1"),
        ("x > 0 or y > 0 and z > 0", "x > 0 or (y > 0 and z > 0)"),
        ("H(Y,X,X) > sin + h", "H(X,Y) > (sin) + (h)"),
        ("x̂ + x' < x₁ + and", "(x̂) + (x') < (x₁) + (and)"),
    ],
)
def test_short_forms(short, spelt_out):
    assert holds(read(short).statement.goal) is holds(read(spelt_out).statement.goal)


@pytest.mark.parametrize(
    ("definitions_", "short", "spelt_out"),
    [
        (["d(a,b) = a(1-b)"], "d(b,a) > 0", "b*(1-a) > 0"),
        (["S(n) = sum(k*n,k,1,n)"], "sum(S(k),k,1,m) > 0", "sum(sum(j*k,j,1,k),k,1,m) > 0"),
        (["m(a) = sum(p*a)", "V(a) = m((a - m(a))^2)"], "V(v) > 0", "sum(p*(v - sum(p*v))^2) > 0"),
        (["c = 2", "g(e) = e^x"], "g(c) > e^y", "2^x > exp(y)"),
    ],
)
def test_definitions(definitions_, short, spelt_out):
    assert holds(read(short, VECTORS, define=definitions_).statement.goal) is holds(
        read(spelt_out, VECTORS).statement.goal
    )


@pytest.mark.parametrize(
    ("statement", "where", "cause"),
    [
        ("1/2x > 0", [], "ambiguous"),
        ("1/x(1-x) > 0", [], "ambiguous"),
        ("e^2x > 0", [], "ambiguous"),
        ("lg(x+y) > 0", [], "log2 or log10"),
        ("sin x > 0", [], r"sin\(x\)"),
        ("sin^2(x) > 0", [], "square"),
        ("|2|x|-1| > 0", [], "two ways"),
        ("a <= b, c <= d", [], "comma"),
        ("x > 0,5", [], "decimals take a point"),
        ("x > 1_000", [], "operator is missing"),
        ("x + 1", [], "compares"),
        ("KL(p||q) > 0", [], "distribution"),
        ("H(p) < 1", ["0 < p < 1"], r"h\(p\)"),
        ("H(XY) <= H(X) + H(Y)", [], "write X,Y"),
        ("sum(x) > 0", [], "alphabet"),
        ("D[g](p||q) > 0", VECTORS, "generator"),
        ("D[helinger](p||q) > 0", VECTORS, "did you mean hellinger"),
        ("sum(p[k],k,0,3) > 0", VECTORS, "over the alphabet"),
        ("KL(p||q) > 0", [*VECTORS, "p != q"], "some entry"),
        ("x > 0", ["vector(x) or x > 0"], "declaration"),
        ("generator(f)", ["convex(f)"], "hypothesis"),
        ("x > pi", ["0 < pi < 1"], "another name"),
        ("x > 0", ["X -> Y"], "three or more"),
        ("x" + "/x" * 400 + " > 0", [], "nested"),
        ("sqrt(" * 101 + "x" + ")" * 101 + " > 0", [], "nested"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_name_their_cause(statement, where, cause):
    with pytest.raises(InputError, match=cause):
        read(statement, where)


def test_the_deepest_nesting_is_read_and_printed():
    typed = "exp(" * 99 + "x" + ")" * 99 + " > 0"
    assert text(read(typed).statement.goal) == typed


def test_endless_and_exploding_definitions_are_refused():
    with pytest.raises(InputError, match="itself"):
        read("g(1) > 0", define=["g(x) = g(x+1)"])
    doubling = ["g0(x) = x", *(f"g{n + 1}(x) = g{n}(x+1) + g{n}(2x)" for n in range(30))]
    with pytest.raises(InputError, match="at most"):
        read("g30(1) > 0", define=doubling)


def test_an_error_points_at_its_place():
    with pytest.raises(InputError) as caught:
        read("x + 1/2y > 0")
    shown, mark = str(caught.value).splitlines()[-2:]
    assert shown[mark.index("^")] == "y"


def test_the_rules_on_e_and_pi():
    assert read("e^x > 0").notes == ("e is read as Euler's number",)
    for variable in (read("e^x > 0", ["e > 0"]), read("e > 2")):
        assert ("e", 0) in variable.statement.free
        assert "exp(1)" in variable.refutation_notes[0]
    assert "constant" in read("x > 0", ["x > pi"]).notes[0]


TERMS = st.recursive(
    st.sampled_from(
        [
            "x",
            "2",
            "3/7",
            "0.25",
            "1e-12",
            "pi",
            "inf",
            "k",
            "p",
            "v",
            "size(p)",
            "KL(p||q)",
            "D[f](p,q)",
            "H(X|Y)",
            "I(X;Y,Z|W)",
            "H((p+q)/2)",
        ]
    ),
    lambda inner: (
        st.builds("({}){}({})".format, inner, st.sampled_from(["+", "-", "*", "/", "^", ""]), inner)
        | st.builds(
            "{}({})".format,
            st.sampled_from(["-", "abs", "sqrt", "sum", "f", "h", "tanh", "log2", "factorial", "ceil"]),
            inner,
        )
        | st.builds("{}({},{})".format, st.sampled_from(["min", "log", "kl", "binomial"]), inner, inner)
        | st.builds("sum(k*({}),k,1,n)".format, inner)
        | st.builds("sum(p[i]*sum(q[i]*({})),i,1,size(p))".format, inner)
        | st.builds("renyi[{}](p||q)".format, inner)
    ),
    max_leaves=6,
)


@st.composite
def terms(draw):
    return draw(TERMS)


FORMULAS = st.recursive(
    st.builds("{} {} {}".format, terms(), st.sampled_from(["<", "<=", "==", ">="]), terms())
    | st.builds("0 < {} <= 1".format, terms())
    | st.sampled_from(["X -> (Y,Z) -> W", "independent(X,Y|Z)", "integer(n)", "x != 0"]),
    lambda inner: st.builds("({}) {} ({})".format, inner, st.sampled_from(["and", "or"]), inner),
    max_leaves=3,
)


@settings(max_examples=150, deadline=None)
@given(FORMULAS)
def test_a_printed_statement_reads_back_as_the_same_tree(typed):
    first = read(typed, VECTORS)
    printed = text(first.statement.goal)
    assert read(printed, [text(it) for it in first.hypotheses]).statement == first.statement, printed
    assert latex(first.statement.goal).isascii()


PARTS = [*"xpqfXY012+-*/^(),;|<=![]Σ²e ", "sum(", "KL(", "H(", "I(", "D[", "renyi[", "->", " and ", " or ", "integer("]


@settings(max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(PARTS), max_size=12).map("".join))
def test_any_text_gives_a_statement_or_a_clear_error(typed):
    try:
        assert text(read_statement(typed + " > 0", VECTORS).statement.goal)
    except InputError as error:
        assert 0 < len(str(error)) < 700


def test_a_label_cannot_pass_for_a_notation():
    p, q = symbol("p", 1), symbol("q", 1)
    genuine = definitions.kl_divergence(p, q)
    forged = Node("named", (ZERO, *genuine.args[1:]), "KL")
    assert text(le(forged, genuine), labels=False) == "0 ≤ KL(p‖q)"
    assert text(le(var("1 + 1"), var("log", 2)), labels=False) == "'1 + 1' ≤ 'log'(2)"


def test_a_huge_tree_prints_short():
    node = var("x")
    for _ in range(25):
        node = node * node + 1
    assert len(text(node, limit=500)) == 500


def test_points_are_shown_as_lists_and_laws():
    masses = [Fraction(1, 2000)] * 1000 + [Fraction(1, 2)]
    point = (("#size", number(1001)), ("p", vector_of(masses)), ("t", number(Fraction(-3, 7))))
    assert vector_of(masses).size < 10
    assert read("H(p) < t", "distribution(p)").shown_point(point) == {"p": list(map(str, masses)), "t": "-3/7"}
    law = point_of_law([({"X": 0}, Fraction(1, 3)), ({"X": 5}, 0), ({"X": 1}, Fraction(2, 3))])
    expected = [{"X": "0", "probability": "1/3"}, {"X": "1", "probability": "2/3"}]
    assert read("H(X) < 0").shown_point(law) == {"law": expected}
