"""Texts that look as if they said one thing: each is read as a reader would, or refused."""

import pytest
import sympy

import verify
from verify.errors import InputError
from verify.kernel.meaning import holds
from verify.notation import latex, read_statement, text
from verify.proving import read

LAWS = "distribution(p,q)"


def meaning(statement, *given):
    define = [it.removeprefix("define ") for it in given if it.startswith("define ")]
    found = read(statement, [it for it in given if not it.startswith("define ")], define).statement
    return holds(found.goal), set(found.assumption().args)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (["g(p) == g(q)", LAWS, "define g(a) = H(a)"], ["H(p) == H(q)", LAWS]),
        (["sum(g(j),j,1,size(p)) > 0", LAWS, "define g(i) = p[i]^2"], ["sum(p^2) > 0", LAWS]),
        (["g(p+q) > 0", LAWS, "define g(a) = sum(a[i]*i,i,1,size(p))"], ["sum((p[i]+q[i])*i,i,1,size(p)) > 0", LAWS]),
        (["g(2) > 0", "define S(n) = sum(k,k,1,n)", "define g(k) = S(k)"], ["sum(k,k,1,2) > 0"]),
        (["x < 1", r"x \in (0,\infty), y \in (-\infty,1)"], ["x < 1", "0 < x", "y < 1"]),
        (["x < 1", r"0 < x, y \in \mathbb R, z < 1"], ["x < 1", "0 < x", "z < 1"]),
        (["x < 1", r"0 < x, \quad y < 1"], ["x < 1", "0 < x", "y < 1"]),
        ([r"x \le 1", "0 < x, y < 1"], ["x <= 1", "0 < x < 1", "0 < y < 1"]),
        ([r"D(p\|q) \in [0,\infty)", LAWS], ["0 <= KL(p||q) < inf", LAWS]),
        ([r"c \in \mathbb R", LAWS, r"define c = D(p\|q)"], ["-inf < KL(p||q) < inf", LAWS]),
        (["x > 0", r"\sqrt x \in \mathbb R"], ["x > 0", "-inf < sqrt(x) < inf"]),
        ([r"x \le y \text{ since } z^2 \ge 0"], ["x <= y and z^2 >= 0"]),
        ([r"x \le y \text{ for $x > 0$, $y > 0$ and $z > 0$.}"], ["x <= y", "x > 0", "y > 0", "z > 0"]),
        ([r"n2^n \ge a \cdot {-b}"], ["n*2^n >= a*(-b)"]),
        (
            [r"\sum_i g(p_i) = 1", LAWS, r"define g(t) = \sum_j t q_j"],
            ["sum(sum(p[i]*q),i,1,size(p)) == 1", LAWS],
        ),
        (
            [r"\sum_i g(p_i) = 1", LAWS, r"define g(t) = u(t)", r"define u(t) = \|tq\|_1"],
            ["sum(sum(abs(p[i]*q)),i,1,size(p)) == 1", LAWS],
        ),
        ([r"\sum_i p_i^2 \le p_{\max}", LAWS, r"p_i \le p_{\max}"], ["sum(p^2) <= p_max", LAWS, "p <= p_max"]),
        (["I(X;Y) = 0", r"\mathrm{independent}(XY,Z)"], ["I(X;Y) == 0", "independent((X,Y),Z)"]),
        (["H(X) = 0", r"U \to V \to XY \to Z \to W"], ["H(X) == 0", "U -> V -> (X,Y) -> Z -> W"]),
        ([r"I(X;Z) \le I(X;Y)", "X - (Y,W) - Z"], ["I(X;Z) <= I(X;Y)", "X -> (Y,W) -> Z"]),
        (["H(X) = 0", r"X \perp\!\!\!\perp Y,W \mid Z"], ["H(X) == 0", "independent(X,(Y,W)|Z)"]),
        ([r"\sum_{a \in [K]} \sqrt{p_a} \le \sqrt K", LAWS], ["sum(sqrt(p)) <= sqrt(size(p))", LAWS]),
        ([r"\sum_{t \in [T-1]} 1/t \ge 0"], ["sum(1/t,t,1,T-1) >= 0"]),
        ([r"\langle p - q, p \rangle^2 \le 1", LAWS], ["sum((p-q)*p)^2 <= 1", LAWS]),
        ([r"2(a-b)_+^2 \ge [a]^+"], ["2*max(a-b,0)^2 >= max(a,0)"]),
        ([r"a \wedge b \le 2(a \vee \log(b))"], ["min(a,b) <= 2*max(a,log(b))"]),
        ([r"D(\mathrm{Ber}(a) \| \mathrm{Ber}(1/2)) \le 1"], ["kl(a,1/2) <= 1"]),
        ([r"\forall x > -1, \quad \ln(1+x) \le x"], ["log(1+x) <= x", "x > -1"]),
        ([r"\mathrm{snr}\,x \le \bar x", r"\bar x + x = 1"], ["snr*x <= x̄", "x̄ + x == 1"]),
        ([r"\sum_x |p(x) - q(x)| \le \| |p| + q \|_1", LAWS], ["sum(abs(p-q)) <= sum(abs(abs(p)+q))", LAWS]),
        (["a_k <= a_max", "define a_k = a_0/k"], ["a_0/k <= a_max"]),
    ],
    ids=lambda texts: texts[0],
)
def test_it_is_read_as_meant(typed, meant):
    assert meaning(*typed) == meaning(*meant)


