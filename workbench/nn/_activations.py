"""Activations. In a traced step, each runs inside the product before it."""

from workbench.nn._module import Module
from workbench.storing import storable
from workbench.tensors import Tensor


@storable("nn.ReLU")
class ReLU(Module):
    """``max(x, 0)``.

    Examples
    --------
    >>> wb.nn.ReLU()([-1.0, 1.0]).tolist()
    [0.0, 1.0]
    """

    def forward(self, x: Tensor) -> Tensor:
        """NaN stays NaN."""
        return x.relu()


@storable("nn.GELU")
class GELU(Module):
    """`x` times the normal distribution's share below it (Hendrycks and Gimpel, 2016).

    Examples
    --------
    >>> wb.nn.GELU()([-1.0, 1.0]).round(3).tolist()
    [-0.159, 0.841]
    """

    def forward(self, x: Tensor) -> Tensor:
        """The exact form, not the approximation by tanh."""
        return x.gelu()


@storable("nn.SiLU")
class SiLU(Module):
    """``x * sigmoid(x)`` (Elfwing and others, 2017).

    Examples
    --------
    >>> wb.nn.SiLU()([-1.0, 1.0]).round(3).tolist()
    [-0.269, 0.731]
    """

    def forward(self, x: Tensor) -> Tensor:
        """Of each item."""
        return x.silu()


@storable("nn.Tanh")
class Tanh(Module):
    """The hyperbolic tangent.

    Examples
    --------
    >>> wb.nn.Tanh()([-1.0, 1.0]).round(3).tolist()
    [-0.762, 0.762]
    """

    def forward(self, x: Tensor) -> Tensor:
        """Of each item."""
        return x.tanh()


@storable("nn.Sigmoid")
class Sigmoid(Module):
    """``1 / (1 + exp(-x))``.

    Examples
    --------
    >>> wb.nn.Sigmoid()([-1.0, 1.0]).round(3).tolist()
    [0.269, 0.731]
    """

    def forward(self, x: Tensor) -> Tensor:
        """Of each item."""
        return x.sigmoid()
