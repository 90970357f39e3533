"""Telling our claims from another project's `verify` and `claims.py`, without importing either."""

import ast
import re
import sys
from importlib.machinery import PathFinder
from pathlib import Path


def is_claim(item: object) -> bool:
    kind = type(item)
    if kind.__name__ != "Claim" or not kind.__module__.startswith("verify."):
        return False
    return _is_ours(getattr(sys.modules.get("verify"), "__file__", None))


def defines_claims(path: Path, root: Path) -> bool:
    """Whether the file, in the project at `root`, imports our `claim` and uses it."""
    source = path.read_bytes()
    if not re.search(rb"(?m)^\s*(from|import) .*\bverify\b", source) or _shadowed(path, root):
        return False
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        return b"@claim(" in source or b"@verify.claim(" in source  # so that pytest shows the error
    spellings = {spelling for node in nodes for spelling in _spellings_of_claim(node)}
    return any(isinstance(node, ast.Call) and ast.unparse(node.func) in spellings for node in nodes)


def _spellings_of_claim(node: ast.AST) -> list[str]:
    if isinstance(node, ast.ImportFrom) and node.module == "verify" and not node.level:
        return [alias.asname or "claim" for alias in node.names if alias.name in ("claim", "*")]
    if isinstance(node, ast.Import):
        return [f"{alias.asname or 'verify'}.claim" for alias in node.names if alias.name == "verify"]
    return []


def _shadowed(path: Path, root: Path) -> bool:
    """Whether `import verify` might give the file a module of its own project."""
    folders = [str(folder) for folder in path.parents if folder.is_relative_to(root)]
    found = PathFinder.find_spec("verify", [*folders, *sys.path])
    return found is not None and found.origin is not None and not _is_ours(found.origin)


def _is_ours(package_file: str | None) -> bool:
    return (
        package_file is not None and Path(package_file).with_name("pytest_plugin").joinpath("recognising.py").exists()
    )


def is_marked_paper(path: Path) -> bool:
    """Whether it is a whole document with a `% verify:` comment. A file that it inputs is checked along with it."""
    source = path.read_bytes()
    return rb"\documentclass" in source and re.search(rb"(?i)%\s*verify(\s+all)?\s*:", source) is not None


def can_check_paper(path: Path, root: Path) -> bool:
    return path.suffix.lower() == ".tex" and not _shadowed(path, root)
