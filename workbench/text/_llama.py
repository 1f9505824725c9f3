"""Llama and the decoders that differ from it only in their settings, as transformers saves them."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.text._checkpoint import Checkpoint, Linear
from workbench.text._network import Network, activation_of, float_buffer
from workbench.text._settings import Settings
from workbench.text._source import Source

_ARCHITECTURES = {
    "llama": "LlamaForCausalLM",
    "mistral": "MistralForCausalLM",
    "qwen2": "Qwen2ForCausalLM",
}
_MISTRAL_WINDOW = 4096
_WIDEST_HEAD = 4096


def _frequencies(config: Settings, head_width: int) -> NDArray[np.floating[Any]]:
    """Radians a token. They are rounded to float32, as they were when the model was trained."""
    rope = config.section("rope_scaling" if config.get("rope_scaling") else "rope_parameters")
    for settings in (config, rope):
        if settings.number("partial_rotary_factor", 1) != 1:
            raise settings.unsupported("partial_rotary_factor")
    key = "type" if rope.get("type") and not rope.get("rope_type") else "rope_type"
    kind = rope.choice(key, ("default", "linear", "llama3"), "default")
    base = rope.number("rope_theta", config.number("rope_theta", 10_000))
    plain = 1 / np.asarray(base ** (np.arange(0, head_width, 2) / head_width), np.float32)
    if kind == "default":
        return plain
    slowed = plain / rope.number("factor")
    if kind == "linear":
        return slowed
    # Llama 3 slows the pairs that turned little within the context that it was first trained on.
    low, high = rope.number("low_freq_factor"), rope.number("high_freq_factor")
    if high <= low:
        raise rope.invalid("high_freq_factor", "above low_freq_factor")
    first = "original_max_position_embeddings"
    turns = plain * (config if config.get(first) else rope).size(first) / (2 * math.pi)
    kept = np.clip((turns - low) / (high - low), 0, 1)
    return np.asarray(kept * plain + (1 - kept) * slowed)


def _context(config: Settings, family: str) -> int:
    """Within its first window, sliding attention is the same as full attention."""
    context = config.size("max_position_embeddings")
    if family == "mistral" and config.fields.get("sliding_window", _MISTRAL_WINDOW) is not None:
        return min(context, config.size("sliding_window", _MISTRAL_WINDOW))
    return context


def _family(config: Settings) -> str:
    family = config.choice("model_type", _ARCHITECTURES)
    if config.get("architectures", [_ARCHITECTURES[family]]) != [_ARCHITECTURES[family]]:
        raise config.unsupported("architectures", f"; it must be {_ARCHITECTURES[family]}")
    config.refuse("auto_map", "quantization_config", "rope_interleaved", "use_sliding_window")
    kinds = config.get("layer_types", [])
    if not isinstance(kinds, list) or any(kind != "full_attention" for kind in kinds):
        raise config.unsupported("layer_types")
    if config.get("is_causal") is False:
        raise config.unsupported("is_causal")
    return family


def _sizes(config: Settings) -> dict[str, int]:
    width, heads = config.size("hidden_size"), config.size("num_attention_heads")
    key_heads = config.size("num_key_value_heads", heads)
    if heads % key_heads:
        raise config.invalid("num_key_value_heads", f"a divisor of the {heads} attention heads")
    head_width = config.size("head_dim", width // heads)
    if head_width % 2 or head_width > _WIDEST_HEAD:
        raise config.invalid("head_dim", f"even, and at most {_WIDEST_HEAD}")
    return {
        "width": width,
        "feed_width": config.size("intermediate_size"),
        "heads": heads,
        "key_heads": key_heads,
        "head_width": head_width,
    }


def read_llama(source: Source, *, is_quantized: bool) -> Network:
    """Every setting is checked before any weights are fetched."""
    config = source.settings("config.json")
    family, sizes = _family(config), _sizes(config)
    fields = {
        "context": _context(config, family),
        "activation": activation_of(config, "silu"),
        "epsilon": config.number("rms_norm_eps", 1e-6),
        "frequencies": float_buffer(_frequencies(config, sizes["head_width"])),
    }
    depth, vocabulary = config.size("num_hidden_layers"), config.size("vocab_size")
    width, feed_width = sizes["width"], sizes["feed_width"]
    queries, keys = (sizes[name] * sizes["head_width"] for name in ("heads", "key_heads"))
    output_bias = family == "llama" and config.flag("attention_bias")
    input_bias = family == "qwen2" or output_bias
    feed_bias = family == "llama" and config.flag("mlp_bias")
    is_tied = config.flag("tie_word_embeddings")
    weights = Checkpoint(source, is_quantized=is_quantized)

    def norm(name: str) -> dict[str, Any]:
        return {"gain": weights.vector(f"{name}.weight", width)}

    def layer(at: str) -> dict[str, Any]:
        return {
            "attention_norm": norm(f"{at}.input_layernorm"),
            "query": weights.linear(f"{at}.self_attn.q_proj", width, queries, has_bias=input_bias),
            "key": weights.linear(f"{at}.self_attn.k_proj", width, keys, has_bias=input_bias),
            "value": weights.linear(f"{at}.self_attn.v_proj", width, keys, has_bias=input_bias),
            "output": weights.linear(
                f"{at}.self_attn.o_proj", queries, width, has_bias=output_bias
            ),
            "feed_norm": norm(f"{at}.post_attention_layernorm"),
            "gate": weights.linear(f"{at}.mlp.gate_proj", width, feed_width, has_bias=feed_bias),
            "up": weights.linear(f"{at}.mlp.up_proj", width, feed_width, has_bias=feed_bias),
            "down": weights.linear(f"{at}.mlp.down_proj", feed_width, width, has_bias=feed_bias),
        }

    embeddings = head = weights.matrix("model.embed_tokens.weight", vocabulary, width)
    if not is_tied or "lm_head.weight" in weights:
        head = weights.matrix("lm_head.weight", vocabulary, width)
    network = Network(
        [layer(f"model.layers.{index}") for index in range(depth)],
        is_decoder=True,
        embeddings=embeddings,
        norm=norm("model.norm"),
        head=Linear(head),
        **sizes,
        **fields,
    )
    weights.require_all_used("", but=("rotary_emb.inv_freq",))
    return network
