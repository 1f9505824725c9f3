import json

import numpy as np
import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb
from tests.text.tiny import byte_tokenizer, tiny_decoder, word_tokenizer, write_json
from workbench.errors import LoadError
from workbench.text import Tokenizer

ANY_TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\ufffd"))


def saved(folder, inner=None, **config):
    (inner or byte_tokenizer()).save(str(folder / "tokenizer.json"))
    write_json(folder / "tokenizer_config.json", config)
    return Tokenizer.load(folder)


def sentencepiece_like():
    """As Llama 2's, which drops the space before the first token and spells the rest in bytes."""
    entries = ["<s>", "▁", "a", "▁a", *(f"<0x{byte:02X}>" for byte in range(256))]
    vocabulary = {entry: number for number, entry in enumerate(entries)}
    inner = tokenizers.Tokenizer(
        tokenizers.models.BPE(vocabulary, [("▁", "a")], byte_fallback=True)
    )
    inner.add_special_tokens(["<s>"])
    inner.normalizer = tokenizers.normalizers.Replace(" ", "▁")
    steps = tokenizers.decoders
    inner.decoder = steps.Sequence(
        [steps.Replace("▁", " "), steps.ByteFallback(), steps.Fuse(), steps.Strip(" ", 1, 0)]
    )
    return inner


@pytest.fixture(scope="module", params=[byte_tokenizer, sentencepiece_like])
def either(request, tmp_path_factory):
    return saved(tmp_path_factory.mktemp("tokenizer"), request.param())


@given(ANY_TEXT)
def test_any_text_comes_back(model, text):
    assert model.tokenizer.decode(model.tokenizer.encode(text), special=True) == text


@given(ANY_TEXT.filter(lambda text: "▁" not in text))
def test_a_stream_spells_its_text_in_whole_characters(either, text):
    pieces = list(either._spell(either.encode("aé"), either.encode(f" a{text}")))
    assert "".join(pieces) == f" a{text}"
    assert all(pieces)


def test_a_stream_gives_each_character_once_it_is_whole_and_drops_half_of_one(either):
    assert list(either._spell(either.encode("a"), either.encode("é🙂語")[:-1])) == ["é", "🙂"]


def test_a_special_token_in_a_stream_costs_no_space(either):
    assert list(either._spell(either.encode("a"), [0, *either.encode(" a"), 0])) == [" a"]


def test_pieces_keep_their_spaces_and_name_parts_of_characters(either):
    assert either.pieces(either.encode("a a") + either.encode("é")) in (
        ["a", " a", "Ã", "©"],
        ["a", " a", "<0xC3>", "<0xA9>"],
    )


def test_special_tokens_are_added_and_hidden_unless_asked(encoder):
    tokenizer = encoder.tokenizer
    tokens = tokenizer.encode("My bag")
    assert tokens == [2, *tokenizer.encode("My bag", special=False), 3]
    assert tokenizer.decode(np.array(tokens)) == "my bag"
    assert tokenizer.decode(tokens, special=True) == "[CLS] my bag [SEP]"


def test_the_file_s_own_padding_and_truncation_are_not_applied(tmp_path):
    inner = word_tokenizer()
    inner.enable_padding(length=5)
    inner.enable_truncation(5)
    tokenizer = saved(tmp_path, inner)
    assert [len(tokenizer.encode(text)) for text in ("a", "a " * 9)] == [3, 11]


def test_a_batch_is_int64_rows_and_their_lengths(encoder):
    tokens, lengths = encoder.tokenizer.encode_batch(wb.Column(["my bag", None, ""]))
    assert (tokens.dtype, lengths.dtype) == (np.int64, np.int64)
    assert tokens.tolist() == [encoder.tokenizer.encode("my bag"), [0] * 4, [2, 3, 0, 0]]
    assert lengths.tolist() == [4, 0, 2]
    assert encoder.tokenizer.encode_batch([])[0].shape == (0, 0)


def test_a_token_outside_the_vocabulary_is_not_decoded(model):
    with pytest.raises(IndexError, match="there is no token 9999"):
        model.tokenizer.decode([9999])


def rendered(tokenizer, messages="a"):
    return tokenizer.decode(tokenizer.encode_chat(messages), special=True)


