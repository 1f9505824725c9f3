import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import log_softmax

import workbench as wb
from tests.text.reference import Llama
from tests.text.tiny import tiny_decoder
from workbench import _native as native
from workbench.text import LanguageModel

# Logits are about 5 in size, and pass through a few hundred float32 roundings.
CLOSE = {"atol": 2e-4, "rtol": 0}

LLAMA3 = {
    "rope_type": "llama3",
    "factor": 8,
    "low_freq_factor": 1,
    "high_freq_factor": 4,
    "original_max_position_embeddings": 64,
}
VARIANTS = {
    "a key head for each": {"num_key_value_heads": 6},
    "one key head": {"num_key_value_heads": 1},
    "own head width": {"head_dim": 64},
    "wide heads": {"head_dim": 160, "num_attention_heads": 2},
    "deep products": {"intermediate_size": 1100},
    "own output weights": {"tie_word_embeddings": False},
    "biases": {"attention_bias": True, "mlp_bias": True},
    "gelu": {"hidden_act": "gelu"},
    "qwen2": {"model_type": "qwen2"},
    "mistral": {"model_type": "mistral", "sliding_window": 200},
    "theta": {"rope_theta": 500},
    "theta in its section": {"rope_parameters": {"rope_type": "default", "rope_theta": 500}},
    "linear rope": {"rope_scaling": {"type": "linear", "factor": 4.0}},
    "llama3 rope": {"rope_scaling": LLAMA3},
    "shards": {"shards": 3},
}


def some_tokens(count, seed=0):
    return np.random.default_rng(seed).integers(3, 290, count).tolist()


def in_parts(model, tokens, cuts):
    cache = model.cache()
    return np.vstack([model.logits(part, cache=cache).numpy() for part in np.split(tokens, cuts)])


@pytest.mark.parametrize("quantize", [None, "int8"])
@pytest.mark.parametrize("dtype", ["F32", "F16", "BF16"])
def test_logits_are_the_reference_in_every_format(tmp_path, every_isa, dtype, quantize):
    folder = tiny_decoder(tmp_path, dtype=dtype)
    model, tokens = LanguageModel.load(folder, quantize=quantize), some_tokens(150)
    expected = Llama(folder, quantize).logits(tokens)
    for count in (1, 2, 7, 16, 17, 64, 65, 150):
        found = model.logits(tokens[:count])
        assert found.dtype == np.float32
        assert_allclose(found.numpy(), expected[:count], **CLOSE)


@pytest.mark.parametrize("variant", VARIANTS)
def test_each_supported_setting_is_followed(tmp_path, every_isa, variant):
    folder, tokens = tiny_decoder(tmp_path, **VARIANTS[variant]), some_tokens(90)
    model, expected = LanguageModel.load(folder), Llama(folder).logits(tokens)
    assert_allclose(model.logits(tokens).numpy(), expected, **CLOSE)
    assert_allclose(in_parts(model, tokens, [70, 71, 76]), expected, **CLOSE)


@pytest.mark.parametrize("variant", VARIANTS)
def test_transformers_reads_each_setting_as_we_do(tmp_path, torch, variant):
    from transformers import AutoModelForCausalLM

    folder, tokens = tiny_decoder(tmp_path, **VARIANTS[variant]), some_tokens(90)
    if variant == "shards":
        index = folder / "model.safetensors.index.json"
        index.write_text(index.read_text().replace("{", '{"metadata": {}, ', 1))
    theirs = AutoModelForCausalLM.from_pretrained(folder)(torch.tensor([tokens])).logits[0]
    assert_allclose(LanguageModel.load(folder).logits(tokens).numpy(), theirs.detach(), **CLOSE)


def test_more_rows_than_one_tile_holds(tmp_path):
    folder, tokens = tiny_decoder(tmp_path, max_position_embeddings=900), some_tokens(900)
    # An angle of hundreds of radians is rounded to float32, as in transformers.
    assert_allclose(
        LanguageModel.load(folder).logits(tokens).numpy(), Llama(folder).logits(tokens), atol=1e-3
    )


@pytest.mark.parametrize("cuts", [range(1, 140), [63, 64, 65, 128], [3, 100]], ids=str)
def test_a_cache_gives_what_one_pass_does(model, every_isa, cuts):
    tokens = some_tokens(140)
    assert_allclose(in_parts(model, tokens, cuts), model.logits(tokens).numpy(), **CLOSE)


