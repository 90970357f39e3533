"""Which column and row is what. A table is read as it was meant, or is refused, or keeps its plain reading."""

import math
from fractions import Fraction

import pytest

from verify import InputError, read_problem
from verify.files.channels import read_channel
from verify.files.runs import read_runs

WEATHER = ((Fraction(3, 10), Fraction(7, 10)), ("a", "b"), ((0, 40), (20, 0)))


@pytest.fixture
def table(tmp_path):
    def write(text):
        (tmp_path / "t.csv").write_text(text.replace(" / ", "\n") + "\n", encoding="utf-8")
        return tmp_path / "t.csv"

    return write


def meaning(problem):
    return problem.prior, problem.actions, problem.loss


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"state,{heading},a,b / rain,0.3,0,40 / dry,0.7,20,0"
            for heading in ("prob", "Prob.", "p", "P(s)", "Pr(state)", "weight", "# prior", "Rel. frequency", "π")
        ),
        "state,a,b,weight / rain,0,40,30 / dry,20,0,70",
        "state,%,a,b / rain,30,0,40 / dry,70,20,0",
        "a,b,p,weather,id / 0,40,0.3,rain,1 / 20,0,0.7,dry,2",
        "# prior,a,b / 0.3,0,40 / 0.7,20,0",
        "id,state,prior,a,b / 1,rain,0.3,0,40 / 2,dry,0.7,20,0",
        "Lfd,state,prior,a,b / 1,rain,0.3,0,40 / 2,dry,0.7,20,0",
        "Case ID,weather,prior,a,b / 17,rain,0.3,0,40 / 5,dry,0.7,20,0",
        "id,weather,prior,a,b / W1,rain,0.3,0,40 / W2,dry,0.7,20,0",
        "#,weather,a,b,p / 0,rain,0,40,0.3 / 1,dry,20,0,0.7",
        "state,id,prior,a,b / rain,8,0.3,0,40 / dry,3,0.7,20,0",
        ",state,prior,a,b / 4,rain,0.3,0,40 / 9,dry,0.7,20,0",
        ",Unnamed: 0,state,prior,a,b / 0,0,rain,0.3,0,40 / 1,1,dry,0.7,20,0",
        "id,demand,prior,a,b / 1,100,0.3,0,40 / 2,200,0.7,20,0",
        "prior,demand,a,b / 0.3,100,0,40 / 0.7,200,20,0",
        "demand,a,b,prior / 100,0,40,0.3 / 200,20,0,0.7",
        '"prior","a","b" / "rain",0.3,0,40 / "dry",0.7,20,0',
        '"state"\t"prior"\t"a"\t"b" / "1"\t"rain"\t0.3\t0\t40 / "2"\t"dry"\t0.7\t20\t0',
        '"prior" "a" "b" / "light rain" 0.3 0 40 / "dry" 0.7 20 0',
        "prior;a;b / rain;0,3;0;40 / dry;0,7;20;0",
        '{"states": ["rain", "dry"], "actions": ["a", "b"], "probabilities": [0.3, 0.7], "losses": [[0, 40], [20, 0]]}',
    ],
)
def test_a_table_is_read_as_it_was_meant(table, text):
    assert meaning(read_problem(table(text))) == WEATHER


