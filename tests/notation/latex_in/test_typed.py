"""LaTeX that is typed as a statement or a generator."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import verify
from verify.errors import InputError
from verify.notation import read_statement


def read(*arguments, **options):
    statement = read_statement(*arguments, **options).statement
    return statement.goal, statement.hypotheses


def test_one_backslash_makes_all_of_it_latex():
    assert read("xy <= e^x", [r"x \ge 0", "y != 1, y < 2"]) == read("x*y <= exp(x)", ["x >= 0", "y != 1", "y < 2"])
    assert read("g(x) > xy", define=r"g(t) = \sqrt t") == read("g(x) > x*y", define="g(t) = sqrt(t)")


@pytest.mark.parametrize("wrapped", ["%s", "$%s$", "$$ %s $$", r"\[ %s \]"])
def test_a_chain_is_one_statement(wrapped):
    assert read(wrapped % r"1 - 1/x \le \ln x \le x - 1", "x>0") == read("1 - 1/x <= log(x) <= x - 1", "x > 0")


def test_the_unit_applies():
    assert read(r"H(X) \le 1", unit="bits") == read("H(X) <= 1", unit="bits") != read("H(X) <= 1")


def test_e_as_a_variable_is_told():
    assert "e is read as a variable" in read_statement(r"\ln x \ge 1", r"x \ge e").notes[0]
    assert read(r"\ln x \ge 1", r"x \ge \mathrm e") == read("log(x) >= 1", "x >= exp(1)")


def test_a_cube_root_is_told_to_be_a_power():
    assert "no value at a negative x" in read_statement(r"\sqrt[3]{x^3} = x").notes[0]


def test_an_error_gives_the_place_and_both_readings():
    with pytest.raises(InputError) as error:
        read_statement(r"a/bc \le 1")
    assert str(error.value) == (
        r"cannot read 'a/bc \le 1' at character 2: this has two readings, a/(b*c) and a/b*c; add brackets"
    )


def test_a_typed_generator():
    assert verify.generator(r"r\ln r - r + 1").name == "r*log(r) - r + 1"
    assert verify.generator(r"\tfrac12 (\sqrt r - 1)^2").name == "1/2*(sqrt(r) - 1)^2"


PIECES = r"""x p_i e H D I h 1 2 . , ; + - / ! ^ _ ' { } ( ) [ ] | \| = \le & \\ \quad \, \frac \sqrt \log \sum \sum_i
\sum_{k=1}^n \left \right
\hat \mathrm \text \in \to \forall \max \over \rm \label \mathbb{R} \begin \not KL renyi size"""


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES.split()), max_size=7), st.sampled_from([r"%s \le 1", r"\pi < %s", r"\, %s"]))
def test_nothing_but_an_input_error_is_raised(pieces, frame):
    with contextlib.suppress(InputError):
        assert read_statement(frame % " ".join(pieces), "vector(p)").statement.goal.sort == "f"
