import copy
import json
import subprocess
import sys
from pathlib import Path

import pytest
from kernel.examples import evaluated, exp_exceeds, on_trust, proved, refuted, x

import verify
from verify.kernel.guards import Rejected
from verify.kernel.syntax import MAX_DEPTH, TRUE, Node, le, lt, number, var
from verify.kernel.theorem import Theorem
from verify.kernel.verdict import Statement, Verdict
from verify.notation import certificate
from verify.notation.certificate import rechecked, written


def through_json(data):
    return json.loads(json.dumps(data))


@pytest.fixture
def data():
    return through_json(written([exp_exceeds(), refuted()]))


def step_by(rule, data):
    return next(position for position, row in enumerate(data["steps"]) if row[0] == rule)


def test_verdicts_come_back_and_are_written_the_same_again(data):
    back = rechecked(data)
    assert [it.statement for it in back] == [exp_exceeds().statement, refuted().statement]
    assert [it.proof is None for it in back] == [False, True]
    assert written(back) == data
    assert data["lemmas"] == ["tangent"]


def test_cases_share_their_steps():
    rules = [row[0] for row in written([exp_exceeds(3), exp_exceeds(4)])["steps"]]
    assert (rules.count("law"), rules.count("instance"), rules.count("algebra")) == (1, 1, 2)


def test_a_number_may_have_more_digits_than_python_converts():
    statement = Statement((lt(number(10**5000), x),), TRUE)
    verdict = proved(statement, (("x", number(10**5001)),), evaluated(TRUE))
    data = through_json(written([verdict]))
    assert ["number", "1" + "0" * 5000] in data["nodes"]
    assert rechecked(data)[0].statement == statement


def test_a_long_proof_that_unfolds_exponentially_is_replayed_once():
    proof = evaluated(TRUE)
    for _ in range(1200):
        proof = Theorem("part", Theorem("both", (proof, proof)), 0)
    data = written([proved(Statement((), TRUE), (), proof)])
    assert len(data["steps"]) == 2402
    assert rechecked(data)[0].statement.goal is TRUE


def test_a_changed_digit_fails_at_its_step(data):
    data["nodes"][data["nodes"].index(["number", "3"])][1] = "4"
    with pytest.raises(Rejected, match=f"^step {step_by('algebra', data)}: by algebra"):
        rechecked(data)


def test_a_dropped_hypothesis_fails(data):
    data["verdicts"][0]["hypotheses"] = []
    with pytest.raises(Rejected, match=f"^verdict 0: from steps {step_by('discharge', data)} "):
        rechecked(data)


@pytest.mark.parametrize(("rule", "name"), [("law", "log_of_exp"), ("lemma", "pinsker")])
def test_a_swapped_lemma_fails(data, rule, name):
    data["steps"][step_by(rule, data)][1][0] = name
    with pytest.raises(Rejected, match=f"^step {step_by(rule, data)}: "):
        rechecked(data)


def test_two_lemmas_cannot_share_a_name():
    goal = Theorem("lemma", "tangent", evaluated(TRUE))
    data = written([exp_exceeds(), proved(Statement((), TRUE), (), goal)])
    assert len(rechecked(data)) == 2
    with pytest.raises(Rejected, match="two lemmas are named 'tangent'"):
        rechecked(json.loads(json.dumps(data).replace("tangent (2)", "tangent")))


def test_a_cycle_fails(data):
    position = step_by("lemma", data)
    data["steps"][position][1][1] = position
    with pytest.raises(Rejected, match=f"^step {position}: .*cites step {position}"):
        rechecked(data)


@pytest.mark.parametrize("table", ["nodes", "steps", "lemmas"])
def test_a_row_that_nothing_uses_fails(data, table):
    data[table].append(data[table][0])
    with pytest.raises(Rejected, match=r"nothing uses it|listed twice"):
        rechecked(data)


@pytest.mark.parametrize("table", ["nodes", "steps", "lemmas", "verdicts"])
def test_a_table_that_is_cut_short_fails(data, table):
    data[table].pop()
    with pytest.raises(Rejected, match=r"^(step|verdict) \d+: "):
        rechecked(data)


def test_a_forged_field_fails(data):
    with pytest.raises(verify.InputError, match="'statement' is unknown"):
        rechecked(data | {"statement": "1 < 0"})
    data["verdicts"][1]["trusts"] = []
    with pytest.raises(Rejected, match=r"^verdict 1: "):
        rechecked(data)


def places(item, path=()):
    entries = item.items() if isinstance(item, dict) else enumerate(item) if isinstance(item, list) else ()
    for key, entry in entries:
        yield (*path, key)
        yield from places(entry, (*path, key))


