import dataclasses
import importlib
import itertools
import pkgutil
import random
import re
from fractions import Fraction

import numpy as np
import pytest
from verify.proofs import asf as proofs
from verify.proofs.asf import dependence, famine, inputs

import verify
from verify.asf import Satisfactions, regression, table_2
from verify.claims.collecting import claims_in
from verify.report.formats import plain
from verify.report.sheets.asf import ERRATA, tables

MODULES = [
    importlib.import_module(module.name) for module in pkgutil.iter_modules(proofs.__path__, f"{proofs.__name__}.")
]
CLAIMS = [claim for module in MODULES for claim in claims_in(module).values()]
REFUTED = [claim for claim in CLAIMS if claim.expected == "refuted"]


def test_every_numbered_statement_is_covered():
    wanted = {"4.1", "4.2", "4.3", "4.4", "5.1", "5.2", "5.3", "5.4", "5.5", "table-2"}
    assert {covered.removeprefix("asf:") for claim in CLAIMS for covered in claim.covers} >= wanted


@pytest.mark.parametrize("claim", REFUTED, ids=lambda claim: claim.id)
def test_the_fuzzer_finds_a_witness_by_itself(claim):
    assert verify.check(claim).verdict == "refuted"
    found = verify.check(dataclasses.replace(claim, witness=None), examples=600)
    assert found.verdict == "refuted", found.reason


def test_the_errata_table_has_every_printed_refutation():
    assert {printed for printed, _ in ERRATA} == {claim for claim in REFUTED if claim.origin == "printed"}
    assert all(repair is None or repair.expected != "refuted" for _, repair in ERRATA)
    errata, _ = tables()
    assert {"1/2 = 1", "1 ≤ 0", "1 ≤ 0.7737", "2/3 ≤ −0.9183", "1/19 ≤ 0.03557"} <= {row[2] for row in errata.rows}
    words = [plain(cell) for row in errata.rows for cell in (row[0][0], *row[1:])]
    assert [it for it in words if re.search(r"_|\['|Omega|\^", it)] == []  # nothing reads like a program


def test_only_what_needs_a_volume_stays_tested_and_says_so():
    tested = {claim.id: claim.only_tested for claim in CLAIMS if claim.expected == "tested"}
    assert sorted(tested) == ["conjecture_flat_searches_are_worst", "famine_above_one_half", "famine_is_exponential"]
    assert all(tested.values())


def test_the_conjecture_survives_a_longer_search_and_stays_tested():
    assert verify.check(famine.conjecture_flat_searches_are_worst, examples=600, seed=1).verdict == "tested"


def sides(claim, **point):
    (relation,) = claim.statement(point).relations()
    return [float(verify.enclose(side)) for side in (relation.left, relation.right)]


def test_larger_witnesses():
    experiment = inputs.blind(Satisfactions(4, 13, levels=[0, 1, 4, 5]), lambda s: s[0] == 4)
    gapped = sides(dependence.success_bound_with_gaps_in_the_levels, experiment=experiment, u=1)
    assert gapped == pytest.approx([1, 0.524], abs=5e-4)
    finer = sides(dependence.finer_quantisation_lowers_the_bound, n=10, c=Fraction(1, 2))
    assert finer == pytest.approx([0.3467, 0.3313], abs=5e-5)


def test_no_smaller_size_or_total_has_a_gap_that_breaks_theorem_5_2():
    """By the master inequality, some search breaks it just if one level is cheaper than Δ says."""

    def breaks(space, levels):
        return any(
            space.count * space.completions(u) < space.completions(0) * space.completions(v)
            for u in levels
            if inputs.grows(space, u)
            for v in space.law()
            if v >= u
        )

    def any_breaks(size, total):
        sets = ((0, *rest) for r in range(total + 1) for rest in itertools.combinations(range(1, total + 1), r))
        spaces = ((Satisfactions(size, total, levels=levels), levels) for levels in sets)
        return any(breaks(space, levels) for space, levels in spaces if space.count)

    assert [(n, k) for n in (1, 2, 3) for k in range(1, 8) if any_breaks(n, k)] == [(3, 7)]


def test_table_2_in_each_reading(cli):
    cells = cli("asf", "table", "--digits", 15, "--json").json["cells"]
    expected = {
        "entropies_divided": ([0.308713, 0.138964, 0.339789, 0.192697], 5e-7),
        "as_formula_reads": ([0.035569526, 0.016011262, 0.029258448, 0.016592735], 5e-10),
        "sharp": ([0.0533729484684, 0.0264474061472, 0.0359953147417, 0.0210235494425], 5e-14),
        "ceiling": ([1, 1, 6 / 240004, 6 / 240004], 1e-18),
    }
    for name, (values, tolerance) in expected.items():
        assert [float(cell[name]["value"]) for cell in cells] == pytest.approx(values, abs=tolerance, rel=0)
    assert "inferred" in cli("asf", "table").out


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_the_rerun_gives_the_printed_information(seed):
    for cell in table_2(seed, digits=5).cells:
        assert f"{cell.rerun_info:.2f}" == cell.printed_info


def test_the_grid_of_errors_against_the_definition():
    errors, draws = regression.grid_errors(5), random.Random(5)
    (x, y), (test_x, test_y) = regression.sample(draws), regression.sample(draws)
    assert errors.test_absolute.shape == (400, 600)
    for i, j in [(0, 0), (200, 400), (200, 0), (201, 599), (399, 599)]:
        a, b = i / 100, 1 + j / 100
        assert errors.training_squared[i, j] == pytest.approx(np.mean((y - a * x - b) ** 2))
        assert errors.test_squared[i, j] == pytest.approx(np.mean((test_y - a * test_x - b) ** 2))
        assert errors.test_absolute[i, j] == pytest.approx(np.mean(abs(test_y - a * test_x - b)))
