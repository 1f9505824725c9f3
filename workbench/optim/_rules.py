"""The optimizers. Their defaults and their arithmetic are PyTorch's."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import ClassVar

from workbench._arguments import one_or_many, real_number
from workbench.errors import InvalidValueError
from workbench.ir import Node, ops
from workbench.optim._optimizer import Optimizer
from workbench.storing import storable


@storable("optim.SGD")
@dataclass(frozen=True, repr=False, kw_only=True)
class SGD(Optimizer):
    """Stochastic gradient descent, with momentum if that is above zero.

    `weight_decay` adds that share of each parameter to its gradient. See `Optimizer` for clipping.

    Examples
    --------
    >>> wb.optim.SGD(0.1, momentum=0.9)
    SGD(learning_rate=0.1, momentum=0.9, nesterov=False, weight_decay=0.0)
    """

    momentum: float = 0.0
    nesterov: bool = False
    weight_decay: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        real_number("weight_decay", self.weight_decay)
        if real_number("momentum", self.momentum, below=1) == 0 and self.nesterov:
            raise InvalidValueError("nesterov=True needs a momentum above 0")

    @property
    def _moments(self) -> int:
        return int(self.momentum > 0)

    def _rule(self) -> Callable[..., Node]:
        return partial(
            ops.sgd, weight_decay=self.weight_decay, momentum=self.momentum, variant=self.nesterov
        )


@storable("optim.Adam")
@dataclass(frozen=True, repr=False, kw_only=True)
class Adam(Optimizer):
    """Adam (Kingma and Ba, 2015).

    `weight_decay` adds that share of each parameter to its gradient. See `Optimizer` for clipping.

    Examples
    --------
    >>> wb.optim.Adam(clip_norm=1.0)
    Adam(learning_rate=0.001, betas=(0.9, 0.999), epsilon=1e-08, weight_decay=0.0, clip_norm=1.0)
    """

    betas: tuple[float, float] = (0.9, 0.999)
    epsilon: float = 1e-8
    weight_decay: float = 0.0

    _decouples: ClassVar[bool] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        real_number("epsilon", self.epsilon)
        real_number("weight_decay", self.weight_decay)
        if len(one_or_many(self.betas)) != 2:
            raise InvalidValueError(f"betas must be a pair of numbers, not {self.betas!r}")
        for beta in self.betas:
            real_number("each of betas", beta, below=1)

    @property
    def _moments(self) -> int:
        return 2

    def _rule(self) -> Callable[..., Node]:
        return partial(
            ops.adam,
            weight_decay=self.weight_decay,
            momentum=self.betas[0],
            smoothing=self.betas[1],
            epsilon=self.epsilon,
            variant=self._decouples,
        )


@storable("optim.AdamW")
@dataclass(frozen=True, repr=False, kw_only=True)
class AdamW(Adam):
    """Adam whose weight decay shrinks the parameters directly (Loshchilov and Hutter, 2019).

    Examples
    --------
    >>> wb.optim.AdamW(learning_rate=3e-3)
    AdamW(learning_rate=0.003, betas=(0.9, 0.999), epsilon=1e-08, weight_decay=0.01)
    """

    weight_decay: float = 1e-2

    _decouples: ClassVar[bool] = True


@storable("optim.RMSprop")
@dataclass(frozen=True, repr=False)
class RMSprop(Optimizer):
    """Divides each gradient by the root of its recent mean square (Tieleman and Hinton, 2012).

    `alpha` is the share of that mean which a step keeps. The rest is as for `SGD`.

    Examples
    --------
    >>> wb.optim.RMSprop()
    RMSprop(learning_rate=0.01, alpha=0.99, epsilon=1e-08, momentum=0.0, weight_decay=0.0)
    """

    learning_rate: float = 1e-2
    _: KW_ONLY
    alpha: float = 0.99
    epsilon: float = 1e-8
    momentum: float = 0.0
    weight_decay: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        real_number("alpha", self.alpha, below=1)
        real_number("epsilon", self.epsilon)
        real_number("momentum", self.momentum, below=1)
        real_number("weight_decay", self.weight_decay)

    @property
    def _moments(self) -> int:
        return 1 + (self.momentum > 0)

    def _rule(self) -> Callable[..., Node]:
        return partial(
            ops.rmsprop,
            weight_decay=self.weight_decay,
            momentum=self.momentum,
            smoothing=self.alpha,
            epsilon=self.epsilon,
        )
