import re
import threading

import numpy as np
import pytest
from matplotlib.path import Path
from numpy.testing import assert_array_equal
from sklearn import metrics

import workbench as wb
from tests.widgets.asking import ask
from tests.widgets.reading import Page
from workbench.plots._boundary import _outline
from workbench.widgets._playground import view as playing
from workbench.workflow._stepwise import Stepwise

X, Y = "bill_length_mm", "bill_depth_mm"
MODELS = ["mlp", "linear", "boosting", "forest"]


@pytest.fixture(scope="module")
def penguins():
    return wb.datasets.penguins()


@pytest.fixture
def unpaced(monkeypatch):
    monkeypatch.setattr(playing, "REFRESH_SECONDS", 0)


@pytest.fixture
def gate(monkeypatch, unpaced):
    """Holds training inside a stretch: `reached` is set there, and `opened` lets it go on."""
    advance, reached, opened = Stepwise.advance, threading.Event(), threading.Event()

    def held(self, until):
        reached.set()
        assert opened.wait(60)
        advance(self, until)

    monkeypatch.setattr(Stepwise, "advance", held)
    return reached, opened


def replayed(view, table):
    scope = {"frame": table}
    exec(view.code, scope)
    return scope["run"]


def pick(view, name, text):
    controls = Page(view, view._scene["form"]).controls("choose")
    return next(each for each in controls if each.arguments["name"] == name).use(value=text)


def shown(view):
    return Page(view, view._scene["stage"])


@pytest.mark.parametrize("model", MODELS)
def test_the_code_trains_the_same_bits_and_the_scores_are_its_own(penguins, model):
    view = wb.playground(penguins, X, Y, target="sex", model=model, seed=3)
    view.step(2)
    view.step(23)
    run, last = replayed(view, penguins.to_pandas()), view.history.iloc[-1]
    assert len(run.history) == view.rounds == last["round"]
    rows = penguins.drop_missing([X, Y, "sex"]).to_pandas()
    assert_array_equal(run.model.predict_proba(rows), view.model.predict_proba(rows))
    assert {name: last[f"held_out_{name}"] for name in run.metrics} == run.metrics
    trained = rows.drop(run.predictions.index)
    assert last["accuracy"] == pytest.approx(np.mean(run.model.predict(trained) == trained.sex))
    loss = metrics.log_loss(trained.sex, run.model.predict_proba(trained))
    assert last["log_loss"] == pytest.approx(loss)
    figures = last["accuracy"], run.metrics["accuracy"], run.baseline["accuracy"]
    assert "Accuracy {:.3f} {:.3f} {:.3f}".format(*figures) in shown(view).text


def inside(path, points):
    rings = [np.reshape(ring.split(), (-1, 2)).astype(float) for ring in path[1:-1].split("ZM")]
    return sum(Path(ring).contains_points(points).astype(int) for ring in rings) % 2 == 1


@pytest.mark.parametrize("model", ["mlp", "boosting"])
def test_each_row_is_drawn_in_its_place_and_on_the_region_of_its_prediction(penguins, model):
    view = wb.playground(penguins, X, Y, target="species", model=model)
    view.step(20)
    chart, rows = view._trial.chart, penguins.drop_missing([X, Y]).to_pandas()
    places = []
    for axis, name in (("x", X), ("y", Y)):
        ticks = np.array([[float(t["text"]), t["at"]] for t in chart["plane"][axis]["ticks"]])
        places.append(10 * np.polyval(np.polyfit(*ticks.T, 1), rows[name]))
    places = np.column_stack([places[0], 1000 - places[1]])
    predicted, agreeing = view.model.predict(rows), 0
    for tone, label in enumerate(chart["classes"]):
        paths = "".join(dots["d"] for dots in chart["dots"] if dots["tone"] == tone)
        dots = np.array(re.findall(r"M(\d+) (\d+)", paths), dtype=float)
        expected = places[rows.species == label]
        assert len(dots) == len(expected)
        assert np.abs(expected[:, None] - dots).max(axis=2).min(axis=1).max() < 1
        (edge,) = (r["d"] for r in chart["regions"] if r["tone"] == tone and r["isEdge"])
        agreeing += inside(edge, places[predicted == label]).sum()
    # A row within a cell of the grid from the boundary may fall on its other side.
    assert agreeing >= len(rows) - 3
    assert sum(dots["d"].count("M") for dots in chart["dots"] if dots["part"] == "held-out") == 68


