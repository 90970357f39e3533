"""What is known at one place in a proof. A context never changes: `given` makes a larger one."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from typing import Any, NamedTuple

from flint import fmpq

from verify.kernel.algebra import SignReader, Signs, comparison, whole_exponent
from verify.kernel.syntax import (
    FALSE,
    TRUE,
    Node,
    Operand,
    Rejected,
    eq,
    fresh,
    in_range,
    integer,
    negation,
    substituted,
    term,
)
from verify.kernel.theorem import Theorem
from verify.prover.core import absorbing, logic, normal, signs
from verify.prover.core.atoms import angles
from verify.prover.core.evidence import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, Evidence, signing
from verify.prover.core.linear import Signed
from verify.prover.core.polynomials import Polynomial, Quotient, rank
from verify.prover.core.search import Search


class Bound(NamedTuple):
    """A number below or above an atom, with evidence that their distance is not negative."""

    value: fmpq
    evidence: Evidence


class Context:
    def __init__(self, search: Search) -> None:
        self.search = search
        self.parent: Context | None = None
        self.contradiction: Theorem | None = None
        self.known: dict[Node, Theorem] = {}  # every formula that was given or followed at once, in order
        self.facts: list[absorbing.Fact] = []  # the comparisons among them, in normal form
        self.solved: dict[Node, tuple[Theorem, Theorem]] = {}  # for an atom: its value, and the equation it came from
        self.clauses: list[Theorem] = []  # alternatives and implications that are still open
        self.universals: list[Theorem] = []
        self.indices: list[Theorem] = []  # each says that a term is in a range
        self.integers: list[Theorem] = []
        self.signed: list[Signed] = []  # polynomials that the facts sign, as they are and stripped of plain factors
        self.table: dict[Polynomial, Evidence] = {}  # the same by primitive polynomial
        self.bounds: dict[tuple[Node, int], Bound] = {}  # for (atom, −1) from below, and for (atom, 1) from above
        self.settled: dict[Node, normal.Entry] = {}  # normal forms that no further inequality can change
        self.landmarks: tuple[Node, ...] = ()  # the goals on the way here, as written: a hint to where they are tight
        self._forget()

    def _forget(self) -> None:
        self.unsettled: dict[Node, normal.Entry] = {}
        self.signs: dict[Polynomial, Evidence] = {}
        self.memo: dict[Any, Any] = {}  # for whoever works something out about this very context

    def learned(self) -> None:
        """Drop what a new fact may improve. Only `absorbing` calls it, while it builds a context."""
        strict = {polynomial: evidence for polynomial, evidence in self.signs.items() if evidence.strict}
        self._forget()
        self.signs = strict

    def given(self, *theorems: Theorem) -> Context:
        new = tuple(theorem for theorem in theorems if theorem.conclusion not in self.known)
        if not new or self.contradiction:
            return self
        key = ("given", *((theorem.conclusion, theorem.hypotheses) for theorem in new))
        if key not in self.memo:
            child = self._child()
            absorbing.absorb(child, new)
            self.memo[key] = child
        return self.memo[key]

    def noting(self, *theorems: Theorem) -> Context:
        """With these theorems at hand as they stand. Nothing is derived from them."""
        child = self._child()
        child.known |= {theorem.conclusion: theorem for theorem in theorems}
        return child

    def _child(self) -> Context:
        child = copy.copy(self)
        vars(child).update((name, it.copy()) for name, it in vars(self).items() if isinstance(it, list | dict))
        child.parent = self
        child.learned()
        return child

    def assuming(self, *formulas: Node) -> Context:
        return self.given(*map(logic.assume, formulas))

    def only(self, theorems: Iterable[Theorem]) -> Context:
        """A context with these theorems, and nothing else."""
        if "empty" not in self.memo:  # it remembers the contexts that were made from it
            self.memo["empty"] = Context(self.search)
        self.memo["empty"].landmarks = self.landmarks
        return self.memo["empty"].given(*theorems)

    def recalls(self, key: object) -> bool:
        """Whether something was found under this key, here or in a context that this one extends."""
        context: Context | None = self
        while context is not None and not context.memo.get(key):
            context = context.parent
        return context is not None

    def may_use(self, theorem: Theorem) -> bool:
        """Whether all that a theorem from elsewhere assumes is assumed here too."""
        return all(it in self.known and it in self.known[it].hypotheses for it in theorem.hypotheses)

    def fresh(self, *avoided: Node, stem: str = "k") -> Node:
        """A variable that nothing here mentions, so that a theorem about it can be generalized."""
        assumed = {formula for theorem in self.known.values() for formula in theorem.hypotheses}
        return fresh(*self.known, *assumed, *avoided, stem=stem)

    def inside(self, low: Node, high: Node, *avoided: Node) -> tuple[Node, Context]:
        """A fresh index, and the context in which it is in the range."""
        index = self.fresh(low, high, *avoided)
        return index, self.assuming(in_range(index, low, high))

    def normal(self, node: Operand) -> Quotient:
        return normal.entry(self, term(node)).quotient

    def without_solved(self, node: Node) -> Node:
        """As it was written, but for the variables that an equation gives, since a sample has no value for those."""
        solved = (it for it in self.solved if it.op == "var" and not it.args and it.free <= node.free)
        return substituted(node, {(it.data, 0): self.normal(it).node for it in solved})

    def questions(self, atoms: Iterable[Node]) -> list[Node]:
        """The formulas whose truth would simplify these atoms, the simplest first."""
        return sorted({question for atom in atoms for question in normal.entry(self, atom).questions}, key=rank)

    def relation(self, atom: Node) -> Theorem | None:
        """The equation atomⁿ = value, for a root or the like."""
        return normal.entry(self, atom).power

    def bound(self, atom: Node, side: int) -> Bound | None:
        """The best number known to lie below (−1) or above (1) an atom."""
        known = self.bounds.get((atom, side))
        if known is None and (evidence := self.sign_of(Polynomial.atom(atom)) * -side).signs <= NONNEGATIVE:
            return Bound(fmpq(0), evidence)
        if known is None and atom.op in ("sin", "cos"):
            return Bound(fmpq(side), Evidence.of(angles.bounds(atom)[side > 0]))
        return known

    def tighten(self, atom: Node, side: int, value: fmpq, evidence: Evidence) -> None:
        known = self.bounds.get((atom, side))
        if known is None or (known.value - value) * side > 0 or (known.value == value and evidence.strict):
            self.bounds[atom, side] = Bound(value, evidence)

    def sign_of(self, polynomial: Polynomial) -> Evidence:
        """What is plain about its sign, with no search. `.signs` may be all three."""
        return signs.of_polynomial(self, polynomial)

    def sign(self, node: Node) -> Evidence:
        quotient = self.normal(node)
        bottom = Evidence.product(self.sign_of(factor) ** power for factor, power in quotient.bottom.items())
        return self.sign_of(quotient.top) / bottom

    def cleared(self, node: Node) -> tuple[Polynomial, Evidence]:
        """A polynomial with the term's sign, and the positive term that it is the term times."""
        quotient = self.normal(node)
        polynomial, multiplier = quotient.top, []
        for factor, power in quotient.bottom.items():
            evidence = self.sign_of(factor)
            if power % 2 and not evidence.strict:
                polynomial, power = polynomial * factor, power + 1
            if power % 2 and evidence.signs == NEGATIVE:
                polynomial, evidence = -polynomial, -evidence
            multiplier.append(evidence**power)
        return polynomial, Evidence.product(multiplier)

    def conclude(self, goal: Node, evidence: Evidence | None = None) -> Theorem:
        """A comparison, from evidence for right − left; falsehood, from evidence that 0 ≠ 0; an identity, alone."""
        evidence = evidence or Evidence.plain(0)
        reader = SignReader(fact.conclusion for fact in evidence.facts)
        facts, rewrites, powers = list(evidence.facts), [], {}
        seen, pending = set(), [evidence.form, *(() if goal is FALSE else comparison(goal)[:2])]
        while pending:
            if (node := pending.pop()) in seen:
                continue
            seen.add(node)
            exponent = whole_exponent(node)
            if exponent is not None:
                pending.append(node.args[0] if exponent >= 0 else 1 / node.args[0])
            elif node.op in ("number", "add", "mul", "neg") or (node.op == "div" and 0 not in reader.of(node.args[1])):
                pending += node.args
            elif node.op == "div" and node is not 1 / node.args[1]:
                pending += [node.args[0], 1 / node.args[1]]
            elif (found := normal.entry(self, node)).nonzero:
                facts.append(found.nonzero)
                pending += node.args
            elif found.rewrite:
                rewrites.append(found.rewrite)
                pending.append(found.rewrite.conclusion.args[1])
            elif found.power:
                powers[node] = found.power
                pending.append(found.power.conclusion.args[1])
        self.search.spend(2 + len(seen) / 10)
        outermost_first = [powers[atom] for atom in sorted(powers, key=rank, reverse=True)]
        return logic.algebra(goal, evidence.form, facts, rewrites, outermost_first)

    def signing(self, node: Node, evidence: Evidence) -> Theorem:
        """The theorem that a term has the signs that the evidence for it shows."""
        shown: Signs = evidence.signs or POSITIVE
        return self.conclude(signing(node, shown), -evidence if shown in (NEGATIVE, NONPOSITIVE) else evidence)

    def check(self, formula: Node) -> Theorem | None:
        """A proof that needs no search, if there is one."""
        if formula in self.known:
            return self.known[formula]
        if self.contradiction:
            return logic.from_contradiction(formula, self.contradiction)
        if ("check", formula) not in self.memo:
            self.memo["check", formula] = None
            self.memo["check", formula] = self._checked(formula)
        return self.memo["check", formula]

    def _checked(self, formula: Node) -> Theorem | None:
        if logic.is_comparison(formula):
            evidence = self.sign(logic.gap(formula))
            return self.conclude(formula, evidence) if evidence.signs <= comparison(formula)[2] else None
        match formula.op, formula.args:
            case "and", parts:
                proved = []
                for part in parts:
                    if (theorem := self.check(part)) is None:
                        return None
                    proved.append(theorem)
                return logic.both(*proved)
            case "or", alternatives:
                found = next(filter(None, map(self.check, alternatives)), None)
                return found and Theorem("either", formula, found)
            case "implies", (premise, conclusion):
                if conclusion is not FALSE and (follows := self.check(conclusion)):
                    return logic.discharge(premise, follows)
                absurd = self.absurd(logic.assume(premise))
                return absurd and logic.discharge(premise, logic.from_contradiction(conclusion, absurd))
            case "integer", (value,):
                return self._whole(value)
        return None

    def absurd(self, theorem: Theorem) -> Theorem | None:
        """A contradiction between a theorem and what is plain here."""
        formula = theorem.conclusion
        if formula is FALSE or formula is TRUE:
            return theorem if formula is FALSE else None
        if (denied := self.known.get(negation(formula))) is not None:
            return logic.apply(denied, theorem)
        if logic.is_comparison(formula):
            evidence = self.sign(difference := logic.gap(formula))
            if evidence.signs & comparison(formula)[2]:
                return None
            # Together the two facts leave the difference no sign, and so this way of writing 0 has none either.
            return logic.algebra(FALSE, difference * 0, [theorem, self.signing(difference, evidence)])
        if formula.op == "and":
            return next(filter(None, map(self.absurd, logic.parts(theorem))), None)
        if formula.op == "or":
            return logic.by_cases(theorem, self.absurd)
        if formula.op == "implies" and (premise := self.check(formula.args[0])):
            return self.absurd(logic.apply(theorem, premise))
        return None

    def _whole(self, value: Node) -> Theorem | None:
        for candidate in (value, self.normal(value).node):
            try:
                theorem = Theorem(
                    "whole", candidate, tuple(it for it in self.integers if it.conclusion.free <= candidate.free)
                )
            except Rejected:
                continue
            return (
                theorem
                if candidate is value
                else logic.rewritten(theorem, self.conclude(eq(candidate, value)), integer)
            )
        return None
