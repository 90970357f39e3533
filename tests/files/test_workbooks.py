"""Workbooks are written here by openpyxl and odfpy, and read by another library."""

import math
import zipfile
from fractions import Fraction

import openpyxl
import pytest
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P

from verify import InputError, read_problem
from verify.files.datasets import read_dataset
from verify.files.runs import read_runs

WEATHER = [
    ["Losses"],
    [],
    [None, "state", "prior", 10, "go"],
    [None, "rain", 0.3, 1.125, "1/3"],
    [None, 7, 0.7, "inf", -2],
]


def save_xlsx(path, sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)


def ods_cell(value, **attributes):
    if isinstance(value, (int, float)):
        return TableCell(valuetype="float", value=value, **attributes)
    cell = TableCell(**attributes) if value is None else TableCell(valuetype="string", **attributes)
    if value is not None:
        cell.addElement(P(text=value))
    return cell


def save_ods(path, sheets, filler=None):
    """As LibreOffice does, it pads each sheet with a million repeated rows."""
    book = OpenDocumentSpreadsheet()
    for name, rows in sheets.items():
        book.spreadsheet.addElement(sheet := Table(name=name))
        for values in rows:
            sheet.addElement(row := TableRow())
            for value in values or [None]:
                row.addElement(ods_cell(value))
        sheet.addElement(row := TableRow(numberrowsrepeated=1_000_000))
        row.addElement(ods_cell(filler, numbercolumnsrepeated=1024))
    book.save(str(path))


@pytest.fixture(params=["xlsx", "ods"])
def workbook(request, tmp_path):
    def save(**sheets):
        path = tmp_path / f"book.{request.param}"
        {"xlsx": save_xlsx, "ods": save_ods}[request.param](path, sheets)
        return path

    return save


def test_a_sheet_is_read_exactly(workbook):
    problem = read_problem(workbook(Blank=[], Weather=WEATHER))
    assert (problem.stimuli, problem.actions, problem.notes) == (("rain", "7"), ("10", "go"), ())
    assert problem.prior == (Fraction(3, 10), Fraction(7, 10))
    assert problem.loss == ((Fraction(9, 8), Fraction(1, 3)), (math.inf, -2))


def test_the_sheet_is_chosen_and_named(workbook, cli):
    path = workbook(Coin=[["a", "b"], [0, 1], [1, 0]], Weather=WEATHER)
    assert "the sheet 'Coin' was read, and not 'Weather'" in read_problem(path).notes[0]
    assert "2 rows of the sheet 'Weather'" in cli("solve", path, "--sheet", "weather", "--beta", 1, "--fast").out
    assert "no sheet 'x'; the sheets are 'Coin', 'Weather'" in cli("frontier", path, "--sheet", "x").err


@pytest.mark.parametrize(("last", "cell"), [([0.7, "oops", 1], "D5"), ([0.7, None, 1], "D5"), ([0.7, 1, 1, 9], "F5")])
def test_an_error_names_the_sheet_and_the_cell(workbook, last, cell):
    with pytest.raises(InputError, match=f"sheet 'Weather', cell {cell}"):
        read_problem(workbook(Weather=[*WEATHER[:4], [None, "dry", *last]]))


def save_failed_ods(path, **attributes):
    book = OpenDocumentSpreadsheet()
    book.spreadsheet.addElement(sheet := Table(name="Weather"))
    failed = TableCell(formula="of:=1/0", **attributes)
    failed.addElement(P(text="#DIV/0!"))
    for cells in ([*map(ods_cell, "ab")], [*map(ods_cell, (0, 1))], [ods_cell(1), failed]):
        sheet.addElement(row := TableRow())
        for cell in cells:
            row.addElement(cell)
    book.save(str(path))


@pytest.mark.parametrize("stored", [{"valuetype": "float", "value": 0}, {"valuetype": "string", "stringvalue": ""}])
def test_a_failed_formula_is_not_the_value_stored_beside_it(tmp_path, stored):
    save_failed_ods(path := tmp_path / "book.ods", **stored)
    with pytest.raises(InputError, match=r"sheet 'Weather', cell B3.*#DIV/0!"):
        read_problem(path)


@pytest.mark.parametrize(("cell", "cause"), [("#DIV/0!", "the error #DIV/0!"), ("=A2*2", "never computed")])
@pytest.mark.parametrize("failing", [range(11, 12), range(12)])
def test_a_failed_formula_is_neither_a_gap_nor_a_category(tmp_path, cell, cause, failing):
    rows = [[row**2, row % 5, cell if row in failing else row % 3] for row in range(12)]
    save_xlsx(path := tmp_path / "book.xlsx", {"About": [["Read me"]], "Data": [["y", "x", "z"], *rows]})
    with pytest.raises(InputError, match=f"sheet 'Data', cell C{failing[0] + 2}.*{cause}"):
        read_dataset(path, "y")
    assert len(read_dataset(path, "y", drop=["z"]).targets) == 12


def test_a_cover_sheet_is_passed_over_and_text_keeps_its_two_readings(workbook):
    path = workbook(About=[["Read me"]], Weather=[["state", "a", "b"], ["x", "0,5", "2.500"]])
    with pytest.raises(InputError, match=r"sheet 'Weather', cell C2.* a decimal or thousands"):
        read_problem(path)


def test_runs_and_data_come_from_workbooks_too(workbook):
    runs = [["setting", "scale", "loss"], [0.1, 0, 1], [0.1, 1, 0.25]]
    path = workbook(Runs=runs, Data=[["x", "y"], *([row, row**2 / 4] for row in range(12))])
    assert read_runs(path).runs == [("0.1", 0, 1, None), ("0.1", 1, 0.25, None)]
    assert read_dataset(path, "y", sheet_name="Data").targets[:4].tolist() == [0, 0.25, 1, 2.25]


def test_a_small_file_cannot_ask_for_much_memory(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "a", 1
    book.save(tmp_path / "corner.xlsx")
    save_ods(tmp_path / "repeated.ods", {"Sheet": WEATHER}, filler=1)
    for name in ("corner.xlsx", "repeated.ods"):
        with pytest.raises(InputError, match="limit of 5,000,000 cells"):
            read_problem(tmp_path / name)
    with zipfile.ZipFile(tmp_path / "corner.xlsx", "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/padding.xml", bytes(101 * 10**6))
    with pytest.raises(InputError, match="unpacks to more than the limit of 100 MB"):
        read_problem(tmp_path / "corner.xlsx")


def test_a_damaged_workbook_is_refused(workbook):
    path = workbook(Weather=WEATHER)
    whole = path.read_bytes()
    for content in (b"", b"a,b\n1,2\n", whole[:-40], whole[:200] + bytes(len(whole) // 2) + whole[200:]):
        path.write_bytes(content)
        with pytest.raises(InputError, match="damaged"):
            read_problem(path)
