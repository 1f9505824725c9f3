"""Adam with decoupled weight decay."""

from dataclasses import KW_ONLY, dataclass
from functools import partial

from workbench._arguments import one_or_many, real_number
from workbench.errors import InvalidValueError
from workbench.ir import ops
from workbench.tensors import Storage, Tensor, compute


@dataclass(frozen=True)
class AdamW:
    """Adam with decoupled weight decay (Loshchilov and Hutter, 2019). The defaults are PyTorch's.

    It holds settings only. Each run has moments of its own, so one optimizer can serve many runs.

    Examples
    --------
    >>> wb.optim.AdamW(learning_rate=3e-3)
    AdamW(learning_rate=0.003, betas=(0.9, 0.999), epsilon=1e-08, weight_decay=0.01)
    """

    learning_rate: float = 1e-3
    _: KW_ONLY
    betas: tuple[float, float] = (0.9, 0.999)
    epsilon: float = 1e-8
    weight_decay: float = 1e-2

    def __post_init__(self) -> None:
        real_number("learning_rate", self.learning_rate)
        real_number("epsilon", self.epsilon)
        real_number("weight_decay", self.weight_decay)
        if len(one_or_many(self.betas)) != 2:
            raise InvalidValueError(f"betas must be a pair of numbers, not {self.betas!r}")
        for beta in self.betas:
            real_number("each of betas", beta, below=1)

    def _initial_state(self, parameter: Tensor) -> list[Tensor]:
        return [Tensor(Storage.zeros(parameter.shape, parameter.dtype)) for _ in self.betas]

    def _update(
        self, parameter: Tensor, gradient: Tensor, state: list[Tensor], rate: Tensor, step: Tensor
    ) -> Tensor:
        update = partial(
            ops.adamw,
            beta1=float(self.betas[0]),
            beta2=float(self.betas[1]),
            epsilon=float(self.epsilon),
            weight_decay=float(self.weight_decay),
        )
        return compute(update, parameter, gradient, *state, rate, step)
