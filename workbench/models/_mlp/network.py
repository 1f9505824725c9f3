"""The network of an MLP estimator."""

from collections.abc import Sequence
from itertools import accumulate, count, pairwise

from workbench.ir import DType
from workbench.nn import (
    GELU,
    Dropout,
    Embedding,
    Linear,
    Module,
    ReLU,
    Sequential,
    Sigmoid,
    SiLU,
    Tanh,
)
from workbench.storing import storable
from workbench.tensors import Tensor, concatenate, no_grad, tensor

# A category that is seldom seen, or never, should stay close to having no effect.
_EMBEDDING_SPREAD = 0.05

ACTIVATIONS: dict[str, type[Module]] = {
    "relu": ReLU,
    "tanh": Tanh,
    "sigmoid": Sigmoid,
    "gelu": GELU,
    "silu": SiLU,
}


@storable("models.JoinEmbeddings")
class JoinEmbeddings(Module):
    """Replaces the codes that end each row by their vectors. All columns share one look-up."""

    starts: Tensor

    def __init__(self, sizes: Sequence[int], width: int, *, seed: int, dtype: DType) -> None:
        self.table = Embedding(sum(sizes), width, seed=seed, dtype=dtype)
        with no_grad():
            self.table.weight *= _EMBEDDING_SPREAD
        self.register_buffer("starts", tensor([0, *accumulate(sizes[:-1])], dtype="int64"))

    def forward(self, x: Tensor) -> Tensor:
        """The numbers stay as they are."""
        numbers = x.shape[1] - len(self.starts)
        vectors = self.table(x[:, numbers:].astype("int64") + self.starts)
        vectors = vectors.reshape(len(x), len(self.starts) * self.table.embedding_dim)
        return concatenate([x[:, :numbers], vectors], axis=1) if numbers else vectors


def build_network(
    numbers: int,
    sizes: Sequence[int],
    widths: Sequence[int],
    *,
    activation: str,
    embedding_dim: int,
    dropout: float,
    seed: int,
    dtype: DType,
) -> Sequential:
    """For rows of `numbers` and then codes of these `sizes`. The last width is the output's."""
    seeds = (each % 2**64 for each in count(seed * (len(widths) + 1)))
    layers: list[Module] = []
    if sizes:
        layers.append(JoinEmbeddings(sizes, embedding_dim, seed=next(seeds), dtype=dtype))
    for place, shape in enumerate(pairwise([numbers + len(sizes) * embedding_dim, *widths])):
        if place:
            layers.append(ACTIVATIONS[activation]())
            layers += [Dropout(dropout, seed=seed)] if dropout else []
        layers.append(Linear(*shape, seed=next(seeds), dtype=dtype))
    network = Sequential(*layers)
    network.eval()
    return network
