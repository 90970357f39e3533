"""Collects claims as tests.

Every pytest run loads this, even in a project with a `verify` of its own. So it is installed under the name
`hedgeproof_pytest` too, and imports nothing from `verify` until it meets a claim.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from .recognising import can_check_paper, defines_claims, is_claim, is_marked_paper

_CLAIM_FILES = ("claims.py", "claims_*.py", "*_claims.py")
_VERDICT = "verdict of the claim"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("claims", "checking of claims")
    group.addoption("--claim-digits", type=int, help="digits to which claims are tested")
    group.addoption("--claim-examples", type=int, help="random examples for each claim")
    group.addoption("--claim-seed", type=int, help="seed of the random examples")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "claim: a statement checked by verify")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    """Files named for claims, unless pytest collects them already, or they have nothing to do with this package."""
    if can_check_paper(file_path, parent.config.rootpath):
        is_wanted = parent.session.isinitpath(file_path) or is_marked_paper(file_path)
        return PaperFile.from_parent(parent, path=file_path) if is_wanted else None
    if not any(map(file_path.match, _CLAIM_FILES)) or parent.session.isinitpath(file_path):
        return None
    if any(map(file_path.match, parent.config.getini("python_files"))):
        return None
    ours = defines_claims(file_path, parent.config.rootpath)
    return pytest.Module.from_parent(parent, path=file_path) if ours else None


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(collector: pytest.Module | pytest.Class, name: str, obj: object) -> pytest.Item | None:
    if not is_claim(obj):
        return None
    item = ClaimItem.from_parent(collector, name=name, claim=obj)
    item.add_marker("claim")
    return item


def pytest_terminal_summary(terminalreporter: Any) -> None:
    """A pass may be a proof, a test or an expected refutation, so say which."""
    reports = [*terminalreporter.getreports("passed"), *terminalreporter.getreports("failed")]
    properties = [pair for report in reports for pair in getattr(report, "user_properties", ())]
    if lines := [pair[1] for pair in properties if pair[0] == _VERDICT]:
        terminalreporter.section("verdicts")
        for line in lines:
            terminalreporter.line(line)


class ClaimItem(pytest.Item):
    def __init__(self, *, claim: Any, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.claim = claim

    def outcome(self, options: dict[str, int]) -> Any:
        from verify import check

        return check(self.claim, **options)

    def runtest(self) -> None:
        options = {name: self.config.getoption(f"claim_{name}") for name in ("digits", "examples", "seed")}
        outcome = self.outcome({name: value for name, value in options.items() if value is not None})
        self.user_properties.append(
            (_VERDICT, f"{outcome.verdict:<9}  {self.name}  ({outcome.witness_text or outcome.scope})")
        )
        if not outcome.ok:
            details = "".join(f"\n  {label}: {value}" for label, value in outcome.fields())
            pytest.fail(f"{outcome.verdict}, but expected to be {outcome.expected}{details}", pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.claim.function.__code__.co_firstlineno - 1, self.name


class PaperFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from verify.errors import InputError
        from verify.files.papers import read_paper
        from verify.files.selecting import addresses_of

        try:
            paper = read_paper(Path(os.path.relpath(self.path)))
        except InputError as error:
            raise self.CollectError(str(error)) from None
        for address in addresses_of(paper.links):
            item = LinkItem.from_parent(self, name=address.name, claim=address)
            item.add_marker("claim")
            yield item


class LinkItem(ClaimItem):
    """One relation of a paper. Its `claim` is the address of one, since it may turn out to be unreadable."""

    def outcome(self, options: dict[str, int]) -> Any:
        from verify.claims.settings import Settings
        from verify.errors import InputError

        try:
            return self.claim.outcome(Settings(**options))  # type: ignore[arg-type]
        except InputError as error:
            message = str(error)
        pytest.fail(message, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.claim.link.place.line - 1, str(self.claim.link.place)
