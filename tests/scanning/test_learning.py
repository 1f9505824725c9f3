import numpy as np
import pytest

import workbench as wb
from workbench import errors, nn, preprocessing
from workbench.scanning import _sampling
from workbench.training import _feed

pytestmark = pytest.mark.usefixtures("small_pieces")

CUTS = [0, 1, *range(250, 3000, 250)]
CATEGORIES = ["word", "whole", "flag"]


@pytest.mark.parametrize(
    "encoder",
    [
        preprocessing.FrequencyEncoder(),
        preprocessing.OneHotEncoder(min_frequency=0.05),
        preprocessing.OrdinalEncoder(),
    ],
)
def test_encoders_learn_what_they_would_in_memory(table, spread, encoder):
    scan = wb.scan(spread(table, CUTS), columns=CATEGORIES)
    expected = encoder.fit_transform(table.select(CATEGORIES))
    found = encoder.fit_transform(scan)
    assert found.columns == encoder.get_feature_names_out().tolist()
    np.testing.assert_array_equal(found.collect().to_pandas(), expected)


@pytest.mark.parametrize("name", ["Frequency", "OneHot", "Ordinal", "Table", "Target"])
def test_no_encoder_takes_the_named_target_for_a_feature(table, spread, name):
    scan = wb.scan(spread(table, CUTS), columns=["word", "flag"])
    encoder = getattr(preprocessing, f"{name}Encoder")().fit(scan, "flag")
    assert encoder.feature_names_in_.tolist() == ["word"]


@pytest.mark.parametrize("target", ["far", "steps", "flag"])
@pytest.mark.parametrize("smooth", ["auto", 3.0])
def test_target_encoding(table, spread, target, smooth):
    names, encoder = ["word", "whole"], preprocessing.TargetEncoder(smooth=smooth)
    scan = wb.scan(spread(table, CUTS), columns=[*names, target])
    expected = encoder.fit(table.select(names), table[target]).transform(table)
    found = encoder.fit(scan, target).transform(scan).collect().to_pandas()
    np.testing.assert_allclose(found, expected, rtol=1e-13, atol=1e-12)
    with pytest.raises(errors.InvalidTypeError, match="name of its target"):
        encoder.fit(scan, table[target])
    with pytest.raises(errors.InvalidTypeError, match="in memory"):
        encoder.fit_transform(scan, target)


def test_predictions_stream_to_a_file_and_map_over_partitions(table, spread, tmp_path):
    model = wb.train(table, "flag", features=["x", "word"], epochs=5).model
    scan = wb.scan(spread(table, CUTS))
    model.predict(scan).write(tmp_path / "out.csv")
    assert wb.read(tmp_path / "out.csv")["predicted"].to_list() == model.predict(table).tolist()
    shares = model.predict_proba(table)
    np.testing.assert_array_equal(model.predict_proba(scan).collect().to_pandas(), shares)
    partitions = pytest.importorskip("dask.dataframe").from_pandas(table.to_pandas(), 3)
    joined = partitions.assign(share=model.predict_proba(partitions)["P(True)"]).compute()
    np.testing.assert_array_equal(joined["share"], shares[:, 1])


@pytest.fixture
def stream(table, spread, monkeypatch):
    monkeypatch.setattr(_sampling, "WINDOW_CELLS", 900)
    return wb.scan(spread(table, CUTS), columns=["x", "whole", "flag"])


def trainer(**options):
    model = nn.Sequential(
        nn.Linear(2, 8, seed=0), nn.ReLU(), nn.Dropout(0.1), nn.Linear(8, 2, seed=1)
    )
    return wb.Trainer(model, **{"epochs": 2, "optimizer": wb.optim.AdamW(0.02)} | options)


def weights_of(run):
    return [value.numpy().tolist() for value in run.model.state_dict().values()]


@pytest.mark.parametrize("options", [{}, {"class_weight": "balanced", "accumulate": 2}])
def test_unshuffled_it_gives_the_weights_of_training_in_memory(table, stream, options):
    inputs, held = table.select(["x", "whole"]), (table[::9], table[::9]["flag"])
    expected = trainer(shuffle=False, **options).fit(inputs, table["flag"], validation=held)
    found = trainer(shuffle=False, **options).fit(stream, "flag", validation=held)
    assert weights_of(found) == weights_of(expected)
    assert found.baseline == pytest.approx(expected.baseline)
    np.testing.assert_allclose(found.history["loss"], expected.history["loss"])


def test_weighted_regression_has_the_same_loss_and_baseline(table, stream):
    def fit(X, y, weights):
        fitting = wb.Trainer(nn.Linear(1, 1, seed=0), loss="mse", shuffle=False, epochs=1)
        return fitting.fit(X, y, sample_weight=weights, validation=(table, table["x"]))

    found = fit(stream, "x", "whole")
    expected = fit(table.select("flag"), table["x"], table["whole"])
    assert weights_of(found) == weights_of(expected)
    assert found.baseline == pytest.approx(expected.baseline, abs=1e-8)


def test_each_epoch_has_every_row_once_in_a_new_mixed_order(table, stream):
    columns = _feed.Columns.of(stream, "flag", None, np.dtype(float))
    feed = _feed.Feed(stream, columns, len(columns.inputs), 0.1, trainer()._recipe)
    windows = range(-(-feed.rows // feed.window_rows))
    epochs = [[feed.window(e, n).inputs.numpy()[:, 0] for n in windows] for e in (0, 1)]
    for epoch in epochs:
        rows = np.concatenate([*epoch, feed.held_out.inputs.numpy()[:, 0]])
        np.testing.assert_array_equal(np.sort(rows), table["x"].to_numpy())
        # The files are in the order of x, so one alone has a far narrower spread.
        assert epoch[0].std() > 0.5
    assert epochs[0][0].tolist() != epochs[1][0].tolist()


@pytest.mark.parametrize("step", [3, 7, 30, 43, 60])
def test_resuming_gives_the_same_bits(stream, tmp_path, step):
    whole = trainer().fit(stream, "flag", validation=0.1)
    assert whole.metrics["auc"] > 0.75
    stop = wb.callbacks.Replay([wb.training.Intervention(step, "stop")])
    saving = wb.callbacks.Checkpoint(tmp_path / "run")
    first = trainer(callbacks=[stop, saving]).fit(stream, "flag", validation=0.1)
    assert first.state == "stopped"
    rest = trainer().fit(stream, "flag", validation=0.1, resume_from=tmp_path / "run")
    assert weights_of(rest) == weights_of(whole)
    with pytest.raises(errors.InvalidValueError, match="training data"):
        trainer().fit(stream, "flag", validation=0.11, resume_from=tmp_path / "run")


def test_bad_rows_are_found_before_training(table, spread):
    scan = wb.scan(spread(table, CUTS))
    with pytest.raises(errors.InvalidValueError, match=r'"holes".*missing'):
        trainer().fit(scan.select(["x", "holes", "flag"]), "flag")
    with pytest.raises(errors.InvalidValueError, match="labels must be from 0 to 1"):
        trainer().fit(scan.select(["x", "whole", "steps"]), "steps")
    with pytest.raises(errors.InvalidTypeError, match="names of its columns"):
        trainer().fit(scan, table["flag"])
