"""What `Kernel.gradients` gives."""

from collections.abc import Iterator, Mapping

from workbench._wording import listing
from workbench.tensors import Tensor


class Gradients(Mapping[str, Tensor]):
    """A kernel's gradients by name. They stay in the core's memory until they are read.

    Attributes
    ----------
    loss : Tensor
        What the kernel returned.

    Examples
    --------
    >>> wk = wb.kernels
    >>> @wk.kernel
    ... def miss(guess: wk.f64) -> wk.f64:
    ...     return (guess - 4) ** 2
    >>> w = wb.tensor(0.0, requires_grad=True)
    >>> found = miss.gradients(w, aliases={"guess": "w"})
    >>> found, float(found.loss), float(found["w"]), isinstance(found, wk.Gradients)
    (Gradients for "w", 16.0, -8.0, True)
    >>> wb.optim.SGD(0.25).attach({"w": w}).step(found)
    >>> float(w)
    2.0
    """

    def __init__(self, slopes: Mapping[str, Tensor], loss: Tensor) -> None:
        self._slopes = slopes
        self.loss = loss

    def __getitem__(self, name: str) -> Tensor:
        return self._slopes[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._slopes)

    def __len__(self) -> int:
        return len(self._slopes)

    def __repr__(self) -> str:
        return f"Gradients for {listing(self._slopes)}"
