import itertools
import weakref

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

import workbench as wb
from workbench.models._trees.binning import Binning
from workbench.models._trees.learner import TreeLearner
from workbench.scanning import _sampling
from workbench.workflow import _train

CUTS = [0, 700, 701, 1500, 2200]


@pytest.fixture(scope="module")
def rows():
    rng, count = np.random.default_rng(0), 3000
    x, word = rng.normal(size=count), rng.choice([*"abcdef", None], count)
    signal = x + (word == "a") + rng.normal(0, 0.5, count)
    return wb.Frame(
        pd.DataFrame(
            {
                "x": x,
                "holes": np.where(rng.random(count) < 0.3, np.nan, x + rng.normal(size=count)),
                "word": word,
                "shop": rng.integers(0, 60, count),
                "when": pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(count) // 5, "D"),
                "target": np.where(rng.random(count) < 0.05, np.nan, signal),
                "kind": np.where(signal > 1, "high", np.where(signal > -0.5, "mid", "low")),
            }
        )
    )


@pytest.fixture
def small_windows(monkeypatch):
    monkeypatch.setattr(_sampling, "WINDOW_CELLS", 2800)


def assert_same_run(run, expected, rows):
    assert run.metrics == expected.metrics
    assert (run.baseline, run.intervals) == (expected.baseline, expected.intervals)
    pd.testing.assert_frame_equal(run.predictions, expected.predictions)
    np.testing.assert_array_equal(run.model.predict(rows), expected.model.predict(rows))


@pytest.mark.parametrize(
    ("target", "model", "split"),
    [
        ("kind", "boosting", None),
        ("target", "boosting", wb.split.by_time("when")),
        ("kind", "boosting", wb.split.by_group("shop")),
        ("target", wb.models.ForestRegressor(5), None),
        ("kind", "linear", None),
    ],
)
def test_a_run_on_a_scan_is_the_one_in_memory(rows, spread, small_pieces, target, model, split):
    options = {"model": model, "split": split, "exclude": list({"kind", "target"} - {target})}
    options["epochs"] = 12
    run = wb.train(wb.scan(spread(rows, CUTS)), target, **options)
    expected = wb.train(rows, target, **options)
    assert_same_run(run, expected, rows)
    assert (run.notes, run.code) == (expected.notes, expected.code)


def test_the_same_on_workers_and_from_a_dask_frame(rows, spread, client):
    partitioned = pytest.importorskip("dask.dataframe").from_pandas(rows.to_pandas(), npartitions=5)
    options = {"exclude": ["target"], "epochs": 5}
    expected = wb.train(rows, "kind", **options)
    for table in (wb.scan(spread(rows, CUTS), client=client), wb.scan(partitioned, client=client)):
        assert_same_run(wb.train(table, "kind", **options), expected, rows)
    assert_same_run(wb.train(partitioned, "kind", **options), expected, rows)


def test_a_filtered_csv_scan_is_trained_on(rows, spread, small_pieces):
    def late(piece):
        return piece[piece["shop"] > 20].select(["x", "word", "kind"])

    scan = wb.scan(spread(rows.head(600), [100], "csv")).map(late)
    expected = wb.train(scan.collect(), "kind", epochs=5)
    assert_same_run(wb.train(scan, "kind", epochs=5), expected, rows)


def test_a_scan_takes_one_byte_for_each_cell(spread, monkeypatch):
    made = []
    monkeypatch.setattr(
        Binning, "bins", lambda *a, bins=Binning.bins: made.append(bins(*a)) or made[-1]
    )
    rng = np.random.default_rng(0)
    columns = {f"x{n}": rng.normal(size=9000) for n in range(7)}
    table = wb.Frame(columns | {"code": [f"c{n % 300}" for n in range(9000)], "y": columns["x0"]})
    scan = wb.scan(spread(table, [4000]))
    run = wb.models.BoostingRegressor(2).start(scan, "y").wait()
    (whole,) = (bins for bins in made if bins.rows == 9000)
    assert whole.cells.size == 8 * (9000 + 1)
    assert 'only the 254 commonest values are told apart in "code"' in run.notes[-1]
    wide = wb.models.BoostingRegressor(2, max_bins=256).start(scan, "y").wait()
    assert len(wide.model._ensemble.binning.cuts[-1].levels) == 300
    assert not any("commonest" in note for note in wide.notes)