def test_a_cache_that_is_reset_remembers_nothing(model):
    cache, tokens = model.cache(), some_tokens(20)
    first = model.logits(tokens, cache=cache).numpy()
    model.logits(some_tokens(100, seed=1), cache=cache)
    assert len(cache) == 120
    cache.reset()
    assert len(cache) == 0
    assert_array_equal(model.logits(tokens, cache=cache).numpy(), first)


def test_an_interrupted_call_leaves_the_cache_as_it_was(tmp_path):
    folder = tiny_decoder(tmp_path, max_position_embeddings=100_000)
    model, tokens = LanguageModel.load(folder), some_tokens(6)
    cache, polls = model.cache(), iter([None])
    model.logits(tokens[:5], cache=cache)
    # The first poll comes before the call into C, and the second from inside it.
    with native.watching(lambda *_: next(polls)), pytest.raises(StopIteration):
        model.logits(some_tokens(50_000), cache=cache)
    assert len(cache) == 5
    assert_allclose(model.logits(tokens[5:], cache=cache)[0], model.logits(tokens)[5], **CLOSE)


def test_a_cache_serves_only_its_own_model(model, decoder_folder):
    with pytest.raises(ValueError, match="belongs to another model"):
        model.logits([5], cache=LanguageModel.load(decoder_folder).cache())
    with pytest.raises(TypeError, match=r"cache must be something like model.cache\(\), not list"):
        model.logits([5], cache=[])


def test_a_prompt_must_fit_the_context(model):
    assert len(model.logits(some_tokens(512))) == model.context_length == 512
    for call in (model.logits, model.generate, model.stream, model.attention):
        with pytest.raises(ValueError, match="has 513 tokens, but the model's context holds 512"):
            call(some_tokens(513))
    cache = model.cache()
    model.logits(some_tokens(500), cache=cache)
    with pytest.raises(ValueError, match="has 13 tokens after the cache's 500, but"):
        model.logits(some_tokens(13), cache=cache)


@pytest.mark.parametrize(
    ("prompt", "kind", "message"),
    [
        ("", ValueError, "the prompt is empty"),
        ([], ValueError, "the prompt is empty"),
        ([1, 10**30], IndexError, "there is no token 10+ in a vocabulary of 29"),
        ([-1], IndexError, "there is no token -1"),
        ([1.5], TypeError, "each token must be an integer, not 1.5"),
        ([[1]], TypeError, r"each token must be an integer, not \[1\]"),
        (None, TypeError, "text or a list of tokens, not NoneType"),
        ("a\ud800", ValueError, "half of a surrogate pair at position 1"),
    ],
    ids=ascii,
)
def test_a_bad_prompt_is_explained(model, prompt, kind, message):
    with pytest.raises(kind, match=message) as caught:
        model.logits(prompt)
    assert isinstance(caught.value, wb.WorkbenchError)


def test_a_prompt_may_be_text_an_array_or_a_tensor(model):
    tokens = model.tokenizer.encode("the flight was late")
    for prompt in ("the flight was late", np.repeat(tokens, 2)[::2], wb.tensor(tokens)):
        assert_array_equal(model.logits(prompt).numpy(), model.logits(tokens).numpy())


def test_attention_is_the_reference(model, decoder_folder, every_isa):
    reference, tokens = Llama(decoder_folder), some_tokens(70)
    reference.logits(tokens)
    found = model.attention(tokens).numpy()
    assert_allclose(found, reference.attention, atol=2e-5)
    assert not np.triu(found, 1).any()


def test_attention_that_would_fill_the_memory_is_refused(tmp_path):
    model = LanguageModel.load(tiny_decoder(tmp_path, max_position_embeddings=10**6))
    with pytest.raises(MemoryError, match="would take 12,000,000 MB, over half of the memory"):
        model.attention([5] * 500_000)


def test_log_probabilities_and_perplexity_are_the_reference(model, decoder_folder, every_isa):
    tokens = some_tokens(400)
    expected = log_softmax(Llama(decoder_folder).logits(tokens), -1)[range(399), tokens[1:]]
    assert_allclose(model.log_probabilities(tokens).numpy(), [np.nan, *expected], atol=5e-4)
    assert model.perplexity(tokens) == pytest.approx(np.exp(-expected.mean()), rel=1e-5)


