"""`verify.prove`: a typed statement is read with the generators, and decided with the lemmas."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from verify.claims.model import Claim, Expectation, flattened
from verify.claims.outcomes import Outcome
from verify.claims.settings import Settings
from verify.claims.statements import claim_of_statement, outcome_of_statement
from verify.errors import InputError
from verify.exact.parsing import check_constants
from verify.exact.sympy_input import is_sympy, read_any
from verify.limits import DEFAULT_DIGITS, DEFAULT_EXAMPLES, DEFAULT_PROOF_SECONDS
from verify.notation import Reading
from verify.notation.definitions import GeneratorTrees


def prove(
    statement: Any,
    where: Any = (),
    *,
    define: str | Iterable[str] = (),
    unit: str = "nats",
    digits: int = DEFAULT_DIGITS,
    examples: int = DEFAULT_EXAMPLES,
    seed: int = 0,
    seconds: float | None = DEFAULT_PROOF_SECONDS,
    full: bool = False,
) -> Outcome:
    """Decide a statement such as `"log(x) <= x - 1"` for all values that satisfy `where`, such as `"x > 0"`.

    `define` takes abbreviations, as `"d(p,q) = …"`. `unit` is that of KL, H, I and the like: nats or bits. With
    `full`, the steps give every case and every reason.
    """
    settings = Settings(digits, examples, seed, seconds, prose="full" if full else "brief")
    return outcome_of_statement(claim_of(read(statement, where, define, unit)), settings)


def read(statement: object, where: object = (), define: object = (), unit: str = "nats") -> Reading:
    """Text, LaTeX or sympy."""
    reading = read_any(statement, _texts(where), _texts(define), unit, generator_trees)
    check_constants(*reading.statement.hypotheses, reading.statement.goal)
    return reading


def claim_of(
    reading: Reading, name: str = "statement", *, covers: Iterable[str] = (), expected: Expectation = "tested"
) -> Claim:
    claim = claim_of_statement(reading, name, covers=covers, expected=expected)
    if not claim.beyond_terms:
        return claim
    from verify.lemmas.library import LIBRARY  # its statements are built only for those who can use them

    return replace(claim, uses=LIBRARY)


def generator_trees(spec: str) -> GeneratorTrees:
    from verify.generators import trees  # sympy loads only if a generator is named

    return trees.generator_trees(spec)


def _texts(given: object) -> list[Any]:
    texts = [given] if is_sympy(given) else list(flattened(given))
    for item in texts:
        if not isinstance(item, (str, bool)) and not is_sympy(item):
            raise InputError(f"a hypothesis must be a string such as 'x > 0', not {type(item).__name__}")
    return texts