@pytest.mark.parametrize("model", ["boosting", "mlp"])
def test_with_little_memory_every_row_is_still_used(rows, spread, small_windows, model, tmp_path):
    scan = wb.scan(spread(rows, CUTS))
    run = wb.train(scan, "target", model=model, exclude=["kind"], epochs=30)
    expected = wb.train(rows, "target", model=model, exclude=["kind"])
    assert run.predictions.index.equals(expected.predictions.index)
    assert run.baseline == expected.baseline
    assert run.metrics["r2"] == pytest.approx(expected.metrics["r2"], abs=0.04)
    held_out = rows.take(run.predictions.index.to_numpy())
    # A network's products are summed in an order that depends on how many rows come at once.
    np.testing.assert_allclose(run.predictions["predicted"], run.model.predict(held_out), atol=1e-5)
    assert sum(run._record.setup.parts.values()) == len(rows) - rows["target"].missing
    notes = " ".join(run.notes)
    assert "learned from a random 400 rows" in notes
    assert "diagnostics of a random 400" in notes
    assert wb.diagnose(run).importance().table.index[0] == "x"
    wb.save(run, tmp_path / "run.wb")
    assert wb.load(tmp_path / "run.wb").metrics == run.metrics
    names = {"frame": scan}
    exec(run.code, names)
    assert names["run"].metrics == run.metrics


class StopAt(wb.callbacks.Callback):
    def __init__(self, epoch):
        self.epoch = epoch

    def on_epoch_end(self, run):
        if run.epoch == self.epoch:
            run.finish("enough")


@pytest.mark.parametrize("model", ["boosting", "mlp"])
def test_a_run_resumes_with_the_same_bits(rows, spread, small_windows, model, tmp_path):
    scan, path = wb.scan(spread(rows, CUTS)), tmp_path / "checkpoint"
    options = {"model": model, "exclude": ["target"], "epochs": 6}
    wb.train(scan, "kind", callbacks=[wb.callbacks.Checkpoint(path), StopAt(2)], **options)
    resumed = wb.train(scan, "kind", resume_from=path, **options)
    assert_same_run(resumed, wb.train(scan, "kind", **options), rows)
    with pytest.raises(wb.WorkbenchError, match="training data"):
        wb.train(
            wb.scan(spread(rows.assign(x=-rows["x"]), CUTS)), "kind", resume_from=path, **options
        )


def test_an_mlp_streams_from_workers_as_from_threads(rows, spread, small_windows, client):
    folder, options = spread(rows, CUTS), {"model": "mlp", "exclude": ["target"], "epochs": 2}
    run = wb.train(wb.scan(folder, client=client), "kind", **options)
    assert_same_run(run, wb.train(wb.scan(folder), "kind", **options), rows)


def test_a_leak_is_found_in_a_scan(rows, spread, small_windows):
    leaky = rows.assign(copy=rows["target"] * 2).drop("kind")
    run = wb.train(wb.scan(spread(leaky, CUTS)), "target", epochs=1)
    assert [(finding.kind, finding.columns) for finding in run.findings] == [("leak", ["copy"])]


def test_estimators_take_the_names_of_target_and_weights(rows, spread):
    table = rows.select(["x", "word", "kind"]).assign(weight=rows["shop"] % 3)
    X, scan = table.select(["x", "word"]), wb.scan(spread(table, CUTS))
    settings = {"n_estimators": 8, "class_weight": "balanced", "early_stopping": True}
    streamed = wb.models.BoostingClassifier(**settings).fit(scan, "kind", "weight")
    expected = wb.models.BoostingClassifier(**settings).fit(X, table["kind"], table["weight"])
    np.testing.assert_array_equal(streamed.predict_proba(X), expected.predict_proba(X))
    network = wb.models.MLPClassifier(epochs=5, class_weight="balanced").fit(scan, "kind", "weight")
    assert network.score(X, table["kind"]) > 0.65
    with pytest.raises(wb.errors.InvalidTypeError, match="must be the names of its columns"):
        streamed.fit(scan, table["kind"])


