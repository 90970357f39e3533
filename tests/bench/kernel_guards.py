"""Remove each `require` from the kernel, and each premise from its laws, in turn: a test in tests/kernel must fail.

Run it from the project's root after a change to the kernel. Each mutant is made in memory, in a forked process.
Arguments, such as `laws.py`, select files of the kernel.
"""

import ast
import contextlib
import importlib.machinery
import os
import resource
import sys
from pathlib import Path

import flint  # noqa: F401  (loaded once, before the forks)
import mpmath  # noqa: F401
import pytest

ROOT = Path(__file__).parents[2]
KERNEL, TESTS = ROOT / "verify" / "kernel", ROOT / "tests" / "kernel"
MOST_SECONDS, MOST_BYTES = 60, 3 << 30
# A law is tested by its name. For a guard, the quick tests come first.
GUARD_TESTS = [
    "test_rules.py::test_a_near_miss_is_rejected",
    "test_syntax.py::test_an_ill_formed_tree_is_rejected",
    "test_verdict.py",
    "test_evaluation.py::test_long_loops_are_cut_short",
]
# Without one of these, the law is still true, but only because a negative number to a fractional power is taken as 0.
REDUNDANT = {
    "the law power_of_product without le(0, x)",
    "the law power_of_product without le(0, y)",
    "the law next_power without integer(y)",
}


def is_call(node, name):
    return isinstance(node, ast.Call) and getattr(node.func, "id", None) == name


def mutants(path):
    """A description, the changed module, and the tests to run first. The tree is put back after each."""
    tree = ast.parse(path.read_text(encoding="utf-8"))
    for node in ast.walk(tree):
        if is_call(node, "require"):
            with replaced(node.args, 0, [ast.Constant(True)]) as guard:
                yield f"{path.name}:{node.lineno} {ast.unparse(guard)}", tree, GUARD_TESTS
        if isinstance(node, ast.Dict):
            for name, law in zip(node.keys, node.values, strict=True):
                for position in range(1, len(law.args) - 1) if is_call(law, "_law") else ():
                    with replaced(law.args, position, []) as premise:
                        tests = [f"test_laws.py::test_a_law_holds[{name.value}]"]
                        yield f"the law {name.value} without {ast.unparse(premise)}", tree, tests


@contextlib.contextmanager
def replaced(items, position, new):
    before = list(items)
    items[position : position + 1] = new
    yield before[position]
    items[:] = before


def exit_code(path, tree, tests):
    """Of pytest, with `tree` in place of the module at `path`."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))
    resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    loader = importlib.machinery.SourceFileLoader
    code_of = loader.get_code

    def mutated_code(self, name):
        if Path(self.path) != path:
            return code_of(self, name)
        return compile(ast.fix_missing_locations(tree), self.path, "exec")

    loader.get_code = mutated_code
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    options = ["-xq", "--tb=no", "--noconftest", "--assert=plain", "-p", "no:cacheprovider", "-p", "no:faulthandler"]
    os._exit(pytest.main([*options, *(str(TESTS / test) for test in tests)]))


def main():
    everything = [path.name for path in sorted(TESTS.glob("test_*.py")) if path.name != "test_certificate.py"]
    if exit_code(None, None, everything) != pytest.ExitCode.OK:
        sys.exit("the tests fail with nothing removed")
    caught = []
    for path in [KERNEL / name for name in sys.argv[1:]] or sorted(KERNEL.glob("*.py")):
        for description, tree, first in mutants(path):
            if description in REDUNDANT:
                print(f"redundant  {description}", flush=True)
                continue
            code = exit_code(path, tree, first) or exit_code(path, tree, everything)
            # A process that the limits killed never finished its test.
            caught.append(code == pytest.ExitCode.TESTS_FAILED or code < 0)
            outcome = "killed" if code < 0 else "caught" if caught[-1] else f"MISSED (exit {code})"
            print(f"{outcome}  {description}", flush=True)
    print(f"{sum(caught)} of {len(caught)} removals fail a test")
    sys.exit(not all(caught))


if __name__ == "__main__":
    main()
