"""The claims that a command is asked about: bundled ones, those of a claims file, or the links of a paper."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from verify import proving
from verify.claims import collecting
from verify.claims.collecting import Address
from verify.claims.model import Claim
from verify.claims.outcomes import Outcome
from verify.claims.settings import Settings
from verify.claims.statements import outcome_of_statement
from verify.errors import InputError
from verify.exact.parsing import check_constants
from verify.files.papers import Link, Place, read_paper
from verify.limits import DEFAULT_PROOF_SECONDS
from verify.notation import text
from verify.notation.reading import read_translation

_PAPER = re.compile(r"(.*\.tex)(:\d+)?", re.IGNORECASE)


@dataclass(frozen=True)
class LinkAddress(Address):
    """A link travels as text, so a worker needs no paper."""

    link: Link

    def load(self) -> Claim:
        link = self.link
        if link.translation is None or link.error:
            raise InputError(link.error)
        covers = [str(link.place), *filter(None, [link.label])]
        try:
            reading = read_translation(link.translation, generators=proving.generator_trees)
            check_constants(*reading.statement.hypotheses, reading.statement.goal)
            claim = proving.claim_of(reading, self.name, covers=covers, expected=link.expected or "tested")
        except InputError as error:
            raise InputError(f"{link.place}: {error}") from None
        return replace(claim, origin="printed", description=text(reading.statement.goal, typed=True))

    def outcome(self, settings: Settings) -> Outcome:
        """As for any typed statement, there is a time limit unless another is given."""
        outcome = outcome_of_statement(
            self.load(), replace(settings, seconds=settings.seconds or DEFAULT_PROOF_SECONDS)
        )
        return replace(outcome, line=self.link.place.line, label=self.link.label)


@dataclass(frozen=True)
class Selection:
    addresses: list[Address]
    skipped: tuple[Place, ...] | None = None  # None if no paper was named
    unread: tuple[tuple[Place, str], ...] = ()

    def to_json(self) -> dict[str, Any]:
        if self.skipped is None:
            return {}
        errors = [{"file": place.file, "line": place.line, "message": message} for place, message in self.unread]
        return {"skipped": [place.line for place in self.skipped], "errors": errors}

    def require_all_read(self) -> None:
        if self.unread:
            raise InputError("\n".join(message for _, message in self.unread))


def select(selectors: Sequence[str]) -> Selection:
    """As `collecting.select`, with papers too. `paper.tex:12` names a paper, and selects that line of it."""
    matches = {selector: _PAPER.fullmatch(selector) for selector in selectors}
    paths = dict.fromkeys(Path(match[1]) for match in matches.values() if match)
    if not paths:
        return Selection(collecting.select(selectors))
    papers = [read_paper(path) for path in paths]
    if empty := next((path for path, paper in zip(paths, papers, strict=True) if not paper.links), None):
        raise InputError(f"{empty} marks no display; put a line such as '% verify: x > 0' above one")
    readable: list[Address] = []
    unread = []
    for address in addresses_of([link for paper in papers for link in paper.links]):
        try:
            address.load()
            readable.append(address)
        except InputError as error:
            unread.append((address.link.place, str(error)))
    others = [f"{Path(match[1])}{match[2]}" if match else it for it, match in matches.items() if not match or match[2]]
    skipped = tuple(place for paper in papers for place in paper.skipped)
    selection = Selection([], skipped, tuple(unread))
    try:
        return replace(selection, addresses=collecting.select(others, readable)) if readable else selection
    except InputError:
        selection.require_all_read()  # the selector may be for a display that was not read
        raise


def addresses_of(links: Sequence[Link]) -> list[LinkAddress]:
    """A link's id is its file's stem and its line, with a serial number after the first on that line."""
    seen: Counter[str] = Counter()
    addresses = []
    for link in links:
        path = Path(link.place.file)
        name = f"{path.stem}-{link.place.line}"
        seen[name] += 1
        addresses.append(LinkAddress(path, name if seen[name] == 1 else f"{name}.{seen[name]}", link))
    return addresses