def test_an_outline_keeps_a_corner_that_comes_twice():
    ring = [(0, 0), (5, 0), (9.9, 0), (10, 0.1), (10, 10), (0, 10), (0, 0)]
    assert _outline(np.array(ring)) == "M0 0 10 0 10 10 0 10Z"


def test_play_ends_by_itself_and_goes_on_from_there(penguins, unpaced):
    view = wb.playground(penguins, hidden=2)
    assert (view._scene["state"], view._scene["status"]) == ("ready", "Untrained")
    promised = view.code
    ask(view, "play")
    view._jobs.wait("training")
    assert (view._scene["state"], view._scene["status"]) == ("paused", "200 epochs")
    assert view.code == view._scene["code"] == promised
    ask(view, "step")
    view.step(2)
    assert view.rounds == 203
    ask(view, "reset")
    assert (view.rounds, view._scene["state"]) == (0, "ready")


def test_pause_ends_the_stretch_under_way_and_no_more(penguins, gate):
    (reached, opened), view = gate, wb.playground(penguins)
    view.play()
    assert reached.wait(60)
    assert (view._scene["state"], repr(view)[-7:]) == ("running", "playing")
    ask(view, "pause")
    opened.set()
    view.pause()
    assert (view._scene["state"], view._scene["status"], view.rounds) == ("paused", "1 epoch", 1)


def test_a_choice_while_playing_plays_the_new_model_and_drops_the_old(penguins, gate):
    (reached, opened), view = gate, wb.playground(penguins)
    view.play()
    assert reached.wait(60)
    assert "result" in pick(view, "model", "linear")
    opened.set()
    view._jobs.wait("training")
    assert view._scene["state"] == "finished"
    assert view._scene["status"] == f"{view.rounds} iterations, and it can go no further"
    assert "LogisticRegression" in view.code


def test_closing_ends_the_training(penguins, gate):
    (reached, opened), view = gate, wb.playground(penguins)
    view.play()
    assert reached.wait(60)
    job = view._jobs._active["training"]
    view.close()
    opened.set()
    assert job.steering.ended.wait(60)
    assert view.rounds <= 1
    with pytest.raises(wb.errors.StateError, match="closed"):
        view.step()


@pytest.mark.parametrize("model", MODELS)
def test_every_listed_setting_can_be_picked(penguins, model):
    view = wb.playground(penguins.sample(60), model=model)
    for field in view._form[1][1:]:
        for text in field["options"]:
            assert "result" in pick(view, field["name"], text)
            assert {f["name"]: f["chosen"] for f in view._form[1]}[field["name"]] == text


def test_picks_reach_the_estimator_and_the_axes_swap(penguins):
    view = wb.playground(penguins, learning_rate=0.007)
    assert repr(view) == f'Playground: MLP for "species" over "{X}" and "{Y}", after 0 epochs'
    for choice in [("hidden", "4, 4"), ("activation", "tanh"), ("x", Y), ("target", "island")]:
        pick(view, *choice)
    model = view.model
    assert (model.features, model.classes_[0]) == ([Y, X], "Biscoe")
    estimator = model.estimator
    assert (estimator.hidden, estimator.activation, estimator.learning_rate) == (
        (4, 4),
        "tanh",
        0.007,
    )
    assert "hidden must be" in pick(view, "hidden", "99999")["error"]


