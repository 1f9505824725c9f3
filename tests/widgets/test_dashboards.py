"""Both dashboards, used through their controls."""

import io
import time

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.widgets.asking import ask, fetch, upload
from tests.widgets.reading import Page
from workbench.widgets._dashboard import ScoringDashboard, TrainingDashboard, limit_uploads


def shown(view):
    """The page, once its own work is done."""
    while view._jobs.scene()["active"]:
        time.sleep(0.01)
    with view._lock:
        assert "error" not in view._scene
        return Page(view, view._scene["body"])


def do(view, kind, /, **arguments):
    assert "error" not in (reply := ask(view, kind, **arguments)), reply
    return shown(view)


def send(view, name, content, kind="upload_table"):
    assert "error" not in upload(view, kind, name, content)
    return shown(view)


def train(view, target):
    do(view, "go", step="train")
    do(view, "choose_target", value=target)
    view._studio._jobs.wait("survey")
    do(view, "train")
    for job in ("train", "diagnose"):
        view._studio._jobs.wait(job)
    return shown(view)


@pytest.fixture
def training(tmp_path):
    yield (view := TrainingDashboard(tmp_path))
    view.close()


@pytest.fixture
def scoring(tmp_path, penguins):
    run = wb.train(penguins, "species", features=["island", "body_mass_g"], epochs=5)
    wb.save(run.model, tmp_path / "birds.wb")
    yield (view := ScoringDashboard(tmp_path, tmp_path / "birds.wb"))
    view.close()


def as_csv(table):
    return table.to_pandas().to_csv(index=False).encode()


def test_the_downloads_are_those_of_the_same_run_in_python(training, penguins, tmp_path):
    send(training, "birds.csv", as_csv(penguins))
    page = train(training, "sex")
    run = wb.train(penguins, "sex")
    assert f"How often it is right {run.metrics['accuracy']:.1%}" in page.text
    assert 'predicts "sex" better than guessing' in page.text
    (tmp_path / "model.wb").write_bytes(fetch(training, "download", what="model"))
    np.testing.assert_array_equal(
        wb.load(tmp_path / "model.wb").predict_proba(penguins), run.model.predict_proba(penguins)
    )
    rows = pd.read_csv(io.BytesIO(fetch(training, "download", what="predictions")))
    assert list(rows.predicted) == list(run.predictions.predicted)
    assert b"Scores on 67 held-out rows" in fetch(training, "download", what="report")


def test_noise_is_not_called_a_good_model(training):
    table = wb.Frame(np.random.default_rng(0).random((300, 3)))
    send(training, "noise.csv", as_csv(table.assign(y=np.arange(300) * 7919 % 101 / 7)))
    assert "no better, as far as this test can tell" in train(training, "y").text


def test_corrections_change_the_table_and_the_code_repeats_them(training, tmp_path, monkeypatch):
    lines = [f"0{n % 9 + 1}/03/2021;{1000 + n};{n},5" for n in range(60)]
    content = "\n".join(["day;code;y", *lines]).encode()
    assert "could be day first or month first" in send(training, "it's.csv", content).text
    page = do(training, "answer", name="date_order", value="The month")
    assert "2021-02-03" in page.text
    assert "could be day first" not in page.text
    do(training, "retype", name="code", value="text")
    assert training._frame.types == {"day": "datetime", "code": "text", "y": "float"}

    train(training, "y")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "it's.csv").write_bytes(content)
    exec(fetch(training, "download", what="code"), names := {})
    assert names["run"].metrics == training._studio.run.metrics


def test_a_correction_that_fails_can_be_undone(training):
    send(training, "t.csv", b"name,n\nann,1\nbo,2\n")
    assert "could not be read" in do(training, "retype", name="name", value="int").text
    assert "finish the steps" in ask(training, "go", step="explore")["error"]
    assert "must be a whole number" in ask(training, "answer", name="skip_rows", value="x")["error"]
    assert "2 rows and 2 columns" in do(training, "forget_corrections").text


