"""The Python half of the studio. `tests/browser/test_loop.py` drives it on screen."""

import io
import threading

import numpy as np
import pandas as pd
import pytest
from ipywidgets.widgets.widget import _instances

import workbench as wb
from tests.widgets.asking import ask, fetch, upload
from tests.widgets.reading import Page
from workbench.widgets._studio import form as form_module
from workbench.widgets._studio.settings import MODELS, SCHEDULES

MARKUP = "<img src=x onerror=alert(1)>\"'\u202e\r\n"


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    x, noise = random.normal(size=(2, 3000))
    columns = {
        "year": np.arange(3000) // 300 + 2010,
        "x": x,
        "shop": random.choice(list("abc"), 3000),
    }
    return pd.DataFrame(columns | {"y": x + noise, "high": x + noise > 0})


@pytest.fixture
def studio(table):
    view = wb.studio(table, target="high")
    yield settled(view)
    view.close()


def settled(studio, *jobs):
    for job in ("open", "rest", "survey", *jobs):
        studio._jobs.wait(job)
    return studio


def form(studio):
    return Page(studio, studio._scene["setup"])


def ticked(studio):
    return [box.arguments["name"] for box in form(studio).controls("tick") if "checked" in box]


def finished(studio):
    run = studio.train().wait()
    settled(studio, "diagnose")
    return run


def download(studio, what):
    return fetch(studio, "download", name=studio._scene["run"]["name"], what=what)


def replayed(studio, **names):
    exec(download(studio, "code").decode(), names)
    return names["run"]


def test_a_leak_starts_unticked_with_its_reason(studio):
    assert ticked(studio) == ["year", "x", "shop"]
    assert '"y" gives "high" away' in form(studio).text
    assert "Inferred. 2 classes: False and True." in form(studio).text
    ask(studio, "tick_all", value=False)
    assert ticked(studio) == []
    with pytest.raises(wb.WorkbenchError, match="tick at least one column"):
        studio.train()
    assert studio._scene["refusal"].startswith("Tick at least one")
    ask(studio, "tick_all", value=True)
    assert studio._scene["refusal"] == ""
    assert ticked(studio) == ["year", "x", "shop"]
    ask(studio, "tick", name="y", value=True)
    assert [finding.columns for finding in finished(studio).findings] == [["y"]]


def test_an_untouched_form_trains_as_wb_train_does(studio, table):
    expected = wb.train(table, "high", exclude="y")
    assert finished(studio).predictions.equals(expected.predictions)


def test_training_waits_for_the_search_for_leaks(table, monkeypatch):
    go_on, search = threading.Event(), form_module.Survey.of
    monkeypatch.setattr(form_module.Survey, "of", lambda p: go_on.wait(60) and search(p))
    studio = wb.studio(table, target="high")
    ask(studio, "train")
    assert "Looking for leaks" in form(studio).text
    go_on.set()
    assert "y" not in settled(studio, "train").run.wait().model.features

    go_on.clear()
    ask(studio, "choose_target", value="high")
    ask(studio, "cancel", job="survey")
    go_on.set()
    with pytest.raises(wb.WorkbenchError, match="search for leaks was cancelled"):
        studio.train()
    form(studio).controls("survey")[0].use()
    assert "y" not in finished(studio).model.features


def test_the_task_can_be_changed_and_a_bad_target_is_explained(studio):
    ask(studio, "choose_target", value="year")
    assert "10 classes" in form(settled(studio)).text
    ask(studio, "choose_task", value="regression")
    assert "r2" in finished(studio).metrics
    ask(studio, "choose_target", value="shop")
    ask(studio, "choose_task", value="regression")
    with pytest.raises(wb.WorkbenchError):
        settled(studio)
    assert 'Regression needs numbers, but the target "shop" is text' in form(studio).text


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("target", ["high", "y"])
def test_the_code_replays_the_selection_and_the_run(table, model, target):
    studio = settled(wb.studio(table, target=target))
    studio.explorer.filter("shop", values=["a", "b"])
    studio.explorer.sort("x", descending=True)
    ask(studio, "choose_model", value=model)
    ask(studio, "choose_split", value="time")
    ask(studio, "type", name="percent", value="30")
    ask(studio, "type", name="seed", value="7")
    typed = {"n_estimators": 5, "epochs": 2, "hidden": (8, 4), "C": 0.5, "alpha": 2.0}
    shown = {field.arguments["name"]: field for field in form(studio).controls("type_setting")}
    for name in typed.keys() & shown:
        shown[name].use(value=str(typed[name]).strip("()"))
    run = finished(studio)
    assert all(getattr(run.model.estimator, n) == typed[n] for n in typed.keys() & shown)
    assert 'wb.split.by_time("year", 0.3)' in run.code
    assert replayed(studio, frame=table).predictions.equals(run.predictions)


