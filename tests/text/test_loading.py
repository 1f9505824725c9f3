import json
import re
import shutil
import sys
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
from huggingface_hub.errors import HFValidationError, LocalEntryNotFoundError
from huggingface_hub.utils import filter_repo_objects
from numpy.testing import assert_array_equal

import workbench as wb
from tests.text.reference import read_weights
from tests.text.tiny import tiny_decoder, tiny_encoder, write_json, write_safetensors
from workbench._native import lib
from workbench.errors import FileAccessError, LoadError, MissingFileError
from workbench.text import Encoder, LanguageModel

INDEX = "model.safetensors.index.json"
UP = "model.layers.1.mlp.up_proj.weight"


def amend(path, **fields):
    write_json(path, (json.loads(path.read_text()) if path.exists() else {}) | fields)


def refused(kind, folder, message, error=LoadError, **options):
    with pytest.raises(error, match=re.escape(message)) as caught:
        kind.load(folder, **options)
    assert str(caught.value).startswith(f'cannot load "{folder}')


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (
            {"model_type": "gpt2"},
            'model_type "gpt2" in config.json is not supported; it must be "llama", ',
        ),
        ({"architectures": ["LlamaForSequenceClassification"]}, "it must be LlamaForCausalLM"),
        ({"auto_map": {"AutoModel": "own.Model"}}, 'auto_map {"AutoModel": "own.Model"} in config'),
        (
            {"quantization_config": {"bits": 4}},
            'quantization_config {"bits": 4} in config.json is not',
        ),
        ({"hidden_act": "gelu_new"}, 'hidden_act "gelu_new" in config.json is not supported'),
        (
            {"rope_scaling": {"type": "dynamic"}},
            'type "dynamic" in rope_scaling of config.json is not',
        ),
        ({"rope_parameters": {"rope_type": "yarn"}}, 'rope_type "yarn" in rope_parameters of'),
        (
            {"rope_scaling": {"rope_type": "linear"}},
            "factor in rope_scaling of config.json is missing",
        ),
        ({"rope_scaling": 2}, "rope_scaling of config.json is 2, not an object"),
        ({"rope_interleaved": True}, "rope_interleaved true in config.json is not supported"),
        (
            {"partial_rotary_factor": 0.5},
            "partial_rotary_factor 0.5 in config.json is not supported",
        ),
        ({"use_sliding_window": True}, "use_sliding_window true in config.json is not supported"),
        (
            {"layer_types": ["sliding_attention"]},
            'layer_types ["sliding_attention"] in config.json',
        ),
        ({"is_causal": False}, "is_causal false in config.json is not supported"),
        (
            {"hidden_size": None},
            "hidden_size in config.json is missing, but must be a positive whole",
        ),
        ({"hidden_size": "60"}, 'hidden_size in config.json is "60", but must be a positive whole'),
        ({"rms_norm_eps": -1}, "rms_norm_eps in config.json is -1, but must be a positive number"),
        ({"mlp_bias": "no"}, 'mlp_bias in config.json is "no", but must be true or false'),
        ({"num_key_value_heads": 4}, "must be a divisor of the 6 attention heads"),
        ({"head_dim": 5}, "head_dim in config.json is 5, but must be even"),
        ({"eos_token_id": "end"}, "must be a token or a list of tokens"),
        ({"intermediate_size": 78}, "has the shape (77, 60), but config.json implies (78, 60)"),
        (
            {"num_hidden_layers": 2**31 - 1},
            'it has no tensor "model.layers.2.input_layernorm.weight"',
        ),
        (
            {"num_hidden_layers": 1},
            '"model.layers.1.input_layernorm.weight", for which config.json',
        ),
        ({"attention_bias": True}, 'it has no tensor "model.layers.0.self_attn.q_proj.bias"'),
        ({"tie_word_embeddings": False}, 'it has no tensor "lm_head.weight"'),
    ],
    ids=str,
)
def test_a_decoder_that_cannot_be_run_rightly_is_refused_by_name(tmp_path, fields, message):
    amend(tiny_decoder(tmp_path) / "config.json", **fields)
    refused(LanguageModel, tmp_path, message)


