from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import workbench as wb
from tests.text.reference import Bert, read_weights
from tests.text.tiny import tiny_encoder, write_json, write_safetensors
from workbench import _native as native
from workbench.text import Encoder

TEXTS = ["the flight was late", "", "Zürich, 5 o'clock!", "my bag " * 31, "a " * 95, "is " * 200]
MANY = [f"{'the seat ' * (number % 23)}{number}" for number in range(1500)]
POOLINGS = {"mean": lambda x: x.mean(0), "cls": lambda x: x[0], "max": lambda x: x.max(0)}


def expected_vectors(folder, tokenizer, pooling="mean", quantize=None):
    reference = Bert(folder, quantize)
    return np.array([POOLINGS[pooling](reference.states(tokenizer.encode(t))) for t in TEXTS])


@pytest.mark.parametrize("quantize", [None, "int8"])
@pytest.mark.parametrize("dtype", ["F32", "F16", "BF16"])
def test_vectors_are_the_reference_in_every_format(tmp_path, every_isa, dtype, quantize):
    encoder = Encoder.load(tiny_encoder(tmp_path, dtype=dtype, pooling=None), quantize=quantize)
    found = encoder.embed(TEXTS)
    assert (found.dtype, found.shape) == (np.float32, (len(TEXTS), encoder.width))
    assert_allclose(
        found, expected_vectors(tmp_path, encoder.tokenizer, "mean", quantize), atol=2e-5
    )


@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize("pooling", POOLINGS)
def test_the_folder_s_pooling_and_normalisation_are_followed(tmp_path, pooling, normalize):
    encoder = Encoder.load(tiny_encoder(tmp_path, pooling=pooling, normalize=normalize))
    plain = expected_vectors(tmp_path, encoder.tokenizer, pooling)
    unit = plain / np.linalg.norm(plain, axis=1, keepdims=True)
    assert_allclose(encoder.embed(TEXTS), unit if normalize else plain, atol=2e-5)
    assert_allclose(
        encoder.embed(TEXTS, normalize=not normalize), plain if normalize else unit, atol=2e-5
    )


@pytest.mark.parametrize("pooling", POOLINGS)
def test_sentence_transformers_agrees_on_a_folder_and_on_its_own_copy(tmp_path, torch, pooling):
    from sentence_transformers import SentenceTransformer

    folder = tiny_encoder(tmp_path / "ours", pooling=pooling, max_length=50, hidden_act="relu")
    theirs = SentenceTransformer(str(folder), device="cpu")
    theirs.save(str(tmp_path / "theirs"), create_model_card=False)
    for name in ("ours", "theirs"):
        with pytest.warns(wb.WorkbenchWarning, match="had more than 50 tokens"):
            found = Encoder.load(tmp_path / name).embed(TEXTS)
        assert_allclose(found, theirs.encode(TEXTS), atol=2e-5)


def test_a_long_text_is_cut_between_its_special_tokens_with_a_warning(tmp_path):
    encoder = Encoder.load(tiny_encoder(tmp_path, max_length=6))
    texts = ["the flight was late and my bag", "the flight was late"]
    with pytest.warns(wb.WorkbenchWarning, match="^2 of 3 texts had more than 6 tokens"):
        found = encoder.embed([*texts, texts[0]]).numpy()
    assert encoder.context_length == 6
    assert_array_equal(found[0], found[1])


def test_the_length_limit_never_passes_the_learned_positions(tmp_path):
    assert Encoder.load(tiny_encoder(tmp_path, max_length=5000)).context_length == 300


def test_a_folder_may_ask_for_lower_case(tmp_path):
    tokenizer = tiny_encoder(tmp_path) / "tokenizer.json"
    tokenizer.write_text(tokenizer.read_text().replace('"lowercase": true', '"lowercase": false'))
    assert not np.array_equal(*Encoder.load(tmp_path).embed(["Late", "late"]).numpy())
    write_json(tmp_path / "sentence_bert_config.json", {"do_lower_case": True})
    assert_array_equal(*Encoder.load(tmp_path).embed(["Late", "late"]).numpy())


def test_a_checkpoint_with_a_task_s_head_and_the_old_names_loads(tmp_path, encoder):
    weights = {"cls.predictions.bias": np.zeros(3)}
    for name, array in read_weights(tiny_encoder(tmp_path)).items():
        old = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta")
        weights[f"bert.{old}"] = array
    write_safetensors(tmp_path / "model.safetensors", weights)
    assert_array_equal(Encoder.load(tmp_path).embed(TEXTS), encoder.embed(TEXTS))


def test_a_vector_s_bits_depend_on_neither_its_batch_nor_the_threads(encoder, on_threads):
    first, *others = on_threads(lambda: encoder.embed(MANY).numpy())
    assert_array_equal(others, [first, first])
    assert_array_equal(first[::97], [encoder.embed([text]).numpy()[0] for text in MANY[::97]])


@pytest.mark.parametrize("kind", [list, tuple, iter, wb.Column, pd.Series, np.array])
def test_missing_and_repeated_texts_keep_their_rows(encoder, kind):
    a, b = encoder.embed(["a", "b"]).numpy()
    assert_array_equal(encoder.embed(kind(["b", None, "a", "b"])), [b, a * np.nan, a, b])


def test_no_texts_give_no_rows(encoder):
    assert encoder.embed([]).shape == (0, encoder.width)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("one text", "texts must be a list of strings or a text column, not str"),
        (3, "texts must be a list of strings or a text column, not int"),
        (wb.Column([1, 2]), "each of texts must be text, not int"),
        (wb.Frame({"a": ["b"]}), "texts must be a list of strings or a text column, not Frame"),
        (pd.DataFrame({"a": ["b"]}), "not DataFrame"),
    ],
)
def test_what_is_not_texts_is_refused(encoder, texts, message):
    with pytest.raises(wb.errors.InvalidTypeError, match=message):
        encoder.embed(texts)


def test_progress_counts_texts_and_can_cancel(encoder):
    seen = []

    def watch(done, total):
        seen.append((done, total))
        if done > 1000:
            raise KeyboardInterrupt

    with native.watching(watch), pytest.raises(KeyboardInterrupt):
        encoder.embed(MANY)
    assert seen == sorted(seen)
    assert {total for _, total in seen} == {len(MANY)}
    assert len(seen) > 10


def test_threads_can_share_an_encoder(encoder):
    with ThreadPoolExecutor(3) as pool:
        parts = list(pool.map(encoder.embed, [MANY[:500], MANY[500:1000], MANY[1000:]]))
    assert_array_equal(np.vstack(parts), encoder.embed(MANY))


def test_only_the_start_of_a_huge_text_is_tokenized(encoder, monkeypatch):
    sizes, encode = [], encoder.tokenizer._encode_all
    monkeypatch.setattr(
        encoder.tokenizer,
        "_encode_all",
        lambda texts: sizes.extend(map(len, texts)) or encode(texts),
    )
    text = " " * 20_000 + "the flight was late "
    with pytest.warns(wb.WorkbenchWarning, match="2 of 3 texts had more than"):
        found = encoder.embed([text + "my bag " * 10**6, text + "my bag " * 200, pd.NA]).numpy()
    assert_array_equal(found[0], found[1])
    assert np.isnan(found[2]).all()
    assert max(sizes) < 50_000
