"""Every display of displays.ltx is read as the comments under it say."""

import re
from functools import cache
from pathlib import Path

import pytest

from verify.files.papers import read_paper
from verify.generators.trees import generator_trees
from verify.notation import read_statement, text
from verify.notation.reading import read_translation

PAPER = Path(__file__).with_name("displays.ltx")
SOURCE = PAPER.read_text(encoding="utf-8")
BLOCKS = {SOURCE.count("\n", 0, it.start()) + 1: it[0] for it in re.finditer(r"^% verify:.*?\n\n", SOURCE, re.M | re.S)}


@cache
def paper():
    return read_paper(PAPER)


def links_from(line):
    return [link for link in paper().links if line <= link.place.line < line + BLOCKS[line].count("\n")]


def stated(block, key):
    found = re.search(rf"^% {key}: (.*)", block, re.M)
    return found[1].split(" ;; ") if found else []


def test_there_are_a_hundred_that_are_read():
    assert sum("% is:" in block for block in BLOCKS.values()) >= 100
    assert paper().skipped == ()


@pytest.mark.parametrize("line", [line for line, block in BLOCKS.items() if "% is:" in block])
def test_reading(line):
    links, given = links_from(line), stated(BLOCKS[line], "if")
    assert [link.error for link in links if link.error] == []
    where = [it for it in given if not it.startswith("define ")]
    define = [it.removeprefix("define ") for it in given if it.startswith("define ")]
    variables = {"e", "E", "π"}
    for link, statement in zip(links, stated(BLOCKS[line], "is"), strict=True):
        expected = read_statement(statement, where, define, generators=generator_trees, variables=variables).statement
        found = read_translation(link.translation, generators=generator_trees).statement
        assert found.goal is expected.goal, f"{text(found.goal)} is not {statement}"
        assert set(found.hypotheses) == set(expected.hypotheses), link.translation.where


@pytest.mark.parametrize("line", [line for line, block in BLOCKS.items() if "% refused:" in block])
def test_refusal(line):
    (link,) = links_from(line)
    assert stated(BLOCKS[line], "refused")[0] in (link.error or "")
    assert re.match(rf"{re.escape(str(PAPER))}:({line}|{line + 1}):", link.error)
