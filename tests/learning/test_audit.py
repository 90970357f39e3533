from dataclasses import replace

import numpy as np
import pytest
from sklearn.neural_network import MLPRegressor

from verify import InputError
from verify.files.datasets import read_dataset
from verify.learning import audit, experiment
from verify.learning.codebook import Codebook
from verify.learning.dataset import Dataset
from verify.learning.estimators import Network
from verify.learning.sweep import Sweeper
from verify.report.plots.learning import experiment_figure

QUICK = {"replicates": 3, "scales": [0.1, 0.5], "jobs": 1}
QUICK_OPTIONS = ("--replicates", 3, "--scales", "0.1,0.5", "--jobs", 1)


def ridge_objective(inputs, targets, penalty):
    inputs, targets = (inputs - inputs.mean(axis=0)) / inputs.std(axis=0), targets - targets.mean()
    gram = inputs.T @ inputs / len(targets)
    weights = np.linalg.solve(gram + penalty * np.eye(len(gram)), inputs.T @ targets / len(targets))
    return np.mean((inputs @ weights - targets) ** 2) + penalty * weights @ weights


def kernel_objective(inputs, targets, penalty):
    inputs, targets = (inputs - inputs.mean(axis=0)) / inputs.std(axis=0), targets - targets.mean()
    kernel = np.exp(-((inputs[:, None] - inputs) ** 2).mean(axis=2))
    dual = np.linalg.solve(kernel + penalty * len(targets) * np.eye(len(kernel)), targets)
    return np.mean((kernel @ dual - targets) ** 2) + penalty * dual @ kernel @ dual


@pytest.mark.parametrize(("learner", "objective"), [("ridge", ridge_objective), ("kernel-ridge", kernel_objective)])
def test_the_certificate_of_ridge_is_its_penalised_loss(table, learner, objective):
    result = audit(*table, learner, settings=[0.2, 0.15, 0.1], replicates=4, jobs=1)
    training_sets = [[column[sample.rows] for column in table] for sample in result.dangerous_samples]
    for setting in result.settings:
        exact = np.mean([objective(*rows, float(setting.setting)) for rows in training_sets])
        assert setting.certificate_lower < exact < setting.certificate_upper
        assert setting.gap == pytest.approx(exact - setting.loss, rel=0.01)
        assert setting.beta == pytest.approx(0.2 / float(setting.setting), rel=0.02)
        assert setting.margin == pytest.approx(setting.certificate - setting.held_out_loss)
    deficits = [sample.deficit for sample in result.dangerous_samples]
    assert deficits == sorted(deficits, reverse=True)
    assert np.mean(deficits) == pytest.approx(-result.best.margin, abs=0.01 * result.best.gap)


def memorise(inputs, targets, setting, scale, seed):
    known = {row.tobytes(): target for row, target in zip(inputs, targets, strict=True)}
    return lambda rows: [known.get(row.tobytes(), 0) for row in rows]


@pytest.mark.parametrize("copies", [1, 3])
def test_a_learner_that_memorises_gains_nothing_on_held_out_rows(table, copies):
    features, signs = np.tile(table[0], (copies, 1)), np.tile([1, -1], 30 * copies)
    (setting,) = audit(features, signs, memorise, settings=[1], **QUICK).settings
    assert (setting.loss, setting.held_out_loss) == (0, pytest.approx(1))


def test_held_out_rows_do_not_reach_the_training_set_through_scaling_or_gaps(table):
    features, targets = table
    features[::7, 0] = np.nan
    dataset = Dataset.of_arrays(features, targets)
    ((split,), _) = dataset.splits(1, 30, np.random.default_rng(0))
    features[split.held_out], targets[split.held_out] = 1e6, -1e6
    before, after = (it.sample(split, split.held_out) for it in (dataset, Dataset.of_arrays(features, targets)))
    assert np.array_equal(before.inputs, after.inputs)
    assert np.array_equal(before.targets, after.targets)


def test_the_most_dangerous_row_is_one_that_only_a_leak_could_fit(table):
    features, targets = table
    targets[17] += 30
    result = audit(features, targets, "kernel-ridge", settings=[1e-4], replicates=8, jobs=1)
    assert result.dangerous_rows[0].row == 17


