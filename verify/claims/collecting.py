"""Finding claims, in a package or in a user's file, and checking many at once."""

import difflib
import fnmatch
import importlib
import pkgutil
import re
import sys
import traceback
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from types import ModuleType

from verify.claims.checking import outcome_of
from verify.claims.model import Claim
from verify.claims.outcomes import Outcome
from verify.claims.settings import Settings
from verify.errors import InputError
from verify.exact.numbers import quoted
from verify.parallel import run_tasks

BUNDLED, LEMMAS = "verify.proofs", "verify.lemmas"


@dataclass(frozen=True)
class Address:
    """Where a claim lives: a worker process loads it afresh, as a claim cannot be pickled."""

    source: str | Path
    name: str

    def load(self) -> Claim:
        return getattr(_module(self.source), self.name)

    def outcome(self, settings: Settings) -> Outcome:
        return outcome_of(self.load(), settings)


def claims_in(module: ModuleType) -> dict[str, Claim]:
    """The claims that a module defines, by their names in it. Those it only imports belong to their own module."""
    found = {name: item for name, item in vars(module).items() if isinstance(item, Claim)}
    return {name: item for name, item in found.items() if item.function.__module__ == module.__name__}


def select(selectors: Sequence[str], given: Sequence[Address] = ()) -> list[Address]:
    """The claims given and those of the files named, or else the bundled ones; narrowed by any other selectors.

    A selector is an id, something covered (`hedging:13`), a paper (`asf`), or a pattern with `*`.
    """
    files = [Path(selector) for selector in selectors if selector.lower().endswith(".py")]
    patterns = [selector for selector in selectors if not selector.lower().endswith(".py")]
    pool = [*given, *(address for file in dict.fromkeys(files) for address in _in_file(file))] or _bundled()
    for pattern in patterns:
        if not any(_matches(address.load(), pattern) for address in pool):
            known = [label for address in pool for label in (address.load().id, *address.load().covers)]
            close = difflib.get_close_matches(pattern, known, n=1)
            hint = f"did you mean {close[0]}?" if close else "`verify check --list` lists them"
            raise InputError(f"no claim matches {quoted(pattern)}; {hint}")
    return [address for address in pool if not patterns or any(_matches(address.load(), it) for it in patterns)]


def check_all(
    addresses: Sequence[Address], settings: Settings, jobs: int | None = None, scheduler: str | None = None
) -> list[Outcome]:
    return list(run_tasks(partial(_check_at, settings), addresses, "Checking claims", jobs, scheduler))


def _check_at(settings: Settings, address: Address) -> Outcome:
    # What a claim prints must not get into the JSON.
    with redirect_stdout(sys.stderr):
        return address.outcome(settings)


def _matches(claim: Claim, pattern: str) -> bool:
    labels = [claim.id, *claim.covers, *(covered.partition(":")[0] for covered in claim.covers)]
    if claim.function.__module__.startswith((BUNDLED, LEMMAS)):
        labels += [retired for retired, heir in _retired().items() if heir == claim.id]
    wanted = _as_covered(pattern)
    return any(fnmatch.fnmatchcase(label.lower(), wanted) for label in labels)


def names_a_place(selector: str) -> bool:
    return _as_covered(selector) != selector.lower().strip()


def reading_order(claim: Claim, place: str) -> tuple[bool, ...]:
    """The statement itself before the steps of its proof, and what is printed before its repair.

    Of the rest, proofs come before finite checks, and what spans two papers comes last.
    """
    is_the_statement = claim.summary.lower().startswith(place.lower())
    papers = {covered.partition(":")[0] for covered in claim.covers}
    first = is_the_statement, claim.origin == "printed", claim.expected == "refuted", len(papers) < 2
    return tuple(not it for it in (*first, claim.expected == "proved"))


def _as_covered(pattern: str) -> str:
    """A place as a reader names it, such as "Theorem 5.2", "eq. 13" or "Table 1", in the form of `covers`."""
    wanted = pattern.lower().strip()
    if table := re.fullmatch(r"table\s*(\d+)", wanted):
        return f"*:table-{table[1]}"
    kinds = "theorem|thm|lemma|corollary|definition|equation|eqn?"
    place = re.fullmatch(rf"(?:(?:{kinds})\.?\s*\(?|\()(\d+(?:\.\d+)*)\)?", wanted)
    return f"*:{place[1]}" if place else wanted


@cache
def _retired() -> dict[str, str]:
    """For each id that a release had and that is gone, the claim that absorbed it."""
    papers = (importlib.import_module(f"{BUNDLED}.{paper}") for paper in importlib.import_module(BUNDLED).PAPERS)
    return {retired: heir for paper in papers for retired, heir in getattr(paper, "RETIRED", {}).items()}


def _bundled() -> list[Address]:
    """The papers' claims, and then the lemmas."""
    papers = importlib.import_module(BUNDLED).PAPERS
    return [*sorted(_in_package(BUNDLED), key=lambda address: _place(address.load(), papers)), *_in_package(LEMMAS)]


def _in_package(name: str) -> list[Address]:
    modules = [module.name for module in pkgutil.walk_packages(importlib.import_module(name).__path__, f"{name}.")]
    return [Address(module, claim) for module in modules for claim in claims_in(_module(module))]


def _place(claim: Claim, papers: Sequence[str]) -> tuple[int, list[tuple[int, str]]]:
    """Paper by paper: numbered statements in order, and named ones after them."""
    paper, _, place = (claim.covers or ("",))[0].partition(":")
    parts = re.findall(r"\d+|[^\d.]+", place.lower())
    rank = papers.index(paper) if paper in papers else len(papers)
    return rank, [(int(part), "") if part.isdigit() else (sys.maxsize, part) for part in parts]


def _in_file(path: Path) -> list[Address]:
    if not path.is_file():
        raise InputError(f"cannot read {path}: there is no such file")
    names = claims_in(_module(path.resolve()))
    if not names:
        raise InputError(f"{path} defines no claims; decorate a function with @claim(...)")
    return [Address(path.resolve(), name) for name in names]


def _module(source: str | Path) -> ModuleType:
    return importlib.import_module(source) if isinstance(source, str) else _run_file(source, source.read_bytes())


@cache
def _run_file(path: Path, code: bytes) -> ModuleType:
    """A claims file is a program, and is run as one, with its folder on the path. No bytecode is left beside it."""
    module = ModuleType(f"_claims_{len(sys.modules)}_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    wrote_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        with redirect_stdout(sys.stderr):
            exec(compile(code, path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(f"{path.name}{f', line {lines[-1]}' if lines else ''}: {cause}") from None
    finally:
        sys.dont_write_bytecode = wrote_bytecode
    return module