@pytest.mark.parametrize(
    ("cause", "typed"),
    [
        ("parameter", ["J(A,B) == J(A,C)", "define J(X,Y) = I(X;Y)"]),
        ("parameter", ["g(1) == g(2)", "define g(k) = H(X_k)"]),
        ("parameter", [r"g(A) \le g(B)", "define g(X) = H(X)"]),
        ("is a function", ["g(1) == g(2)", "convex(f)", "define g(f) = f(2)"]),
        ("does not reach", ["D[pearson](p||q) >= 0", LAWS, "define pearson(r) = -(r-1)^2"]),
        ("rename one", ["f(2) == 3", "define g(t) = t + x", "define u(t) = g(t)", "define f(x) = u(1)"]),
        ("rename one", ["f(q) == 3", LAWS, "define Z = sum(p^2)", "define c = Z", "define f(p) = sum(p)/c"]),
        ("not vary", ["sum(x_i*y_i,i,1,3)^2 == sum(x_i^2,i,1,3)*sum(y_i^2,i,1,3)"]),
        ("not vary", ["sum(xᵢ,i,1,3) == 3*xᵢ"]),
        ("not vary", ["sum(H(X_k),k,1,3) > 0"]),
        ("not vary", ["g(1) == g(2)", "define g(k) = x_k"]),
        ("both the index", ["sum(H(k),k,1,3) > 0"]),
        ("number of its own", ["sum(p_i) == 1", LAWS]),
        ("number of its own", ["p₁ <= 1", LAWS]),
        ("no vector here varies", ["sum(p,i,1,size(p)) == 1", LAWS]),
        ("comma", ["y > 0", "0 < x, y <= x"]),
        ("decimals", ["x+0,5y <= x+y"]),
        ("decimals", [r"y \le x + 0,5 y"]),
        ("two readings", ["x < 1", r"0 < x,\ y < 1"]),
        ("two readings", ["a > 0", r"a>0; b>0 \text{ or } c>0"]),
        ("two readings", ["a > 0", r"a \in (0,1), b>0 \text{ or } c>0"]),
        ("two readings", [r"x > 5 \\ x^2 \le 0 \text{ or } x^3 > 0"]),
        ("not known", ["n > 0", r"n \in \mathbb N_{\le 5}"]),
        ("not known", ["x > 1", r"x \in \mathbb R_{\ge 0}^2"]),
        ("compares", [r"x \le 1 \text{ by } (3)"]),
        ("'small'", [r"x^3 \ge 0 \quad \text{for $x>0$ small}"]),
        ("may change", [r"(-1)^n = -1 \quad \text{(n odd)}"]),
        ("may change", [r"x^3 \ge 0 \quad \text{(x > 0)}"]),
        ("condition", [r"(-1)^n = -1 \tag{n odd}"]),
        ("row above", [r"x &\ge 0 \quad \text{for } x > 1 \\ &\ge -5"]),
        ("row above", [r"x^2+1 &\ge 1 && \text{since } x^2+5 \ge 5 \\ &\ge 2"]),
        ("row above", [r"a^2 &= b & c^2 &= d \\ &= u & &= v"]),
        ("a subtraction", [r"a^2 &\le b &\quad& \\ -c^2 &\le d"]),
        ("as a condition", [r"\sqrt{x^2} = x, x \ge 0"]),
        ("as a condition", [r"x^2 \le |x|, \quad |x| \le 1"]),
        ("as a condition", [r"4pq \le 1, \quad p + q = 1"]),
        ("annotate a relation", [r"\overset{+}{x} = x"]),
        ("may change", [r"1/n \overset{n \to \infty}{=} 0"]),
        ("two readings", [r"a \textcolor{red}{+ b} = ab"]),
        ("two readings", [r"a \underbrace{-b}_{c} = -ab"]),
        ("two readings", [r"x1^2 + x2^2 \ge 0"]),
        ("two fonts", [r"\mathsf{x} = x"]),
        ("index of a sum", [r"\sum_i I(X_i;Y) = \sum_j I(X_j;Y)"]),
        ("only under a sum", [r"g(x_i) = \sum_j x_j y_j", r"define g(t) = \sum_j t y_j"]),
        ("cannot be defined", [r"\sum_{k=1}^n a_k \ge 0", "define a_k = 1/k"]),
        ("no sum runs", [r"\sum_j c \ge 0", LAWS, "define c = p_i^2"]),
        ("no tie", [r"\sum_i p_i^2 \le p_{\max}", LAWS]),
        ("singled out", [r"p_{ij} \ge 0", LAWS]),
        ("only as a whole", [r"\sum_{k=1}^3 \sum_{i=1}^k x_i = 3 \sum_i x_i"]),
        ("singled out", [r"p(1) \le 1/2", LAWS]),
        ("entry's index", [r"H(p) = \log |\mathcal X|", LAWS, "p_i = c_i"]),
        ("entry's index", [r"p_i \le 1/i", LAWS]),
        ("a norm", [r"||p||^2 \le 1", LAWS]),
        ("a norm", [r"\|p - y\|_1 \le 2", LAWS]),
        ("fractional part", [r"\{x\} = x"]),
        ("one alphabet", [r"\sum_{x\in\mathcal X} 1 = \sum_{y\in\mathcal Y} 1", LAWS]),
        ("function of a random", [r"H(f(X)) \ge H(X)"]),
        ("function of a random", ["H(X) = 0", r"X \to Y \to g(Y)"]),
        ("one value", [r"H(X|y) \le H(X)"]),
        ("a probability", [r"H(p,q) \le H(p) + H(q)"]),
        ("Hellinger", [r"H^2(\mu,\nu) \le 2"]),
        ("cross entropy", [r"H(p,q) \ge H(p)", LAWS]),
        ("differential", [r"h(X) \le 1"]),
        ("convolution", [r"h(a * b) \ge h(a)"]),
        ("no tie", [r"H(X) \le \log |\mathcal X|", LAWS]),
        ("no tie", [r"H(X) = -\sum_x p(x) \log p(x)"]),
        ("size of a set", [r"H(p) \le \log |X|", LAWS]),
        ("as a condition", [r"I(X;Z) \le I(X;Y), \quad X \to Y \to Z"]),
        ("one independence", ["H(X) = 0", r"X \perp Y \perp Z"]),
        ("an operator", [r"\operatorname{foo} x \cdot y = \operatorname{foo} y \cdot x"]),
        ("an operator", [r"\mathrm{Var}\,(X+Y) = \mathrm{Var}\,X + \mathrm{Var}\,Y"]),
        ("an operator", [r"E X^2 \ge (E X)^2"]),
        ("an operator", ["Y = 0", r"\mathbf{E} Y = 0"]),
        ("an operator", [r"\Phi^2(x+1) \le 1"]),
        ("matrices", [r"\mathbf A \mathbf B = \mathbf B \mathbf A"]),
        ("product of vectors", [r"p \cdot q \le 1", LAWS]),
        ("a norm", [r"|\mathbf x + \mathbf y| \ge 0"]),
        ("a norm", [r"\sum_i x_i^2 \le 1", r"|x| \le 1", "vector(x)"]),
        ("one font", [r"\|\mathbf x\|_2^2 = \sum_i x_i^2", r"vector(\mathbf x)"]),
        ("mean or complement", [r"\sum_i (x_i - \bar x)^2 \le \sum_i x_i^2"]),
        ("mean or complement", [r"\alpha \bar\alpha \le 1/4"]),
        ("a label", [r"x^2 + 2 \le x^2 + 1 \;(2)"]),
        ("a minimum", [r"x > a \wedge b > y"]),
        ("how far", [r"a + b \wedge c \le a"]),
        ("how far", [r"a \vee b \wedge c \le a"]),
        ("how far", [r"\sum_i p_i \wedge q_i \le 1", LAWS]),
        ("subscript", [r"h(x)_+ \ge 0"]),
        ("takes vectors", [r"\langle p, y \rangle \le 1", LAWS]),
        ("put this condition", [r"\forall x > 0, \quad y > 0, \quad xy > 0"]),
        ("put this condition", [r"\forall x > 0, \; x^3 > 0 \quad (y > 0)"]),
        ("positive part", [r"\log (x-1)^+ \le x"]),
        ("only under a sum", [r"g(p_i) \le 1", LAWS, r"define g(a) = \|a\|_1"]),
        ("only under a sum", [r"g(p_i,q_i) \ge 0", LAWS, r"define g(a,b) = D(a\|b)"]),
        ("does not reach", ["a_n <= 1", "n >= 1", "define a_k = 1/k"]),
        ("does not reach", [r"S_{2n} \ge S_n", r"define S_n = \sum_{k=1}^n k"]),
        ("no tie to y", ["y' == 2*x", "define y = x^2"]),
        ("no tie to psi", [r"\psi^*\,(t+1) \ge 0", r"define \psi(t) = t^2"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_it_is_refused(cause, typed):
    with pytest.raises(InputError, match=cause):
        meaning(*typed)


def test_sympy_is_never_read_as_latex():
    a, b, ab = sympy.symbols("a b ab")
    with pytest.raises(InputError, match="mixed with LaTeX"):
        verify.prove(sympy.Eq(ab, a * b), r"a \ge 0")


def test_a_printed_index_is_no_subscript_of_a_name():
    assert text(read_statement("sum(x_k*m,m,1,3) > 0").statement.goal, typed=True) == "sum(x_k*j, j, 1, 3) > 0"


def test_the_size_is_printed_as_that_of_a_vector():
    goal = read_statement("H(X) < sum(p[i]*i,i,1,size(p))", LAWS).statement.goal
    assert text(goal).endswith("size(p))")


@pytest.mark.parametrize(
    ("name", "typeset"),
    [
        ("é", r"\acute{e}"),
        ("ẍ_1", r"\ddot{x}_{1}"),
        ("x̂̄", r"\bar{\hat{x}}"),
        ("p̂_1_2", r"\hat{p}_{\mathrm{1\_2}}"),
        ("varepsilon\u0302", r"\hat{\varepsilon}"),
        ("año", r"\mathrm{a\tilde{n}o}"),
        ("été_2", r"\mathrm{\acute{e}t\acute{e}}_{2}"),
        ("façade", r"\mathrm{fa\mbox{\c{c}}ade}"),
    ],
)
def test_an_accent_is_typeset_as_one(name, typeset):
    assert latex(read_statement(f"{name} > 0").statement.goal) == f"{typeset} > 0"
