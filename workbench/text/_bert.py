"""BERT, as transformers saves it."""

from typing import Any

from workbench._native import Handle
from workbench.text._checkpoint import Checkpoint
from workbench.text._network import Network, activation_of, float_buffer
from workbench.text._source import Source

# The first checkpoints gave a norm's weight and bias other names.
_NORM_NAMES = (("weight", "bias"), ("gamma", "beta"))


def read_bert(source: Source, *, is_quantized: bool) -> Network:
    """Every setting is checked before any weights are fetched. A task's head is left unread."""
    config = source.settings("config.json")
    config.choice("model_type", ["bert"])
    config.choice("position_embedding_type", ["absolute"], "absolute")
    config.refuse("auto_map", "quantization_config", "is_decoder", "add_cross_attention")
    width, feed_width = config.size("hidden_size"), config.size("intermediate_size")
    heads, depth = config.size("num_attention_heads"), config.size("num_hidden_layers")
    if width % heads:
        raise config.invalid("num_attention_heads", f"a divisor of the hidden size, {width}")
    context, vocabulary = config.size("max_position_embeddings"), config.size("vocab_size")
    segment_count = config.size("type_vocab_size", 2)
    activation, epsilon = activation_of(config, "gelu"), config.number("layer_norm_eps", 1e-12)
    weights = Checkpoint(source, is_quantized=is_quantized)
    root = "bert." if "bert.embeddings.word_embeddings.weight" in weights else ""

    def norm(name: str) -> list[Handle]:
        parts = _NORM_NAMES[f"{name}.LayerNorm.gamma" in weights]
        return [weights.vector(f"{name}.LayerNorm.{part}", width) for part in parts]

    def layer(at: str) -> dict[str, Any]:
        return {
            **{
                part: weights.linear(f"{at}.attention.self.{part}", width, width, has_bias=True)
                for part in ("query", "key", "value")
            },
            "output": weights.linear(f"{at}.attention.output.dense", width, width, has_bias=True),
            "attention_norm": norm(f"{at}.attention.output"),
            "up": weights.linear(f"{at}.intermediate.dense", width, feed_width, has_bias=True),
            "down": weights.linear(f"{at}.output.dense", feed_width, width, has_bias=True),
            "feed_norm": norm(f"{at}.output"),
        }

    # Every token is in the first segment, so that embedding is added to the positions' once.
    positions = weights.table(f"{root}embeddings.position_embeddings.weight", context, width)
    segments = weights.table(f"{root}embeddings.token_type_embeddings.weight", segment_count, width)
    network = Network(
        [layer(f"{root}encoder.layer.{index}") for index in range(depth)],
        width=width,
        feed_width=feed_width,
        heads=heads,
        key_heads=heads,
        head_width=width // heads,
        context=context,
        activation=activation,
        epsilon=epsilon,
        embeddings=weights.matrix(f"{root}embeddings.word_embeddings.weight", vocabulary, width),
        positions=float_buffer(positions + segments[0]),
        norm=norm(f"{root}embeddings"),
    )
    weights.require_all_used(f"{root}encoder.")
    return network
