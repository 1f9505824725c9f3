import base64
import io
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from scipy.special import softmax

from tests.text.reference import Llama
from tests.text.tiny import tiny_decoder
from workbench.text import LanguageModel

TEXT = "the flight was late"


def test_the_tables_hold_each_model_s_odds(model, decoder_folder):
    tokens = model.tokenizer.encode(TEXT)
    inspection = model.inspect(TEXT, beside=LanguageModel.load(decoder_folder, quantize="int8"))
    likeliest = inspection.candidates(1, count=4)
    for column, quantize in {"probability": None, "probability_beside": "int8"}.items():
        odds = softmax(Llama(decoder_folder, quantize).logits(tokens), -1)
        assert_allclose(inspection.tokens[column], [np.nan, *odds[range(3), tokens[1:]]], rtol=1e-4)
        assert_allclose(likeliest[column], odds[1, likeliest.token], rtol=1e-4)
    assert likeliest.token.tolist() == np.argsort(-model.logits(TEXT).numpy()[1])[:4].tolist()
    assert inspection.candidates().equals(inspection.candidates(3))


def test_the_view_maps_each_token_s_attention_by_layer(model):
    pictures = re.findall(r"base64,([^\"]+)", model.inspect(TEXT)._repr_html_())
    weights = model.attention(TEXT).numpy().mean(axis=1)
    assert len(pictures) == 4
    for position, picture in enumerate(pictures):
        opacity = np.asarray(Image.open(io.BytesIO(base64.b64decode(picture))))[..., 3] / 255
        assert_allclose(opacity**2, weights[:, position, : position + 1].T, atol=0.005)


def test_the_view_shows_text_as_text_and_nothing_invisible(tmp_path):
    model = LanguageModel.load(tiny_decoder(tmp_path / "<script>"))
    page = model.inspect("<|im_start|> bag\n\0")._repr_html_()
    pieces = re.findall(r"<input[^>]*><bdi[^>]*>(.*?)</bdi>", page)
    assert pieces == ["&lt;|im_start|&gt;", "·bag", "↵", r"\x00"]
    assert "<script>" not in page


def test_one_token_can_be_inspected(model):
    assert "1 token," in model.inspect("the")._repr_html_()


def test_what_cannot_be_inspected_is_explained(model, tmp_path):
    with pytest.raises(ValueError, match="inspect takes at most 128 tokens, not 129"):
        model.inspect([5] * 129)
    with pytest.raises(ValueError, match="beside must be a model with the same vocabulary"):
        model.inspect(TEXT, beside=LanguageModel.load(tiny_decoder(tmp_path, vocab_size=400)))
    with pytest.raises(ValueError, match="position must be at most 3, not 4"):
        model.inspect(TEXT).candidates(4)