def test_another_sheet_can_be_chosen(training):
    with pd.ExcelWriter(content := io.BytesIO(), engine="xlsxwriter") as book:
        pd.DataFrame({"a": [1]}).to_excel(book, sheet_name="Cover", index=False)
        pd.DataFrame({"b": [1, 2, 3]}).to_excel(book, sheet_name=" Rows ", index=False)
    send(training, "book.xlsx", content.getvalue())
    assert "3 rows" in do(training, "answer", name="sheet", value=" Rows ").text


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("cut.parquet", b"PAR1" + bytes(200)),
        ("cut.xlsx", b"PK\3\4" + bytes(200)),
        ("cut.csv.gz", b"\x1f\x8b\x08" + bytes(9)),
        ("picture.csv", b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9),
        ("empty.csv", b""),
        ("names.csv", b"a,b\n"),
        ("open.json", b'[{"a": 1'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_corrupt_upload_is_explained_and_the_next_one_works(training, name, content):
    text = send(training, name, content).text
    assert "This file could not be read" in text
    assert f'"{name}"' in text
    assert "workbench-" not in text
    assert "Error" not in text
    assert "1 row and 2 columns" in send(training, "good.csv", b"a,b\n1,2\n").text


def test_the_limit_is_stated_and_holds_for_the_views_inside_too(training):
    limit_uploads(2)
    try:
        assert "up to 2 MB" in do(training, "go", step="data").text
        do(training, "open_sample", name="penguins")
        do(training, "go", step="explore")
        for view in (training, training._studio.explorer):
            assert "result" in ask(view, "transfer.expect", name="t.csv", size=2_000_000)
            refusal = ask(view, "transfer.expect", name="t.csv", size=2_000_001)["error"]
            assert refusal == '"t.csv" is 3 MB, and the most that can be uploaded is 2 MB'
    finally:
        limit_uploads(None)


def test_names_and_values_stay_text(training, tmp_path):
    tag = "<img src=x>"
    rows = "".join(f"{n},{tag}{n // 20}\n" for n in range(40))
    (tmp_path / f"{tag}.csv").write_text(f"{tag}a,{tag}\n{rows}")
    pages = [do(training, "go", step="data"), do(training, "choose_table", name=f"{tag}.csv")]
    do(training, "go", step="train")
    pages.append(do(training, "choose_target", value=tag))
    for page in pages:
        assert tag in page.text
        assert "img" not in page.tags


def test_a_model_outlasts_a_look_at_another_file(training):
    do(training, "open_sample", name="penguins")
    train(training, "sex")
    send(training, "bad.parquet", b"nothing")
    assert "better than guessing" in do(training, "go", step="results").text


@pytest.mark.parametrize(
    ("kind", "arguments"),
    [("go", {"step": "results"}), ("download", {"what": "model"}), ("forget_corrections", {})],
)
def test_a_step_out_of_turn_is_refused(training, kind, arguments):
    assert ask(training, kind, **arguments)["error"].endswith("first")


def test_scoring_predicts_every_row_and_names_what_drifted(scoring, penguins, tmp_path):
    assert "birds.wb" in shown(scoring).text
    new = penguins.assign(body_mass_g=penguins["body_mass_g"] + 1000, note="=1+1")
    send(scoring, "new.csv", as_csv(new))
    text = do(scoring, "go", step="predictions").text
    assert '"body_mass_g" has shifted' in text
    assert "in 1 of its 2 columns" in text
    expected = wb.load(tmp_path / "birds.wb").predict(new)
    assert f"right on {np.mean(expected == new['species'].to_numpy()):.1%}" in text
    rows = pd.read_csv(io.BytesIO(fetch(scoring, "download", what="predictions")))
    assert list(rows.predicted) == list(expected)
    assert set(rows.note) == {"'=1+1"}
    assert b"body_mass_g" in fetch(scoring, "download", what="drift")

    send(scoring, "same.csv", as_csv(penguins))
    assert "No clear difference" in do(scoring, "go", step="predictions").text


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"island,body_mass_g\nDream,3000\n", "Predicted “species” for 1 row"),
        (b"island,body_mass_g\nDream,\nNowhere,\n", "Predicted “species” for 2 rows"),
        (b"island,body_mass_g\nDream,heavy\n", "These rows could not be predicted"),
    ],
)
def test_scoring_odd_rows(scoring, content, words):
    shown(scoring)
    send(scoring, "new.csv", content)
    assert words in do(scoring, "go", step="predictions").text


def test_scoring_says_which_columns_a_file_lacks(scoring):
    shown(scoring)
    assert 'needs "body_mass_g"' in send(scoring, "t.csv", b"island,n\nDream,1\n").text
    assert "error" in ask(scoring, "go", step="predictions")


def test_a_file_that_is_no_model_leaves_the_last_one_in_place(scoring, tmp_path):
    shown(scoring)
    do(scoring, "go", step="model")
    wb.save(wb.nn.Linear(1, 1), tmp_path / "layer.wb")
    whole = (tmp_path / "birds.wb").read_bytes()
    for content in (b"a,b\n", whole[:-99], (tmp_path / "layer.wb").read_bytes()):
        text = send(scoring, "mine.wb", content, "upload_model").text
        assert '"mine.wb" is not a model that can be used here' in text
        assert "workbench-" not in text
    assert "birds.wb" in do(scoring, "go", step="data").text