def test_a_template_has_what_transformers_gives_it(tmp_path):
    template = (
        "{{ bos_token }}{% for message in messages %}\n"
        "  {% if loop.index > 1 %}{% break %}{% endif %}\n"
        "{{ message | tojson }}{{ strftime_now('%%') }}{% endfor %}{{ add_generation_prompt }}"
    )
    named = [{"name": "tools", "template": ""}, {"name": "default", "template": template}]
    tokenizer = saved(tmp_path, chat_template=named, bos_token={"content": "<|im_start|>"})
    messages = [{"role": "user", "content": "<é> {{ 1 }}"}, {"role": "user", "content": "b"}]
    assert (
        rendered(tokenizer, messages)
        == '<|im_start|>{"role": "user", "content": "<é> {{ 1 }}"}%True'
    )


def test_a_template_in_a_file_of_its_own_comes_first(tmp_path):
    (tmp_path / "chat_template.jinja").write_text("new {{ messages[0].content }}")
    assert rendered(saved(tmp_path, chat_template="old")) == "new a"


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{{ messages.__class__.__name__ }}", "access to attribute '__class__' .* is unsafe"),
        ("{{ raise_exception.__globals__.keys() }}", "is unsafe"),
        ("{{ messages.clear() }}", "access to attribute 'clear' .* is unsafe"),
        ("{% include 'tokenizer.json' %}", "no loader"),
        ("{{ raise_exception('roles must alternate') }}", "failed: roles must alternate"),
        ("{% for %}", "the model's chat template failed"),
        (None, "has no chat template; use generate"),
    ],
)
def test_a_template_stays_in_its_sandbox_and_its_failures_are_explained(
    tmp_path, template, message
):
    with pytest.raises(wb.errors.InvalidValueError, match=message):
        saved(tmp_path, chat_template=template).encode_chat("a")


@pytest.mark.parametrize(
    ("messages", "message"),
    [
        ([], "at least one message"),
        (["hello"], "messages must be text, or a list such as"),
        ({"role": "user", "content": "a"}, "messages must be text, or a list such as"),
        ([{"role": "user"}], "a message's content must be text, not NoneType"),
    ],
)
def test_bad_messages_are_explained(model, messages, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        model.chat(messages)


def test_a_template_finds_older_special_tokens_and_may_mark_the_assistant_s_part(tmp_path):
    template = "{{ bos_token }}{% generation %}{{ messages[0].content }}{% endgeneration %}!"
    (tmp_path / "special_tokens_map.json").write_text('{"bos_token": {"content": "<|im_start|>"}}')
    assert rendered(saved(tmp_path, chat_template=template)) == "<|im_start|>a!"


@pytest.mark.parametrize("prefix", ["none", "normalizer", "pre-tokenizer"])
@pytest.mark.parametrize("more", [" a", ", a", "\n\na"])
def test_text_appended_to_a_cache_gets_no_space_of_its_own(tmp_path, prefix, more):
    inner, steps = sentencepiece_like(), tokenizers.normalizers
    if prefix == "normalizer":
        inner.normalizer = steps.Sequence([steps.Prepend("▁"), inner.normalizer])
    elif prefix == "pre-tokenizer":
        inner.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace(prepend_scheme="first")
    saved(tiny_decoder(tmp_path, vocab_size=inner.get_vocab_size()), inner)
    model = wb.text.LanguageModel.load(tmp_path)
    cache, whole = model.cache(), model.logits("a a" + more)
    model.logits("a a", cache=cache)
    last = model.logits(more, cache=cache)[-1]
    assert len(cache) == len(whole)
    np.testing.assert_allclose(last.numpy(), whole[-1].numpy(), atol=1e-4)


def test_a_panic_of_the_library_is_an_ordinary_error(tmp_path):
    sound, path = json.loads(byte_tokenizer().to_str()), tmp_path / "tokenizer.json"
    write_json(path, sound | {"normalizer": {"type": "Precompiled", "precompiled_charsmap": "AA"}})
    with pytest.raises(LoadError, match="is not a tokenizer"):
        Tokenizer.load(tmp_path)
    undefined = [{"SpecialToken": {"id": "<s>", "type_id": 0}}]
    template = {"type": "TemplateProcessing", "single": undefined, "pair": [], "special_tokens": {}}
    write_json(path, sound | {"post_processor": template})
    with pytest.raises(wb.WorkbenchError, match="tokenizer"):
        Tokenizer.load(tmp_path).encode("the")
