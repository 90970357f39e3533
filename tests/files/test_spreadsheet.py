import csv
import io
import math
from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verify.errors import InputError
from verify.files import spreadsheet, text
from verify.files.csv_output import csv_text
from verify.files.spreadsheet import parse_spreadsheet, read_spreadsheet

SAVED = {
    "clean": "name,x,y\nrain,0.4,1.125\nsun,0.6,-3\n",
    "semicolons": "name;x;y\r\nrain;0,4;1,125\r\nsun;0,6;-3\r\n",
    "tabs": "name\tx\ty\nrain\t0.4\t1.125\nsun\t0.6\t-3",
    "tabs and decimal commas": "name\tx\ty\nrain\t0,4\t1,125\nsun\t0,6\t-3",
    "quoted decimal commas": 'name,x,y\nrain,"0,4","1,125"\nsun,"0,6",-3',
    "byte-order mark": "\ufeffname,x,y\nrain,0.4,1.125\nsun,0.6,-3\n",
    "old line ends": "name,x,y\rrain,0.4,1.125\rsun,0.6,-3\r",
    "case and padding": " NAME , X (m) ,Y\nrain , 0.4, 1.125\nsun,0.6 ,−3\n",
    "blank rows and columns": "\n,name,x,y,,\n,,,,,\n,rain,0.4,1.125,,\n\n,sun,0.6,-3,,\n,,,,,\n",
    "title": "Weather\nname,x,y\nrain,0.4,1.125\nsun,0.6,-3\n",
    "padded title": "Weather,,\nYear,2024,\n,,\nname,x,y\nrain,0.4,1.125\nsun,0.6,-3\n",
    "title with commas": "Wind, rain, sun\n\nname,x,y\nrain,0.4,1.125\nsun,0.6,-3\n",
    "title with semicolons": "Wind; rain; sun\nname,x,y\nrain,0.4,1.125\nsun,0.6,-3\n",
    "declared delimiter": "sep=;\nname;x;y\nrain;0,4;1,125\nsun;0,6;-3\n",
    "percentages": "name,x,y\nrain,40%,112.5 %\nsun,60%,(300%)\n",
    "fractions and exponents": "name,x,y\nrain,2/5,9/8\nsun,6E-1,-3e0\n",
}


@pytest.mark.parametrize("expected", [(), ("x",)])
@pytest.mark.parametrize("form", SAVED)
def test_every_saved_form_reads_as_the_clean_file(form, expected, tmp_path):
    path = tmp_path / "table.csv"
    path.write_bytes(SAVED[form].encode())
    sheet = read_spreadsheet(path, expected)
    assert sheet.texts(sheet.column("name")) == ["rain", "sun"]
    assert sheet.numbers(sheet.column("x")) == [Fraction(2, 5), Fraction(3, 5)]
    assert sheet.numbers(sheet.column("y")) == [Fraction(9, 8), -3]
    assert list(sheet.floats(sheet.column("y"))) == [1.125, -3]


