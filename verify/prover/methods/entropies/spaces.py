"""Random variables on a sample space, and the theorems about their entropies. A set of them is a mask of bits."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence

from verify.kernel.syntax import FALSE, ONE, ZERO, Node, eq, le, make, negation, var
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.methods.entropies.couplings import Coupling
from verify.prover.methods.entropies.inequalities import Copy, Information, members
from verify.prover.methods.entropies.partitions import Indicator, Law, Partition, T, X, Y, Z, as_function
from verify.prover.methods.entropies.reasoning import closed, follows, guarded_log, product, under, with_wider_guard
from verify.prover.methods.entropies.submodularity import submodularity

Variable = Callable[[Node], Node]


def indicator(variables: Sequence[Variable], x: Node, y: Node) -> Node:
    agreements = [eq(variable(y), variable(x)) for variable in variables]
    return make("if", agreements[0] if len(agreements) == 1 else make("and", *agreements), 1, 0)


class Space:
    def __init__(self, law: Law, names: Sequence[str], variables: Sequence[Variable] | None = None) -> None:
        self.law, self.names = law, names
        self.variables = variables or [functools.partial(var, name) for name in names]
        self._partitions: dict[int, Partition] = {}

    def same(self, mask: int) -> Indicator:
        return functools.partial(indicator, [self.variables[index] for index in members(mask)])

    def partition(self, mask: int) -> Partition:
        if mask not in self._partitions:
            self._partitions[mask] = Partition(self.same(mask), self._is_partition(mask))
        return self._partitions[mask]

    def _agreements(self, mask: int, together: Theorem) -> dict[int, Theorem]:
        """From an indicator of 1, the equation for each variable."""
        choice = together.conclusion.args[0]
        zero = Theorem("branch", choice, logic.assume(negation(choice.args[0])))
        absurd = logic.algebra(FALSE, logic.gap(together) - 1, [together], [zero])
        agree = logic.by_contradiction(choice.args[0], absurd)
        return dict(zip(members(mask), [agree] if mask.bit_count() == 1 else logic.parts(agree), strict=True))

    def _together(self, mask: int, agreements: Mapping[int, Theorem]) -> Theorem:
        parts = [agreements[index] for index in members(mask)]
        agree = parts[0] if len(parts) == 1 else logic.both(*parts)
        return Theorem("branch", make("if", agree.conclusion, 1, 0), agree)

    def _is_partition(self, mask: int) -> Theorem:
        same, choice = self.same(mask), self.same(mask)(X, Y)
        cover, values = logic.excluded_middle(choice.args[0]), make("or", eq(choice, 0), eq(choice, 1))
        branches = (Theorem("branch", choice, logic.assume(case)) for case in cover.conclusion.args)
        binary = logic.cases(cover, *(Theorem("either", values, branch) for branch in branches))
        reflexive = self._together(mask, {index: logic.reflexive(self.variables[index](X)) for index in members(mask)})
        together = logic.assume(eq(choice, 1))
        alike = logic.symmetric(_replaced(same(Y, Z), list(self._agreements(mask, together).values())))
        return logic.both(closed([X, Y], [], binary), closed([X], [], reflexive), closed([X, Y, Z], [together], alike))

    def refinement(self, coarse: int, *fine: int) -> Theorem:
        """Outcomes that agree on each of the fine sets agree on the coarse one, which they cover."""
        assumed, agreements = [logic.assume(eq(self.same(mask)(X, Y), 1)) for mask in fine], {}
        for mask, together in zip(fine, assumed, strict=True):
            agreements.update(self._agreements(mask, together))
        return closed([X, Y], assumed, self._together(coarse, agreements))

    @functools.cached_property
    def _submodularity(self) -> Theorem:
        return logic.instance(submodularity(), self.law.masses, self.law.size)

    @functools.cached_property
    def _no_entropy(self) -> Theorem:
        law, same = self.law, self.same(0)
        ones = law.averaged(Y, self._together(0, {}))
        logarithm = under(guarded_log, follows(eq(law.class_mass(same, X), 1), ones, law.whole))
        mean = law.averaged(X, logic.chained(logarithm, logic.evaluate(eq(guarded_log(ONE), 0))))
        return follows(eq(law.entropy(same), ZERO), mean)

    def lowered(self, mask: int) -> list[Theorem]:
        """Equations that bring an entropy to the one term that stands for it."""
        if not mask:
            return [self._no_entropy]
        guards = with_wider_guard(self.law.class_mass(self.same(mask), X), Theorem("part", self.law.theorem, 0))
        return [under(lambda it: -it, self.law.averaged(X, guards))]

    def _named(self, name: str, theorem: Theorem, masks: Sequence[int]) -> Theorem:
        """The comparison as 0 ≤ … or 0 = …, with each entropy lowered."""
        rewrites = [equation for mask in masks for equation in self.lowered(mask)]
        values, gap = {it.conclusion.args[0]: it.conclusion.args[1] for it in rewrites}, logic.gap(theorem)

        def lowest(node: Node) -> Node:
            if node in values:
                return lowest(values[node])
            return Node(node.op, tuple(map(lowest, node.args))) if node.op in ("add", "neg") else node

        return Theorem(
            "lemma", name, logic.algebra(make(theorem.conclusion.op, 0, lowest(gap)), gap, [theorem], rewrites)
        )

    def listed(self, mask: int) -> str:
        return ",".join(self.names[index] for index in members(mask))

    def nonnegative(self, information: Information) -> Theorem:
        first, second, given = information
        u, v, w, c = masks = first | given, second | given, first | second | given, given
        lemma = logic.instance(self._submodularity, *(as_function(self.same(mask)) for mask in masks))
        partitions = (self.partition(mask).theorem for mask in masks)
        refinements = self.refinement(c, u), self.refinement(c, v), self.refinement(w, u, v)
        theorem = logic.apply(lemma, self.law.theorem, *partitions, *refinements)
        head = f"H({self.listed(first)}" if first == second else f"I({self.listed(first)};{self.listed(second)}"
        return self._named(f"By submodularity, {head}{'|' * bool(given)}{self.listed(given)}) ≥ 0.", theorem, masks)

    def dropped(self, theorem: Theorem) -> Theorem:
        """The theorem, without what was assumed in making this space."""
        return theorem


class Extension(Space):
    """The variables of a space, and then copies of some of them."""

    def __init__(self, parent: Space, copy: Copy) -> None:
        self.parent, self.copy = parent, copy
        self.coupling = coupling = Coupling(parent.law, parent.partition(copy.over), len(parent.names))
        names, variables = list(parent.names), [_after(coupling.first, it) for it in parent.variables]
        for index in members(copy.copied):
            names.append(
                next(name for count in range(1, len(names) + 2) if (name := names[index] + "′" * count) not in names)
            )
            variables.append(_after(coupling.second, parent.variables[index]))
        super().__init__(coupling.law, names, variables)

    def lowered(self, mask: int) -> list[Theorem]:
        if mask & ~self.copy.old:
            return []
        return [self.coupling.same_entropy(self.coupling.first, self.parent.same(mask)), *self.parent.lowered(mask)]

    def nonnegative(self, information: Information) -> Theorem:
        is_new = any(mask & ~self.copy.old for mask in information)
        return super().nonnegative(information) if is_new else self.parent.nonnegative(information)

    def _shared(self, pair: Node) -> dict[int, Theorem]:
        """That each variable that the copy is over has at the second outcome its value at the first."""
        return self.parent._agreements(self.copy.over, logic.instance(self.coupling.together, pair))

    def _at_second(self, mask: int, together: Theorem) -> dict[int, Theorem]:
        """From an indicator of 1 at the pairs Z and T, the equations of the originals at the second outcomes."""
        here, there, found = self._shared(Z), self._shared(T), {}
        for index, agree in self._agreements(mask, together).items():
            if index in here:
                found[index] = logic.chained(there[index], agree, logic.symmetric(here[index]))
            elif 1 << index & ~self.copy.old:
                found[self.copy.original(1 << index).bit_length() - 1] = agree
        return found

    def _at_first(self, mask: int, together: Theorem) -> dict[int, Theorem]:
        """The converse of `_at_second`."""
        here, there = self._shared(Z), self._shared(T)
        agreements, found = self.parent._agreements(self.copy.original(mask), together), {}
        for index in members(mask):
            found[index] = agreements[self.copy.original(1 << index).bit_length() - 1]
            if index in here:
                found[index] = logic.chained(logic.symmetric(there[index]), found[index], here[index])
        return found

    def as_original(self, mask: int) -> Theorem:
        """That copies, with any of the variables that they are over, have the entropy of their originals."""
        original, second = self.copy.original(mask), self.coupling.second
        theirs, z, t = self.parent.partition(original), second(Z), second(T)
        goal = eq(self.same(mask)(Z, T), theirs.same(z, t))

        def if_ours(one: Theorem) -> Theorem:
            return follows(goal, one, self.parent._together(original, self._at_second(mask, one)))

        def if_theirs(one: Theorem) -> Theorem:
            return follows(goal, one, self._together(mask, self._at_first(mask, one)))

        def unless_ours(zero: Theorem) -> Theorem:
            return theirs.split(z, t, lambda too: follows(goal, zero, too), if_theirs)

        theorem = self.coupling.same_entropy(
            second, theirs.same, self.partition(mask).split(Z, T, unless_ours, if_ours)
        )
        name = f"Of the copy, H({self.listed(mask)}) = H({self.listed(original)})."
        return self.parent._named(name, theorem, [original])

    def independence(self) -> Theorem:
        copy, parent, first, second = self.copy, self.parent, self.coupling.first, self.coupling.second
        u, v, joint = (
            parent.partition(copy.old),
            parent.partition(copy.copied | copy.over),
            self.partition(copy.everything),
        )
        goal = le(joint.same(Z, T), u.same(first(Z), first(T)) * v.same(second(Z), second(T)))

        def apart(zero: Theorem) -> Theorem:
            return follows(goal, zero, product(u.nonnegative(first(Z), first(T)), v.nonnegative(second(Z), second(T))))

        def together(one: Theorem) -> Theorem:
            in_u = parent._together(copy.old, self._agreements(copy.everything, one))
            in_v = parent._together(copy.copied | copy.over, self._at_second(copy.everything, one))
            return follows(goal, rewriting=[one, in_u, in_v])

        within = joint.split(Z, T, apart, together)
        theorem = self.coupling.independence(u, v, parent.refinement(copy.over, copy.old), joint, within)
        new, copied, over = map(self.listed, (copy.everything & ~copy.old, copy.copied, copy.over))
        rest = self.listed(copy.old & ~copy.over)
        name = f"Let {new} be a copy of {copied} over {over}, so that I({new};{rest}|{over}) = 0."
        return parent._named(name, theorem, [copy.old, copy.copied | copy.over, copy.over])

    def dropped(self, theorem: Theorem) -> Theorem:
        return self.parent.dropped(self.coupling.dropped(theorem))


def _after(projection: Variable, variable: Variable) -> Variable:
    return lambda pair: variable(projection(pair))


def _replaced(choice: Node, equations: Sequence[Theorem]) -> Theorem:
    """That an indicator equals itself with the right side of each of its equations replaced in turn."""
    agree, theorem = choice.args[0], logic.reflexive(choice)
    parts = list(agree.args) if agree.op == "and" else [agree]
    for place, equation in enumerate(equations):

        def template(value: Node, place: int = place) -> Node:
            parts[place] = eq(parts[place].args[0], value)
            return eq(choice, make("if", make("and", *parts) if agree.op == "and" else parts[0], 1, 0))

        theorem = logic.rewritten(theorem, equation, template)
        template(equation.conclusion.args[1])
    return theorem
