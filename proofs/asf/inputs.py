"""The sets τ_k, the searches and the joint laws over which the search claims range."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from typing import Any

from hypothesis import strategies as st

from verify import Term, each, named, sampled
from verify.asf import Experiment, GreedySearch, History, Resource, Satisfactions, StopOnSuccess, UniformSampling


def regular(sizes: range, caps: range) -> list[Satisfactions]:
    """Every τ_k that is not empty, with the levels 0..M."""
    return [Satisfactions(n, total, cap=cap) for n in sizes for cap in caps for total in range(n * cap + 1)]


def with_levels(sizes: range, *level_sets: Sequence[int]) -> list[Satisfactions]:
    spaces = (Satisfactions(n, k, levels=it) for it in level_sets for n in sizes for k in range(n * max(it) + 1))
    return [space for space in spaces if space.count]


def grows(space: Satisfactions, u: object) -> bool:
    """Whether Δ(u) is positive and finite."""
    return space.completions(0) > space.completions(u) > 0


SMALL = each(regular(range(1, 9), range(1, 5)), "levels 0..M, with n ≤ 8, M ≤ 4 and every K")


def distribution(size: int) -> st.SearchStrategy[tuple[Fraction, ...]]:
    weights = st.lists(st.integers(0, 9), min_size=size, max_size=size).filter(any)
    return weights.map(lambda drawn: tuple(Fraction(weight, sum(drawn)) for weight in drawn))


def is_distribution(masses: Sequence[Any]) -> bool:
    return sum(masses) == 1 and min(masses) >= 0


def query_first(history: History) -> Any:
    return None if history.queries else {0: 1}


def query_best_told(history: History) -> Any:
    """One query: of the first element that is best in the vector that the resource gave at the start."""
    told: Any = history.initial
    return None if history.queries else {told.index(max(told)): 1}


def query_worst_told(history: History) -> Any:
    told: Any = history.initial
    return None if history.queries else {told.index(min(told)): 1}


FIXED_LENGTH = [UniformSampling(1), UniformSampling(2), GreedySearch(2), GreedySearch(3)]
ADAPTIVE = [StopOnSuccess(UniformSampling(2), 1), StopOnSuccess(GreedySearch(3), 1)]


QUERIES: dict[Any, str] = {
    query_first: "X is the first element",
    query_best_told: "X is the first best element of F",
    query_worst_told: "X is the first worst element of F",
}


class Setting(Experiment):
    """An experiment that prints in the paper's notation, as a witness should."""

    def __repr__(self) -> str:
        levels = str(self.space).partition("levels ")[2]
        space = f"|Ω| = {self.space.size}, k = {self.space.total}, Q = {levels}"
        joint = self._joint_text().replace("S uniform;", "S uniform on τ_k;")
        return f"({space}; {joint}; {QUERIES.get(self.search, self.search)})"


def told(space: Satisfactions) -> Experiment:
    """S is uniform, F = S, and the search queries a best element."""
    return Setting(space, [(Fraction(1, space.count), s, Resource(initial=s)) for s in space], query_best_told)


def blind(space: Satisfactions, keep: Callable[[Any], bool] = lambda _: True) -> Experiment:
    """S is uniform on the vectors kept, F is constant, and the search queries the first element."""
    kept = [s for s in space if keep(s)]
    return Setting(space, [(Fraction(1, len(kept)), s, Resource()) for s in kept], query_first)


def numerator(experiment: Experiment) -> Term:
    """I(S;F) + D_KL(𝒟‖𝒰) + H(S(X)|X)."""
    entropy = relabelled("H(S(X)|X)", experiment.entropy, r"H(S(X) \mid X)")
    return experiment.information + experiment.divergence + entropy


def relabelled(label: str, term: Term, latex: str) -> Term:
    """Under the paper's name, in place of its own."""
    return named(label, term.args[0] if term.op == "named" else term, latex=latex)


@cache
def _vectors(space: Satisfactions) -> list[tuple[Fraction, ...]]:
    return list(space)


@st.composite
def _experiment(draw: st.DrawFn, spaces: Sequence[Satisfactions]) -> Experiment:
    """A prior on all of τ_k or on a few vectors; F is S itself, or at times another vector in its place."""
    space = draw(st.sampled_from(spaces))
    vectors = st.sampled_from(_vectors(space))
    if draw(st.booleans()):
        # These priors make the master inequality an equality, so they are where a bound fails first.
        first = draw(vectors)[0]
        return blind(space, lambda s: s[0] == first)
    rows = [(draw(st.integers(0, 2)), s, s) for s in _vectors(space)] if draw(st.booleans()) else []
    rows += draw(st.lists(st.tuples(st.integers(1, 9), vectors, vectors), min_size=1, max_size=4))
    whole = sum(weight for weight, _, _ in rows)
    search: Any = draw(st.sampled_from([query_best_told, query_first, query_worst_told, *FIXED_LENGTH[2:], *ADAPTIVE]))
    return Setting(space, [(Fraction(weight, whole), s, Resource(f, f)) for weight, s, f in rows], search)


def experiments(spaces: Sequence[Satisfactions], description: str, admits: Callable[[Satisfactions], bool]) -> Any:
    few = [space for space in spaces if space.count <= 16 and admits(space)]
    return sampled(
        _experiment(few), f"priors, channels and searches on {description}", admits=lambda it: admits(it.space)
    )


def _finite_denominator(space: Satisfactions) -> bool:
    lowest = min(level for level in space.law() if level) if space.total else 0
    return space.completions(lowest) > 0 and space.completions(0) not in (0, space.completions(lowest))


_SIZES = range(3, 5)
_REGULAR = regular(_SIZES, range(1, 4)) + [Satisfactions(4, total, "1/2", 1) for total in (1, "3/2")]
_FROM_ONE = with_levels(_SIZES, (1, 2), (1, 2, 3))
_GAPPED = with_levels(_SIZES, (0, 1, 4, 5), (0, 1, 2, 7), (0, 1, 3, 4, 7))

MAIN_TEXT = experiments(
    _FROM_ONE, "the levels c, …, mc", lambda it: not it.regular and _finite_denominator(it) and 0 not in it.law()
)
APPENDIX = experiments(_REGULAR, "the levels 0, c, …, Mc", lambda it: it.regular and _finite_denominator(it))
GAPPED = experiments(
    _GAPPED, "multiples of c with gaps, with Δ(c) > 0", lambda it: not it.regular and grows(it, it.step)
)

# This takes its values from the claim's `experiment`.
LEVEL = sampled(
    lambda experiment: st.sampled_from([level for level in experiment.space.law() if level]), "a positive level"
)
