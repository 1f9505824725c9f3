"""Tiny models with random weights, saved as transformers and sentence-transformers save theirs."""

import json
import string
from pathlib import Path

import numpy as np

DECODER = "HuggingFaceTB/SmolLM2-135M-Instruct"
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

WORDS = "the flight was late my bag lost and a to of is it on seat crew good bad very not".split()  # noqa: SIM905
CHAT_TEMPLATE = (
    "{% for message in messages %}"
    "<|im_start|>{{ message.role }}\n{{ message.content }}{{ eos_token }}\n"
    "{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def _encoded(array, dtype):
    if dtype == "BF16":
        return (array.astype("<f4").view("<u4") >> 16).astype("<u2").tobytes()
    return array.astype({"F64": "<f8", "F32": "<f4", "F16": "<f2"}[dtype]).tobytes()


def write_safetensors(path, arrays, dtype="F32", *, misalign=0):
    header, body = {"__metadata__": {"format": "pt"}}, b""
    for name, array in arrays.items():
        data = _encoded(array, dtype)
        offsets = [len(body), len(body) + len(data)]
        header[name] = {"dtype": dtype, "shape": array.shape, "data_offsets": offsets}
        body += data
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8 + misalign)
    path.write_bytes(len(text).to_bytes(8, "little") + text + body)


def _write_weights(folder, shapes, seed, dtype, shards):
    random = np.random.default_rng(seed)
    arrays = {}
    for name, shape in shapes.items():
        is_gain = len(shape) == 1 and name.endswith("weight")
        spread = 0.2 if len(shape) == 1 else 1.5 / np.sqrt(shape[1])
        arrays[name] = random.normal(is_gain, spread, shape)
    if shards == 1:
        write_safetensors(folder / "model.safetensors", arrays, dtype)
        return
    files = {name: f"model-{index % shards}.safetensors" for index, name in enumerate(arrays)}
    for file in set(files.values()):
        held = {name: array for name, array in arrays.items() if files[name] == file}
        write_safetensors(folder / file, held, dtype)
    write_json(folder / "model.safetensors.index.json", {"weight_map": files})


def _linear(name, inputs, outputs, has_bias):
    return {f"{name}.weight": (outputs, inputs)} | (
        {f"{name}.bias": (outputs,)} if has_bias else {}
    )


def byte_tokenizer():
    """Any text can be spelt in its bytes, and each of `WORDS` is one token."""
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers

    special = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
    words = [space + word for word in WORDS for space in ("", "Ġ")]
    entries = dict.fromkeys([*special, *sorted(pre_tokenizers.ByteLevel.alphabet()), *words])
    vocabulary = {entry: number for number, entry in enumerate(entries)}
    tokenizer = Tokenizer(models.BPE(vocabulary, [], ignore_merges=True))
    tokenizer.add_special_tokens(special)
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    return tokenizer


def word_tokenizer():
    """BERT's kind. Each of `WORDS` is one token, and other words are spelt in letters."""
    from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    letters = string.ascii_lowercase + string.digits
    pieces = [*letters, *(f"##{letter}" for letter in letters), *string.punctuation]
    entries = dict.fromkeys([*special, *pieces, *WORDS])
    tokenizer = Tokenizer(models.WordPiece({entry: number for number, entry in enumerate(entries)}))
    tokenizer.add_special_tokens(special)
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer.decoder = decoders.WordPiece()
    return tokenizer


