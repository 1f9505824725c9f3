import numpy as np
import pytest
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import workbench as wb

HOSTILE = ['"); raise SystemExit #', "'''\n\\", "{x}\u202e\0"]


def replayed(run, frame, **names):
    scope = {"frame": frame, **names}
    exec(run.code, scope)
    return scope["run"]


def assert_same_model(first, second, table):
    np.testing.assert_array_equal(first.model.predict(table), second.model.predict(table))
    assert first.metrics == second.metrics


def test_saved_models_predict_the_same_bits_in_a_new_process(penguins, python, tmp_path):
    kinds = ["boosting", "mlp", "linear", "forest"]
    models = [wb.train(penguins, "species", model=kind).model for kind in kinds]
    wb.save(models, tmp_path / "models.wb")
    done = python(
        "import numpy as np, workbench as wb; table = wb.datasets.penguins();"
        "np.save('shares', [model.predict_proba(table) for model in wb.load('models.wb')])"
    )
    assert done.stderr == ""
    expected = [model.predict_proba(penguins) for model in models]
    np.testing.assert_array_equal(np.load(tmp_path / "shares.npy"), expected)


def test_a_saved_run_keeps_its_results_and_code_but_not_the_table(visits, tmp_path):
    run = wb.train(
        visits.assign(copy=visits.y, secret="hunter2"), "y", features=["x", "copy"], epochs=3
    )
    wb.save(run, tmp_path / "run.wb")
    loaded = wb.load(tmp_path / "run.wb")
    assert (loaded.code, loaded.intervals, loaded.findings) == (
        run.code,
        run.intervals,
        run.findings,
    )
    assert b"hunter2" not in (tmp_path / "run.wb").read_bytes()


def test_what_only_pickle_could_keep_is_refused_by_name(penguins, tmp_path):
    with pytest.raises(TypeError, match=r"KNeighborsClassifier at TableModel\.estimator"):
        wb.save(wb.train(penguins, "sex", model=KNeighborsClassifier()).model, tmp_path / "m.wb")


def test_code_keeps_hostile_names_as_text(visits):
    target, feature, group = HOSTILE
    table = visits.rename(columns={"y": target, "x": feature, "patient": group})
    run = wb.train(
        table, target, features=[feature], split=wb.split.by_group(group), epochs=3, seed=7
    )
    assert_same_model(run, replayed(run, table), table)
    assert run.code.replace("\n", "").isprintable()


def test_code_replays_interventions(visits):
    class Meddle(wb.callbacks.Callback):
        def on_epoch_end(self, run):
            if run.epoch == 2:
                run.set_learning_rate(0.03)
            if run.epoch == 5:
                run.finish("enough")

    run = wb.train(visits, "y", exclude=["row"], callbacks=[Meddle()])
    again = replayed(run, visits)
    assert again.history.equals(run.history)
    assert_same_model(run, again, visits)


def test_code_rebuilds_a_pipeline_and_names_what_it_cannot(visits):
    def halve(values):
        return values / 2

    numbers = make_column_selector(dtype_include=np.number)
    columns = make_column_transformer((StandardScaler(with_mean=False), numbers))
    steps = columns, FunctionTransformer(np.tanh), FunctionTransformer(halve), Ridge(np.float64(3))
    run = wb.train(visits, "y", model=make_pipeline(*steps))
    assert "# Your own, and to be defined first: halve\n" in run.code
    assert_same_model(run, replayed(run, visits, halve=halve), visits)


def test_code_reads_the_file_that_the_run_did(penguins, tmp_path):
    penguins.write(tmp_path / "it's.csv")
    run = wb.train(tmp_path / "it's.csv", "sex", epochs=3)
    assert_same_model(run, replayed(run, None), penguins)


@pytest.mark.parametrize("model", ["boosting", "mlp"])
def test_a_resumed_run_equals_an_unbroken_one(visits, tmp_path, model):
    class Halt(wb.callbacks.Callback):
        def on_epoch_end(self, run):
            if run.epoch == 3:
                run.stop()

    options, path = {"model": model, "epochs": 8}, tmp_path / "checkpoint"
    wb.train(visits, "y", callbacks=[wb.callbacks.Checkpoint(path), Halt()], **options)
    resumed = wb.train(visits, "y", resume_from=path, **options)
    assert_same_model(resumed, wb.train(visits, "y", **options), visits)
    assert_same_model(resumed, replayed(resumed, visits), visits)
    with pytest.raises(wb.WorkbenchError, match="data"):
        wb.train(visits.assign(x=-visits.x), "y", resume_from=path, **options)
