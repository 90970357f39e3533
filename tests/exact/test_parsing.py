from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verify.errors import InputError
from verify.exact.functions import number, substitute
from verify.exact.parsing import parse_expression, parse_statement
from verify.exact.printing import latex, symbol_latex, text


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("0.1 + 0.2", Fraction(3, 10)),
        ("2^3^2", 512),
        ("-2^2", -4),
        ("2**-1", Fraction(1, 2)),
        ("1 - 2 - 3", -4),
        ("12/3/2", 2),
        ("sqrt(9/4) + abs(-1) + ln(1)", Fraction(5, 2)),
        ("max(1, 2, 3) · min(4, 5)", 12),
        ("007", 7),
        ("2(4-1)|-2|", 12),
        ("3²*2³ - 2e1", 52),
        ("+".join(["1"] * 900), 900),
    ],
)
def test_values(typed, value):
    assert parse_expression(typed).exact == value


def test_names_that_sympy_or_python_would_take_are_plain_variables():
    names = ["beta", "gamma", "lambda", "I", "S", "E", "if", "True", "β", "w0"]
    assert parse_statement(" + ".join(names) + " <= 1").variables() == names


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("__import__('os').getcwd()", "not allowed"),
        ("r.real", "not allowed"),
        ("eval(r)", "not a function"),
        ("1/2r", "ambiguous"),
        ("r²3", "operator is missing"),
        ("r²³", "write this power"),
        ("r² ^ 3", "write this power"),
        ("sin(r)", "not in a formula"),
        ("(r-1", "brackets"),
        ("0,5*r", "decimals take a point"),
        ("exp(r, 2)", "one argument"),
        ("1/0", "division by zero"),
        ("9^9^9^9", "limit"),
        ("exp(exp(exp(10)))", "limit"),
        ("1e-999999999999", "limit"),
        ("(" * 4000 + "r" + ")" * 4000, "nested"),
        ("-" * 5000 + "r", "nested"),
        ("r^" * 3000 + "r", "nested"),
        ("r+" * 6000 + "r", "characters"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals_name_their_cause(typed, cause):
    with pytest.raises(InputError, match=cause):
        parse_expression(typed)


TOKENS = [*"xy019.e+-*/^(),<>= ", "log(", "sqrt(", "exp(", "min(", "abs(", "pi", "inf", "<=", "==", "lambda", "9^9"]


@settings(max_examples=1500)
@given(st.one_of(st.text(max_size=30), st.lists(st.sampled_from(TOKENS), max_size=14).map("".join)))
def test_any_text_gives_a_result_or_a_clear_error(typed):
    for parse in (parse_expression, parse_statement):
        try:
            assert latex(parse(typed)).isascii()
        except InputError as error:
            assert 0 < len(str(error)) < 700


EXPRESSIONS = st.recursive(
    st.sampled_from(["x", "2", "3/7", "-1", "1e-12"]),
    lambda inner: (
        st.builds("({}){}({})".format, inner, st.sampled_from("+-*/"), inner)
        | st.builds("-({})".format, inner)
        | st.builds("({})^({})".format, inner, st.sampled_from(["2", "-1"]))
    ),
    max_leaves=8,
)


@settings(max_examples=300)
@given(EXPRESSIONS)
def test_a_printed_term_reads_back_as_the_same_function(typed):
    try:
        term = parse_expression(typed)
        value = substitute(term, {"x": number("5/11")}).exact
    except InputError:
        return
    assert substitute(parse_expression(text(term)), {"x": number("5/11")}).exact == value


@pytest.mark.parametrize(
    ("name", "typeset"),
    [
        ("ξ", r"\xi"),
        ("Sigma_2", r"\Sigma_{2}"),
        ("I(S;F)", r"\mathrm{I(S;F)}"),
        ("D(W‖q)", r"\mathrm{D(W{\|}q)}"),
        ("\\input$", r"\mathrm{{(U+005C)}input\$}"),
    ],
)
def test_a_name_is_typeset_whole_and_inert(name, typeset):
    assert symbol_latex(name) == typeset


@pytest.mark.parametrize(
    ("typed", "printed"), [("0<p<=1", "0 < p ≤ 1"), ("0<p>q", "0 < p and p > q"), ("a!=b!=c", "a ≠ b and b ≠ c")]
)
def test_only_a_chain_that_points_one_way_is_printed_as_one(typed, printed):
    assert text(parse_statement(typed)) == printed
