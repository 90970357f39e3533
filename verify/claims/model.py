"""A claim: a function that returns a statement, with its source and its variables' domains as data."""

import inspect
import itertools
import numbers
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias, get_args

from verify.claims.domains import Domain, Each, Interval
from verify.claims.symbols import Symbolic
from verify.errors import InputError
from verify.exact import caveats
from verify.exact.functions import named, number
from verify.exact.terms import Junction, Statement
from verify.limits import DEFAULT_EXAMPLES
from verify.notation import Reading

Origin: TypeAlias = Literal["printed", "reconstructed", "ours"]
Expectation: TypeAlias = Literal["proved", "certified", "tested", "refuted"]
Point: TypeAlias = Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Claim:
    id: str
    function: Callable[..., Any]
    domains: Mapping[str, Domain]
    covers: tuple[str, ...] = ()
    origin: Origin = "ours"
    expected: Expectation = "tested"
    where: Callable[..., Any] | None = None
    witness: Point | None = field(default=None, repr=False)
    only_tested: str | None = None
    examples: int = DEFAULT_EXAMPLES
    description: str = ""
    uses: tuple["Claim", ...] = ()
    reading: Reading | None = field(default=None, repr=False)  # the very statement, if it was typed
    beyond_terms: bool = False  # whether that statement holds what a `Term` cannot evaluate
    fault: Callable[[Any], Any] | None = field(default=None, repr=False)  # a mutant's change to the kernel's statement
    attached: dict[str, Callable[..., Any]] = field(default_factory=dict, repr=False)

    def proof(self, steps: Callable[..., None]) -> Callable[..., None]:
        """Decorate a written proof: a function of a `Proof`, and then of any of the claim's variables."""
        self.attached["proof"] = steps
        return steps

    def example(self, values: Callable[..., Point]) -> Callable[..., Point]:
        """Decorate a function of a `random.Random` that gives values at which the hypotheses hold.

        It is for hypotheses that random values would seldom meet. The variables that it leaves out are drawn.
        """
        self.attached["example"] = values
        return values

    def near_misses(self, points: Callable[[], Iterable[Point]]) -> Callable[[], Iterable[Point]]:
        """Decorate a function that lists values of all the variables, at which one hypothesis fails and so does the
        statement, or at which it is tight. `verify mutate` tries them as witnesses against its mutants."""
        self.attached["near_misses"] = points
        return points

    @property
    def on_trees(self) -> bool:
        """Whether it is only ever run on symbols."""
        symbolic = any(isinstance(domain, Symbolic) for domain in self.domains.values())
        return symbolic or self.beyond_terms

    @property
    def summary(self) -> str:
        """The first paragraph of the description, on one line."""
        return " ".join(self.description.split("\n\n")[0].split())

    @property
    def notes(self) -> tuple[str, ...]:
        """The later paragraphs of the description, each on one line."""
        return tuple(" ".join(paragraph.split()) for paragraph in self.description.split("\n\n")[1:])

    @property
    def closed(self) -> bool:
        """Whether each of its cases is a statement with no variable."""
        return not self.on_trees and all(isinstance(domain, Each) for domain in self.domains.values())

    def cases(self) -> Iterator[dict[str, Any]]:
        """Every combination of the values of its finite domains."""
        finite = {name: domain.values for name, domain in self.domains.items() if isinstance(domain, Each)}
        return (dict(zip(finite, values, strict=True)) for values in itertools.product(*finite.values()))

    def statement(self, point: Point) -> Statement:
        """The statement at a value, or a symbol, for each variable."""
        return self.statement_of(self._arguments(point))

    def statement_of(self, arguments: Point) -> Statement:
        result = self.function(**arguments)
        if not isinstance(result, (Statement, list, tuple, Iterator)):
            kind = type(result).__name__
            raise InputError(f"a claim must return a relation between terms, not {kind}; wrap a side in verify.number")
        return _vetted(result if isinstance(result, Statement) else Junction("and", tuple(result)))

    def hypotheses(self, point: Point) -> Iterable[Statement | bool]:
        if self.where is None:
            return []
        return map(_hypothesis, flattened(call_by_name(self.where, self._arguments(point))))

    def _arguments(self, point: Point) -> dict[str, Any]:
        # A real example prints as its variable, so that the statement reads the same at every example.
        return {
            name: named(name, number(point[name])) if isinstance(domain, Interval) else point[name]
            for name, domain in self.domains.items()
        }