@pytest.mark.parametrize(
    ("file", "fields", "message"),
    [
        ("config.json", {"model_type": "mpnet"}, 'model_type "mpnet" in config.json is not'),
        (
            "config.json",
            {"position_embedding_type": "relative_key"},
            '"relative_key" in config.json',
        ),
        ("config.json", {"is_decoder": True}, "is_decoder true in config.json is not supported"),
        ("config.json", {"num_attention_heads": 5}, "a divisor of the hidden size, 36"),
        ("config.json", {"num_hidden_layers": 1}, "for which config.json has no place"),
        (
            "1_Pooling/config.json",
            {"pooling_mode_lasttoken": True},
            "pooling_mode_lasttoken true in",
        ),
        (
            "1_Pooling/config.json",
            {"pooling_mode": "weightedmean"},
            'pooling_mode "weightedmean" in',
        ),
        (
            "1_Pooling/config.json",
            {"pooling_mode_cls_token": True},
            'joins the poolings "cls" and "mean"',
        ),
        (
            "config_sentence_transformers.json",
            {"default_prompt_name": "query"},
            'prompt_name "query"',
        ),
        (
            "sentence_bert_config.json",
            {"max_seq_length": -4},
            "max_seq_length in sentence_bert_config",
        ),
        (
            "sentence_bert_config.json",
            {"max_seq_length": 2},
            "its limit of 2 tokens leaves no room",
        ),
    ],
    ids=str,
)
def test_an_encoder_that_cannot_be_run_rightly_is_refused_by_name(tmp_path, file, fields, message):
    amend(tiny_encoder(tmp_path) / file, **fields)
    refused(Encoder, tmp_path, message)


@pytest.mark.parametrize(
    ("at", "fields", "message"),
    [
        (2, {"type": "sentence_transformers.models.Dense"}, 'models.Dense" in modules.json is not'),
        (
            1,
            {"type": "their_code.Pooling"},
            '"their_code.Pooling" in modules.json is not supported',
        ),
        (1, {"path": "../elsewhere"}, "which is not a file inside its folder"),
        (0, {"path": "0_BERT"}, 'a network in the subfolder "0_BERT" is not supported'),
    ],
    ids=str,
)
def test_a_module_that_is_not_implemented_is_refused(tmp_path, at, fields, message):
    modules = json.loads((tiny_encoder(tmp_path) / "modules.json").read_text())
    modules[at] |= fields
    write_json(tmp_path / "modules.json", modules)
    refused(Encoder, tmp_path, message)


def test_each_class_refuses_the_other_s_models(decoder_folder, encoder_folder):
    refused(Encoder, decoder_folder, 'model_type "llama" in config.json is not supported')
    refused(LanguageModel, encoder_folder, 'model_type "bert" in config.json is not supported')


@pytest.mark.parametrize(("window", "context"), [(40, 40), (None, 512)])
def test_a_sliding_window_is_the_context(tmp_path, window, context):
    folder = tiny_decoder(tmp_path, model_type="mistral", sliding_window=window)
    assert LanguageModel.load(folder).context_length == context


def test_biases_that_the_settings_do_not_mention_are_not_dropped(tmp_path):
    amend(tiny_decoder(tmp_path, mlp_bias=True) / "config.json", mlp_bias=False)
    refused(LanguageModel, tmp_path, 'it has the tensor "model.layers.0.mlp.down_proj.bias"')


def test_a_tokenizer_must_fit_the_weights(tmp_path):
    refused(LanguageModel, tiny_decoder(tmp_path, vocab_size=100), "but its weights only 100")


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("model.safetensors", lambda data: data[:-1], "it is truncated"),
        ("model.safetensors", lambda data: b"", "it is empty"),
        (
            "model.safetensors",
            lambda data: b"version https://git-lfs.github.com",
            "Git LFS pointer",
        ),
        ("config.json", lambda data: data[:-1], "config.json is not JSON"),
        ("config.json", lambda data: b"[1]", "config.json is [1], not an object"),
        ("config.json", lambda data: b"\xe9" + data, "config.json is not UTF-8 text"),
        ("tokenizer.json", lambda data: data[:500], "tokenizer.json is not a tokenizer"),
        ("tokenizer_config.json", lambda data: b'{"chat_template": 1}', "but must be text"),
    ],
)
def test_a_damaged_file_is_named(tmp_path, file, damage, message):
    path = tiny_decoder(tmp_path) / file
    path.write_bytes(damage(path.read_bytes()))
    refused(LanguageModel, tmp_path, message)


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("config.json", 'it has no "config.json"'),
        ("tokenizer.json", 'it has no "tokenizer.json"'),
        ("model.safetensors", "pickled weights, such as pytorch_model.bin, are never loaded"),
    ],
)
def test_a_missing_file_is_named(tmp_path, file, message):
    (tiny_decoder(tmp_path) / file).unlink()
    refused(LanguageModel, tmp_path, message, MissingFileError)


