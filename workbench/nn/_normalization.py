"""Layers that standardise their inputs, and then learn a scale and a shift."""

from numpy.typing import DTypeLike

from workbench._arguments import real_number, whole_number
from workbench.errors import InvalidValueError
from workbench.nn._module import Module
from workbench.nn._starting import parameter, rows_of
from workbench.storing import storable
from workbench.tensors import Tensor, no_grad, ones, zeros


class _Normalization(Module):
    def __init__(
        self, num_features: int, *, epsilon: float = 1e-5, dtype: DTypeLike = "float32"
    ) -> None:
        self.num_features = whole_number("num_features", num_features)
        self.epsilon = real_number("epsilon", epsilon)
        self.weight = parameter(ones(num_features), dtype)
        self.bias = parameter(zeros(num_features), dtype)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.num_features})"


@storable("nn.LayerNorm")
class LayerNorm(_Normalization):
    """Standardises each row along its last axis (Ba and others, 2016).

    Parameters
    ----------
    num_features : int
    epsilon : float
        Added to the variance.
    dtype : {"float32", "float64"}

    Examples
    --------
    >>> wb.nn.LayerNorm(2, epsilon=0)([[3.0, 7.0]]).tolist()
    [[-1.0, 1.0]]
    """

    def forward(self, x: Tensor) -> Tensor:
        """It is the same in training and out of it."""
        x = rows_of(x, self.num_features, self.weight.dtype, self)
        centred = x - x.mean(-1, keepdims=True)
        variance = (centred * centred).mean(-1, keepdims=True)
        return centred * (1 / (variance + self.epsilon).sqrt()) * self.weight + self.bias


@storable("nn.BatchNorm")
class BatchNorm(_Normalization):
    """Standardises each feature, on the second axis, over the batch (Ioffe and Szegedy, 2015).

    Outside training it uses running averages instead. So does a batch of one row, which has no
    spread of its own; an epoch's last batch can be one. Otherwise it is PyTorch's ``BatchNorm1d``.

    Parameters
    ----------
    num_features : int
    momentum : float
        The share of each batch in the running averages.
    epsilon : float
        Added to the variance.
    dtype : {"float32", "float64"}

    Examples
    --------
    >>> layer = wb.nn.BatchNorm(1, momentum=0.5, epsilon=0)
    >>> layer([[3.0], [7.0]]).tolist(), layer.running_mean.tolist()
    ([[-1.0], [1.0]], [2.5])
    """

    running_mean: Tensor
    running_var: Tensor
    num_batches_tracked: Tensor

    def __init__(
        self,
        num_features: int,
        *,
        momentum: float = 0.1,
        epsilon: float = 1e-5,
        dtype: DTypeLike = "float32",
    ) -> None:
        super().__init__(num_features, epsilon=epsilon, dtype=dtype)
        self.momentum = real_number("momentum", momentum)
        if self.momentum > 1:
            raise InvalidValueError(f"momentum must be at most 1, not {momentum}")
        self.register_buffer("running_mean", zeros(num_features, dtype=dtype))
        self.register_buffer("running_var", ones(num_features, dtype=dtype))
        self.register_buffer("num_batches_tracked", zeros((), dtype="int64"))

    def forward(self, x: Tensor) -> Tensor:
        """In training, it also moves the running averages."""
        x = rows_of(x, self.num_features, self.weight.dtype, self, axis=1)
        axes, shape = (0, *range(2, x.ndim)), (-1,) + (1,) * (x.ndim - 2)
        count = x.size // self.num_features
        if self.training and count > 1:
            mean = x.mean(axes)
            centred = x - mean.reshape(shape)
            variance = (centred * centred).mean(axes)
            with no_grad():
                unbiased = variance * (count / (count - 1))
                self.running_mean += self.momentum * (mean - self.running_mean)
                self.running_var += self.momentum * (unbiased - self.running_var)
                self.num_batches_tracked += 1
        else:
            # Copies, so that a later batch's update cannot reach into this one's gradient.
            centred = x - self.running_mean.copy().reshape(shape)
            variance = self.running_var.copy()
        scale = self.weight / (variance + self.epsilon).sqrt()
        return centred * scale.reshape(shape) + self.bias.reshape(shape)
