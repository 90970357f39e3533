"""What can be seen of an export without Coq."""

import re
from pathlib import Path

import pytest
from kernel.examples import exp_exceeds, on_trust, refuted

from verify.errors import InputError
from verify.kernel.laws import LAWS
from verify.kernel.syntax import eq, forall, function, implies, le, lt, make, substituted, total, var
from verify.kernel.verdict import Statement
from verify.notation.coq import check_folder, instances, project, write_project
from verify.notation.coq.abbreviations import Abbreviations
from verify.notation.coq.statements import Statements, comment
from verify.notation.definitions import named
from verify.notation.reading import read_statement
from verify.prover.settling import settle

t = var("t")


def contents(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_text() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    ("statement", "where", "expected"),
    [
        ("log(x) <= x - 1", ["x > 0"], "forall (x : R), 0 < x -> 0 < x /\\ ln x <= x - 1"),
        ("x/(y*z) < -x^2", [], "forall (x y z : R), y * z <> 0 /\\ x / (y * z) < - (x ^ 2)"),
        (
            "sqrt(x) - (x - 1/2) <= x^(1/3)",
            ["0 <= x"],
            "forall (x : R), 0 <= x -> 0 <= x /\\ sqrt x - (x - 1 / 2) <= x ** (1 / 3)",
        ),
        (
            "sum(k, k, 1, n) > 0",
            ["integer(n)"],
            "forall (n : R), integer n -> integer n /\\ 0 < sum 1 n (fun k : R => k)",
        ),
    ],
)
def test_a_statement_is_ordinary_coq_with_its_side_conditions(statement, where, expected):
    claim = instances.claim(read_statement(statement, where).statement)
    assert Statements(claim.free).universal(claim).split() == expected.split()


def test_a_notation_keeps_its_name_and_is_defined_once():
    verdict = settle(read_statement("H(X|Y) <= H(X)", []).statement).verdict
    theorem = " ".join(project({"it": [verdict]}).files["Theorems/it.v"].split("Proof.")[0].split())
    assert theorem.endswith("H_X_given_Y <= H_X.")
    assert theorem.count("let H_X :=") == 1


def test_a_name_under_a_sum_becomes_a_function_of_the_index():
    i, j = var("i"), var("j")
    entry = named("cell", var("a", i, j) * var("b", j) + var("c", i) * var("b", j))
    statement = Statement((), le(0, total(i, 1, 2, total(j, 1, 3, entry))))
    abbreviations = Abbreviations(statement)
    short = abbreviations.shortened(statement.claim())
    assert short is Statement((), le(0, total(i, 1, 2, total(j, 1, 3, var("cell", i, j))))).claim()
    assert substituted(short, abbreviations.definitions) is statement.claim()


def test_a_theorem_file_repeats_what_the_scope_leaves_unchecked(cli, tmp_path):
    (claim,) = cli("check", "famine_of_favourable_satisfactions", "--coq", tmp_path, "--json").json["claims"]
    heading = " ".join(Path(claim["coq"]).read_text().split("*)")[0].split())
    assert "simplex" in heading
    assert claim["scope"].partition("; also tested")[0] in heading
    assert "Coq does not check either" in heading


def test_a_refutation_denies_the_statement_and_gives_the_witness():
    text = " ".join(project({"guess": [refuted()]}).files["Theorems/guess.v"].split())
    assert "Theorem theorem : ~ ( forall (x : R), 0 < x -> exp x <= 2)." in text
    assert "Theorem witness : let x := 1 in 0 < x /\\ True /\\ ~ (exp x <= 2)." in text


@pytest.mark.parametrize(
    ("curve", "slope"),
    [((t - 1) ** 2, 2 * (t - 1)), (make("if", lt(0, t), 1 / t, 0), -1 / t**2)],
    ids=["smooth", "piecewise"],
)
def test_an_example_is_restated_where_a_hypothesis_has_a_derivative(curve, slope):
    has_slope = eq(make("derivative", function(t, var("f", t)), t), var("g", t))
    statement = Statement((forall(t, implies(lt(0, t), has_slope)),), le(0, var("g", 1) ** 2))
    verdict = settle(statement, points=[(("f", function(t, curve)), ("g", function(t, slope)))]).verdict
    restated = instances.at_the_point(verdict)
    assert restated.conclusion is substituted(statement.assumption(), instances.values_at(verdict))
    assert restated.conclusion is not verdict.at_point.conclusion
    assert not restated.hypotheses


