"""Parts of the exponential series, such as the tails of Poisson's law, by exponential tilting."""

from collections.abc import Callable

from verify.kernel.syntax import ONE, ZERO, Node, eq, le, lt, make, subtrees
from verify.kernel.theorem import Theorem
from verify.prover.core import sums
from verify.prover.core.evidence import Evidence
from verify.prover.core.goals import Goal
from verify.prover.methods import splitting
from verify.prover.methods.citing import citing
from verify.prover.methods.integers import eliminating
from verify.prover.methods.integers.telescoping import Summand, explicit_sums


def by_exponential_series(goal: Goal) -> Theorem | None:
    for atom in explicit_sums(goal) if goal.is_inequality else ():
        if any(it.op == "factorial" for it in subtrees(atom.args[2])) and eliminating.is_bounded_above(goal, atom):
            summand = Summand.of(goal.context, atom)
            ratio, k = summand.ratio(summand.entry), summand.index
            if ratio and not k.free <= (x := summand.interior.normal(ratio.node * (k + 1)).node).free:
                return _bounded(goal, atom, summand, x)
    return None


def _bounded(goal: Goal, atom: Node, summand: Summand, x: Node) -> Theorem | None:
    """The terms are a multiple of xᵏ/k!. The tilt is none, or the one that has its mean at an end."""
    context, low, high = goal.context, summand.low, summand.high
    if not context.check(lt(0, x)):
        return splitting.on(goal, lt(0, x)) if context.sign(x).signs == {0, 1} else None
    term = x**summand.index / make("factorial", summand.index)
    scale = summand.inside.normal(summand.entry / term).node
    if (use := as_a_multiple(goal, atom, summand, scale, term)) is None:
        return None
    for k, tilt in [(ZERO, ONE), *((end, end / x) for end in (low, high) if context.check(lt(0, end)))]:
        with context.search.share(0.7):
            if found := citing(goal, "poisson_tail", use, n=high, x=x, low=low, high=high, k=k, t=tilt):
                return found
    return None


def as_a_multiple(
    goal: Goal, atom: Node, summand: Summand, scale: Node, term: Node
) -> Callable[[Theorem], Theorem | None] | None:
    """If the summand is a positive multiple of the term: a way to the goal from a bound above the term's sum."""
    context, low, high = goal.context, summand.low, summand.high
    positive = None if summand.index.free <= scale.free else context.check(lt(0, scale))
    if positive is None or (each := goal.prove(eq(summand.entry, scale * term), summand.inside)) is None:
        return None
    same = sums.of_equals(summand.index, low, high, each)

    def use(bound: Theorem) -> Theorem | None:
        form = Evidence.of(same) + Evidence.of(positive) * Evidence.of(bound)
        return eliminating.by_bound(goal, atom, context.conclude(le(atom, scale * bound.conclusion.args[1]), form))

    return use
