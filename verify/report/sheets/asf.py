"""The search paper: its errata, taken from the claims, and its Table 2 in each reading."""

from collections.abc import Mapping
from typing import Any

from flint import fmpq

from verify.asf.table import COLUMNS, table_2
from verify.claims.checking import check
from verify.claims.formal import on_symbols, symbol_values
from verify.claims.model import Claim, Point
from verify.claims.outcomes import witness_text
from verify.claims.writing import in_reals
from verify.errors import Undecided
from verify.exact.functions import computed, number
from verify.exact.numbers import exact_text
from verify.exact.quantity import enclose
from verify.exact.terms import Term
from verify.kernel.evaluation import Evaluator
from verify.kernel.syntax import Node
from verify.proofs.asf import counting, definitions, dependence, example, famine, repairs, rounding
from verify.report.table import Cell, Math, Table

# Each statement that fails as printed, with the claim that takes its place.
ERRATA: list[tuple[Claim, Claim | None]] = [
    (definitions.footnote_normalises_as_printed, definitions.dividing_by_the_total_normalises),
    (famine.famine_without_a_sign_condition, famine.famine_of_favourable_satisfactions),
    (dependence.success_bound_of_the_main_text, repairs.success_bound_repaired),
    (dependence.success_bound_of_the_main_text_when_positive, repairs.success_bound_repaired),
    (dependence.success_bound_of_the_appendix, repairs.success_bound_repaired),
    (dependence.success_bound_with_gaps_in_the_levels, repairs.success_bound_repaired),
    (counting.count_is_a_binomial_as_printed, counting.count_is_a_coefficient),
    (counting.entropy_increases_with_the_total_as_printed, counting.entropy_increases_up_to_half_the_largest_total),
    (dependence.mean_bound_of_the_main_text, repairs.mean_bound_repaired),
    (dependence.mean_bound_of_the_appendix, repairs.mean_bound_repaired),
    (rounding.rounding_lemma_as_printed, rounding.rounding_lemma_repaired),
    (rounding.rounding_lemma_norm_step_as_printed, rounding.rounding_lemma_repaired),
    (rounding.rounding_theorem_as_printed, rounding.rounding_theorem_on_the_unit_interval),
    (rounding.rounding_theorem_supremum_step_as_printed, rounding.rounding_theorem_supremum_step_repaired),
    (example.table_follows_from_the_formula, example.table_follows_from_dividing_the_entropies),
    (example.blind_entropy_gives_a_bound, example.table_bounds_are_true),
    (dependence.finer_quantisation_lowers_the_bound, None),
]

_READINGS = (
    "Bounds on Pr(S(X) ≥ u), with the printed I read as bits. The printed bounds are true but loose: they appear if the"
    " denominator's entropies are divided. “As the formula reads” takes H(S(X)|X) from a blind search, and is no bound;"
    " the last three columns are bounds. The rerun I enters none of them."
)
_DIGITS = 4

# How the paper writes a claim's variables.
_NAMES = {"Omega": "|Ω|", "n": "|Ω|", "s1": "s₁", "s2": "s₂", "success": "Pr(S(X) ≥ u)"}
_IN_THEOREM = {"asf:5.1": {"P": "P̄"}, "asf:5.5": {"P": "P̄ₛ", "Q": "P̄ₜ", "sup": "sup(P̄ₛ − P̄ₜ)"}}
_SYMBOLS = {"τ_k": "τₖ", "q_min": "qₘᵢₙ", "Mc": "mc"}


def tables() -> list[Table]:
    errata = Table(
        "search-errata",
        "Errata to the search paper",
        "Knell et al., From Targets to Rewards, ICAART 2024. Each statement fails at its witness, where it would read"
        " as shown. P̄ₛ and P̄ₜ are the averaged distributions under s and under t. The repairs of the numbered results"
        " have machine-checked proofs for search spaces of any size, but for two steps: that the uniform law on the"
        " simplex reduces to a finite one, and that |τₖ| obeys the recursion from deleting an element.",
        ["statement", "witness", "it would read", "repair"],
        [_erratum(printed, repair) for printed, repair in ERRATA],
    )
    readings = Table("search-table-2", "Table 2 of the search paper", _READINGS, COLUMNS, table_2().rows())
    return [errata, readings]


def _erratum(printed: Claim, repair: Claim | None) -> list[Cell]:
    outcome = check(printed)
    if outcome.witness is None or printed.witness is None:
        raise Undecided(f"{printed.id} is listed as an erratum, but it is {outcome.verdict}")
    names = _NAMES | _IN_THEOREM.get(printed.covers[0], {})
    witness = (line for name, value in outcome.witness.items() for line in _witness_lines(name, value, names))
    # The other summaries give their formulas themselves.
    formula = [Math(outcome.statement, outcome.latex)] * ("experiment" in printed.domains)
    return [
        (_in_print(" ".join([printed.summary, *printed.notes])), *formula),
        tuple(map(_in_print, witness)),
        _reading(printed, printed.witness).replace("-", "−"),
        "It does not hold in general." if repair is None else _in_print(repair.summary),
    ]


def _in_print(words: str) -> str:
    for typed, symbol in _SYMBOLS.items():
        words = words.replace(typed, symbol)
    return words


def _witness_lines(name: str, value: Any, names: Mapping[str, str]) -> list[str]:
    if name == "experiment":
        return value[1:-1].split("; ")
    return [value if name == "cell" else witness_text({names.get(name, name): value})]


def _reading(printed: Claim, witness: Point) -> str:
    if printed.on_trees:
        goal = on_symbols(printed, {}).statement.at(symbol_values(printed, witness)).goal
        return " ≤ ".join(_side(_evaluated(side)) for side in goal.args)
    (relation,) = printed.statement(witness).relations()
    sign = {"==": "=", "<=": "≤"}[relation.op]
    return f"{_side(relation.left)} {sign} {_side(relation.right)}"


def _evaluated(side: Node) -> Term:
    def found() -> Any:
        return Evaluator({}).value(in_reals(side))

    return number(str(found())) if isinstance(found(), fmpq) else computed(lambda: found().low.union(found().high))


def _side(term: Term) -> str:
    value = enclose(term)
    return value.text(_DIGITS) if value.exact is None or value.exact.denominator >= 20 else exact_text(value.exact)
