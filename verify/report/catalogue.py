"""All the tables, and the files that hold them."""

import importlib
import pkgutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from verify.claims.outcomes import Outcome
from verify.errors import InputError
from verify.files.writing import write_whole
from verify.parallel import run_tasks
from verify.report import formats, sheets
from verify.report.ledger import ledger
from verify.report.table import Table


@dataclass(frozen=True)
class Regeneration:
    """Names of files: those written, and those that were missing or differed."""

    written: list[str]
    stale: list[str]


def derived_tables(jobs: int | None = None) -> list[Table]:
    """Every table but the ledger."""
    names = [f"{sheets.__name__}.{module.name}" for module in pkgutil.iter_modules(sheets.__path__)]
    return [table for sheet in run_tasks(_tables_of, names, "Deriving tables", jobs) for table in sheet]


def tables_for(outcomes: Sequence[Outcome], *, bundled: bool, jobs: int | None = None) -> list[Table]:
    """The ledger of these outcomes; and the derived tables too, if they are those of all the bundled claims."""
    return [ledger(outcomes), *(derived_tables(jobs) if bundled else [])]


def regenerate(tables: Sequence[Table], folder: Path, *, only_check: bool = False) -> Regeneration:
    contents = {"all.tex": formats.latex_document(tables).encode()}
    for table in tables:
        for suffix, render in ((".md", formats.markdown), (".tex", formats.latex), (".json", formats.as_json)):
            contents[table.name + suffix] = render(table).encode()
    try:
        paths = {name: folder / name for name in sorted(contents)}
        stale = [name for name, path in paths.items() if not path.is_file() or path.read_bytes() != contents[name]]
        if only_check:
            return Regeneration([], stale)
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot use the folder {folder}: {error.strerror}") from None
    for name, path in paths.items():
        write_whole(path, contents[name])
    return Regeneration(list(paths), [])


def _tables_of(sheet: str) -> list[Table]:
    return importlib.import_module(sheet).tables()