@pytest.mark.parametrize("split", ["random", "time", "group"])
def test_folds_follow_the_form_and_their_code_repeats_them(studio, table, split):
    studio.explorer.filter("shop", values=["a", "b"])
    ask(studio, "choose_model", value="linear")
    ask(studio, "choose_split", value=split)
    ask(studio, "add_key", value="year")
    ask(studio, "type", name="folds", value="3")
    ask(studio, "cross_validate")
    (name,) = settled(studio, "train").runs
    folds, names = studio.runs[name].wait(), {"frame": table}
    exec(studio._scene["run"]["code"], names)
    assert names["result"].predictions.equals(folds.predictions)
    years = table[table.shop != "c"].year.iloc[folds.predictions.index].to_numpy()
    assert (folds.predictions.fold.groupby(years).nunique() == 1).all() == (split != "random")
    assert (len(folds.scores), studio.run) == (3, None)

    run = finished(studio)
    assert studio.run is run
    ask(studio._runs_board, "open", name=name)
    assert studio.run is None
    assert "3 of 3 folds" in Page(studio, studio._still()).text


def test_a_mistake_opens_its_rows_of_the_whole_table(studio, table):
    explorer = studio.explorer
    explorer.filter("year", between=(2013, 2018))
    explorer.sort("x")
    run = finished(studio)
    trained_on = table[table.year.between(2013, 2018)].sort_values("x")
    held = run.predictions.set_index(trained_on.index[run.predictions.index])
    missed = table.loc[held.index[held.actual & ~held.predicted]]

    # The explorer has moved on, and that does not matter.
    explorer.filter("shop", values=["a"])
    ask(studio.diagnostics, "open_cell", actual=1, predicted=0, threshold=None, position=1)
    assert explorer.selection["y"].to_list() == missed.y.tolist()
    assert studio._scene["turn"][0] == "Rows"

    saved = pd.read_csv(io.BytesIO(download(studio, "predictions")))
    assert saved.row.tolist() == held.index.tolist()
    assert saved.y.tolist() == table.y[held.index].tolist()

    # The next run is not trained on the mistakes.
    rows = (trained_on.shop == "a").sum()
    assert f"Trains on {rows} of 3,000 rows, as selected before" in studio._scene["footer"]
    assert finished(studio).notes[0].endswith(f"{rows} of 3,000 rows.")


def test_rows_picked_by_hand_are_trained_on_even_after_a_mistake_is_opened(studio):
    studio.explorer.pick(range(1000))
    first = finished(studio)
    ask(studio.diagnostics, "open_cell", actual=0, predicted=1, threshold=None, position=1)
    assert finished(studio).predictions.equals(first.predictions)
    studio.explorer.exclude("shop")
    assert len(first.predictions) == len(finished(studio).predictions) == 200


def test_the_form_follows_the_explorers_edits(table):
    explorer = wb.explore(table)
    studio = wb.studio(explorer, target="high")
    ask(studio, "choose_split", value="group")
    ask(studio, "add_key", value="shop")
    explorer.exclude("shop")
    assert ticked(settled(studio)) == ["year", "x"]
    assert "error" in ask(studio, "tick", name="shop", value=True)
    with pytest.raises(wb.WorkbenchError, match="choose a column that gives each row's group"):
        studio.train()
    explorer.filter("x", between=(100, 200))
    with pytest.raises(wb.WorkbenchError, match="no rows are selected"):
        studio.train()
    explorer.exclude("high")
    assert "Choose the column to predict" in form(settled(studio)).text
    studio.close()
    assert explorer.comm is not None


def test_the_advisor_scores_each_split_and_one_click_adopts_it(studio, table):
    assert "may flatter" in form(studio).text
    ask(studio, "advise")
    scores = wb.advise_split(table, "high", exclude="y").scores
    page = form(settled(studio, "advise"))
    assert all(f"AUC {auc:.3f}" in page.text for auc in scores.auc)
    page.controls("adopt_split")[-1].use()
    assert 'by_time("year", 0.25)' in finished(studio).code
    ask(studio, "tick", name="x", value=False)
    assert "have changed since these scores" in form(studio).text


def test_a_rate_that_is_found_is_the_one_trained_with(studio):
    ask(studio, "choose_model", value="mlp")
    for schedule in SCHEDULES:
        ask(studio, "choose_schedule", value=schedule)
        assert "error" not in studio._scene
    ask(studio, "type_setting", model="mlp", name="epochs", value="2")
    ask(studio, "find_rate")
    form(settled(studio, "find_rate")).controls("adopt_rate")[0].use()
    history = finished(studio).history
    rate = history.learning_rate[0]
    assert f"Use {rate:g}" in form(studio).text
    assert history.learning_rate.tolist() == [rate, rate]
    assert 1e-4 < rate <= 1


@pytest.mark.parametrize("text", ["0", "-1", "1,5", "nan", "1e999", "__import__('os')"])
def test_a_bad_setting_is_named_and_nothing_is_trained(studio, text):
    ask(studio, "type_setting", model="boosting", name="learning_rate", value=text)
    assert "Learning rate must be" in form(studio).text
    with pytest.raises(wb.WorkbenchError, match="learning rate must be"):
        studio.train()
    assert len(studio.runs) == 0


