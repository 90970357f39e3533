"""The commands and the pytest plugin, on a paper."""

from fractions import Fraction
from pathlib import Path

import pytest

NOTE = r"""\documentclass{article}
% verify: x > 0
\begin{align} x^2 + x &> x \label{eq:a/b} \\
  &> 1 \end{align}
\[ y = 1 \]
% verify: expect refuted
\[ 0 \le x^2 \le 1 \]
"""
UNREADABLE = "% verify:\n\\[ 1/2x \\le 1 \\]\n"


@pytest.fixture(autouse=True)
def note(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("note.tex").write_text(NOTE)


def test_the_planted_error_is_found_by_line(cli):
    cli("example", "paper", "--out", ".")
    before = Path("paper.tex").read_text()
    run = cli("check", "paper.tex", "--jobs", 1, "--json")
    (missed,) = (claim for claim in run.json["claims"] if not claim["ok"])
    assert (run.code, missed["verdict"], missed["label"]) == (1, "refuted", "eq:rare")
    assert "eq:rare" in before.splitlines()[missed["line"] - 1]
    p = Fraction(missed["witness"]["p"])
    assert p * (1 - p) > min(p, 1 - p) / 2
    assert Path("paper.tex").read_text() == before


def test_each_link_is_a_claim_in_any_worker(cli):
    found = cli("check", "note.tex", "--jobs", 2, "--json", "--certificates", "proofs").json
    assert [(it["line"], it["label"], it["verdict"], it["ok"]) for it in found["claims"]] == [
        (3, "eq:a/b", "proved", True),
        (4, None, "refuted", False),
        (7, None, "proved", False),
        (7, None, "refuted", True),
    ]
    assert (found["skipped"], found["errors"], len(list(Path("proofs").iterdir()))) == ([5], [], 4)


def test_an_unreadable_display_hides_no_verdict(cli):
    Path("note.tex").write_text(NOTE + UNREADABLE + "% verify: x > 1; x < 0\n\\[ x < 1 \\]")
    run = cli("check", "note.tex", "--jobs", 1)
    assert run.code == 2
    assert "note.tex:4: refuted: x > 1" in run.out
    assert "note.tex:9:5: this has two readings" in run.err
    assert "note.tex:11: the domain is empty" in run.err
    assert "two readings" in cli("show", "note.tex:9").err
    assert cli("tables", "note.tex").code == 2


def test_a_paper_with_no_comment_does_not_pass(cli):
    Path("note.tex").write_text(r"\[ 1 < 0 \]")
    run = cli("check", "note.tex")
    assert (run.code, "marks no display" in run.err) == (2, True)


@pytest.mark.parametrize("selectors", [["note.tex", "eq:a/b"], ["note.tex:3"], ["./note.tex:3"]])
def test_show(cli, selectors):
    assert cli("show", *selectors, "--json").json["statement"] == "x^2 + x > x"


def test_tables_and_report(cli):
    assert cli("tables", "note.tex", "--jobs", 1, "--out", "tables").code == 1
    assert "note.tex:4" in Path("tables/ledger.md").read_text()
    assert cli("report", "note.tex", "eq:a/b", "--jobs", 1, "--out", "page.html").code == 0
    assert "note.tex:3" in Path("page.html").read_text()


def test_pytest_collects_a_marked_paper(pytester):
    pytester.makefile(".tex", note=NOTE + UNREADABLE, plain=r"\documentclass{article}", part=UNREADABLE)
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(passed=2, failed=3)
    result.stdout.fnmatch_lines(["*note.tex:9:5: this has two readings*"])