def claim(
    *covers: str,
    origin: Origin = "ours",
    expect: Expectation = "tested",
    where: Callable[..., Any] | None = None,
    witness: Point | None = None,
    only_tested: str | None = None,
    examples: int = DEFAULT_EXAMPLES,
    uses: Iterable[Claim] | Claim | Domain = (),
    **domains: Domain,
) -> Callable[[Callable[..., Any]], Claim]:
    """Make a claim of a function that returns a relation, such as `log(x) <= x - 1`, or a list of them.

    `covers` says what it checks, as `"paper:13"`. Each parameter gets a domain, by name. `expect` is the weakest
    verdict that passes, or "refuted" for an erratum, whose `witness` may be pinned. `where` takes any of the variables
    and returns the hypotheses. `only_tested` says why no proof is tried. `examples` is the number of random examples
    at the default setting, shared among the cases of finite domains. `uses` names claims that the prover may cite.
    """
    if isinstance(uses, Domain):  # a variable of that name
        domains, uses = {**domains, "uses": uses}, ()
    cited = (uses,) if isinstance(uses, Claim) else tuple(uses)
    if not all(isinstance(item, Claim) for item in cited):
        raise InputError("uses must list functions that are decorated with @claim(...)")
    if not all(isinstance(item, str) for item in covers):
        raise InputError("write @claim(...) with brackets; its positional arguments are strings such as 'paper:13'")
    for option, value, allowed in (("origin", origin, get_args(Origin)), ("expect", expect, get_args(Expectation))):
        if value not in allowed:
            raise InputError(f"{option} must be one of {', '.join(allowed)}, not {value!r}")

    def decorate(function: Callable[..., Any]) -> Claim:
        name = function.__name__
        _check_variables(name, list(inspect.signature(function).parameters), domains, where, witness)
        description = inspect.getdoc(function) or ""
        return Claim(
            name, function, domains, covers, origin, expect, where, witness, only_tested, examples, description, cited
        )

    return decorate


def as_a_tree(stated: Claim) -> Claim:
    """For a claim that holds what only a tree can, such as "for all", and whose variables alone do not show it."""
    return replace(stated, beyond_terms=True)


def flattened(nested: object) -> Iterator[object]:
    """The items of lists or generators within one another, lazily: an earlier hypothesis may guard a later one."""
    if isinstance(nested, Iterable) and not isinstance(nested, (str, bytes, Mapping)):
        for item in nested:
            yield from flattened(item)
    else:
        yield nested


def _hypothesis(item: object) -> Statement | bool:
    if isinstance(item, Statement):
        return _vetted(item)
    if isinstance(item, numbers.Integral) or getattr(item, "dtype", None) == "bool":
        return bool(item)
    raise InputError(f"where must return relations such as x > 0, or truth values, not {type(item).__name__}")


def _vetted(statement: Statement) -> Statement:
    """The statement, with its assumptions put on record. One that holds a rounded float is refused."""
    for side in statement.terms():
        caveats.record(side.caveats)
        if rounded := [caveat.complaint for caveat in side.caveats if isinstance(caveat, caveats.RoundedFloat)]:
            raise InputError(min(rounded))
    return statement


def call_by_name(function: Callable[..., Any], arguments: Point) -> Any:
    """Call a function with those of the arguments that it names."""
    parameters = inspect.signature(function).parameters
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        return function(**arguments)
    return function(**{name: arguments[name] for name in parameters if name in arguments})


def _check_variables(
    name: str, parameters: list[str], domains: Point, where: Callable[..., Any] | None, witness: Point | None
) -> None:
    if missing := [parameter for parameter in parameters if parameter not in domains]:
        raise InputError(f"{name}: {missing[0]} has no domain; give one, as in @claim({missing[0]}=REALS)")
    for variable, domain in domains.items():
        if variable not in parameters:
            raise InputError(f"{name}: {variable} is neither a parameter of the function nor an option of claim")
        if not isinstance(domain, Domain):
            raise InputError(
                f"{name}: the domain of {variable} must come from interval, each, sampled, distributions or the like"
            )
    if where is not None and not callable(where):
        raise InputError(f"{name}: where must be a function, such as lambda p, q: p >= q")
    if witness is not None and set(witness) != set(domains):
        raise InputError(f"{name}: the witness must give a value to each of {', '.join(domains) or 'no variables'}")