def test_junk_in_any_place_is_refused_cleanly():
    data = written([exp_exceeds()])
    for *path, key in places(data):
        for junk in (None, True, -1, "1/0\n", [[]]):
            holder = damaged = copy.deepcopy(data)
            for part in path:
                holder = holder[part]
            holder[key] = junk
            with pytest.raises((Rejected, verify.InputError)):
                rechecked(damaged)


def test_limits(data, monkeypatch):
    with pytest.raises(Rejected, match=f"^node {MAX_DEPTH}: .*nested too deeply"):
        rechecked(data | {"nodes": [["pi"], *(["neg", k] for k in range(10_000))]})
    with pytest.raises(Rejected, match=r"^node 29: .*too large"):
        rechecked(data | {"nodes": [["pi"], *(["add", k, k] for k in range(100))]})
    with pytest.raises(verify.InputError, match="more steps than the limit"):
        rechecked(data | {"steps": [None] * (certificate.MAX_ROWS + 1)})
    with pytest.raises(Rejected, match=r"^node 0: a number"):
        rechecked(data | {"nodes": [["number", "1" * (certificate.MAX_NUMBER_LENGTH + 1)]]})
    monkeypatch.setattr(certificate, "MAX_WORK", 300)
    with pytest.raises(Rejected, match="more work than the limit"):
        rechecked(data)


@pytest.fixture
def saved(tmp_path):
    def save(*verdicts):
        (path := tmp_path / "proof.json").write_text(json.dumps(written(verdicts)))
        return path

    return save


def test_the_command_prints_the_checked_statement(cli, saved):
    run = cli("recheck", saved(exp_exceeds()), "--json")
    assert run.code == 0
    assert [run.json[key] for key in ("ok", "verdict", "statement", "trusts")] == [
        True,
        "proved",
        "2 < x ⇒ 3 < exp(x)",
        [],
    ]
    run = cli("recheck", saved(exp_exceeds(), refuted()))
    assert run.code == 0
    assert "refuted      0 < x ⇒ exp(x) ≤ 2\nwitness      x = 1\n" in run.out
    assert verify.recheck(written([exp_exceeds(), refuted()])).verdict == "refuted"


def test_an_oracle_is_not_taken_on_the_word_of_a_file(cli, saved):
    run = cli("recheck", saved(on_trust(lt(x, x))), "--json")
    assert (run.code, run.json["ok"], run.json["verdict"], run.json["trusts"]) == (3, False, "undecided", ["z3"])
    assert run.json["open_steps"] == [{"step": 0, "oracle": "z3", "statement": "x < x"}]
    assert "open step 0" in cli("recheck", saved(on_trust(lt(x, x)))).out


def test_a_damaged_file(cli, saved):
    whole = (path := saved(exp_exceeds())).read_text()
    path.write_text(whole.replace('"3"', '"4"'))
    run = cli("recheck", path)
    assert (run.code, "rejected: step" in run.out) == (1, True)
    path.write_text(whole[:-20])
    run = cli("recheck", path)
    assert (run.code, "not valid JSON" in run.err) == (2, True)


def test_a_label_or_a_name_cannot_pass_for_what_it_is_not():
    disguised = Node("named", (TRUE, x), "distribution")
    assert verify.recheck(written([proved(Statement((), disguised), (), evaluated(TRUE))])).statement == "true"
    statement, point = Statement((), le(var("1"), 2)), (("1", number(3)),)
    result = verify.recheck(written([Verdict(statement, None, point, evaluated(statement.at(point).failure()))]))
    assert (result.verdict, result.statement) == ("refuted", "'1' ≤ 2")


def test_rechecking_loads_no_solver(saved):
    script = """
import json, sys, verify
from verify.cli.app import app
assert verify.recheck(json.load(open(sys.argv[1]))).ok
app(["recheck", sys.argv[1]], standalone_mode=False)
print("loaded:", sorted({"z3", "sympy", "hypothesis"} & set(sys.modules)))
"""
    run = subprocess.run([sys.executable, "-c", script, saved(exp_exceeds())], capture_output=True, check=True)
    assert b"accepted" in run.stdout
    assert b"loaded: []" in run.stdout


def test_a_stored_proof_of_format_1_still_rechecks(cli):
    run = cli("recheck", Path(__file__).with_name("proof-format-1.json"), "--json")
    assert (run.code, run.json["verdict"], run.json["trusts"]) == (0, "proved", [])
    assert "KL(p‖q) ≥ 0" in run.json["statement"]
