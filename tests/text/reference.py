"""Llama and BERT in plain NumPy and float64, written from their papers, to compare with."""

import json

import numpy as np
from scipy.special import erf, expit, softmax

ACTIVATIONS = {
    "silu": lambda x: x * expit(x),
    "gelu": lambda x: x * (1 + erf(x / np.sqrt(2))) / 2,
    "relu": lambda x: np.maximum(x, 0),
}


def read_weights(folder):
    weights = {}
    for path in folder.glob("*.safetensors"):
        data = path.read_bytes()
        start = 8 + int.from_bytes(data[:8], "little")
        header = json.loads(data[8:start])
        del header["__metadata__"]
        for name, entry in header.items():
            raw = data[start:][slice(*entry["data_offsets"])]
            if entry["dtype"] == "BF16":
                array = (np.frombuffer(raw, "<u2").astype("<u4") << 16).view("<f4")
            else:
                array = np.frombuffer(raw, {"F32": "<f4", "F16": "<f2"}[entry["dtype"]])
            weights[name] = array.reshape(entry["shape"]).astype(np.float32)
    return weights


def through_int8(matrix):
    """The values that a float32 matrix has once it is quantized."""
    blocks = np.split(matrix, range(32, matrix.shape[1], 32), axis=1)
    scales = [abs(block).max(1, keepdims=True) / np.float32(127) for block in blocks]
    return np.hstack([np.rint(b / s) * s for b, s in zip(blocks, scales, strict=True)])


class Network:
    def __init__(self, folder, quantize=None):
        self.config = json.loads((folder / "config.json").read_text())
        self.weights = {}
        for name, array in read_weights(folder).items():
            is_kept = array.ndim == 1 or "position_" in name or "token_type_" in name
            self.weights[name] = np.float64(
                through_int8(array) if quantize and not is_kept else array
            )
        self.attention = []

    def linear(self, name, x):
        return x @ self.weights[f"{name}.weight"].T + self.weights.get(f"{name}.bias", 0)

    def heads(self, name, x, count):
        return self.linear(name, x).reshape(len(x), count, -1).transpose(1, 0, 2)

    def attend(self, queries, keys, values, mask):
        scores = queries @ keys.transpose(0, 2, 1) / np.sqrt(queries.shape[-1])
        self.attention.append(softmax(np.where(mask, scores, -np.inf), axis=-1))
        return np.hstack(self.attention[-1] @ values)


class Llama(Network):
    def norm(self, name, x):
        size = np.sqrt((x**2).mean(-1, keepdims=True) + self.config["rms_norm_eps"])
        return x / size * self.weights[f"{name}.weight"]

    def frequency(self, pair, width):
        rope = self.config.get("rope_scaling") or self.config.get("rope_parameters") or {}
        plain = rope.get("rope_theta", self.config.get("rope_theta", 1e4)) ** (-2 * pair / width)
        if rope.get("rope_type") != "llama3":
            return plain / rope.get("factor", 1)
        low, high = rope["low_freq_factor"], rope["high_freq_factor"]
        waves = rope["original_max_position_embeddings"] / (2 * np.pi / plain)
        if not low <= waves <= high:
            return plain if waves > high else plain / rope["factor"]
        smooth = (waves - low) / (high - low)
        return (1 - smooth) * plain / rope["factor"] + smooth * plain

    def rotate(self, x):
        half = x.shape[-1] // 2
        angles = np.outer(range(x.shape[1]), [self.frequency(i, 2 * half) for i in range(half)])
        turned = (x[..., :half] + 1j * x[..., half:]) * np.exp(1j * angles)
        return np.concatenate([turned.real, turned.imag], axis=-1)

    def logits(self, tokens):
        self.attention = []
        heads, key_heads = self.config["num_attention_heads"], self.config["num_key_value_heads"]
        activation = ACTIVATIONS[self.config.get("hidden_act", "silu")]
        embeddings = self.weights["model.embed_tokens.weight"]
        x = embeddings[tokens]
        for layer in range(self.config["num_hidden_layers"]):
            at = f"model.layers.{layer}"
            h = self.norm(f"{at}.input_layernorm", x)
            queries = self.heads(f"{at}.self_attn.q_proj", h, heads)
            keys, values = (
                self.heads(f"{at}.self_attn.{part}_proj", h, key_heads).repeat(
                    heads // key_heads, 0
                )
                for part in "kv"
            )
            mixed = self.attend(self.rotate(queries), self.rotate(keys), values, np.tri(len(x)))
            x = x + self.linear(f"{at}.self_attn.o_proj", mixed)
            h = self.norm(f"{at}.post_attention_layernorm", x)
            gate, up = (self.linear(f"{at}.mlp.{part}_proj", h) for part in ("gate", "up"))
            x = x + self.linear(f"{at}.mlp.down_proj", activation(gate) * up)
        return self.norm("model.norm", x) @ self.weights.get("lm_head.weight", embeddings).T


class Bert(Network):
    def norm(self, name, x):
        spread = np.sqrt(x.var(-1, keepdims=True) + self.config["layer_norm_eps"])
        gain, bias = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return (x - x.mean(-1, keepdims=True)) / spread * gain + bias

    def states(self, tokens):
        activation = ACTIVATIONS[self.config.get("hidden_act", "gelu")]
        words, positions, segments = (
            self.weights[f"embeddings.{kind}_embeddings.weight"]
            for kind in ("word", "position", "token_type")
        )
        x = self.norm("embeddings", words[tokens] + positions[: len(tokens)] + segments[0])
        for layer in range(self.config["num_hidden_layers"]):
            at = f"encoder.layer.{layer}"
            parts = (
                self.heads(f"{at}.attention.self.{part}", x, self.config["num_attention_heads"])
                for part in ("query", "key", "value")
            )
            mixed = self.linear(f"{at}.attention.output.dense", self.attend(*parts, True))
            x = self.norm(f"{at}.attention.output", x + mixed)
            hidden = activation(self.linear(f"{at}.intermediate.dense", x))
            x = self.norm(f"{at}.output", x + self.linear(f"{at}.output.dense", hidden))
        return x