@pytest.mark.parametrize(
    ("shard", "message"),
    [
        ("../model.safetensors", 'it names "../model.safetensors", which is not a file inside'),
        ("{outside}", "which is not a file inside its folder"),
        ("a\0b", "which is not a file inside its folder"),
        ("gone.safetensors", 'it has no "gone.safetensors"'),
        ("model-0.safetensors", 'puts "model.layers.0.self_attn.q_proj.weight" in "model-0'),
        (3, f"in weight_map of {INDEX} is 3, but must be text"),
    ],
    ids=ascii,
)
def test_an_index_must_name_shards_of_its_own_folder(tmp_path, shard, message):
    outside = tiny_decoder(tmp_path) / "model.safetensors"
    folder = tiny_decoder(tmp_path / "sharded", shards=2)
    index = json.loads((folder / INDEX).read_text())
    named = str(outside) if shard == "{outside}" else shard
    index["weight_map"]["model.layers.0.self_attn.q_proj.weight"] = named
    write_json(folder / INDEX, index)
    refused(LanguageModel, folder, message, wb.WorkbenchError)


def test_weights_of_another_dtype_are_refused(tmp_path):
    refused(
        LanguageModel, tiny_decoder(tmp_path, dtype="F64"), "has the dtype F64; weights must be"
    )


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_weight_that_is_not_finite_is_neither_quantized_nor_sampled_from(
    tmp_path, every_isa, bad
):
    weights = read_weights(tiny_decoder(tmp_path))
    weights[UP][3, 59] = bad
    write_safetensors(tmp_path / "model.safetensors", weights, "F16")
    refused(LanguageModel, tmp_path, f'"{UP}" cannot be quantized', quantize="int8")
    model = LanguageModel.load(tmp_path)
    assert np.isnan(model.perplexity("the flight"))
    with pytest.raises(ValueError, match="the model's weights are damaged"):
        model.generate("the")


def test_an_encoder_s_damaged_weights_do_not_pass_for_a_missing_text(tmp_path):
    weights = read_weights(tiny_encoder(tmp_path))
    next(array for name, array in weights.items() if "output.dense.weight" in name)[0, 0] = np.nan
    write_safetensors(tmp_path / "model.safetensors", weights)
    with pytest.raises(ValueError, match="the model's weights are damaged"):
        Encoder.load(tmp_path).embed(["the flight"])


@pytest.mark.parametrize("name", ["Cache", "Encoder", "LanguageModel", "Tokenizer"])
def test_calling_a_class_says_how_to_make_one(decoder_folder, name):
    with pytest.raises(TypeError, match=rf"make one with (wb.text.{name}.load|model.cache)"):
        getattr(wb.text, name)(decoder_folder)


def test_misaligned_weights_and_a_byte_order_mark_change_nothing(tmp_path, model):
    config = tiny_decoder(tmp_path) / "config.json"
    config.write_text(config.read_text(), encoding="utf-8-sig")
    write_safetensors(tmp_path / "model.safetensors", read_weights(tmp_path), misalign=1)
    assert_array_equal(LanguageModel.load(tmp_path).logits("a b"), model.logits("a b"))


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_weights_stay_mapped_only_while_they_are_needed(tmp_path):
    def is_mapped():
        return str(tmp_path) in Path("/proc/self/maps").read_text()

    before = lib.wb_buffer_count()
    small = LanguageModel.load(tiny_decoder(tmp_path, dtype="BF16"), quantize="int8")
    assert not is_mapped()
    model = LanguageModel.load(tmp_path)
    expected = model.logits("a b").tolist()
    shutil.rmtree(tmp_path)
    assert is_mapped()
    assert model.logits("a b").tolist() == expected
    del model, small
    assert not is_mapped()
    assert lib.wb_buffer_count() <= before


