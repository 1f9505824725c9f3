"""Training with a named encoder. The tiny one's vectors are random, but follow the words."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import workbench as wb
from tests.text.tiny import ENCODER, tiny_encoder
from tests.widgets.asking import ask
from workbench.cli import main
from workbench.preprocessing import TextEmbedder

RANDOM = np.random.default_rng(0)
LATE = RANDOM.random(300) < 0.5
FILLERS = RANDOM.choice(["the", "flight", "was", "my", "bag", "and"], (300, 4))
TABLE = wb.Frame(
    {
        "note": [
            " ".join([*words, *["late" if is_late else "lost"] * 3])
            for words, is_late in zip(FILLERS, LATE, strict=True)
        ],
        "price": RANDOM.random(300),
        "late": LATE,
    }
)


@pytest.fixture
def folder(tmp_path):
    return str(tiny_encoder(tmp_path / "encoder"))


@pytest.fixture
def embedded(monkeypatch):
    """Every text that an encoder has been given."""
    texts, embed = [], wb.text.Encoder.embed

    def noting(self, given, **options):
        texts.extend(given)
        return embed(self, given, **options)

    monkeypatch.setattr(wb.text.Encoder, "embed", noting)
    return texts


@pytest.mark.parametrize("model", ["boosting", "linear", "mlp", "forest"])
def test_every_model_learns_from_the_embeddings(folder, embedded, model):
    run = wb.train(TABLE, "late", model=model, text_model=folder)
    assert run.metrics["auc"] > 0.95
    assert f'Embedded by "{folder}": "note".' in run.notes
    assert set(embedded) > set(TABLE["note"])


def test_a_run_replays_and_its_model_is_saved(folder, tmp_path):
    run = wb.train(TABLE, "late", text_model=tmp_path / "encoder")
    assert f'text_model="{folder}"' in run.code
    scope = {"frame": TABLE}
    exec(run.code, scope)
    wb.save(run, tmp_path / "run.wb")
    for again in (scope["run"], wb.load(tmp_path / "run.wb")):
        np.testing.assert_array_equal(
            again.model.predict_proba(TABLE), run.model.predict_proba(TABLE)
        )


def test_folds_trials_and_shuffles_embed_each_text_once(folder, embedded):
    options = {"model": "linear", "text_model": folder}
    assert wb.cross_validate(TABLE, "late", **options).metrics["auc"] > 0.95
    run = wb.tune(TABLE, "late", trials=2, **options).run
    assert "text_model=" in run.code
    assert wb.diagnose(run).importance().table.index[0] == "note"
    assert len(embedded) == len(set(embedded)) > 200


def test_a_scan_is_embedded_in_pieces(folder, tmp_path):
    TABLE.write(tmp_path / "table.parquet")
    run = wb.train(wb.scan(tmp_path / "table.parquet"), "late", text_model=folder)
    assert run.metrics["auc"] > 0.95
    assert f'Embedded by "{folder}": "note".' in run.notes


def test_a_model_with_nothing_to_read_is_not_loaded(penguins):
    run = wb.train(penguins, "species", model="linear", text_model="nowhere")
    assert "No column is free text, so the text model was not used." in run.notes


def test_a_pipeline_names_its_own_model(folder):
    pipeline = make_pipeline(TextEmbedder(folder), LogisticRegression())
    run = wb.train(TABLE, "late", model=pipeline, features=["note"])
    assert run.metrics["auc"] > 0.95
    assert "wb.preprocessing.TextEmbedder(" in run.code
    with pytest.raises(wb.errors.InvalidValueError, match="leave text_model out"):
        wb.train(TABLE, "late", model=pipeline, text_model=folder)


def test_the_command_line_takes_a_model(folder, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    TABLE.write("table.csv")
    command = ["train", "table.csv", "--target", "late", "-o", "model.wb", "--text-model"]
    assert main([*command, "encoder"]) == 0
    assert 'Embedded by "encoder"' in capsys.readouterr().out
    assert main(["predict", "model.wb", "table.csv", "-o", "out.csv"]) == 0
    assert main([*command, "nowhere"]) != 0
    assert "no such folder" in capsys.readouterr().err


def test_the_studio_offers_a_model_beside_free_text(folder):
    studio = wb.studio(TABLE, target="late")
    form = studio._form
    assert "error" not in ask(studio, "choose_text_model", value=f" {folder} ")
    assert f"free text by <bdi>{folder}</bdi>" in studio._still()
    run = form.planner()().run()._launch(background=False, shown=False)
    assert f'text_model="{folder}"' in run.code
    assert f'Embedded by "{folder}": "note".' in run.notes
    ask(studio, "tick", name="note", value=False)
    assert "free text by" not in studio._still()
    assert form.planner()().choices.text_model is None
    studio.close()


@pytest.mark.models
def test_a_real_encoder_knows_words_that_training_never_had():
    things = [
        f"The {thing} I got in week {n} was" for thing in ("kettle", "hose") for n in range(25)
    ]
    verdicts = {"excellent": True, "lovely": True, "awful": False, "broken": False}
    rows = [(f"{thing} {word}", is_good) for thing in things for word, is_good in verdicts.items()]
    table = dict(zip(("review", "good"), zip(*rows, strict=True), strict=True))
    model = wb.train(table, "good", model="linear", text_model=ENCODER).model
    new = {"review": ["The radio I got was wonderful", "The radio I got was terrible"]}
    assert model.predict(new).tolist() == [True, False]
