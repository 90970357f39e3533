"""A screen of an author's Python code for the means to count the items of a list, or to tell them apart.

All that the code can reach is followed. What cannot be read, such as compiled code, is taken to count.
"""

import dis
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import pairwise
from types import CodeType, FunctionType, MethodType, ModuleType

_HARMLESS = (abs, all, any, bool, Fraction, int, isinstance, list, max, min, object, super, tuple, zip)
_IMMUTABLE_TYPE = 1 << 8  # the flag of a compiled class
_DATA = (type(None), int, float, str, Fraction)
_COUNTING_NAMES = {"count", "index", "shape", "size", "positions", "width", "total", "join", "format"}
_COUNTING_NAMES |= {"append", "extend", "insert", "pop", "remove", "update", "setdefault", "send"}
_COUNTING_STEPS = {"BUILD_SLICE", "BINARY_SLICE", "UNPACK_EX", "GET_LEN", "PUSH_EXC_INFO", "IMPORT_NAME"}
_COUNTING_STEPS |= {"STORE_SUBSCR", "DELETE_SUBSCR", "STORE_GLOBAL"}


def may_count(roots: Iterable[object]) -> bool:
    """The roots are the functions that are run, and the values that they are given."""
    pending: list[tuple[object, frozenset[str]]] = [(root, frozenset()) for root in roots]
    seen: dict[tuple[int, frozenset[str]], object] = {}  # the values keep the ids in the keys alive
    while pending:
        thing, names = pending.pop()
        if (id(thing), names) in seen or isinstance(thing, _DATA) or any(thing is it for it in _HARMLESS):
            continue
        seen[id(thing), names] = thing
        if isinstance(thing, FunctionType) and not _is_ours(thing):
            codes = list(_nested(thing.__code__))
            if any(map(_code_may_count, codes)):
                return True
            names = frozenset(name for code in codes for name in code.co_names)
        if (reached := _reached_from(thing, names)) is None:
            return True
        pending += [(it, names) for it in reached]
    return False


def _is_ours(thing: object) -> bool:
    module = getattr(thing, "__module__", None) or ""
    return module.startswith("verify.") and not module.startswith("verify.proofs")


def _reached_from(thing: object, names: Collection[str]) -> list[object] | None:
    """None if it cannot be looked into. `names` are those in the code that reached it."""
    if isinstance(thing, FunctionType):
        enclosed = _enclosed(thing)
        return [it for it in enclosed if isinstance(it, FunctionType)] if _is_ours(thing) else enclosed + _used(thing)
    if _is_ours(thing) and not isinstance(thing, MethodType):
        return []
    match thing:
        case list() | tuple():
            return [*thing, type(thing)]
        case dict():
            return [*thing, *thing.values()]
        case ModuleType():
            return [getattr(thing, name, None) for name in names]
        case MethodType():
            return [thing.__func__, thing.__self__]
        case staticmethod() | classmethod():
            return [thing.__func__]
        case property():
            return [thing.fget]
        case partial():
            return [thing.func, thing.args, thing.keywords]
        case type():
            return None if thing.__flags__ & _IMMUTABLE_TYPE else [*thing.__bases__, *_members(thing)]
    return [type(thing), vars(thing)] if hasattr(thing, "__dict__") else None


def _enclosed(function: FunctionType) -> list[object]:
    found = []
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # it has no value yet
            found.append(cell.cell_contents)
    return found


def _members(kind: type) -> list[object]:
    """Without the records that Python keeps in a class."""
    return [it for name, it in vars(kind).items() if isinstance(it, FunctionType) or not name.startswith("__")]


def _used(function: FunctionType) -> list[object]:
    """Its defaults, and the globals that it loads."""
    steps = (step for code in _nested(function.__code__) for step in dis.get_instructions(code))
    known = {**function.__builtins__, **function.__globals__}  # type: ignore[attr-defined, unused-ignore]
    loaded = [known.get(step.argval) for step in steps if step.opname == "LOAD_GLOBAL"]
    return [function.__defaults__, function.__kwdefaults__, *loaded]


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _code_may_count(code: CodeType) -> bool:
    steps = list(dis.get_instructions(code))
    is_named = any(name in _COUNTING_NAMES or (name.startswith("__") and name != "__init__") for name in code.co_names)
    # Beside a list of a fixed length, a plain zip drops the later cells.
    zips = sum(step.argval == "zip" for step in steps)
    constants = [_constant(step, code) for step in steps]
    may_truncate = zips > sum(value is True and names == ("strict",) for value, names in pairwise(constants))
    return is_named or may_truncate or any(_step_may_count(step, code) for step in steps) or _loop_has_memory(steps)


def _constant(step: dis.Instruction, code: CodeType) -> object:
    return code.co_consts[step.arg] if step.opcode in dis.hasconst and step.arg is not None else None


def _step_may_count(step: dis.Instruction, code: CodeType) -> bool:
    in_place = step.opname == "BINARY_OP" and step.argrepr.endswith("=")
    sets_outer = step.opname == "STORE_DEREF" and step.argval in code.co_freevars
    sets_attribute = step.opname == "STORE_ATTR" and code.co_name != "__init__"
    return in_place or sets_outer or sets_attribute or step.opname in _COUNTING_STEPS or isinstance(step.argval, slice)


def _loop_has_memory(steps: Sequence[dis.Instruction]) -> bool:
    """Whether some loop reads a name before it sets it, and so passes a value from one round to the next."""
    for jump in (step for step in steps if "BACKWARD" in step.opname):
        is_read_first: dict[str, bool] = {}
        for action, name in _accesses(step for step in steps if jump.argval <= step.offset <= jump.offset):
            if is_read_first.setdefault(name, action == "LOAD") and action == "STORE":
                return True
    return False


def _accesses(steps: Iterable[dis.Instruction]) -> Iterator[tuple[str, str]]:
    """Each load or store of a variable or an attribute. One step may make two."""
    for step in steps:
        words = step.opname.split("_")
        if {"FAST", "DEREF", "ATTR"} & {*words} and "CLEAR" not in words:
            names = step.argval if isinstance(step.argval, tuple) else (step.argval,)
            yield from zip((word for word in words if word in ("LOAD", "STORE")), names, strict=False)