@pytest.mark.parametrize(
    ("kind", "arguments"),
    [
        ("choose_target", {"value": "nothing"}),
        ("choose_model", {"value": "os.system"}),
        ("choose_task", {"value": None}),
        ("type", {"name": "model", "value": "x"}),
        ("type_setting", {"model": "mlp", "name": "__class__", "value": "1"}),
        ("adopt_split", {"code": "wb.split.random(0.9)"}),
        ("adopt_rate", {}),
        ("find_rate", {}),
        ("download", {"name": "", "what": "model"}),
        ("open_sample", {"name": "penguins"}),
        ("train", {"now": True}),
    ],
)
def test_a_malformed_or_stale_request_changes_nothing(studio, kind, arguments):
    before = studio._scene
    assert "error" in ask(studio, kind, **arguments)
    assert studio._scene == before


def test_an_empty_studio_opens_a_sample_or_a_file(table, tmp_path, monkeypatch):
    studio = wb.studio()
    assert "open a table first" in ask(studio, "train")["error"]
    ask(studio, "open_sample", name="penguins")
    assert finished(settled(studio)).metrics == replayed(studio).metrics

    refusal = upload(studio, "open_file", "mine.csv.gz", b"\x1f\x8b and no more")["error"]
    assert refusal.startswith('cannot read "mine.csv.gz"')
    assert len(studio.explorer.selection) == 344

    monkeypatch.chdir(tmp_path)
    table.to_csv("my 'table'.csv", index=False)
    upload(studio, "open_file", "my 'table'.csv", (tmp_path / "my 'table'.csv").read_bytes())
    assert "Choose the column to predict" in form(settled(studio)).text
    ask(studio, "choose_target", value="y")
    assert finished(studio).metrics == replayed(studio).metrics


def test_hostile_text_stays_text(table):
    hostile = table.assign(
        shop="=1+" + table.shop, high=table.high.map({True: MARKUP, False: "@a"})
    )
    hostile = hostile.rename(columns=lambda name: MARKUP + name)
    studio = settled(wb.studio(hostile, target=MARKUP + "high"))
    studio.explorer.filter(MARKUP + "shop", values=["=1+a", "=1+b"])
    form(studio).controls("tick")[1].use(value=False)
    assert ticked(studio) == [MARKUP + "x", MARKUP + "shop"]
    run = finished(studio)
    scenes = studio._scene["setup"], studio.diagnostics._scene["markup"], studio._still()
    assert all("img" not in (p := Page(studio, s)).tags and "<img src" in p.text for s in scenes)
    assert "\u202e" not in run.code
    assert replayed(studio, frame=hostile).metrics == run.metrics
    saved = pd.read_csv(io.BytesIO(download(studio, "predictions")))
    assert set(saved[MARKUP + "shop"]) == {"'=1+a", "'=1+b"}
    assert set(saved.predicted) == {MARKUP, "'@a"}


def test_a_name_that_was_freed_from_python_goes_to_the_next_run(studio):
    first = finished(studio)
    ask(studio._runs_board, "draw", name="Boosting 1", value=False)
    studio.runs.rename("Boosting 1", "first")
    assert (studio.run, studio._scene["run"]["name"]) == (first, "first")
    assert studio._runs_board._arrangement.drawn == {"first": False}
    assert finished(studio) is studio.run
    studio.runs.remove("Boosting 1")
    assert studio.run is None
    assert finished(studio) is studio.run is studio.runs["Boosting 1"]


def test_runs_in_a_folder_are_there_for_the_next_studio(table, tmp_path):
    first = wb.studio(table, target="high", folder=tmp_path / "runs")
    run, name = finished(first), first._scene["run"]["name"]
    second, seen = wb.studio(table, folder=tmp_path / "runs"), []
    second.observe(lambda change: seen.append(change.new), "run")
    second._runs_board.opened = name
    assert "no longer has its held-out rows" in settled(second, "diagnose")._scene["run"]["excuse"]
    assert seen[0].metrics == run.metrics
    (tmp_path / "model.wb").write_bytes(download(second, "model"))
    assert (
        wb.load(tmp_path / "model.wb").predict_proba(table) == run.model.predict_proba(table)
    ).all()
    assert len(pd.read_csv(io.BytesIO(download(second, "predictions")))) == 600
    assert b"Scores on 600 held-out rows" in download(second, "report")


def test_the_static_form_has_the_choices_the_scores_and_the_code(studio):
    run = finished(studio)
    page = Page(studio, studio._still())
    for text in ("3 of 4 columns: year , x , shop", f"{run.metrics['auc']:.4f}", "wb.train("):
        assert text in page.text
    assert page.tags.isdisjoint({"input", "select", "script"})


def test_closing_leaves_no_widgets(table):
    before = set(_instances)
    studio = wb.studio(table, target="high")
    for _ in range(2):
        finished(studio)
    studio.close()
    assert set(_instances) <= before
