"""What is said of a proof by whoever made it: an author's steps, or a method's account of its idea."""

import itertools
import weakref
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from verify.kernel.syntax import Node
from verify.kernel.theorem import Theorem

Heading = tuple[str | Node, ...]


class Remark(NamedTuple):
    serial: int
    headings: tuple[Heading, ...]  # of the blocks that it stands in, from the outermost
    parts: tuple[str | Node, ...]  # empty for a step that only closes a block
    lemma: str | None = None
    words: str = ""  # the author's own, if it is a step that a paper would print


class Account(NamedTuple):
    """A method's idea, told in place of its cases. The proof goes on with `main`, less what the sentences `cover`."""

    sentences: Sequence[Heading]
    letters: Mapping[Node, str]  # for the terms that the sentences introduce
    covered: Sequence[Theorem]
    main: Theorem
    aside: str  # on the cases that are left out


accounts: weakref.WeakKeyDictionary[Theorem, Account] = weakref.WeakKeyDictionary()
_remarks: weakref.WeakKeyDictionary[Theorem, Remark] = weakref.WeakKeyDictionary()
_serial = itertools.count()


def remark(theorem: Theorem, headings: tuple[Heading, ...], *parts: str | Node, lemma: str | None = None) -> None:
    _remarks.setdefault(theorem, Remark(next(_serial), headings, parts, lemma))


def introduce(theorem: Theorem, headings: tuple[Heading, ...], words: str) -> None:
    """Make it a step that is printed in brief too, after these words."""
    earlier = _remarks.get(theorem)
    formulas = [it for it in earlier.parts if isinstance(it, Node)] if earlier else []
    shown = formulas[0] if formulas else theorem.conclusion
    _remarks[theorem] = Remark(next(_serial), headings, (shown, "."), earlier and earlier.lemma, words)


def remarks_behind(proof: Theorem) -> list[tuple[Theorem, Remark]]:
    """Those that the proof uses, in the author's order, and none from the lemmas that it cites."""
    seen, pending = set(), [proof]
    while pending:
        if (step := pending.pop()) not in seen and step.rule != "lemma":
            seen.add(step)
            pending += step.premises
    return sorted(((step, _remarks[step]) for step in seen if step in _remarks), key=lambda pair: pair[1].serial)


def last_part(conclusion: Node) -> Node:
    """What a lemma says, without the conditions before it which only make that defined."""
    return conclusion.args[-1] if conclusion.op == "and" and conclusion.args else conclusion