@pytest.mark.parametrize("adam", [False, True])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_scaling_the_optimiser_is_scaling_the_loss(table, monkeypatch, adam):
    inputs, targets, network, scale = table[0] - 5, table[1], Network(0.05, adam), 1e-7 if adam else 0.1
    by_optimiser = network(inputs, targets, 20, scale, 0).predict(inputs)
    unscaled, backprop = network(inputs, targets, 20, 1, 0).predict(inputs), MLPRegressor._backprop

    def scaled_backprop(*arguments):
        loss, *gradients = backprop(*arguments)
        return scale * loss, *([scale * it for it in layers] for layers in gradients)

    monkeypatch.setattr(MLPRegressor, "_backprop", scaled_backprop)
    assert by_optimiser == pytest.approx(network(inputs, targets, 20, 1, 0).predict(inputs))
    assert by_optimiser != pytest.approx(unscaled)


def test_an_interrupt_never_leaves_a_half_trained_network(table, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(MLPRegressor, "_backprop", interrupt)
    with pytest.raises(KeyboardInterrupt):
        audit(*table, "mlp", **QUICK)


def test_adam_is_blind_and_gradient_descent_is_not(table):
    adam, descent = (audit(*table, name, settings=[5, 15], **QUICK) for name in ("mlp-adam", "mlp"))
    assert "means nothing" in adam.verdict and "covers" not in adam.verdict
    assert [setting.gap for setting in adam.settings] == [0, 0]
    assert not adam.dangerous_samples
    assert descent.admissible


def test_the_shannon_projection_counts_the_predictors_that_can_be_told_apart():
    codebook, even = Codebook(np.tile(np.eye(4), (4, 1)), seed=0), np.full((1, 4), 1 / 4)
    assert codebook.information(np.eye(4), even) == pytest.approx(np.log(4))
    assert codebook.information(np.eye(4)[[0, 0, 1, 1]], even) == pytest.approx(np.log(2))
    assert codebook.information(np.full((4, 4), 1 / 4), even) == pytest.approx(0, abs=1e-12)


def test_the_command_explains_a_positive_margin_and_the_convention_and_leaves_only_its_plot(
    cli, here, data_file, cache
):
    run = cli(
        "audit", data_file, "--target", "y", "--settings", "1,0.5", "--jobs", 1, "--replicates", 4, "--plot", "a.svg"
    )
    text = " ".join(run.out.split())
    assert "A positive margin is a measurement, not a guarantee" in text
    assert "This order rests on a convention" in text
    assert sorted(path.name for path in here.iterdir()) == ["a.svg", "data.csv"]
    assert not list(cache.rglob("*.npz"))


def write_table(here, change=lambda row, cells: cells):
    rows = [[str(row), str(row % 7), ["red", "Blue", "blue"][row % 3], str(row * row % 11)] for row in range(12)]
    lines = [",size,colour,y", *(",".join(change(row, cells)) for row, cells in enumerate(rows))]
    (here / "data.csv").write_text("\n".join(lines))
    return here / "data.csv"


def test_text_becomes_categories_and_gaps_become_missing_values(here):
    gaps = {2: ["2", "NA", "blue", "4"], 3: ["3", "3", "red", ""]}
    dataset = read_dataset(write_table(here, gaps.get), "Y")
    assert dataset.names == ["size", "colour", "colour"]
    np.testing.assert_array_equal(dataset.features[:4], [[0, 0, 1], [1, 1, 0], [np.nan, 1, 0], [4, 1, 0]])
    assert dataset.row_numbers[:4].tolist() == [2, 3, 4, 6]
    assert len(dataset.notes) == 4
    assert read_dataset(write_table(here), "colour").targets[:3].tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({4: ["4", "tall", "red", "1"]}.get, [], "row 6, column 'size'"),
        (lambda row, cells: [*cells[:2], f"name{row}", cells[3]], [], "--drop 'colour'"),
        (lambda row, cells: [*cells[:3], "xyz"[row % 3]], [], "must hold numbers or two classes"),
        (lambda row, cells: [*cells[:3], "1"], [], "nothing to learn"),
        (lambda row, cells: [*cells[:3], cells[3] * (row < 5)], ["--drop", "colour"], "at least 10 rows"),
        ({}.get, ["--drop", "size", "--drop", "colour"], "features besides the target"),
        ({}.get, ["--drop", "weight"], "no column 'weight'"),
        ({}.get, ["--learner", "lasso"], "choose ridge, kernel-ridge, mlp"),
        ({}.get, ["--learner", "mlp", "--settings", "2.5"], "whole number"),
        ({}.get, ["--settings", "0"], "positive number"),
        ({}.get, ["--scales", "2"], "at most 1"),
        ({}.get, ["--training-rows", "12"], "some are held out"),
        ({}.get, ["--replicates", "1"], "between 2 and"),
        ({}.get, ["--plot", "missing/a.png"], "no directory"),
        ({}.get, ["--learner", "absent:train"], "cannot import"),
        ({}.get, ["--learner", "sklearn.linear_model:Ridge"], "train(X, y, setting, scale, seed)"),
    ],
)
def test_bad_input_is_refused_by_name(cli, here, change, options, message):
    run = cli("audit", write_table(here, change), "--target", "y", *QUICK_OPTIONS, *options)
    assert (run.code, run.out) == (2, "")
    assert message in run.err


