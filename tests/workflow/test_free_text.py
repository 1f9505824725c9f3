import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

import workbench as wb
from tests.prose import AWKWARD, reviews
from workbench.cli import main
from workbench.preprocessing import TableEncoder
from workbench.scanning import _sampling

TABLE = reviews(500)
NEW = reviews(200, seed=1)
NOISE = np.random.default_rng(5).random(500) < 0.5


@pytest.mark.parametrize("model", ["boosting", "linear", "mlp", "forest", KNeighborsClassifier()])
def test_every_model_learns_from_the_words(model):
    run = wb.train(TABLE, "happy", model=model)
    assert run.metrics["auc"] > 0.97
    assert 'Read as free text: "review".' in run.notes
    assert run.findings == []


def test_classes_and_quantities_are_learned_too():
    assert wb.train(TABLE, "topic", features=["review"]).metrics["accuracy"] > 0.97
    stars = TABLE.assign(stars=(TABLE.happy * 3 + TABLE.price) * 1e200)
    encoder = TableEncoder().fit(stars[["review"]], stars.stars)
    assert roc_auc_score(NEW.happy, encoder.transform(NEW)[:, 0]) > 0.99
    stars = TABLE.assign(stars=TABLE.happy * 3 + TABLE.price)
    assert wb.train(stars, "stars", features=["review"], model="linear").metrics["r2"] > 0.8


def test_a_training_rows_score_does_not_know_its_target():
    encoder = TableEncoder()
    out_of_fold = encoder.fit_transform(TABLE[["review"]], NOISE)[:, 0]
    assert abs(roc_auc_score(NOISE, out_of_fold) - 0.5) < 0.08
    assert roc_auc_score(NOISE, encoder.transform(TABLE)[:, 0]) > 0.7


@pytest.mark.parametrize("output", ["default", "pandas", "polars"])
def test_regrown_trees_are_not_shown_scores_that_know_their_targets(output):
    hint = np.where(np.arange(500) % 5 == 0, ~NOISE, NOISE)
    with sklearn.config_context(transform_output=output):
        run = wb.train(TABLE[["review"]].assign(hint=hint, y=NOISE), "y")
    assert any("grown again" in note for note in run.notes)
    assert run.metrics["accuracy"] > 0.72


@pytest.mark.parametrize("model", ["boosting", "forest", "mlp"])
@pytest.mark.parametrize("resident", [250, 1000])
def test_nor_are_the_pieces_of_a_scan(model, resident, tmp_path, monkeypatch):
    monkeypatch.setattr(_sampling, "_MOST_RESIDENT_ROWS", resident)
    hint = np.where(np.arange(500) % 5 == 0, ~NOISE, NOISE)
    wb.Frame(TABLE.assign(hint=hint, y=NOISE)).write(tmp_path / "table.parquet")
    scan = wb.scan(tmp_path / "table.parquet")
    assert wb.train(scan, "y", model=model, features=["review", "hint"]).metrics["accuracy"] > 0.7
    assert wb.train(scan, "happy", model=model).metrics["auc"] > 0.95


def test_trees_that_are_regrown_from_a_small_scan_are_those_of_the_table(tmp_path):
    table = wb.Frame(TABLE[["review", "happy"]])
    table.write(tmp_path / "table.parquet")
    there, here = (wb.train(each, "happy") for each in (wb.scan(tmp_path), table))
    assert any("grown again" in note for note in there.notes)
    np.testing.assert_array_equal(there.model.predict_proba(NEW), here.model.predict_proba(NEW))


def test_held_out_texts_influence_nothing():
    split = wb.split.by_time("day")
    table = TABLE.assign(day=np.arange(500))
    changed = table.assign(review=table.review.where(table.day < 400, "something else entirely"))
    first, second = (wb.train(each, "happy", split=split).model for each in (table, changed))
    new = NEW.assign(day=0)
    np.testing.assert_array_equal(first.predict_proba(new), second.predict_proba(new))


def test_the_features_are_named_and_standardised():
    table = pd.DataFrame({"review": [*TABLE.review[:499], None]})
    encoder = TableEncoder()
    features = encoder.fit_transform(table, TABLE.topic)
    names = encoder.get_feature_names_out().tolist()
    assert names[:4] == [f"review_score_{n}" for n in ("audio", "garden", "kitchen")] + [
        "review_topic_1"
    ]
    assert names[-3:] == ["review_topic_16", "review_length", "review_missing"]
    np.testing.assert_allclose(features[:, :-1].std(axis=0), 1, atol=0.01)
    assert TableEncoder().fit_transform(table).shape == (500, 66)