@pytest.mark.parametrize(
    ("text", "named", "options"),
    [
        ("state,kans,a,b / rain,0.3,0,40 / dry,0.7,20,0", "column 'kans'", {"prior": "kans"}),
        ("state,a,b,kans / rain,0,40,30% / dry,20,0,70%", "column 'kans'", {"prior": "KANS"}),
        ("state,count,a,b / rain,3,0,40 / dry,7,20,0", "column 'count'", {"prior": "count"}),
        ("state,prior,a,b,Total / rain,0.3,0,40,40 / dry,0.7,20,0,20", "column 'Total'", {"drop": "Total"}),
        ("state,prior,a,b,Average / rain,0.3,0,40,20 / dry,0.7,20,0,10", "column 'Average'", {"drop": ["average"]}),
        ("state,prior,a,b,max / rain,0.3,0,40,40 / dry,0.7,20,0,20", "column 'max'", {"drop": ["max"]}),
        ("state,mm,prior,a,b / rain,12,0.3,0,40 / dry,0,0.7,20,0", "column 'mm'", {"drop": ["mm"]}),
        ("state,prior,demand,a,b / rain,0.3,5,0,40 / dry,0.7,9,20,0", "column 'demand'", {"drop": ["demand"]}),
        ("state,prior,weight,a,b / rain,3,0.3,0,40 / dry,7,0.7,20,0", "column 'weight'", {"drop": ["weight"]}),
        ("prior,units,a,b / 0.3,5,0,40 / 0.7,9,20,0", "column 'units'", {"stimuli": "units"}),
        *(
            (f"state,prior,a,b / rain,0.3,0,40 / dry,0.7,20,0 / {last}", "row 4", {"drop_rows": [4]})
            for last in ("Yhteensä,1,20,40", ",1,14,12", "risk,100%,14,12", "x,1,10,20", "E[loss],,14,12", ",1,,")
        ),
        ("state,prior,a,b / rain,3,0,40 / dry,7,20,0 / x,10,14,12", "row 4", {"drop_rows": [4]}),
        ("prior,a,b / 0.3,0,40 / 0.7,20,0 / 1,20,40", "row 4", {"drop_rows": [4]}),
        ("state,prior,a,b / Total,1,20,40 / rain,0.3,0,40 / dry,0.7,20,0", "row 2", {"drop_rows": [2]}),
        ("state,prior,a,b / rain,.3,0,40 / dry,.7,20,0 / x,1,20,40 / y,.5,10,20", "row 4", {"drop_rows": [4, 5]}),
        ("state,k,a,b / rain,.3,0,40 / dry,.7,20,0 / x,1,14,12", "column 'k'", {"prior": "k", "drop_rows": [4]}),
    ],
)
def test_a_doubtful_part_is_named_and_an_option_settles_it(table, text, named, options):
    with pytest.raises(InputError, match=named):
        read_problem(table(text))
    assert meaning(read_problem(table(text), **options)) == WEATHER


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("state,a,b / x,0,4 / y,2,0 / Gesamt,2,4", "row 4"),
        ("state,a,b / x,0,4 / y,2,0 / ,1,2", "row 4"),
        ("state,a,b / x,1,4 / y,2,0 / z,2,3 / w,5,7", "row 5"),
        ("state,a,b / x,1,4 / y,2,0 / z,2,3 / w,1.67,2.33", "row 5"),
        ("state,stay,go,kaikki / x,1,4,5 / y,2,1,3 / z,2,4,6", "column 'kaikki'"),
        ("state,k,a,b / x,0.33,0,9 / y,0.33,9,0 / z,0.33,5,7", "column 'k'"),
        ("units,small,large / 10,0,50 / 20,30,20 / 30,90,0", "column 'units'"),
        ("state,prior,a,b / rain,0,3,0,4 / dry,0,7,2,0", "a decimal comma"),
        ("weather,prior,a,b / rain,0,3,1,4 / dry,0,7,2,5", "a decimal comma"),
        ("state,a,b / x,1,2,3 / y,4,5,6", "4 cells, but the header has 3"),
        ("state,p,a,b / x,n/a,0,1 / y,0.7,1,0", "row 2, column 'p'"),
        ("x,0,1 / y,1,0", "row 1 looks like data"),
        ('{"states": ["x"], "stimuli": ["y"], "loss": [[1]]}', "mean the same"),
    ],
)
def test_what_is_hardly_chance_is_refused(table, text, named):
    with pytest.raises(InputError, match=named):
        read_problem(table(text))


@pytest.mark.parametrize(
    ("text", "shape", "note"),
    [
        ("state,a,b / x,0,1 / y,1,0", (2, 2), "uniform"),
        ("state,p,q / x,0,1 / y,1,0", (2, 2), "uniform"),
        ("a,b,state / 0,1,x / 1,0,y", (2, 2), "uniform"),
        ("state,a,b / cold,0,4 / hot,4,0 / mild,2,2", (3, 2), "row 4 holds the means"),
        ("state,prior,a,b / cold,.25,0,4 / hot,.25,4,0 / mild,.5,2,2", (3, 2), "row 4 holds the means"),
        ("state,a,b / x,0,1 / y,1,0 / z,1,1", (3, 2), "row 4 holds the sums"),
        ("state,a,b / good,0,4 / poor,4,0 / average,1,2", (3, 2), "uniform"),
        ("state,a,b,abstain / x,0,1,0.5 / y,1,0,0.5", (2, 3), "'abstain' sums to 1"),
        ("state,a,b,c / x,0.3,0.2,0.9 / y,0.7,0.4,0.2", (2, 3), "'a' sums to 1"),
        ("state,a,b / x,0.3,1 / y,0.7,0", (2, 2), "'a' sums to 1"),
        ("a,state,b / 0,x,1 / 1,y,0", (2, 2), "'a' stands apart"),
        ("state,p,b / x,-1,1 / y,1,0", (2, 2), "'p' is headed like a prior"),
        ("no,yes / 0,1 / 1,0", (2, 2), "'no' is an action"),
        ("a,b,c / 0,1,2 / 1,0,1 / 2,1,0", (3, 3), "'a' is an action"),
        ("low,mid,high / 0,1,2 / 1,0,1 / 2,1,0", (3, 3), "'low' is an action"),
        ("prior,umbrella,sunhat,raincoat / 0.3,0,4,0.8 / 0.7,2,0,0.7", (2, 3), "'umbrella' is an action"),
        ("state,a,prior,b / x,0,1,1 / y,1,1,0", (2, 2), "'a' stands apart"),
    ],
)
def test_what_may_be_chance_is_read_plainly_with_a_note(table, text, shape, note):
    problem = read_problem(table(text))
    assert problem.shape == shape
    assert note in " ".join(problem.notes)


