"""Reading a generator: a name, a family with its parameter, or an expression in r."""

import copyreg
import difflib
import re
import warnings
from functools import lru_cache

from verify.errors import InputError, Undecided
from verify.exact.caveats import record
from verify.exact.functions import log, number, substitute, variable
from verify.exact.numbers import quoted, rational, short_text
from verify.exact.parsing import parse_expression, used_as_euler
from verify.exact.sympy_input import is_sympy, typed_function
from verify.exact.terms import Term
from verify.generators.budget import within_limit
from verify.generators.derivation import ASSUMED_NOTE, derive
from verify.generators.families import FAMILIES
from verify.generators.model import Generator
from verify.generators.units import checked_unit
from verify.notation.latex_in import is_latex, translate_expression

NAMED = {
    "kl": "r*log(r) - r + 1",
    "pearson": "(r - 1)^2",
    "hellinger": "(sqrt(r) - 1)^2",
    "reverse-kl": "r - 1 - log(r)",
    "neyman": "(r - 1)^2/r",
    "total-variation": "abs(r - 1)/2",
    "jensen-shannon": "(r*log(r) - (r + 1)*log((r + 1)/2))/2",
    "triangular": "(r - 1)^2/(r + 1)",
}

# Names that the tables do not list.
_UNLISTED = {"jeffreys": "(r - 1)*log(r)"}
_FORMULAS = NAMED | _UNLISTED
_ALIASES = {
    **dict.fromkeys(["chi2", "chi-2", "chi^2", "chi-square", "chi-squared", "χ2", "χ²"], "pearson"),
    **dict.fromkeys(["tv", "tvd"], "total-variation"),
    **dict.fromkeys(["js", "jsd"], "jensen-shannon"),
    **dict.fromkeys(["kullback-leibler", "relative-entropy"], "kl"),
}

IN_BITS = " in bits"

# A family with so short a parameter is derived as a named generator is, with no limit on the clock.
_PLAIN_PARAMETER_LENGTH = 4


def generator(spec: "str | Generator") -> Generator:
    """The generator with this name (`"kl"`, `"alpha:3/2"`) or formula (`"(r-1)*log(r)"`), derived once a process."""
    if is_sympy(spec):
        spec = typed_function(spec, "r")
    if not isinstance(spec, (str, Generator)):
        raise InputError(f"a generator is a name or an expression in r, as a string, not {type(spec).__name__}")
    if isinstance(spec, str) and spec.endswith(IN_BITS) and spec.count(IN_BITS) == 1:
        return in_unit(spec.removesuffix(IN_BITS), "bits")
    found = spec if isinstance(spec, Generator) else _derived(_canonical_name(spec))
    record(found.assumptions)
    return found


# A generator is pickled as its name, and derived afresh.
copyreg.pickle(Generator, lambda it: (generator, (it.name,)))


def for_result(spec: "str | Generator") -> Generator:
    """The generator, for a function that returns a bare number: an assumption is told in a warning."""
    if (found := generator(spec)).assumed_convex:
        warnings.warn(f"generator {quoted(found.name)}: {ASSUMED_NOTE}", stacklevel=3)
    return found


def in_unit(spec: "str | Generator", unit: str | None) -> Generator:
    """The generator whose divergence is this one's, measured in nats or in bits. None leaves it as it is."""
    found = generator(spec)
    if unit is None or checked_unit(unit) == found.unit:
        return found
    if found.unit != "nats":
        raise InputError(f"{found.name} is not measured in nats, so it takes no unit; kl and jensen-shannon do")
    return _derived(found.name + IN_BITS)


def as_name(spec: str) -> str:
    """How the text would be spelt if it is a name."""
    return re.sub(r"[\s_–-]+", "-", spec.strip().lower())


def as_text(formula: str) -> str:
    return translate_expression(formula) if is_latex(formula) else formula


def _canonical_name(spec: str) -> str:
    if is_latex(spec):
        return translate_expression(spec)
    head, colon, tail = spec.partition(":")
    name = _ALIASES.get(as_name(head), as_name(head))
    if name in _FORMULAS:
        if colon:
            raise InputError(f"the generator {name} takes no parameter")
        return name
    if family := FAMILIES.get(name):
        if not tail.strip():
            raise InputError(f"the generator {name} needs a value of {family.parameter}, as in {name}:2")
        if not family.admits(value := rational(tail, f"the parameter of {name}")):
            raise InputError(f"{name} needs {family.requirement}; it was given {short_text(value)}")
        return f"{name}:{short_text(value)}"
    if colon or (re.fullmatch(r"[^\W\d][\w-]*", name) and not re.fullmatch(r"(r|pi|\d+|-)+", name)):
        close = difflib.get_close_matches(name, [*_FORMULAS, *FAMILIES], n=1)
        hint = f"did you mean {close[0]}? " if close else ""
        raise InputError(
            f"unknown generator {quoted(head.strip())}; {hint}"
            f"use {', '.join(_FORMULAS)}, hockey-stick:GAMMA, alpha:ALPHA, or an expression in r"
        )
    return " ".join(spec.split())


def formula(name: str) -> Term:
    """f as it is written, for a generator's own name."""
    plain = name.removesuffix(IN_BITS)
    head, _, value = plain.partition(":")
    family = FAMILIES.get(head)
    term = parse_expression(family.f) if family else _in_r(_FORMULAS.get(plain, plain))
    if plain != name:
        term = term / log(2)
    if family:
        term = substitute(term, {family.parameter: number(value)})
    return term


def _in_r(text: str) -> Term:
    """The expression as a term in r, whatever it calls its one variable."""
    term = parse_expression(text, used_as_euler([parse_expression(text)]))
    names = term.variables()
    own = "r" if "r" in names else next((name for name in names if name not in ("e", "E")), "r")
    if strangers := [name for name in names if name != own]:
        hint = "; write exp(1) for Euler's number" if strangers[0] in ("e", "E") else ""
        raise InputError(f"generator {quoted(text)}: the only variable may be {own}, not {quoted(strangers[0])}{hint}")
    return term if own == "r" else substitute(term, {own: variable("r")})


@lru_cache(maxsize=256)
def _derived(name: str) -> Generator:
    term, plain = formula(name), name.removesuffix(IN_BITS)
    head, _, value = plain.partition(":")
    typed = plain not in _FORMULAS and not (head in FAMILIES and len(value) <= _PLAIN_PARAMETER_LENGTH)
    try:
        return Generator(name, within_limit(lambda: derive(term), typed), typed)
    except (InputError, Undecided) as error:
        raise type(error)(f"generator {quoted(name)}: {error}") from None