@pytest.mark.parametrize("count", [10, 11, 19, 25])
def test_a_long_text_is_scored_in_stretches(tmp_path, count):
    model = LanguageModel.load(tiny_decoder(tmp_path, max_position_embeddings=10))
    tokens = some_tokens(count)
    parts = [model.log_probabilities(tokens[at : at + 10]).numpy()[1:] for at in (0, 9, 18)]
    assert_array_equal(model.log_probabilities(tokens).numpy()[1:], np.concatenate(parts))


def test_a_text_too_short_to_score_has_no_perplexity(model):
    assert np.isnan([model.perplexity(""), model.perplexity("the")]).all()
    assert model.log_probabilities("").shape == (0,)
    assert model.perplexities([]).shape == (0,)


def test_perplexities_are_each_text_s_own(model):
    texts = [f"{'the flight ' * (number % 40)}{number % 70}" for number in range(90)] + ["", "a"]
    found = model.perplexities(wb.Column([*texts, None, texts[5]]))
    assert found.dtype == np.float64
    assert_array_equal(found, [*map(model.perplexity, texts), np.nan, model.perplexity(texts[5])])


def test_the_bits_do_not_depend_on_the_threads(decoder_folder, on_threads):
    def results():
        model, tokens = LanguageModel.load(decoder_folder, quantize="int8"), some_tokens(300)
        parts = model.logits(tokens), in_parts(model, tokens, [290, 291]), model.perplexity(tokens)
        return [np.asarray(part).tobytes() for part in parts], model.generate("the", max_tokens=30)

    first, *others = on_threads(results)
    assert others == [first, first]


def test_threads_can_share_a_model_and_even_a_cache(model):
    cache = model.cache()

    def work(seed):
        model.logits(some_tokens(30, seed), cache=cache)
        return model.generate("the", seed=seed), model.perplexity(some_tokens(200, seed))

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(work, range(8)))
    assert len(cache) == 240
    assert together == [work(seed) for seed in range(8)]


def test_int8_weights_are_under_three_tenths_of_float32(tmp_path):
    folder = tiny_decoder(tmp_path, hidden_size=192, intermediate_size=256)
    plain, small = (LanguageModel.load(folder, quantize=kind) for kind in (None, "int8"))
    assert plain.nbytes == pytest.approx((folder / "model.safetensors").stat().st_size, rel=0.01)
    assert 0.28 < small.nbytes / plain.nbytes < 0.3
    assert small.perplexity(some_tokens(300)) == pytest.approx(
        plain.perplexity(some_tokens(300)), rel=0.03
    )


def test_a_copy_is_the_model_and_a_pickle_loads_it_again(decoder_folder):
    model = LanguageModel.load(decoder_folder, quantize="int8")
    assert copy.deepcopy(model) is model
    assert_array_equal(pickle.loads(pickle.dumps(model)).logits("a b"), model.logits("a b"))


@pytest.mark.parametrize("branch", [copy.copy, copy.deepcopy])
def test_a_copy_of_a_cache_goes_its_own_way(model, branch):
    start, cache = list(range(3, 103)), model.cache()
    model.logits(start, cache=cache)
    other = branch(cache)
    for own, token in ((other, 7), (cache, 8)):
        expected = model.logits([*start, token])[-1:]
        assert_allclose(model.logits([token], cache=own), expected, atol=1e-4)
    assert len(cache) == len(other) == 101
    with pytest.raises(wb.errors.InvalidTypeError, match="cannot be pickled"):
        pickle.dumps(cache)


def test_the_first_context_may_be_given_beside_the_rotary_settings(tmp_path):
    rope = {"rope_type": "llama3", "factor": 8, "low_freq_factor": 1, "high_freq_factor": 4}
    first, tokens = "original_max_position_embeddings", list(range(3, 60))
    inside, beside, other = (
        LanguageModel.load(tiny_decoder(tmp_path / str(at), **fields)).logits(tokens).numpy()
        for at, fields in enumerate(
            [
                {"rope_parameters": rope | {first: 16}},
                {"rope_parameters": rope | {first: 64}, first: 16},
                {"rope_parameters": rope | {first: 64}},
            ]
        )
    )
    assert (inside == beside).all()
    assert (inside != other).any()