def test_what_cannot_stream_warns_that_it_has_a_sample(rows, spread, small_windows):
    scan = wb.scan(spread(rows, CUTS))
    with pytest.warns(wb.WorkbenchWarning, match="Ridge needs its rows in memory.* random 400 of"):
        run = wb.train(scan, "target", model="linear", exclude=["kind"])
    assert "400 rows to train on" in " ".join(run.notes)
    assert run.metrics["r2"] > 0.7


@pytest.mark.filterwarnings("ignore:.*needs its rows in memory")
@pytest.mark.parametrize("model", [LogisticRegression(), LinearSVC()])
def test_another_library_s_classifier_is_scored_on_every_held_out_row(
    rows, spread, small_windows, model
):
    run = wb.train(wb.scan(spread(rows, CUTS)), "kind", model=model, features=["x", "word"])
    held_out = rows.take(run.predictions.index.to_numpy())
    predicted = run.model.predict(held_out)
    assert len(held_out) == 600
    assert run.predictions["predicted"].tolist() == predicted.tolist()
    assert run.metrics["accuracy"] == pytest.approx(
        np.mean(predicted == held_out["kind"].to_numpy())
    )


def test_mistakes_are_named(rows, spread):
    scan = wb.scan(spread(rows, CUTS))
    with pytest.raises(wb.errors.ColumnNotFoundError, match='did you mean "kind"'):
        wb.train(scan, "knid")
    with pytest.raises(wb.errors.InvalidValueError, match="no rows to train on"):
        wb.train(wb.scan(spread(rows.head(0), [])), "kind")


def test_a_scan_that_changes_between_passes_is_an_error(rows, spread):
    rng = np.random.default_rng(0)
    fickle = wb.scan(spread(rows, CUTS)).map(lambda piece: piece.head(rng.integers(300, 600)))
    with pytest.raises(wb.errors.StateError, match="must give the same"):
        wb.train(fickle, "kind", epochs=1)


@pytest.mark.parametrize("order", [["one"], ["flag", "kind"]])
def test_rows_that_come_in_another_order_are_an_error(rows, spread, order):
    """Sorted by the target, only another column can show it."""
    seeds = itertools.count()
    table = rows.select(["x", "kind"]).assign(flag=rows["x"] > 0)
    scan = wb.scan(spread(table.assign(one=1), CUTS))
    shuffled = scan.map(lambda piece: piece.shuffle(seed=next(seeds)).sort(order).drop("one"))
    trainer = wb.Trainer(wb.nn.Linear(1, 2, seed=0), epochs=1)
    for fit in (
        lambda: wb.train(shuffled, "kind", epochs=1),
        lambda: wb.models.MLPClassifier(epochs=1).fit(shuffled, "kind"),
        lambda: trainer.fit(shuffled.drop("kind"), "flag", validation=0.2),
    ):
        with pytest.raises(wb.errors.StateError, match=r"another order.*persist\(\)"):
            fit()


def test_any_model_predicts_a_scan_and_a_trained_one_finds_its_drift(rows, spread):
    X, scan = rows.select(["x", "shop"]), wb.scan(spread(rows, CUTS))
    for model in (wb.models.BoostingClassifier(3), wb.models.LogisticRegression()):
        model.fit(X, rows["kind"])
        assert model.predict(scan).collect()["predicted"].to_list() == model.predict(X).tolist()
        shares = model.predict_proba(scan).collect()
        assert shares.columns == ["P(high)", "P(low)", "P(mid)"]
        np.testing.assert_allclose(shares.to_pandas(), model.predict_proba(X))
    for model in (wb.models.MLPRegressor(epochs=1), wb.models.Ridge(), wb.models.TreeRegressor()):
        found = model.fit(X, rows["x"]).predict(scan).collect()["predicted"]
        np.testing.assert_allclose(found.to_numpy(), model.predict(X), atol=1e-5)
    model = wb.train(rows, "kind", features=["x", "word"], epochs=1).model
    moved = rows.assign(x=rows["x"] + 1)
    findings = model.drift(wb.scan(spread(moved, CUTS))).findings
    assert (
        [f.columns for f in findings] == [f.columns for f in model.drift(moved).findings] == [["x"]]
    )