def test_the_bits_are_the_same_on_any_threads(on_threads):
    table = reviews(1500)
    results = on_threads(lambda: TableEncoder().fit_transform(table[["review"]], table.happy))
    assert len({each.tobytes() for each in results}) == 1


@pytest.mark.parametrize("texts", [AWKWARD, ["same"] * 9, ["", "?", None] * 3, ["a", "b"]], ids=len)
def test_any_text_can_be_read_on_request(texts):
    encoder = TableEncoder(treatments={"note": "text"})
    features = encoder.fit_transform({"note": texts}, np.arange(len(texts)) % 2)
    assert np.isfinite(features).all()
    assert np.isfinite(encoder.transform({"note": AWKWARD})).all()
    assert encoder.transform(wb.Frame({"note": texts}).head(0)).shape == (0, features.shape[1])


def test_numbers_cannot_be_read_and_a_categorical_is_not():
    with pytest.raises(wb.errors.InvalidTypeError, match='"text" needs text, not float'):
        TableEncoder(treatments={"price": "text"}).fit(TABLE)
    repeated = pd.concat([TABLE, TABLE]).astype({"review": "category"})
    assert TableEncoder().fit(repeated).treatments_["review"] == "frequency"


def test_a_network_reads_text_by_itself():
    network = wb.models.MLPClassifier(random_state=0).fit(TABLE[["review"]], TABLE.topic)
    assert network.score(NEW[["review"]], NEW.topic) > 0.9


def test_studies_use_the_text():
    assert wb.cross_validate(TABLE, "happy", model="linear").metrics["auc"] > 0.99
    assert wb.tune(TABLE, "happy", model="linear", trials=2).run.metrics["auc"] > 0.99


def test_diagnostics_credit_the_column_as_a_whole():
    diagnosis = wb.diagnose(wb.train(TABLE, "happy"))
    assert diagnosis.importance().table.index[0] == "review"
    assert "review" in diagnosis.contributions().table.columns


def test_a_run_replays_and_its_file_quotes_no_text(tmp_path):
    run = wb.train(TABLE, "happy")
    expected = run.model.predict_proba(NEW)
    scope = {"frame": TABLE}
    exec(run.code, scope)
    np.testing.assert_array_equal(scope["run"].model.predict_proba(NEW), expected)
    wb.save(run.model, tmp_path / "model.wb")
    assert b"kettle" not in (tmp_path / "model.wb").read_bytes()
    loaded = wb.load(tmp_path / "model.wb")
    np.testing.assert_array_equal(loaded.predict_proba(NEW), expected)
    assert loaded.drift(NEW).columns.index.tolist() == ["topic", "price"]
    with pytest.raises(wb.errors.StateError, match="no record of free text"):
        wb.train(TABLE, "happy", features=["review"]).model.drift(NEW)


def test_the_command_line_trains_and_predicts(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    wb.Frame(TABLE).write("old.csv")
    wb.Frame(NEW).write("new.csv")
    assert main(["train", "old.csv", "--target", "happy", "-o", "model.wb"]) == 0
    assert "Read as free text" in capsys.readouterr().out
    assert main(["predict", "model.wb", "new.csv", "-o", "out.csv"]) == 0
    assert (wb.read("out.csv")["predicted"].to_numpy() == NEW.happy).mean() > 0.95


def test_texts_on_both_sides_of_the_split_are_a_finding():
    table = reviews(200).assign(happy=np.random.default_rng(1).random(200) < 0.5)
    copied = pd.concat([table] * 3, ignore_index=True).assign(price=reviews(600, seed=2)["price"])
    features = ["review", "price"]
    (finding,) = wb.train(copied, "happy", features=features, epochs=2).findings
    assert (finding.kind, finding.columns) == ("duplicate_rows", ["review"])
    assert wb.train(table, "happy", features=features, epochs=2).findings == []


def test_a_copy_does_not_give_a_training_row_s_score_away():
    noise = np.random.default_rng(1).random(300) < 0.5
    twice, labels = pd.concat([reviews(300)[["review"]]] * 2), np.tile(noise, 2)
    encoded = wb.preprocessing.TableEncoder().fit_transform(twice, labels)
    assert abs(np.corrcoef(encoded[:, 0], labels)[0, 1]) < 0.2
