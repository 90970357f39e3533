"""A claim as the kernel's statement, its written proof, its examples, and its use as a lemma."""

from __future__ import annotations

import random
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from verify.caching import cached_property
from verify.claims.domains import Each, Sampled, value_text
from verify.claims.intervals import Interval
from verify.claims.model import Claim, Point, call_by_name
from verify.claims.symbols import ALPHABET, SETS, Arrays, Symbolic
from verify.claims.unknowns import Unknowns
from verify.claims.writing import Proof, in_reals
from verify.errors import InputError, Undecided
from verify.exact.terms import Junction, as_term
from verify.exact.terms import Statement as Written
from verify.exact.trees import tree
from verify.kernel.meaning import holds
from verify.kernel.syntax import Node
from verify.kernel.theorem import Theorem
from verify.kernel.verdict import Statement
from verify.notation.shapes import joined
from verify.prover import strategy
from verify.prover.budget import DEFAULT_EFFORT
from verify.prover.core import logic
from verify.prover.core.context import Context
from verify.prover.core.search import Lemma, Search

_written_proofs: WeakKeyDictionary[Claim, dict[object, Theorem]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Formal:
    """One case of a claim, with a symbol, or a value made of symbols, for each variable that is not fixed."""

    claim: Claim
    case: Point
    point: Point
    goal: Written
    stated_hypotheses: list[Written]
    unknowns: Unknowns

    @property
    def hypotheses(self) -> list[Written]:
        return [*self.unknowns.hypotheses, *self._for_all_cells([*self.unknowns.assumed, *self.stated_hypotheses])]

    def _for_all_cells(self, statements: list[Written]) -> list[Written]:
        if not self.unknowns.indices:
            return statements
        return [self.unknowns.for_all_cells(part) for statement in statements for part in conjuncts(statement)]

    @cached_property
    def statement(self) -> Statement:
        """Raises `NoFormula` if it holds a value that is known only by its enclosures."""
        if self.claim.reading is not None:
            return self.claim.reading.statement
        goal = joined("and", [*map(tree, self._for_all_cells([self.goal]))])
        statement = Statement(tuple(dict.fromkeys(map(tree, self.hypotheses))), goal)
        return statement if self.claim.fault is None else self.claim.fault(statement)

    def prepared(self, context: Context) -> Context:
        """The context of the hypotheses, with what the written proof shows. That is run once in each process."""
        if (written := self.claim.attached.get("proof")) is None:
            return context
        shown, key = _written_proofs.setdefault(self.claim, {}), (written, self.statement.claim())
        if key not in shown:
            # A search of its own, so that the proof is the same whether it is first checked or first cited.
            search = Search(strategy.METHODS, context.search.lemmas, deadline=context.search.deadline)
            proof = Proof(Context(search).assuming(self.statement.assumption()), _cited)
            call_by_name(partial(written, proof), self.point)
            shown[key] = proof.concluded(holds(self.statement.goal))
        return context.noting(shown[key])

    def examples(self, seed: int) -> Iterator[dict[str, Node]]:
        """Exact values for the symbols, without end: the author's, with the others drawn from their domains."""
        draw = random.Random(seed)
        while True:
            given = self.claim.attached.get("example")
            drawn = {
                ALPHABET: SETS.drawn(draw, {}),
                **self.case,
                **(call_by_name(partial(given, draw), self.case) if given else {}),
            }
            for name, domain in self.claim.domains.items():
                if name not in drawn and isinstance(domain, Symbolic):
                    drawn[name] = domain.drawn(draw, drawn)
                elif name not in drawn and isinstance(domain, Interval):
                    drawn[name] = domain.drawn(draw)
            yield symbol_values(self.claim, drawn)


def on_symbols(claim: Claim, case: Point, unknowns: Unknowns | None = None) -> Formal:
    """Raises `Undecided` if the claim cannot be run on symbols, as when it branches on a value."""
    unknowns, point = unknowns or Unknowns(), dict(case)
    if any(isinstance(domain, Arrays) and ALPHABET in domain.over for domain in claim.domains.values()):
        point[ALPHABET], hypotheses = SETS.symbolic(ALPHABET, point)
        unknowns.hypotheses += hypotheses
    # These go first, so that they keep their own names.
    for name, domain in claim.domains.items():
        if isinstance(domain, Interval):
            point[name] = unknowns.real(name, domain)
        elif isinstance(domain, Symbolic):
            point[name], hypotheses = domain.symbolic(unknowns.reserved(name), point)
            unknowns.hypotheses += hypotheses
    for name, domain in claim.domains.items():
        if isinstance(domain, Sampled):
            if domain.generic is None:
                raise Undecided(f"{name} is sampled, and has no symbolic form")
            point[name] = domain.generic(unknowns)
    stated = [hypothesis for hypothesis in claim.hypotheses(point) if hypothesis is not True]
    hypotheses = [hypothesis for hypothesis in stated if isinstance(hypothesis, Written)]
    if len(hypotheses) < len(stated):
        raise Excluded("a hypothesis is plainly false")
    return Formal(claim, case, point, claim.statement(point), hypotheses, unknowns)


def conjuncts(statement: Written) -> list[Written]:
    if isinstance(statement, Junction) and statement.op == "and":
        return [conjunct for part in statement.parts for conjunct in conjuncts(part)]
    return [statement]


class Excluded(Undecided):
    """The hypotheses rule this case out."""


def symbol_values(claim: Claim, given: Mapping[str, Any]) -> dict[str, Node]:
    """The values of the kernel's symbols, from those of the claim's variables."""
    values: dict[str, Node] = {}
    for name, item in given.items():
        domain = SETS if name == ALPHABET else claim.domains.get(name)
        if domain is None:
            raise InputError(f"{claim.id} has no variable {name}")
        if isinstance(domain, Symbolic):
            values |= domain.values(name, item)
        elif isinstance(domain, Interval):
            values[name] = tree(as_term(item))
    return {name: in_reals(item) for name, item in values.items()}


def _cited(claim: Claim, given: Mapping[str, Any]) -> tuple[Lemma, dict[str, Node]]:
    if not isinstance(claim, Claim):
        raise InputError(f"only a claim can be cited, not {type(claim).__name__}")
    finite = [name for name, domain in claim.domains.items() if isinstance(domain, Each)]
    if missing := [name for name in finite if name not in given or not claim.domains[name].admits(given[name])]:  # type: ignore[union-attr,misc]
        raise InputError(f"to cite {claim.id}, give {missing[0]} one of its values")
    renamed = {ALPHABET if name == "alphabet" and name not in claim.domains else name: it for name, it in given.items()}
    return as_lemma(claim, {name: given[name] for name in finite}), symbol_values(claim, renamed)


_lemmas: WeakKeyDictionary[Claim, dict[str, Lemma]] = WeakKeyDictionary()
_proving = threading.RLock()


def as_lemma(claim: Claim, case: Point) -> Lemma:
    """It is proved when it is first used, and once in each process."""
    known = _lemmas.setdefault(claim, {})
    if (key := value_text(case)) not in known:
        formal, proofs = on_symbols(claim, case), list[Theorem | None]()
        name = f"{claim.id} for {', '.join(map(value_text, case.values()))}" if case else claim.id

        def theorem() -> Theorem | None:
            with _proving:
                if not proofs:
                    proofs.append(None)  # what a proof that cites itself is given
                    try:
                        proofs[0] = (found := _proved(formal)) and Theorem("lemma", name, found)
                    except BaseException:
                        proofs.clear()
                        raise
                return proofs[0]

        known[key] = Lemma(name, formal.statement.claim(), theorem)
    return known[key]


def _proved(formal: Formal) -> Theorem | None:
    assumption = formal.statement.assumption()
    context = Context(Search(strategy.METHODS, lemmas_of(formal.claim))).assuming(assumption)
    found = strategy.with_rising_effort(formal.prepared(context), holds(formal.statement.goal), DEFAULT_EFFORT)
    return found and logic.discharge(assumption, found)


def lemmas_of(claim: Claim) -> list[Lemma]:
    """Each case of the claims that it `uses`."""
    return [as_lemma(used, case) for used in claim.uses for case in used.cases()]
