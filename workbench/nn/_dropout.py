"""Dropout."""

from workbench._arguments import real_number
from workbench.nn._module import Module
from workbench.nn._starting import generator
from workbench.storing import storable
from workbench.tensors import Tensor, where


@storable("nn.Dropout")
class Dropout(Module):
    """In training, zeroes each item with probability `p` and scales up the rest to keep the mean.

    Parameters
    ----------
    p : float
        From zero up to, but not including, one. It may be changed during a run.
    seed : int, optional
        For calls of your own. In a `wb.Trainer`, the masks follow from the run's seed and step.

    Examples
    --------
    >>> layer = wb.nn.Dropout(0.5)
    >>> set(layer(wb.ones(100)).tolist()), set(layer.eval()(wb.ones(100)).tolist())
    ({0.0, 2.0}, {1.0})
    """

    def __init__(self, p: float = 0.5, *, seed: int | None = None) -> None:
        self.p = real_number("p", p, below=1)
        self._generator = generator(seed)

    def forward(self, x: Tensor) -> Tensor:
        """Outside training, `x` itself."""
        if not self.training or (p := real_number("p", self.p, below=1)) == 0:
            return x
        return where(self._generator.random(x.shape, dtype="float32") < p, 0, x * (1 / (1 - p)))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.p})"
