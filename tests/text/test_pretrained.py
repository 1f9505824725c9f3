"""The real models, beside transformers. `make test-models` downloads them and runs this."""

import doctest

import numpy as np
import pytest
from numpy.testing import assert_allclose

import workbench as wb
from tests.text.tiny import DECODER, ENCODER

pytestmark = pytest.mark.models

PROSE = (
    "We reached the gate an hour early, only to learn that the aircraft had not yet left Chicago. "
    "The agent offered meal vouchers and promised news within twenty minutes. A family beside us "
    "played cards on a suitcase, while a man in a grey coat telephoned his office again and again. "
    "By the time we boarded, the storm had moved east, and the captain said that we would make up "
    "most of the delay in the air. He was nearly right. We landed at 11:40, long after the last "
    "train, and shared a taxi with a nurse who was on her way to a wedding in Zürich. My own bag "
    "arrived two days later, with a sticker from an airport that I have never visited. The airline "
    "has since written to say that it values my loyalty, and enclosed a survey of forty questions."
)
TEXTS = [*PROSE.split(". "), "", "  Ünïcödé, 日本語 and 🙂  ", "[SEP] <b>", PROSE * 3]


@pytest.fixture(scope="module")
def ours():
    return wb.text.LanguageModel.load(DECODER)


@pytest.fixture(scope="module")
def theirs():
    transformers = pytest.importorskip("transformers")
    model = transformers.AutoModelForCausalLM.from_pretrained(
        DECODER, dtype="float32", attn_implementation="eager"
    )
    return model.requires_grad_(False), transformers.AutoTokenizer.from_pretrained(DECODER)


def test_tokens_and_the_chat_template_agree(ours, theirs):
    _, tokenizer = theirs
    messages = [{"role": "user", "content": TEXTS[-3]}]
    chat = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_dict=False)
    assert ours.tokenizer.encode(PROSE) == tokenizer.encode(PROSE)
    assert ours.tokenizer.encode_chat(messages) == chat


def test_logits_attention_and_perplexity_agree(ours, theirs, torch):
    tokens = torch.tensor([ours.tokenizer.encode(PROSE)])
    expected = theirs[0](tokens, labels=tokens, output_attentions=True)
    assert_allclose(ours.logits(PROSE), expected.logits[0], atol=5e-3, rtol=0)
    assert_allclose(ours.attention(PROSE), torch.cat(expected.attentions), atol=1e-3, rtol=0)
    assert ours.perplexity(PROSE) == pytest.approx(expected.loss.exp().item(), rel=1e-4)


@pytest.mark.parametrize("prompt", ["Once upon a time", "A histogram is a chart that"])
def test_fifty_greedy_tokens_agree(ours, theirs, prompt):
    model, tokenizer = theirs
    inputs = tokenizer(prompt, return_tensors="pt")
    tokens = model.generate(**inputs, max_new_tokens=50, do_sample=False)[0]
    written = tokens[inputs["input_ids"].shape[1] :]
    assert len(written) == 50
    assert ours.generate(prompt, max_tokens=50, temperature=0) == tokenizer.decode(written)


@pytest.mark.parametrize("quantize", [None, "int8"])
def test_cached_and_uncached_decoding_agree(quantize):
    model = wb.text.LanguageModel.load(DECODER, quantize=quantize)
    tokens, cache = model.tokenizer.encode(PROSE)[:90], model.cache()
    cached = np.vstack(
        [model.logits(part, cache=cache) for part in np.split(tokens, range(40, 90))]
    )
    uncached = model.logits(tokens).numpy()
    assert_allclose(cached, uncached, atol=1e-3, rtol=0)
    assert cached.argmax(1).tolist() == uncached.argmax(1).tolist()


def test_int8_keeps_the_perplexity_in_under_three_tenths_of_the_size(ours, theirs):
    small = wb.text.LanguageModel.load(DECODER, quantize="int8")
    assert small.perplexity(PROSE) == pytest.approx(ours.perplexity(PROSE), rel=0.03)
    assert small.nbytes < 0.3 * sum(parameter.nbytes for parameter in theirs[0].parameters())


@pytest.mark.parametrize(("quantize", "least"), [(None, 0.9999), ("int8", 0.999)])
def test_embeddings_agree(quantize, least):
    library = pytest.importorskip("sentence_transformers")
    expected = library.SentenceTransformer(ENCODER, device="cpu").encode(TEXTS)
    with pytest.warns(wb.WorkbenchWarning, match="had more than 256 tokens"):
        found = wb.text.Encoder.load(ENCODER, quantize=quantize).embed(TEXTS).numpy()
    assert_allclose(np.linalg.norm(found, axis=1), 1, atol=1e-6)
    assert (found * expected).sum(axis=1).min() >= least


@pytest.mark.parametrize("name", wb.text.__all__)
def test_the_docstrings_hold_for_the_models_that_they_name(name):
    runner = doctest.DocTestRunner()
    for test in doctest.DocTestFinder().find(getattr(wb.text, name), globs={"wb": wb}):
        runner.run(test)
    assert (runner.failures, runner.tries > 0) == (0, True)