def test_what_is_no_model_is_explained_without_asking_the_hub(tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub, "snapshot_download", None)
    for place in ("nowhere", "./a/b", "a/b/c", Path("a/b")):
        refused(Encoder, place, "there is no such folder", MissingFileError)
    refused(Encoder, tiny_encoder(tmp_path) / "config.json", "give the folder", FileAccessError)
    with pytest.raises(ValueError, match='quantize must be "int8", not "int4"'):
        Encoder.load("owner/model", quantize="int4")


def test_without_the_extra_the_package_imports_and_loading_names_the_command(python):
    code = (
        "import sys; sys.modules.update(tokenizers=None, huggingface_hub=None)\n"
        "import workbench as wb; wb.text.Encoder.load('owner/model')"
    )
    assert python(code).stderr.endswith('package: pip install "eda-workbench[text]"\n')


def test_running_a_model_imports_no_pytorch(python, decoder_folder):
    code = (
        "import sys, workbench as wb\n"
        f"wb.text.LanguageModel.load({str(decoder_folder)!r}).chat('a')\n"
        "print({'torch', 'transformers'} & set(sys.modules))"
    )
    assert python(code).stdout == "set()\n"


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Stands in for the Hub's client. It copies from "remote" to "commit"."""

    def download(name, allow_patterns, tqdm_class, revision="commit"):
        remote, local = tmp_path / "remote", tmp_path / revision
        files = [str(path.relative_to(remote)) for path in remote.rglob("*.*")]
        for file in filter_repo_objects(files, allow_patterns=allow_patterns):
            (local / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(remote / file, local / file)
        return str(local)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    return tmp_path


@pytest.mark.parametrize("shards", [1, 3])
def test_a_name_fetches_only_the_files_that_are_used(hub, encoder, shards):
    needed = {path.name for path in tiny_encoder(hub / "remote", shards=shards).iterdir()}
    for other in ("pytorch_model.bin", "modeling.py", "other.safetensors"):
        (hub / "remote" / other).touch()
    assert_array_equal(Encoder.load("owner/model").embed(["a b"]), encoder.embed(["a b"]))
    assert {path.name for path in (hub / "commit").iterdir()} == needed


def test_a_model_is_refused_before_its_weights_are_fetched(hub):
    tiny_decoder(hub / "remote", hidden_act="mish")
    refused(LanguageModel, "owner/model", 'hidden_act "mish"')
    assert not list((hub / "commit").glob("*.safetensors"))


@pytest.mark.parametrize(
    ("failure", "kind", "message"),
    [
        (LocalEntryNotFoundError("offline"), FileAccessError, "Hub is out of reach"),
        (HFValidationError("bad name"), MissingFileError, "Hub has no such model"),
        (OSError("disk full"), FileAccessError, 'cannot download "owner/model": disk full'),
    ],
)
def test_a_failed_download_is_one_of_our_errors(monkeypatch, failure, kind, message):
    def fail(name, **options):
        raise failure

    monkeypatch.setattr(huggingface_hub, "snapshot_download", fail)
    with pytest.raises(kind, match=message):
        Encoder.load("owner/model")


@pytest.mark.parametrize(
    ("file", "fields"),
    [
        ("tokenizer_config.json", {"truncation_side": "left"}),
        ("tokenizer_config.json", {"do_lower_case": False}),
        ("tokenizer_config.json", {"strip_accents": False}),
        ("tokenizer_config.json", {"split_special_tokens": True}),
        ("sentence_bert_config.json", {"processing_kwargs": {"text": {"max_length": 8}}}),
        ("sentence_bert_config.json", {"tokenizer_args": {"model_max_length": 8}}),
    ],
)
def test_a_setting_that_would_change_the_tokens_is_refused_by_name(tmp_path, file, fields):
    write_json(tiny_encoder(tmp_path) / file, fields)
    with pytest.raises(LoadError, match=f"{min(fields)} .* in {file} is not supported"):
        Encoder.load(tmp_path)


def test_a_row_that_the_weights_have_to_spare_spells_nothing(tmp_path):
    model = LanguageModel.load(tiny_decoder(tmp_path, vocab_size=400))
    assert model.tokenizer.decode([*model.tokenizer.encode("late"), 399]) == "late"