@pytest.mark.parametrize("output", ["dense", "codes", "native"])
def test_a_table_encoder_fits_and_transforms_a_scan(rows, spread, monkeypatch, output):
    table = rows.drop("target")
    scan, X = wb.scan(spread(table, CUTS)), table.drop("kind")
    encoder = wb.preprocessing.TableEncoder(output=output, max_one_hot=3)
    expected = encoder.fit(X, table["kind"]).transform(X)
    told = encoder.explain()
    found = encoder.fit(scan, "kind").transform(scan).collect()
    assert found.columns == encoder.get_feature_names_out().tolist()
    assert [found[n].to_list() for n in found] == [
        c.to_list() for c in wb.Frame(expected)._columns.values()
    ]
    assert encoder.explain() == told
    monkeypatch.setattr(_sampling, "WINDOW_CELLS", 3000)
    assert encoder.fit(scan, "kind").explain()[0] == "Learned from a random 500 of 3,000 rows."
    assert encoder.fit(X, table["kind"]).explain() == told


@pytest.mark.parametrize("container", ["pandas", "polars"])
@pytest.mark.parametrize("name", ["TableEncoder", "FrequencyEncoder"])
def test_a_scan_stays_one_whatever_set_output_asks(rows, spread, name, container):
    table = rows.select(["kind"])
    scan, encoder = wb.scan(spread(table, CUTS)), getattr(wb.preprocessing, name)().fit(table)
    expected = encoder.transform(table)
    found = encoder.set_output(transform=container).fit_transform(scan).collect()
    np.testing.assert_array_equal(found.to_pandas(), expected)
    assert type(encoder.transform(table)).__module__.startswith(container)


@pytest.mark.parametrize("model", ["boosting", "forest"])
def test_the_binned_rows_are_freed_before_the_scoring(rows, monkeypatch, model):
    begin, evaluate, binned, alive = TreeLearner.__init__, _train.evaluate, [], []

    def begin_watched(learner, ensemble, training, *others):
        binned.append(weakref.ref(training))
        begin(learner, ensemble, training, *others)

    def evaluate_watched(*arguments):
        alive.append(binned[0]() is not None)
        return evaluate(*arguments)

    monkeypatch.setattr(TreeLearner, "__init__", begin_watched)
    monkeypatch.setattr(_train, "evaluate", evaluate_watched)
    wb.train(rows, "target", model=model, features=["x", "word"], epochs=3)
    assert alive == [False]


@pytest.mark.parametrize("opened", [wb.scan, str])
def test_a_model_reads_a_file_as_its_training_files_were_spelt(tmp_path, opened):
    days = pd.date_range("2020-01-01", periods=1000)
    table = pd.DataFrame({"day": days.strftime("%d/%m/%Y"), "month": days.month * 1.01})
    table.to_csv(tmp_path / "train.csv", index=False)
    (tmp_path / "new.csv").write_text("day,shop\n03/11/2020,a\n")
    model = wb.train(opened(tmp_path / "train.csv"), "month").model
    assert model.predict(tmp_path / "new.csv") == pytest.approx([11.11], abs=0.2)


@pytest.mark.parametrize("name", ["BoostingClassifier", "BoostingRegressor"])
def test_scoring_an_estimator_asks_for_a_table_in_memory(spread, name):
    scan = wb.scan(spread(wb.Frame({"x": range(60), "y": [0, 1] * 30}), [20]))
    model = getattr(wb.models, name)(2).fit(scan, "y")
    with pytest.raises(wb.WorkbenchError, match="needs a table in memory"):
        model.score(scan, "y")
