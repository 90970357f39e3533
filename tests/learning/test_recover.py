"""A learner in closed form: t(w − 1)² + w²/β is least at a loss of 1/(1 + βt)², and its certificate is 1/(1 + β)."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from verify import InputError
from verify.learning import recover
from verify.report.plots.learning import recovery_figure
from verify.report.plots.style import render

EVEN = np.linspace(0, 1, 65)


def runs(betas, scales=EVEN):
    return [(f"b{beta:.4g}", float(t), float(1 / (1 + beta * t) ** 2)) for beta in betas for t in scales]


def csv(rows, header="setting,scale,loss"):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


def test_certificate_beta_and_information_are_those_of_the_closed_form():
    betas = 0.5 * 1.1 ** np.arange(30)
    recovery = recover(runs(betas))
    assert recovery.admissible
    for beta, setting in zip(betas, recovery.settings, strict=True):
        assert setting.certificate_lower < 1 / (1 + beta) < setting.certificate_upper
        assert setting.certificate == pytest.approx(1 / (1 + beta), rel=0.004)
        assert setting.beta == pytest.approx(beta / betas[0], rel=0.005)
        assert setting.information == pytest.approx((beta / (1 + beta)) ** 2 / betas[0], rel=0.005)
        assert setting.certificate_interval is None


@given(st.lists(st.floats(1e-9, 0.999), max_size=12, unique=True), st.floats(0.1, 50), st.randoms())
def test_the_bracket_holds_the_truth_and_the_estimate_on_any_scales_in_any_order(scales, beta, random):
    rows = runs([beta], [0, 1, *scales])
    random.shuffle(rows)
    (setting,) = recover(rows).settings
    ends = sorted([0, 1, *scales])
    heights, widths = 1 / (1 + beta * np.array(ends)) ** 2, np.diff(ends)
    assert setting.certificate_upper == pytest.approx(heights[:-1] @ widths)
    assert setting.certificate_lower <= heights[1:] @ widths + 1e-12
    assert setting.certificate_lower <= 1 / (1 + beta) <= setting.certificate_upper


def test_settings_keep_their_order_and_the_path_may_run_either_way():
    recovery = recover(runs([4, 3, 2]))
    assert recovery.admissible
    assert [it.setting for it in recovery.settings] == ["b4", "b3", "b2"]
    assert [it.beta for it in recovery.settings] == pytest.approx([1, 3 / 4, 1 / 2], rel=0.01)


def test_an_arbitrary_model_at_scale_zero_widens_the_bracket_but_adds_nothing_to_the_gap():
    (setting,) = recover([(name, t, 9 if t == 0 else loss) for name, t, loss in runs([1])]).settings
    assert setting.certificate == pytest.approx(1 / 2, abs=1e-4)
    assert setting.certificate_upper > 0.6


def blind(jitter):
    wobble = np.random.default_rng(0).normal(size=5) * jitter
    scales = [0.01, 0.1, 0.3, 0.6, 1]
    trained = [(k, t, 1 / k + w) for k in (2, 4, 8) for t, w in zip(scales, wobble, strict=True)]
    return trained + [(k, 0, 1) for k in (2, 4, 8)]


@pytest.mark.parametrize(
    ("rows", "faults", "words"),
    [
        ([(1, t, t / (1 + t) ** 2) for t in EVEN], ["rising-loss"], "rises with the scale"),
        ([(1, 0, 1), (1, 0.3, 0.4), (1, 0.6, 0.6), (1, 1, 0.2)], ["rising-loss"], "rises with the scale"),
        (runs([1, 2], EVEN[1:]), ["missing-scale-0"], "Scale 0 is missing"),
        (runs([1, 2], EVEN[:-1]), ["missing-scale-1"], "Scale 1 is missing"),
        (runs([1], [0]), ["missing-scale-1"], "Scale 1 is missing"),
        (runs([1, 2], [0, 1]), ["too-few-scales"], "no scale between 0 and 1"),
        (runs([0]), ["zero-gap"], "zero gap"),
        (runs([1, 3, 2]), ["not-monotone"], "not monotone"),
        (blind(0), ["blind-to-scale", "zero-gap"], "blind to the scale"),
        (blind(1e-5), ["blind-to-scale", "zero-gap"], "blind to the scale"),
        (blind(1e-2), ["blind-to-scale", "zero-gap"], "blind to the scale"),
    ],
)
def test_what_breaks_the_method_is_named_and_gives_no_beta(cli, here, rows, faults, words):
    (here / "runs.csv").write_text(csv(rows))
    result = cli("recover", "runs.csv", "--json").json
    assert result["admissible"] is False
    assert result["faults"] == faults
    assert words in result["notes"][0]
    assert {(it["beta"], it["information"]) for it in result["settings"]} == {(None, None)}
    assert b"cannot be recovered" in render(recovery_figure(recover(rows)), "svg")


def test_no_gap_is_invented_for_a_blind_learner():
    assert [it.gap for it in recover(blind(1e-3)).settings] == [0, 0, 0]


def test_a_setting_that_does_not_yet_use_its_data_is_not_called_blind_and_spoils_no_other():
    idle = [("idle", t, 2 if t == 0 else 1) for t in EVEN]
    recovery = recover(idle + runs([1, 1.1]))
    assert recovery.faults == ["zero-gap"]
    assert [it.beta for it in recovery.settings] == [None, 1, pytest.approx(1.1, rel=1e-3)]


def noisy(seed, replicates=30, shared=0.05, own=0.0):
    random = np.random.default_rng(seed)
    offsets = random.normal(size=replicates) * shared
    clean = runs([1, 2], np.linspace(0, 1, 9))
    return [(*run[:2], run[2] + offset + own * random.normal(), n) for run in clean for n, offset in enumerate(offsets)]


def test_intervals_have_the_normal_width_and_keep_replicates_paired():
    rows = noisy(0, replicates=200)
    setting = recover(rows).settings[0]
    error = np.std([loss for name, t, loss, _ in rows if (name, t) == ("b1", 1)]) / 200**0.5
    assert np.ptp(setting.loss_interval) == pytest.approx(2 * 1.96 * error, rel=0.1)
    assert np.ptp(setting.gap_interval) < 1e-12


def test_intervals_cover_the_truth_about_as_often_as_they_say_and_noise_is_no_fault():
    recoveries = [recover(noisy(seed, own=0.1)) for seed in range(60)]
    covered = sum(
        it.settings[0].certificate_interval[0] < 1 / 2 < it.settings[0].certificate_interval[1] for it in recoveries
    )
    assert 52 <= covered < 60
    assert all(it.admissible for it in recoveries)


def test_missing_replicates_and_the_order_of_rows_do_no_harm():
    rows = noisy(0, own=0.01)[3:]
    assert recover(rows).settings == recover(sorted(rows, key=lambda run: (run[0], -run[3]))).settings


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("b1,0.5", "B1,0.5").replace("loss", "loss,replicate"),
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: "My runs\n\n" + text.replace("setting,scale,loss", "Setting, Scale, Loss (MSE)") + ",,\n",
    ],
)
def test_a_spreadsheets_file_reads_as_a_clean_one(cli, here, save):
    text = csv(runs([1, 2], [0, 0.25, 0.5, 1]))
    (here / "clean.csv").write_text(text)
    (here / "saved.csv").write_bytes(save(text).encode())
    assert cli("recover", "saved.csv", "--json").json == cli("recover", "clean.csv", "--json").json


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("setting,scale\na,0\n", "no column 'loss'"),
        ("setting,scale,loss\na,0,1\na,1,nan\n", "row 3, column 'loss'"),
        ("setting,scale,loss\na,0,1\n,1,0.5\n", "row 3, column 'setting'"),
        ("setting,scale,loss\na,-1,1\n", "a scale must be 0, or between"),
        ("setting,scale,loss\na,50,1\n", "no run with a scale between 0 and 1"),
        ("setting,scale,loss,replicate\na,1,1,x\na,1,2,x\n", "replicate 'x' is there twice"),
    ],
)
def test_a_bad_file_is_refused_by_name(cli, here, text, message):
    (here / "runs.csv").write_text(text)
    run = cli("recover", "runs.csv")
    assert (run.code, run.out) == (2, "")
    assert message in run.err


def test_too_many_settings_are_refused():
    with pytest.raises(InputError, match="1,000 settings"):
        recover((setting, 1, 1) for setting in range(10**9))


def test_labels_stay_text_in_plots_and_notebooks(cli, here):
    rows = [(f"<b>$\\x{name}$", t, loss) for name, t, loss in runs([1, 2])]
    (here / "runs.csv").write_text(csv(rows))
    assert "Nothing in these runs breaks the method" in cli("recover", "runs.csv", "--plot", "out.png").out
    assert (here / "out.png").read_bytes().startswith(b"\x89PNG")
    assert "<b>" not in recover(rows)._repr_html_()


def test_without_scikit_learn_recover_works_and_audit_says_what_to_install(here, data_file):
    (here / "runs.csv").write_text(csv(runs([1, 2])))
    script = """if True:
        import sys
        sys.modules["sklearn"] = None
        from verify.learning import *
        from verify.cli.app import app, main
        app(["recover", "runs.csv", "--plot", "out.svg"], standalone_mode=False)
        main(["audit", "data.csv", "--target", "y"])"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (here / "out.svg").exists()
    assert run.returncode == 2
    assert run.stderr.endswith("pip install scikit-learn\n")


@given(st.randoms(), st.sampled_from([1, -1]))
def test_numeric_settings_give_one_result_in_any_order(random, power):
    """The control is β, or a penalty 1/β."""
    rows = [(beta**power, t, loss) for beta in (2, 4, 5, 10) for _, t, loss in runs([beta], EVEN[::4] ** 2)]
    recovery = recover(random.sample(rows, len(rows)))
    assert recovery == recover(rows)
    assert [it.beta for it in recovery.settings] == pytest.approx([1, 2, 2.5, 5], rel=0.03)


def test_the_columns_may_be_named_and_settings_may_have_decimal_commas(cli, here):
    rows = [(beta, t, loss) for beta in (1.5, 10, 0.5) for _, t, loss in runs([beta], [0, 0.25, 0.5, 1])]
    (here / "runs.csv").write_text(csv(rows, "beta,t,mse").replace(",", ";").replace(".", ","))
    command = ("recover", "runs.csv", "--setting", "beta", "--scale", "t", "--loss", "mse")
    assert [it["setting"] for it in cli(*command, "--json").json["settings"]] == ["0.5", "1.5", "10"]
    assert "read as: 12 rows; settings in 'beta'; scales in 't'; losses in 'mse'" in cli(*command).out
