"""The manual's examples run, and print what the manual says that they print.

Each page runs in an empty directory. A block with `title="name"` is saved as that file. Python blocks share one
namespace. In a console block, the lines under each command must appear in its output, with `...` for any text; a
command ending in `# exit 1` must exit so, and one ending in `# slow` is skipped.
"""

import doctest
import re
import shlex
import subprocess
import sys
import types
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def squeezed(text):
    return " ".join(text.split())


def run_console(block, cli):
    for entry in re.split(r"^\$ ", block.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
        command, *shown = entry.splitlines()
        if command.endswith("# slow"):
            continue
        program, *arguments = shlex.split(command, comments=True)
        if program == "verify":
            run = cli(*arguments)
            code, output = run.code, run.out + run.err
        else:
            prefix = {"pytest": ["-m", "pytest"], "python": []}[program]
            run = subprocess.run([sys.executable, *prefix, *arguments], capture_output=True, text=True)
            code, output = run.returncode, run.stdout + run.stderr
        assert code == int((re.search(r"# exit (\d)$", command) or [0, 0])[1]), f"{command}\n{output}"
        for line in shown:
            pattern = ".*".join(re.escape(squeezed(part)) for part in line.split("..."))
            assert re.search(pattern, squeezed(output)), f"{command} did not print {line!r}:\n{output}"


def run_python(block, namespace):
    if ">>>" not in block:
        exec(block, namespace)
        return
    test = doctest.DocTestParser().get_doctest(block, namespace, "example", None, 0)
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    report = []
    assert runner.run(test, out=report.append, clear_globs=False).failed == 0, "".join(report)
    namespace.update(test.globs)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, cli, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setitem(sys.modules, "manual", module := types.ModuleType("manual"))
    for token in MarkdownIt().parse(page.read_text(encoding="utf-8")):
        if token.type != "fence":
            continue
        if title := re.search(r'title="(.+)"', token.info):
            Path(title[1]).write_text(token.content, encoding="utf-8")
        elif token.info == "python":
            run_python(token.content, vars(module))
            capsys.readouterr()
        elif token.info == "console":
            run_console(token.content, cli)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", re.sub(r"`[^`]*`", "", page.read_text(encoding="utf-8")))
    assert [target for target in targets if not (page.parent / target).exists()] == []
