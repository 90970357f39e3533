"""Reading a paper: comments, lines and labels, macros, inputs, and the limits."""

import shutil
import subprocess
from pathlib import Path

import pytest

from verify.errors import InputError
from verify.examples import example_text
from verify.files.papers import read_paper


@pytest.fixture
def paper(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(text, **inputs):
        for name, content in {"paper": text, **inputs}.items():
            Path(f"{name}.tex").write_bytes(content.encode())
        return read_paper(Path("paper.tex"))

    return read


def statements(found):
    return [link.error or link.translation.statement for link in found.links]


def marked(*formulas):
    return "".join(f"% verify:\n\\[ {formula} \\]\n" for formula in formulas)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_the_example_has_its_lines_and_labels(paper, ending):
    text = example_text("paper")
    found = paper("\ufeff" + text.replace("\n", ending))

    def line(part):
        return text.count("\n", 0, text.index(part)) + 1

    assert [(link.place.line, link.label, link.expected, link.error) for link in found.links] == [
        (line(r"\le x - 1"), "eq:tangent", None, None),
        (line(r"\ge 2(p-q)"), "eq:pinsker", None, None),
        (line(r"\ge 0."), None, None, None),
        (line(r"= \tfrac14"), "eq:variance", None, None),
        (line(r"\le \half"), "eq:rare", None, None),
        (line(r"\le \frac"), "eq:pearson", None, None),
        (line(r"e^x \ge"), None, "refuted", None),
    ]
    assert [place.line for place in found.skipped] == [line(r"= p\log")]
    assert [link.translation.where for link in found.links[::4]] == [("x > 0",), ("0 < p < 1",)]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")
@pytest.mark.parametrize("name", ["paper", "displays"])
def test_the_papers_compile(tmp_path, name):
    displays = Path(__file__).parents[1] / "notation" / "latex_in" / "displays.ltx"
    (tmp_path / "it.tex").write_text(example_text(name) if name == "paper" else displays.read_text("utf-8"), "utf-8")
    run = subprocess.run(
        ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "it"], cwd=tmp_path, capture_output=True
    )
    assert run.returncode == 0, run.stdout[-1000:]


def test_one_label_serves_a_whole_equation_and_a_continued_row(paper):
    found = paper(
        "% verify:\n\\begin{equation}\\label{one}\\begin{split} a &< b \\\\\n &< c \\end{split}\\end{equation}\n"
        "% verify:\n\\begin{align} a &< b \\nonumber\\\\\n &+ 1 \\label{two} \\\\\n &< c \\end{align}"
    )
    assert [(link.place.line, link.label) for link in found.links] == [(2, "one"), (3, "one"), (5, "two"), (7, None)]


def test_standing_items_hold_from_their_line_and_where_their_letters_occur(paper):
    found = paper(
        marked("a > 0")
        + "% verify all: a < b; b < 1; I(X;Y) = 0; define f(t) = t + c; c > 2\n"
        + marked("a > 0", "t > 0", "f(1) > 0")
        + "% verify: define f(t) = t\n\\[ f(1) > 0 \\]"
    )
    assert [(link.translation.where, link.translation.define) for link in found.links] == [
        ((), ()),
        (("a < b", "b < 1"), ()),
        ((), ()),
        (("c > 2",), ("f(t) = t + c",)),
        ((), ("f(t) = t",)),
    ]


def test_comments_add_up_and_may_be_typed_loosely(paper):
    found = paper("%%Verify : $x > 0$;\n% a remark\n%verify: Expect Proved % why\n\nso that\n$$x \\ge 0$$")
    assert [(link.translation.where, link.expected) for link in found.links] == [(("x > 0",), "proved")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("% verify:\nSo $x > 0$.\n\n\\[ y > 0 \\]", "paper.tex:1:1: no display follows"),
        ("\\[ y > 0 \\]\n% verify: y > 1", "paper.tex:2:1: no display follows"),
        ("\\[\n% verify: y > 1\ny > 0 \\]", "paper.tex:2:1: put this comment above"),
        ("% verify: expect true\n\\[ y > 0 \\]", "expect takes one of"),
        ("% verify: define\n\\[ y > 0 \\]", "write a definition as"),
        ("% verify: y positive\n\\[ y > 0 \\]", "paper.tex:1:11: a statement compares"),
        (marked(""), "there is no statement"),
        ("\\def\\a{\\a}" + marked("\\a > 0"), "paper.tex:2:4: the macro \\a never ends"),
        ("\\def\\a#1{\\a{#1#1}}" + marked("\\a x > 0"), "the macro \\a never ends"),
        ("\\def\\a#1.{#1}" + marked("\\a x. > 0"), "only TeX can follow"),
        ("\\def\\a{1}\\ifx\\b\\c\\def\\a{2}\\fi" + marked("\\a > 0"), "defined again under a condition"),
        (marked("(" * 500 + "x" + ")" * 500 + " > 0"), "nested at most"),
        (marked("\\log" * 3000 + " x > 0"), "nested too deeply"),
        (marked("x + " * 5000 + "x > 0"), "at most 10,000 signs"),
    ],
    ids=lambda it: it[:30],
)
def test_a_display_that_cannot_be_read_hides_no_other(paper, text, cause):
    error, *others = statements(paper(text + "\n\nText.\n" + marked("1 < 2")))
    assert cause in error
    assert others == ["1 < 2"]


