"""Networks whose weights are int8, with a float32 scale for every 32 of a row."""

import copy
import math
from typing import TypeVar

from workbench._arguments import instance_of
from workbench._native import lib
from workbench.errors import InvalidValueError
from workbench.ir import FLOAT32, INT8, ops
from workbench.nn._linear import Embedding, Linear, look_up
from workbench.nn._module import Module, leave_training
from workbench.nn._starting import rows_of
from workbench.storing import storable
from workbench.tensors import Tensor, Weights, compute, pad

Network = TypeVar("Network", bound=Module)

_BLOCK: int = lib.WB_QUANT_BLOCK


def _in_blocks(rows: Tensor) -> Tensor:
    """The last axis as blocks, the last of them filled up with zeros."""
    *leading, width = rows.shape
    padded = pad(rows, [(0, 0)] * len(leading) + [(0, -width % _BLOCK)])
    return padded.reshape(*leading, math.ceil(width / _BLOCK), _BLOCK)


def _in_rows(blocks: Tensor, width: int) -> Tensor:
    return blocks.reshape(*blocks.shape[:-2], blocks.shape[-2] * _BLOCK)[..., :width]


def _scaled(codes: Tensor, scales: Tensor) -> Tensor:
    return _in_rows(_in_blocks(codes) * scales[..., None], codes.shape[-1])


class _Quantized(Module):
    """Symmetric: a block's largest magnitude becomes 127, and zero stays zero."""

    codes: Tensor
    scales: Tensor

    def __init__(self, layer: Linear | Embedding) -> None:
        plain = Weights.borrow(layer.weight.detach().astype(FLOAT32).numpy(), lib.WB_FORMAT_FLOAT32)
        try:
            weights = plain.converted(lib.WB_FORMAT_INT8)
        except InvalidValueError as error:
            raise InvalidValueError(f"cannot quantize {layer!r}: {error}") from None
        self.register_buffer("codes", weights.tensor_of(weights.items, INT8))
        self.register_buffer("scales", weights.tensor_of(weights.scales, FLOAT32))

    @property
    def weight(self) -> Tensor:
        """The float32 weights that the codes stand for."""
        return _scaled(self.codes, self.scales)


@storable("nn.QuantizedLinear")
class QuantizedLinear(_Quantized):
    """A `Linear` whose weights are scaled in registers, as the dot product reads them."""

    def __init__(self, layer: Linear) -> None:
        super().__init__(layer)
        self.in_features, self.out_features = layer.in_features, layer.out_features
        self.bias: Tensor | None = None
        if layer.bias is not None:
            self.register_buffer("bias", layer.bias.detach().astype(FLOAT32))

    def forward(self, x: Tensor) -> Tensor:
        """The inputs and the sums are float32."""
        x = rows_of(x, self.in_features, FLOAT32, self)
        rows = x.reshape(math.prod(x.shape[:-1]), self.in_features)
        product = compute(ops.quantized_matmul, rows, self.codes, self.scales)
        product = product.reshape(*x.shape[:-1], self.out_features)
        return product if self.bias is None else product + self.bias

    def __repr__(self) -> str:
        return f"QuantizedLinear({self.in_features}, {self.out_features})"


@storable("nn.QuantizedEmbedding")
class QuantizedEmbedding(_Quantized):
    """An `Embedding` that scales only the rows that are asked for."""

    def forward(self, x: Tensor) -> Tensor:
        """The vectors are float32."""
        return _scaled(look_up(self.codes, x), look_up(self.scales, x))

    def __repr__(self) -> str:
        return f"QuantizedEmbedding{self.codes.shape}"


def quantize(model: Network) -> Network:
    """A copy of a trained network for prediction, in about 28% of the memory.

    The weights of every `Linear` and `Embedding` become int8, with a scale for each 32 of a row.
    Biases and all else stay as they are. The copy is in evaluation mode, and its quantized layers
    cannot be trained.

    Examples
    --------
    >>> network = wb.nn.Sequential(wb.nn.Linear(64, 256), wb.nn.ReLU(), wb.nn.Linear(256, 10))
    >>> for model in (network, wb.nn.quantize(network)):
    ...     print(sum(values.nbytes for values in model.state_dict().values()))
    76840
    22376
    """
    instance_of("model", model, Module, "wb.nn.Sequential(...)")
    replacements: dict[int, Module] = {}
    for layer in model.modules():
        if type(layer) is Linear:
            replacements[id(layer)] = QuantizedLinear(layer)
        elif type(layer) is Embedding:
            replacements[id(layer)] = QuantizedEmbedding(layer)
    if not replacements:
        raise InvalidValueError(f"{type(model).__name__} has no Linear or Embedding to quantize")
    # A deep copy takes whatever its memo already lists as the copy of an object.
    result = copy.deepcopy(model, replacements)
    leave_training(result)
    return result