@pytest.mark.parametrize("names", [("-1", "1"), ("low", "high")])
def test_a_header_may_be_a_grid_of_numbers(table, names):
    problem = read_problem(table("x,-1,0,1 / {},0,1,4 / {},4,1,0".format(*names)))
    assert (problem.stimuli, problem.actions, problem.loss) == (names, ("-1", "0", "1"), ((0, 1, 4), (4, 1, 0)))


def test_a_short_header_without_a_known_name(table):
    problem = read_problem(table("a,b / x,0,1 / y,2,0"))
    assert (problem.stimuli, problem.actions, problem.loss) == (("x", "y"), ("a", "b"), ((0, 1), (2, 0)))


def test_the_users_word_comes_first(table):
    path = table("state,p,partial,total / x,0.3,1,2 / total,0.7,3,4")
    problem = read_problem(path, actions=["p", "total"], keep_rows=True)
    assert (problem.stimuli, problem.actions) == (("x", "total"), ("p", "partial", "total"))
    for options, cause in [
        ({"prior": "p", "drop": ["p"]}, "two parts"),
        ({"prior": "q"}, "no column 'q'"),
        ({"drop_rows": [1]}, "no row 1"),
        ({"drop_rows": [2, 3]}, "every row"),
        ({"sheet": "x"}, "has no sheets"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_problem(path, **options)


def test_each_command_takes_the_flags_and_says_how_it_read(cli, table, tmp_path):
    path = table("id,w,k,a,b,Total / 1,rain,0.3,0,40,40 / 2,dry,0.7,20,0,20 / ,all,1,20,40,60")
    flags = [path, "--stimuli", "w", "--prior", "k", "--action", "a", "--drop", "Total", "--drop-row", 4]
    said = "2 rows; names in 'w'; prior in 'k'; actions 'a', 'b'; ignored 'Total', 'id'"
    solved = cli("solve", *flags, "--beta", "0.1", "--json").json
    # Two actions: the best weight m of the first has a closed form.
    u, v = math.exp(-4), math.exp(-2)
    m = (0.3 - u * 0.7 * (1 - v) / (1 - u)) / (1 - v)
    assert float(solved["free_energy"]["value"]) == pytest.approx(
        -10 * (0.3 * math.log(m + (1 - m) * u) + 0.7 * math.log(m * v + 1 - m))
    )
    assert solved["read_as"] == said
    assert said in cli("solve", *flags, "--beta", 1).out
    assert said in cli("frontier", *flags, "--points", 3, "--no-transitions").out
    assert said in cli("plot", "hedge", *flags, "--beta", 1, "--out", tmp_path / "h.svg").out


@pytest.mark.parametrize(
    "text", ["low,high,sent\n1,0,off\n0.25,0.75,on", "sent,low,high,Remarks\noff,1,0,checked\non,0.25,0.75,"]
)
def test_a_channel_may_have_its_names_last_or_a_column_of_remarks(tmp_path, text):
    (path := tmp_path / "channel.csv").write_text(text)
    channel = read_channel(path)
    assert (channel.inputs, channel.outputs) == (("off", "on"), ("low", "high"))
    assert [list(row) for row in channel.rows] == [[1, 0], [0.25, 0.75]]


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (read_channel, "sent,low,high\noff,1,0\non,0,1\nTotal,1,1"),
        (read_runs, "setting,scale,loss\nweak,0,2\nweak,1,1\nTotal,1,3"),
    ],
)
def test_a_row_of_totals_is_no_input_and_no_run(tmp_path, read, text):
    (path := tmp_path / "table.csv").write_text(text)
    with pytest.raises(InputError, match=r"row 4.*row of totals"):
        read(path)