def test_the_model_is_a_copy_that_can_be_saved(penguins, tmp_path):
    view = wb.playground(penguins, model="boosting")
    view.step(3)
    model = view.model
    before = model.predict_proba(penguins)
    view.step(3)
    wb.save(model, tmp_path / "model.wb")
    assert_array_equal(wb.load(tmp_path / "model.wb").predict_proba(penguins), before)
    assert not np.array_equal(view.model.predict_proba(penguins), before)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"x": "island"}, 'an axis needs numbers, but "island" is text. This table offers "bill_'),
        ({"x": "bill_lenght_mm"}, 'did you mean "bill_length_mm"'),
        ({"x": [1, 2]}, "x must be a column's name, not list"),
        ({"y": X}, f'"{X}" is more than one of them'),
        ({"y": "constant"}, 'numbers that vary, and "constant" has none'),
        ({"y": "huge"}, "too large to draw"),
        ({"y": "elsewhere"}, "no row has all of"),
        ({"target": "body_mass_g"}, 'frame.assign(high=frame["body_mass_g"] > 4050)'),
        ({"target": "constant"}, '2 to 8 classes, but "constant" has 1 different value'),
        ({"model": "svm"}, 'model must be "linear", "mlp", "boosting" or "forest"'),
        ({"hiden": 3}, 'has no setting "hiden"; did you mean "hidden"?'),
        ({"hidden": 0}, "a size in hidden must be at least 1"),
        ({"learning_rate": -1}, "learning_rate must be at least 0"),
        ({"seed": -1}, "seed must be at least 0"),
    ],
)
def test_a_refused_choice_says_why_and_loses_nothing(penguins, choices, message):
    elsewhere = penguins[X].fill_missing(direction="forward").where(penguins[X].is_missing())
    table = penguins.assign(constant=1, huge=penguins[X] * 1e300, elsewhere=elsewhere)
    view = wb.playground(table)
    view.step()
    code = view.code
    with pytest.raises(wb.WorkbenchError, match=re.escape(message)):
        view.choose(**choices)
    assert (view.rounds, view.code) == (1, code)


def test_a_table_without_the_columns_says_what_it_lacks(penguins):
    with pytest.raises(ValueError, match="no column left for y"):
        wb.playground(penguins.select(["species", X]))
    with pytest.raises(ValueError, match="no column left for target"):
        wb.playground(penguins.select([X, Y]))


def test_gaps_and_infinities_are_left_out_and_a_large_table_is_drawn_in_part():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 5000))
    table = {"a": a, "b": b, "c": a * b > 0}
    a[:3], b[3] = np.inf, np.nan
    view = wb.playground(table, model="boosting")
    view.step(2)
    assert "Left out for a gap or an infinity: 4 rows" in shown(view).text
    assert "A random 1,500 of the 4,996 rows are drawn" in shown(view).text
    assert replayed(view, table).metrics["auc"] == view.history["held_out_auc"].iloc[-1]


def test_a_model_that_runs_away_is_reported_and_can_be_changed(penguins):
    view = wb.playground(penguins, learning_rate=1e30)
    with pytest.raises(ValueError, match="choose a lower learning rate"):
        view.step(5)
    assert view._scene["state"] == "failed"
    assert "NaN or infinite" in shown(view).text
    assert "has failed" in ask(view, "play")["error"]
    pick(view, "learning_rate", "0.01")
    view.step()
    assert view._scene["state"] == "paused"


def test_names_and_labels_stay_text_in_the_page_the_still_and_the_code(penguins):
    name, label = '<img src=x>"\n', "<script>"
    rows = penguins.to_pandas().rename(columns={X: name}).replace("Adelie", label)
    view = wb.playground(rows, name, Y)
    view.step()
    still = Page(view, view._still())
    assert label in still.text
    assert "1 epoch" in still.text
    assert "wb.train(" in still.text
    assert not still.tags & {"img", "script", "select", "button"}
    assert not Page(view, view._scene["form"] + view._scene["stage"]).tags & {"img", "script"}
    assert replayed(view, rows).model.features == [name, Y]
