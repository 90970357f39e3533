"""Writing a project into a folder, whole or not at all. It replaces an earlier export, and no file of the user's."""

import re
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

from verify.errors import InputError
from verify.notation.coq.project import THEOREM_LIST, Project, project


def check_folder(folder: Path) -> None:
    """Refuse, before long work, a folder that plainly cannot take a project."""
    try:
        _check(folder, project({}).files)
    except OSError as error:
        raise InputError(f"cannot write into {folder}: {error.strerror}") from None


def write_project(folder: Path, exported: Project) -> None:
    """Files that would not change are left alone, so that `make` does not compile them again."""
    try:
        earlier = _check(folder, exported.files)
        contents = {name: text.encode() for name, text in exported.files.items()}
        changed = {
            name: it for name, it in contents.items() if name not in earlier or (folder / name).read_bytes() != it
        }
        _replace(folder, changed, outdated=earlier - (contents.keys() - changed.keys()))
    except OSError as error:
        raise InputError(f"cannot write into {folder}: {error.strerror}") from None


def _check(folder: Path, names: Iterable[str]) -> set[str]:
    """The files of an earlier export, if there is one."""
    if not (nearest := next(it for it in (folder, *folder.parents) if it.exists())).is_dir():
        raise InputError(f"cannot write into {folder}: {nearest.name} is not a folder")
    earlier: set[str] = set()
    if (folder / THEOREM_LIST).is_file():
        rules = (folder / THEOREM_LIST).read_text("utf-8", "replace")
        listed = [*project({}).files, *re.findall(r"\b(?:Theorems|Proofs)/\w+\.v", rules)]
        earlier = {name for name in listed if (folder / name).is_file()}
    for name in names:
        if name not in earlier and (folder / name).exists():
            raise InputError(f"cannot write into {folder}: its {name} would be lost; choose a new folder")
    return earlier


def _replace(folder: Path, contents: Mapping[str, bytes], outdated: Iterable[str]) -> None:
    """Everything is drafted first and then renamed. After an error or Ctrl-C, each change is undone."""
    with ExitStack() as undo:
        for path in sorted({folder, *folder.parents, *((folder / name).parent for name in contents)}):
            if not path.is_dir():
                path.mkdir()
                undo.callback(path.rmdir)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".draft") as drafts, ExitStack() as undo_renaming:
            moves = [(folder / name, Path(drafts, f"old{serial}")) for serial, name in enumerate(outdated)]
            for serial, (name, content) in enumerate(contents.items()):
                (draft := Path(drafts, f"new{serial}")).write_bytes(content)
                moves.append((draft, folder / name))
            for source, target in moves:
                undo_renaming.callback(_move_back, source, target)
                source.rename(target)
            undo_renaming.pop_all()
        undo.pop_all()


def _move_back(source: Path, target: Path) -> None:
    if not source.exists():
        target.rename(source)
