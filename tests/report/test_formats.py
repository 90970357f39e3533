import itertools
import json
import shutil
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from verify.report import formats
from verify.report.table import Math, Table

HOSTILE = r"100% <script>x</script> & $5 | \input{/nothing} _a_ *b* [c](d) #1 ^~ `e` β² ≤ q̄ 漢"
TABLE = Table("sample", "A & B", HOSTILE, ["[name]", "value"], [[HOSTILE, (Math("|x|", "|x|"), "line")], ["[1]", ""]])
COMMITTED = Path(__file__).parents[2] / "tables"

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def compiled(folder):
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "all.tex"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-2000:]
    return run.stdout


def test_markdown_keeps_text_as_text():
    tokens = MarkdownIt("commonmark").enable("table").parse(formats.markdown(TABLE))
    cells = [after for before, after in itertools.pairwise(tokens) if before.type == "td_open"]
    assert len(cells) == 4
    assert [(child.type, child.content) for child in cells[0].children] == [("text", HOSTILE)]


def test_json_has_the_plain_text():
    assert json.loads(formats.as_json(TABLE))["rows"][0] == {"[name]": HOSTILE, "value": "|x|\nline"}


@needs_latex
def test_latex_keeps_text_as_text(tmp_path):
    (tmp_path / "all.tex").write_text(formats.latex_document([TABLE]), encoding="ascii")
    (tmp_path / "sample.tex").write_text(formats.latex(TABLE), encoding="ascii")
    assert "Missing character" not in compiled(tmp_path)


def test_latex_has_the_accents_of_names():
    assert formats.latex_text("Erdős Rényi Csisza\u0301r Łoś Čech") == r"Erd\H{o}s R\'enyi Csisz\'ar \L{}o\'s \v{C}ech"


@needs_latex
def test_european_and_vietnamese_names_compile(tmp_path):
    names = "Erdős Gauß Ångström Łukasiewicz Wałęsa Ștefan Doğan Işık Martínez Þórður Đorđe Nguyễn Việt Bjørn Żółć"
    table = Table("sample", names, names, ["name"], [[names]])
    (tmp_path / "all.tex").write_text(formats.latex_document([table]), encoding="ascii")
    (tmp_path / "sample.tex").write_text(formats.latex(table), encoding="ascii")
    assert "Missing character" not in compiled(tmp_path) and "(U+" not in formats.latex(table)


@needs_latex
def test_the_committed_tables_compile_with_every_character_known(tmp_path):
    shutil.copytree(COMMITTED, tmp_path, dirs_exist_ok=True)
    compiled(tmp_path)
    assert [path.name for path in tmp_path.glob("*.tex") if "(U+" in path.read_text()] == []