def test_macros_are_those_in_force(paper):
    found = paper(
        "\\newcommand{\\c}{1}\\providecommand{\\c}{9}\\let\\oldlog\\log\\renewcommand{\\log}{\\oldlog_2}\n"
        + marked("\\c < \\log x")
        + "\\begin{proof}\\renewcommand{\\c}{2}\n"
        + marked("\\c < x")
        + "\\end{proof}{\\def\\c{3}}\n"
        + marked("\\c < x")
    )
    assert statements(found) == ["1 < log2(x)", "2 < x", "1 < x"]


def test_what_is_not_typeset_is_not_read(paper):
    hidden = marked("1 < 0")
    found = paper(
        f"\\begin{{verbatim}}\n{hidden}\\end{{verbatim}} \\verb|$$| \\url{{a%20b}} 5\\% $a$$b$ a\\\\[2pt]\n"
        f"\\iffalse\n{hidden}\\fi\n% \\[ 1 < 0 \\]\n{marked('0 < 1')}\\end{{document}}\n{hidden}"
    )
    assert (statements(found), found.skipped, found.links[0].place.line) == (["0 < 1"], (), 11)


def test_inputs_bring_macros_and_displays(paper):
    found = paper("\\input macros\n\\include{part}\n" + marked("\\c < 3"), macros="\\def\\c{2}", part=marked("1 < \\c"))
    assert [str(link.place) for link in found.links] == ["part.tex:2", "paper.tex:4"]
    assert statements(found) == ["1 < 2", "2 < 3"]


@pytest.mark.parametrize(
    ("text", "inputs", "cause"),
    [
        ("\\input{a}", {"a": "\n\\input{paper}"}, "a.tex:2:1: .* cycle"),
        ("\\input{../other}", {}, "outside the paper's folder"),
        ("\\input{absent}", {}, "there is no file absent"),
        ("\\input{a}" * 40, {"a": "\\input{b}" * 40, "b": ""}, "1,000 files at most"),
        ("x" * 3_000_001, {}, "limit of 3 MB"),
        ("\\def\\a{\\a\\[}\\a", {}, "never ends"),
        ("\n\\begin{align} x", {}, "paper.tex:2:1: this display never ends"),
    ],
    ids=lambda it: str(it)[:30],
)
def test_faults_of_the_whole_file(paper, text, inputs, cause):
    with pytest.raises(InputError, match=cause):
        paper(text, **inputs)


@pytest.mark.parametrize(
    ("preamble", "value"),
    [
        (r"\begingroup\def\c{2}\endgroup", "1"),
        (r"{\global\def\c{2}}", "2"),
        (r"{\def\c{3}{\gdef\c{2}}}", "2"),
        (r"\expandafter\def\csname c\endcsname{2}", "2"),
        (r"\newcommand{\set}[1]{\renewcommand{\c}{#1}}", "1"),
        (r"\newcommand{\set}[1]{\renewcommand{\c}{#1}}\def\reset{\set2}\reset", None),
        (r"\AtBeginDocument{\renewcommand{\c}{2}}", None),
        (r"\ifthenelse{\boolean{draft}}{}{\renewcommand{\c}{2}}", None),
        (r"\ifx ab \iffalse \else \fi \def\c{2}\fi", None),
    ],
)
def test_a_macro_has_the_meaning_that_tex_gives_it_or_none(paper, preamble, value):
    (link,) = paper("\\def\\c{1}" + preamble + "\n" + marked(r"x < \c")).links
    assert (link.translation and link.translation.statement) == (value and f"x < {value}")


def test_a_fraction_takes_a_macro_whole_and_a_script_does_not(paper):
    found = paper("\\def\\m{n+1}\n" + marked(r"\frac1\m < \binom\m 2", r"\frac{1}\m < x^\m"))
    assert statements(found) == ["1/(n + 1) < binomial(n + 1, 2)", "1/(n + 1) < x^n + 1"]


def test_standing_items_reach_a_base_and_a_function(paper):
    standing = "% verify all: b > 1; y > \\log 2; define \\mathrm{kl}(p,q) = p - q\n"
    base, function = (it.translation for it in paper(standing + marked(r"\log_b 2 > 0", r"\mathrm{kl}(0,1) > 0")).links)
    assert (base.where, function.define) == (("b > 1",), ("kl(p, q) = p - q",))


def test_providing_a_command_of_latex_changes_nothing(paper):
    provided = r"\providecommand{\log}{\exp}\providecommand{\binom}[2]{#1}\providecommand{\half}{0.5}" + "\n"
    kept, doubtful = statements(paper(provided + marked(r"\log x \le \half", r"\binom{n}{k} = n")))
    assert kept == "log(x) <= 0.5"
    assert "may exist" in doubtful


@pytest.mark.parametrize(("name", "cause"), [("a_n", "does not reach"), ("y'", "no tie")])
def test_a_name_that_looks_tied_to_a_standing_definition_is_refused(paper, name, cause):
    (found,) = statements(paper("% verify all: define a_k = 1/k; define y = x^2\n" + marked(rf"{name} \le 1")))
    assert cause in found