def test_a_proof_on_trust_is_left_out():
    exported = project({"guess": [exp_exceeds(), on_trust(le(0, var("x") ** 2))], "bound": [exp_exceeds()]})
    assert exported.theorems == {"bound": "Theorems/bound.v"}
    assert "z3" in exported.left_out["guess"]


def test_names_that_differ_only_in_case_or_signs_get_files_of_their_own():
    paths = project(dict.fromkeys(["a.b", "A-b", "../a/b", "a_b_1"], (refuted(),))).theorems.values()
    assert len(set(paths)) == 4
    assert all(re.fullmatch(r"Theorems/[a-z0-9_]+\.v", path) for path in paths)


def test_text_cannot_leave_a_comment():
    assert not re.search(r'\(\*|\*\)|"|\x00', comment('(*) " *) (**) \x00', "(")[3:-2])


def test_a_shared_proof_is_written_once():
    files = project({"first": [exp_exceeds(3)], "second": [exp_exceeds(4)]}).files
    assert [name for name, text in files.items() if name.startswith("Proofs") and "law_exp_tangent" in text] == [
        "Proofs/Shared.v"
    ]


def test_the_library_has_each_law_and_takes_nothing_for_granted():
    library = "".join(text for name, text in project({}).files.items() if name.endswith(".v"))
    assert set(re.findall(r"Lemma law_(\w+)", library)) == set(LAWS)
    assert not re.search(r"\b(Admitted|admit|Axiom|Parameter|Conjecture|Unset)\b", library)


def test_a_new_export_replaces_the_old_one_and_nothing_else(tmp_path):
    write_project(tmp_path, project({"old": [refuted()]}))
    (tmp_path / "Theorems/mine.v").write_text("mine")
    library_written = (tmp_path / "Library/Laws.v").stat().st_ino
    write_project(tmp_path, exported := project({"new": [exp_exceeds()]}))
    assert {name: text for name, text in contents(tmp_path).items() if text} == exported.files | {
        "Theorems/mine.v": "mine"
    }
    assert (tmp_path / "Library/Laws.v").stat().st_ino == library_written


@pytest.mark.parametrize(
    ("name", "complaint"),
    [(".", "Makefile would be lost"), ("Makefile", "not a folder"), ("Makefile/a", "not a folder")],
)
def test_a_folder_that_will_not_do_is_refused(name, complaint, tmp_path):
    (tmp_path / "Makefile").write_text("mine")
    with pytest.raises(InputError, match=complaint):
        check_folder(tmp_path / name)
    with pytest.raises(InputError, match=complaint):
        write_project(tmp_path / name, project({}))
    assert contents(tmp_path) == {"Makefile": "mine"}


@pytest.mark.parametrize("has_earlier_export", [False, True])
def test_an_interrupted_export_leaves_all_as_it_was(has_earlier_export, tmp_path, monkeypatch):
    if has_earlier_export:
        write_project(tmp_path / "coq", project({"old": [refuted()]}))
    before, rename = contents(tmp_path), Path.rename

    def interrupted(source, target):
        if target.name == "new.v":
            raise KeyboardInterrupt
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_project(tmp_path / "coq", project({"new": [exp_exceeds()]}))
    assert contents(tmp_path) == before


def test_prove_names_the_theorem_file_or_says_why_there_is_none(cli, tmp_path):
    proved = cli("prove", "log(x) <= x - 1", "--where", "x > 0", "--coq", tmp_path / "new/coq", "--json").json
    assert "ln x <= x - 1" in Path(proved["coq"]).read_text()
    vacuous = cli("prove", "x > 0", "--where", "x < x", "--coq", tmp_path / "other", "--json").json
    assert vacuous["coq"] is None
    assert "it was not exported to Coq, since it is undecided" in vacuous["notes"]