@pytest.mark.parametrize(
    ("train", "message"),
    [
        (lambda *_: 1 / 0, "failed at setting 1, scale 0: ZeroDivisionError"),
        (lambda *_: None, "must return a fitted model"),
        (lambda *_: lambda rows: [1], "1 predictions for 30 rows"),
        (lambda *_: lambda rows: rows[:, 0] * np.nan, "not finite"),
    ],
)
def test_a_failing_learner_is_reported_with_its_run(table, train, message):
    with pytest.raises(InputError, match=message):
        audit(*table, train, settings=[1], **QUICK)


def test_a_feature_that_repeats_the_target_is_named(table):
    result = audit(np.column_stack([table[0], 2 * table[1]]), table[1], settings=[1], **QUICK)
    assert any("'3' repeats the target" in note for note in result.notes)


def test_appendix_c_in_small(cli, here, monkeypatch):
    small = tuple(replace(it, settings=it.settings[:2], scales=(0, 0.01, 0.3, 1)) for it in experiment.LEARNERS)
    monkeypatch.setattr(experiment, "LEARNERS", small)
    result = experiment.run_experiment(Sweeper(jobs=1), replicates=3)
    assert [it.faults for it in result.learners] == [[], ["blind-to-scale", "zero-gap"], []]
    assert "cannot be recovered" in experiment_figure(result).axes[4].get_title()
    assert "constants are our own" in cli("appendix-c", "--replicates", 2, "--jobs", 1).out


def test_the_held_out_loss_of_appendix_c_is_the_population_loss():
    random = np.random.default_rng(0)
    sample, guess = experiment.draw_sample(random), random.normal(size=experiment.POINTS)
    fresh = np.mean([(experiment.draw_sample(random).targets - guess) ** 2 for _ in range(2000)])
    assert np.mean((sample.held_out_targets - np.tile(guess, 2)) ** 2) == pytest.approx(fresh, rel=0.02)


@pytest.mark.parametrize("form", ["${}", "-£{}.50", "{} €", "USD {}", "{} kg", "{}k", "(${})"])
def test_amounts_are_not_categories(here, form):
    path = write_table(here, lambda row, cells: [cells[0], form.format(500 + 120 * (row % 2)), *cells[2:]])
    for target in ("y", "size"):
        with pytest.raises(InputError, match=r"row 2, column 'size': .* is not a plain number"):
            read_dataset(path, target)
    assert "categories 'size', 'colour'" in read_dataset(path, "y", categories=["size"]).read_as


@pytest.mark.parametrize("classes", [("1st", "2nd"), ("Q1", "Q2"), ("18-25", "26-35"), ("1A", "1B")])
def test_classes_may_have_figures_in_their_names(here, classes):
    path = write_table(here, lambda row, cells: [cells[0], classes[row % 2], *cells[2:]])
    assert read_dataset(path, "y").names.count("size") == 2


@pytest.mark.parametrize("last", ["66,,506", "66,Yhteensä,506", "5.5,Mean,42.17"])
def test_a_row_of_totals_is_not_an_observation(here, last):
    (here / "t.csv").write_text("\n".join(["x,kind,y", *(f"{x},{'ab'[x % 2]},{x * x}" for x in range(12)), last]))
    with pytest.raises(InputError, match=r"row 14: .* looks like a row of totals"):
        read_dataset(here / "t.csv", "y")
    assert len(read_dataset(here / "t.csv", "y", drop_rows=[14]).targets) == 12
    assert len(read_dataset(here / "t.csv", "y", keep_rows=True).targets) == 13


def test_a_masked_feature_is_a_gap_and_a_masked_target_is_refused(table):
    features, targets = table
    masked = np.ma.masked_greater(features, 1)
    np.testing.assert_array_equal(np.isnan(Dataset.of_arrays(masked, targets).features), features > 1)
    with pytest.raises(InputError, match=f"target {targets.argmax()} is NaN or masked"):
        Dataset.of_arrays(features, np.ma.masked_equal(targets, targets.max()))


def test_numeric_settings_are_swept_in_order(table):
    assert [it.setting for it in audit(*table, settings=[10, 0.1, 1], **QUICK).settings] == ["10", "1", "0.1"]