def tiny_decoder(folder, *, seed=0, dtype="F32", shards=1, **settings):
    """Write a Llama into `folder`, and return that. `settings` go into its config.json.

    The sizes fill neither a register nor a block of quantized weights evenly.
    """
    folder, tokenizer = Path(folder), byte_tokenizer()
    config = {
        "model_type": "llama",
        "vocab_size": tokenizer.get_vocab_size(),
        "hidden_size": 60,
        "intermediate_size": 77,
        "num_hidden_layers": 2,
        "num_attention_heads": 6,
        "num_key_value_heads": 2,
        "max_position_embeddings": 512,
        "rms_norm_eps": 1e-5,
        "tie_word_embeddings": True,
        "eos_token_id": 2,
    } | settings
    write_json(folder / "config.json", config)
    write_json(
        folder / "tokenizer_config.json",
        {"chat_template": CHAT_TEMPLATE, "eos_token": "<|im_end|>"},
    )
    tokenizer.save(str(folder / "tokenizer.json"))
    width, feed_width = config["hidden_size"], config["intermediate_size"]
    head_width = config.get("head_dim", width // config["num_attention_heads"])
    queries, keys = (
        config[f"num_{kind}_heads"] * head_width for kind in ("attention", "key_value")
    )
    output_bias, feed_bias = config.get("attention_bias"), config.get("mlp_bias")
    input_bias = output_bias or config["model_type"] == "qwen2"
    shapes = {"model.embed_tokens.weight": (config["vocab_size"], width)}
    for layer in range(config["num_hidden_layers"]):
        at = f"model.layers.{layer}"
        shapes |= _linear(f"{at}.self_attn.q_proj", width, queries, input_bias)
        shapes |= _linear(f"{at}.self_attn.k_proj", width, keys, input_bias)
        shapes |= _linear(f"{at}.self_attn.v_proj", width, keys, input_bias)
        shapes |= _linear(f"{at}.self_attn.o_proj", queries, width, output_bias)
        shapes |= _linear(f"{at}.mlp.gate_proj", width, feed_width, feed_bias)
        shapes |= _linear(f"{at}.mlp.up_proj", width, feed_width, feed_bias)
        shapes |= _linear(f"{at}.mlp.down_proj", feed_width, width, feed_bias)
        shapes |= {
            f"{at}.{norm}_layernorm.weight": (width,) for norm in ("input", "post_attention")
        }
    shapes["model.norm.weight"] = (width,)
    if not config["tie_word_embeddings"]:
        shapes["lm_head.weight"] = (config["vocab_size"], width)
    _write_weights(folder, shapes, seed, dtype, shards)
    return folder


def _write_recipe(folder, width, pooling, normalize, max_length):
    stages = {"Transformer": "", "Pooling": "1_Pooling", "Normalize": "2_Normalize"}
    modules = [
        {"idx": at, "name": str(at), "path": path, "type": f"sentence_transformers.models.{kind}"}
        for at, (kind, path) in enumerate(stages.items())
    ]
    switches = ("cls_token", "mean_tokens", "max_tokens")
    chosen = {f"pooling_mode_{switch}": switch.startswith(pooling) for switch in switches}
    write_json(folder / "modules.json", modules[: 2 + normalize])
    write_json(folder / "1_Pooling/config.json", {"word_embedding_dimension": width} | chosen)
    write_json(folder / "sentence_bert_config.json", {"max_seq_length": max_length})


def tiny_encoder(
    folder,
    *,
    seed=0,
    dtype="F32",
    shards=1,
    pooling="mean",
    normalize=True,
    max_length=256,
    **settings,
):
    """Write a BERT into `folder`, and return that. `settings` go into its config.json.

    With no `pooling` it is a bare network, without the files of sentence-transformers.
    """
    folder, tokenizer = Path(folder), word_tokenizer()
    config = {
        "model_type": "bert",
        "vocab_size": tokenizer.get_vocab_size(),
        "hidden_size": 36,
        "intermediate_size": 77,
        "num_hidden_layers": 2,
        "num_attention_heads": 3,
        "max_position_embeddings": 300,
        "layer_norm_eps": 1e-12,
    } | settings
    write_json(folder / "config.json", config)
    tokenizer.save(str(folder / "tokenizer.json"))
    width, feed_width = config["hidden_size"], config["intermediate_size"]
    if pooling:
        _write_recipe(folder, width, pooling, normalize, max_length)
    shapes = {
        "embeddings.word_embeddings.weight": (config["vocab_size"], width),
        "embeddings.position_embeddings.weight": (config["max_position_embeddings"], width),
        "embeddings.token_type_embeddings.weight": (2, width),
    }
    norms = ["embeddings"]
    for layer in range(config["num_hidden_layers"]):
        at = f"encoder.layer.{layer}"
        for part in ("self.query", "self.key", "self.value", "output.dense"):
            shapes |= _linear(f"{at}.attention.{part}", width, width, True)
        shapes |= _linear(f"{at}.intermediate.dense", width, feed_width, True)
        shapes |= _linear(f"{at}.output.dense", feed_width, width, True)
        norms += [f"{at}.attention.output", f"{at}.output"]
    shapes |= {f"{at}.LayerNorm.{part}": (width,) for at in norms for part in ("weight", "bias")}
    _write_weights(folder, shapes, seed, dtype, shards)
    return folder


def stand_in(folder, example):
    """Write a tiny model under each Hub name that `example` uses, so that it downloads nothing.

    A folder comes before the Hub, so the example finds these when it is run in `folder`.
    """
    for name, write in {DECODER: tiny_decoder, ENCODER: tiny_encoder}.items():
        if name in example and not (folder / name).exists():
            write(folder / name)
