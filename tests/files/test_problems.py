import json
import math
from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verify.errors import InputError
from verify.examples import DESCRIPTIONS
from verify.files.problems import parse_problem, read_problem

SAME = [
    "stimulus,prior,left,right\nrain,2/5,1,0.3\nsun,3/5,inf,-2\n",
    "My losses\n\nState;Prior (%);left;right;Notes\nrain;40;1;0,3;wet\nsun;60;∞;-2;\n",
    "weather,left,right,probability\nrain,1,30%,40%\nsun,Inf,(2),0.6\n",
    "prior,weather,left,right\n2,rain,1,0.3\n3,sun,inf,-2\n",
    ",stimulus,prior,left,right\n0,rain,.4,1,0.3\n1,sun,.6,inf,-2\n",
    ",prior,left,right\nrain,.4,1,0.3\nsun,.6,inf,-2\n",
    '{"stimuli": ["rain", "sun"], "actions": [" left", "right\\u0007"], "Prior": ["40%", 0.6],'
    ' "loss": [[1, 0.3], [Infinity, "-2"]]}',
]


@pytest.mark.parametrize("text", SAME)
def test_forms_of_one_problem(text):
    problem = parse_problem(text, "p")
    assert (problem.stimuli, problem.actions) == (("rain", "sun"), ("left", "right"))
    assert problem.prior == (Fraction(2, 5), Fraction(3, 5))
    assert problem.loss == ((1, Fraction(3, 10)), (math.inf, -2))


def test_json_numbers_are_not_rounded():
    problem = parse_problem('{"loss": [[0.1000000000000000000000000001, 1e-400]]}', "p")
    assert problem.loss == ((Fraction(1, 10) + Fraction(1, 10**28), Fraction(1, 10**400)),)


@given(st.decimals(-1000, 1000).map(str) | st.floats(-1e20, 1e20).map(repr) | st.integers(0, 10**18).map(str))
def test_no_loss_is_rounded(cell):
    for text in (f"stimulus,a,b\nx,{cell},1", f'{{"loss": [[{cell}, 1]]}}'):
        assert parse_problem(text, "p").loss == ((Fraction(cell), 1),)


@pytest.mark.parametrize("header", ["stimulus,0,1", ",0,1"])
def test_numbers_may_be_names(header):
    problem = parse_problem(f"{header}\n0,0,2\n1,3,0", "p")
    assert (problem.actions, problem.loss) == (("0", "1"), ((0, 2), (3, 0)))


def test_assumptions_are_noted():
    assert parse_problem("a,b\n0,1\n1,0", "p").notes == (
        "there is no prior column, so the prior is uniform",
        "no column names the stimuli, so 'a' is an action",
    )
    assert "sum to 5" in parse_problem(SAME[3], "p").notes[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Title\nstimulus,prior,a\nx,1,1\n\ny,1,oops", "row 5, column 'a': 'oops' is not a number"),
        ("stimulus,prior,a\nx,-1,1", "row 2, column 'prior': a weight must be finite, and not negative"),
        ("stimulus,prior,a\nx,1,-inf", "row 2, column 'a': a loss must lie within"),
        ("stimulus,prior,a\nx,1,1e400", "row 2, column 'a': a loss must lie within"),
        ("stimulus,prior,a\nx,40%,1\ny,60,2", "'60' stands among percentages"),
        ("stimulus,prior,a\nx,1,1\ny,1,2\nTotal,2,3", "row of totals"),
        ("action,x,y\nprior,1,1\na,0,1", "the prior must be a column"),
        ("stimulus,prior,,b\nx,1,1,2", "column 3 has no heading"),
        ("stimulus,prior,a,a\nx,1,1,2", "two actions are named 'a'"),
        ("stimulus,prior\nx,1", "no column of losses"),
        ("rain,1,0\nsun,0,1", "row 1 looks like data"),
        ("a,b\n0,$1\n1,$0", "row 2, column 'b'"),
        ("a,b\n$0,$1\n$1,$0", "row 2, column"),
        ("a,b\n$0,1\n$1,0", "row 2, column 'a'"),
        ('{"priro": [1], "loss": [[1]]}', "it has 'priro'"),
        ('{"loss": [[1]], "loss": [[2]]}', "'loss' is given twice"),
        ('{"loss": [[1, 2], [3, NaN]]}', "row 2, column 2"),
        ('{"loss": [[1, null]]}', "row 1, column 2"),
        ('{"loss": [[1,]]}', "line 1, column 1[34]: not valid JSON"),
        ('{"loss": [[1]], "actions": ["\\ud800"]}', "half of a character"),
        ('{"loss": ' + "[" * 30 + "]" * 30 + "}", "nested deeper"),
        ('{"loss": ' + "[" * 100_000, "nested deeper"),
    ],
    ids=lambda text: text[:20],
)
def test_a_fault_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_problem(text, "p")


VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers(-2, 5) | st.sampled_from(["1/2", "5%", "%", "inf%", ""]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=8,
)
JSON = st.fixed_dictionaries({"loss": VALUES | st.just([[0, 1]])}, optional=dict.fromkeys(["prior", "actions"], VALUES))
CELLS = st.sampled_from(["prior", "stimulus", "notes", "a", "b", "", "0", "1", "2", "5%", "inf", "-1", "1,5"])
TABLES = st.lists(st.lists(CELLS, min_size=1, max_size=4).map(";".join), max_size=4).map("\n".join)


@settings(max_examples=500)
@given(JSON.map(json.dumps) | TABLES | st.text(max_size=30))
def test_any_text_is_a_problem_or_a_clear_error(text):
    with suppress(InputError):
        assert sum(parse_problem(text, "p").prior) == 1


@pytest.mark.parametrize("name", [name for name in DESCRIPTIONS if not name.endswith(".tex")])
def test_an_example_is_listed_written_and_read(name, cli, tmp_path):
    assert name in cli("example").out
    assert cli("example", name.split(".")[0], "--out", tmp_path).code == 0
    assert (tmp_path / name).read_text() == cli("example", name).out
    assert min(read_problem(tmp_path / name).shape) >= 2


def test_an_example_never_replaces_a_users_file(cli, tmp_path):
    (tmp_path / "umbrella.csv").write_text("mine")
    assert cli("example", "umbrella", "--out", tmp_path).code == 2
    assert (tmp_path / "umbrella.csv").read_text() == "mine"
    assert "the examples are" in cli("example", "nothing").err
