import os
import shutil

import numpy as np
import pytest
from sklearn.decomposition import PCA

import workbench as wb
from tests.prose import AWKWARD, reviews
from tests.text.tiny import tiny_encoder, write_json
from workbench import _native as native
from workbench.preprocessing import HashedTfidf, TextEmbedder, _named_encoder, _text_memo
from workbench.preprocessing._text_memo import TextMemo

TEXTS = reviews(200).review.tolist()


@pytest.fixture
def folder(tmp_path):
    return tiny_encoder(tmp_path / "encoder", max_position_embeddings=256, max_length=256)


@pytest.fixture
def offline(monkeypatch, tmp_path):
    """An empty cache, no model in memory, and a failure at any attempt to download."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "cache"))
    for function in ("hf_hub_download", "snapshot_download"):
        monkeypatch.setattr(f"huggingface_hub.{function}", lambda *_, **__: pytest.fail("fetched"))
    monkeypatch.setattr(_named_encoder, "_loaded", {})


def test_with_no_model_it_is_the_principal_components_of_the_tfidf(offline):
    tfidf = HashedTfidf().fit_transform(TEXTS)
    expected = PCA(2, svd_solver="full").fit_transform(tfidf[:, np.unique(tfidf.indices)].toarray())
    found = TextEmbedder(n_components=2).fit_transform(TEXTS)
    # The spectrum of a few texts is nearly flat, so subspace iteration comes only this close.
    assert np.linalg.svd(np.corrcoef(found.T, expected.T)[:2, 2:])[1].min() > 0.98
    assert TextEmbedder().fit_transform(TEXTS).shape == (200, 64)


def test_copies_and_gaps_do_not_move_the_components():
    expected = TextEmbedder(n_components=3).fit_transform(TEXTS)
    found = TextEmbedder(n_components=3).fit_transform([*TEXTS, *[TEXTS[0], None] * 300])
    np.testing.assert_array_equal(found[:200], expected)
    np.testing.assert_array_equal(found[-2:], [expected[0], [0, 0, 0]])


@pytest.mark.parametrize("quantize", [None, "int8"])
def test_with_a_model_it_gives_the_models_vectors(folder, quantize):
    texts = [*TEXTS[:9], None, TEXTS[0], ""]
    embedder = TextEmbedder(folder, quantize=quantize).fit({"note": ["any"]})
    expected = wb.text.Encoder.load(folder, quantize=quantize).embed(texts, normalize=True).numpy()
    np.testing.assert_array_equal(embedder.transform({"note": texts}), np.nan_to_num(expected))
    assert len(embedder.get_feature_names_out()) == expected.shape[1]


def test_a_folder_whose_pooling_has_changed_is_loaded_again(folder):
    before = TextEmbedder(folder).fit_transform(TEXTS[:3])
    write_json(folder / "1_Pooling/config.json", {"pooling_mode_cls_token": True})
    expected = wb.text.Encoder.load(folder).embed(TEXTS[:3]).numpy()
    np.testing.assert_array_equal(TextEmbedder(folder).fit_transform(TEXTS[:3]), expected)
    assert not np.allclose(before, expected)


def test_a_models_components_are_scikit_learns(folder):
    expected = PCA(2, svd_solver="full").fit_transform(TextEmbedder(folder).fit_transform(TEXTS))
    found = TextEmbedder(folder, n_components=2).fit_transform(TEXTS)
    np.testing.assert_allclose(found, expected, atol=1e-3)


@pytest.mark.filterwarnings("ignore:.*had more than")
@pytest.mark.parametrize("has_model", [False, True])
@pytest.mark.parametrize("texts", [AWKWARD, ["same"] * 5, [None, None], [""]], ids=len)
def test_any_texts_give_finite_vectors(folder, has_model, texts):
    embedder = TextEmbedder(folder if has_model else None, n_components=3)
    vectors = embedder.fit_transform(texts)
    assert vectors.shape == (len(texts), 3)
    assert np.isfinite([*vectors, *embedder.transform(AWKWARD)]).all()
    assert vectors.any() == (len(set(texts)) > 1)
    assert embedder.transform([]).shape == (0, 3)


def test_a_text_that_is_cut_short_is_warned_of(folder):
    with pytest.warns(wb.WorkbenchWarning, match="1 of 2 texts had more than 256 tokens"):
        TextEmbedder(folder).fit_transform(["short", "long " * 5000])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": 3}, "model must be a folder, or a name"),
        ({"model": ""}, "model must be a folder, or a name"),
        ({"model": "nowhere"}, "no such folder"),
        ({"n_components": 0}, "n_components must be"),
        ({"quantize": "int8"}, "name a model too"),
    ],
)
def test_mistakes_are_named(offline, options, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        TextEmbedder(**options).fit(TEXTS)


@pytest.fixture
def saved(folder, tmp_path, monkeypatch, offline):
    """The vectors of an embedder in `model.wb`, whose model has the form of a name on the Hub."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(folder, "owner/model")
    embedder = TextEmbedder("owner/model").fit(TEXTS)
    wb.save(embedder, "model.wb")
    return embedder.transform(TEXTS)


def test_a_saved_embedder_never_downloads_the_model_that_it_names(saved):
    np.testing.assert_array_equal(wb.load("model.wb").transform(TEXTS), saved)
    shutil.rmtree("owner")
    loaded = wb.load("model.wb")
    with pytest.raises(FileNotFoundError, match=r'Encoder.load\("owner/model"\) downloads it'):
        loaded.transform(TEXTS)


def test_a_saved_embedder_finds_its_model_in_the_cache(saved, tmp_path):
    entry, commit = tmp_path / "cache" / "models--owner--model", "0" * 40
    shutil.move("owner/model", entry / "snapshots" / commit)
    (entry / "refs").mkdir()
    (entry / "refs" / "main").write_text(commit)
    np.testing.assert_array_equal(wb.load("model.wb").transform(TEXTS), saved)


def test_another_model_under_the_same_name_is_refused(saved):
    shutil.rmtree("owner/model")
    os.utime(tiny_encoder("owner/model", seed=1) / "config.json", (2**32, 2**32))
    with pytest.raises(wb.errors.LoadError, match="is not the one that this was fitted with"):
        wb.load("model.wb").transform(TEXTS)


class Lengths:
    def __init__(self):
        self.asked = []

    def __call__(self, texts):
        self.asked += texts.to_list()
        return wb.tensor([[len(text)] for text in texts], dtype="float32")


def test_each_text_is_worked_out_once_unless_there_are_too_many(monkeypatch):
    memo = TextMemo(lengths := Lengths(), 1)
    assert memo(wb.Column(["a", None, "bb", "a"])).tolist() == [[1], [0], [2], [1]]
    assert memo(wb.Column(["ccc", "a"])).tolist() == [[3], [1]]
    assert lengths.asked == ["a", "bb", "ccc"]
    monkeypatch.setattr(_text_memo, "_MOST_BYTES", 10)
    assert [memo(wb.Column(["dddd", "a"])).tolist() for _ in range(2)] == [[[4], [1]]] * 2
    assert lengths.asked[3:] == ["dddd", "dddd", "a"]


def test_what_was_done_before_a_cancellation_is_kept():
    memo, texts = TextMemo(lengths := Lengths(), 1, stride=2), wb.Column(list("abcde"))

    def cancel(done, total):
        if (done, total) == (4, 5):
            raise KeyboardInterrupt

    with native.watching(cancel), pytest.raises(KeyboardInterrupt):
        memo(texts)
    assert memo(texts).tolist() == [[1]] * 5
    assert lengths.asked == list("abcde")
