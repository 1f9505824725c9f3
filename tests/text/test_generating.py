import itertools

import numpy as np
import pytest
from scipy import stats
from scipy.special import softmax

import workbench as wb
from tests.text.reference import Llama
from tests.text.tiny import tiny_decoder, write_json
from workbench import _native as native
from workbench._native import ffi, lib
from workbench.text import LanguageModel

LOGITS = np.random.default_rng(0).normal(0, 1.2, 21).astype(np.float32)


def greedy_tokens(folder, prompt, count):
    reference, tokens = Llama(folder), list(prompt)
    for _ in range(count):
        tokens.append(int(reference.logits(tokens)[-1].argmax()))
    return tokens[len(prompt) :]


def draws(logits, count, temperature=1, top_k=2**62, top_p=1):
    sampling, out = ffi.new("wb_sampling *", [temperature, top_k, top_p, 7]), ffi.new("int64_t *")
    values = np.asarray(logits).tolist()
    counts = np.zeros(len(values), int)
    for step in range(count):
        native.call(lib.wb_logits_sample, values, len(values), sampling, step, out)
        counts[out[0]] += 1
    return counts


def test_greedy_text_is_that_of_the_reference_with_no_cache(tmp_path, every_isa):
    folder = tiny_decoder(tmp_path, eos_token_id=None, tie_word_embeddings=False)
    model = LanguageModel.load(folder)
    tokens = greedy_tokens(folder, model.tokenizer.encode("the flight"), 80)
    assert len(set(tokens)) > 20
    expected = model.tokenizer.decode(tokens).rstrip("\ufffd")
    assert model.generate("the flight", max_tokens=80, temperature=0) == expected


@pytest.mark.parametrize(
    ("temperature", "top_k", "top_p"),
    [(1, 99, 1), (0.6, 99, 1), (2, 5, 1), (1, 99, 0.8), (1.5, 8, 0.7)],
)
def test_draws_follow_the_odds_that_are_left(temperature, top_k, top_p):
    order = np.argsort(-LOGITS)[:top_k]
    odds = softmax(LOGITS[order].astype(float) / temperature)
    odds = odds[odds.cumsum() - odds < top_p]
    counts = draws(LOGITS, 20_000, temperature, top_k, top_p)[order[: len(odds)]]
    assert counts.sum() == 20_000
    assert stats.chisquare(counts, 20_000 * odds / odds.sum()).pvalue > 0.001


@pytest.mark.parametrize("options", [{"temperature": 0}, {"top_k": 1}, {"top_p": 1e-300}], ids=str)
def test_the_narrowest_draw_takes_the_first_of_the_likeliest(every_isa, options):
    assert draws([*LOGITS, 9, 9], 20, **options).tolist() == [0] * 21 + [20, 0]


def test_an_impossible_token_is_never_drawn():
    assert draws([-np.inf, 0, -np.inf, -1e30], 200, temperature=1e-320).tolist() == [0, 200, 0, 0]


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_damaged_logits_are_not_sampled(every_isa, bad):
    with pytest.raises(ValueError, match="the logits are NaN or infinite"):
        draws([1, bad, *LOGITS], 1, temperature=0)


def test_the_seed_decides_the_text(model):
    texts = [model.generate("the", max_tokens=30, seed=seed) for seed in (0, 1, 2**64 - 1, 1)]
    assert texts[1] == texts[3]
    assert len(set(texts)) == 3


def test_each_token_is_one_call_and_a_stream_that_is_left_computes_no_more(model, monkeypatch):
    called, call = [], native.call
    monkeypatch.setattr(native, "call", lambda *given: called.append(given[0]) or call(*given))
    monkeypatch.setattr(model.tokenizer, "_spell", lambda prompt, tokens: tokens)
    assert len(list(itertools.islice(model.stream("the flight"), 4))) == 4
    assert called == [lib.wb_cache_create] + [lib.wb_decoder_step] * 4


def test_streams_can_be_interleaved(model):
    pairs = list(zip(model.stream("the"), model.stream("my bag"), strict=False))
    assert [first for first, _ in pairs] == list(model.stream("the"))[: len(pairs)]
    assert len(pairs) > 20


def test_it_stops_at_any_end_token_without_writing_it(tmp_path):
    folder = tiny_decoder(tmp_path, tie_word_embeddings=False)
    tokens = greedy_tokens(folder, [50], 12)
    write_json(folder / "generation_config.json", {"eos_token_id": [2, tokens[-1]]})
    model = LanguageModel.load(folder)
    expected = model.tokenizer.decode([50, *tokens[: tokens.index(tokens[-1])]]).rstrip("\ufffd")
    assert model.tokenizer.decode([50]) + model.generate([50], temperature=0) == expected


def test_a_full_context_ends_the_text_with_a_warning(tmp_path):
    model = LanguageModel.load(tiny_decoder(tmp_path, max_position_embeddings=8, eos_token_id=None))
    with pytest.warns(wb.WorkbenchWarning, match="the model's context of 8 is full"):
        assert model.generate("the flight") == model.generate("the flight", max_tokens=7)
    assert model.generate("the flight", max_tokens=0) == ""


def test_a_chat_is_a_generation_after_the_template(model):
    prompt = "<|im_start|>user\nmy bag<|im_end|>\n<|im_start|>assistant\n"
    options = {"max_tokens": 20, "temperature": 0.8, "top_k": 30, "top_p": 0.9, "seed": 4}
    assert model.chat("my bag", **options) == model.generate(prompt, **options) != ""


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_tokens": -1}, "max_tokens must be at least 0, not -1"),
        ({"temperature": -1}, "temperature must be at least 0 and finite, not -1"),
        ({"temperature": np.nan}, "temperature must be at least 0 and finite, not nan"),
        ({"top_k": 0}, "top_k must be at least 1, not 0"),
        ({"top_p": 0}, "top_p must be above 0 and at most 1, not 0"),
        ({"top_p": 1.5}, "top_p must be above 0 and at most 1, not 1.5"),
        ({"seed": None}, "seed must be a whole number, not None"),
    ],
    ids=str,
)
def test_options_are_checked_before_the_stream_is_read(model, options, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        model.stream("the", **options)