@pytest.mark.parametrize(
    ("content", "value"),
    [
        ('a,b\n"1,234.5",1', "1234.5"),
        ("a;b\n1.234,5;1", "1234.5"),
        ("a;b\n1\u202f234,5;1", "1234.5"),
        ("a;b\n1.234.567;1", "1234567"),
        ('a,b\n"1,234",0.5', "1234"),
        ("a;b\n1.234;0.5", "1.234"),
        ("a;b\n1,5E-3;1", "0.0015"),
    ],
)
def test_separators_of_thousands(content, value):
    sheet = parse_spreadsheet(content, "t.csv")
    assert sheet.number(0, 0) == Fraction(value)
    assert sheet.floats(0)[0] == float(value)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('a,b\n"1,234",1', "row 2, column 'a': '1,234' may be a decimal or thousands"),
        ("a;b\n1.234;1", "may be a decimal or thousands"),
        ("a;b\n1.234;0,5", "may be a decimal or thousands"),
        ("a,b\n1,2\n3,4\n0,5,1", "row 4: 3 cells, but the header has 2; a decimal comma"),
        ("Title\n\na,b\n1,2\n\nx,3", "row 6, column 'a': 'x' is not a number"),
        ("a,b\n,2\n1,2", "row 2, column 'a': the cell is empty"),
        ("a,b\n1_0,2", "'1_0' is not a number"),
        ("a,b\nnan,2", "'nan' is not a number"),
        ("a,b\n1e400,2", "must be finite"),
        ("a,b\n1e-999999999999,2", "past the limit"),
        ("1,2\n3,4", "row 1 looks like data"),
        ("a,,c\n1,2,3\n4,5,6", "row 2 looks like data"),
        ("a,b\n", "no rows below its header"),
        (" \n,,\n", "is empty"),
        ("a,A\n1,2", "could both be 'a'"),
        ("b,c\n1,2", "no column 'a'; its columns are 'b', 'c'"),
        ('a,b\n"1' + ",2\n" * 50_000, "quotation mark"),
    ],
    ids=lambda text: text[:20],
)
def test_what_cannot_be_read_names_its_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        sheet = parse_spreadsheet(content, "t.csv")
        sheet.floats(sheet.column("a"))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_told_how_to_save(encoding, tmp_path):
    (tmp_path / "t.csv").write_bytes("a,b\ncafé,1\n".encode(encoding))
    with pytest.raises(InputError, match="CSV UTF-8"):
        read_spreadsheet(tmp_path / "t.csv")


def test_limits(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="limit of 5,000,000 cells"):
        parse_spreadsheet("a,b\n" + "1,2\n" * spreadsheet.MAX_CELLS, "t.csv")
    with pytest.raises(InputError, match="limit of 5,000,000 cells"):
        parse_spreadsheet("a," * 5000 + "\n" + "1\n" * 5000, "t.csv", ["a"])
    with pytest.raises(InputError, match="limit of 2,000,000 rows"):
        parse_spreadsheet("a\n" + "1\n" * spreadsheet.MAX_ROWS, "t.csv")
    monkeypatch.setattr(text, "MAX_FILE_BYTES", 5)
    (tmp_path / "t.csv").write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match="larger than the limit"):
        read_spreadsheet(tmp_path / "t.csv")
    with pytest.raises(InputError, match="cannot read"):
        read_spreadsheet(tmp_path)


def test_written_labels_are_never_formulas():
    written = csv_text(["=A1", "b"], [["-log(r)", -1.5e-7], ["@x, y", None], ["+1+1", "-inf"]])
    assert list(csv.reader(io.StringIO(written))) == [
        ["'=A1", "b"],
        ["'-log(r)", "-1.5e-07"],
        ["'@x, y", ""],
        ["'+1+1", "-inf"],
    ]


PIECES = st.sampled_from([*',,;\t\n\n\r" %()./-_1230ea', "inf", "1,234", "1.234", "sep=;\n", "\u00a0", "٣"])


@settings(max_examples=400)
@given(st.lists(PIECES, max_size=30).map("".join), st.sampled_from(["", "a,b\n", "a;b\n", "a\tb\n"]))
def test_any_text_is_read_or_refused_and_floats_agree_with_exact_numbers(body, header):
    with suppress(InputError):
        sheet = parse_spreadsheet(header + body, "t.csv", ["a"])
        for column in range(len(sheet.headings)):
            floats = sheet.floats(column)
            try:
                exact = sheet.numbers(column)
            except InputError as error:
                pytest.fail(f"only the quick route accepts this: {error}")
            assert list(floats) == list(map(float, exact))


@given(
    st.lists(st.tuples(*[st.decimals(-999, 999, places=2)] * 2), min_size=1, max_size=5),
    st.sampled_from([",.", ";,", ";.", "\t,", "\t.", ",,"]),
)
def test_what_a_spreadsheet_writes_is_read_back(rows, style):
    buffer = io.StringIO()
    cells = [[str(cell).replace(".", style[1]) for cell in row] for row in rows]
    csv.writer(buffer, delimiter=style[0]).writerows([["a", "b"], *cells])
    sheet = parse_spreadsheet(buffer.getvalue(), "t.csv")
    assert list(zip(sheet.numbers(0), sheet.numbers(1), strict=True)) == [tuple(map(Fraction, row)) for row in rows]
    assert all(map(math.isfinite, sheet.floats(0)))
