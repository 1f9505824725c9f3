"""Gradients by name, and checking them against finite differences."""

from collections.abc import Callable
from typing import Any

import numpy as np

from workbench import ir
from workbench._arguments import instance_of, real_number
from workbench._wording import listing, quote
from workbench.errors import GradientError
from workbench.ir import Node, ops
from workbench.tensors._backward import by_name, computed
from workbench.tensors._modes import catch_up, no_grad, recorded, tracing
from workbench.tensors._random import Generator
from workbench.tensors._tensor import Tensor, tensor


def _slopes(loss: Tensor, parameters: dict[str, Tensor]) -> dict[str, Node | None]:
    instance_of("the loss", loss, Tensor, "(errors ** 2).mean()")
    catch_up()
    nodes = [parameter._node for parameter in parameters.values()]
    return dict(zip(parameters, ir.gradients(loss._node, nodes), strict=True))


def gradients(loss: Tensor, parameters: Any) -> dict[str, Tensor]:
    """The gradient of a scalar for each parameter, by name. No `grad` changes.

    Parameters
    ----------
    loss : Tensor
    parameters : wb.nn.Module or dict of Tensor
        A module's frozen parameters are left out.

    Raises
    ------
    wb.errors.GradientError
        Rather than give a silent zero or a wrong answer: if the loss is not one float, if there are
        no parameters, if the loss never reaches one, if it passes through an operation that has no
        derivative, or if a value that it needs was changed in place after it was recorded.

    Examples
    --------
    >>> w = wb.tensor([1.0, 2.0], requires_grad=True)
    >>> wb.gradients((w**2).sum(), {"w": w})
    {'w': tensor([2., 4.], dtype=float64)}
    """
    named = by_name(parameters)
    if not named:
        raise GradientError("there are no parameters to train")
    if constant := [name for name, value in named.items() if not value.requires_grad]:
        raise GradientError(f"{listing(constant)} must be made with requires_grad=True")
    found = _slopes(loss, named)
    if unreached := [name for name, slope in found.items() if slope is None]:
        raise GradientError(f"the loss does not depend on {listing(unreached)}")
    slopes = [slope for slope in found.values() if slope]
    if tracing.get():
        return {name: Tensor(ops.detach(s)) for name, s in zip(named, slopes, strict=True)}
    values = computed(slopes, {value._node: name for name, value in named.items()})
    return {name: Tensor(node.value) for name, node in zip(named, values, strict=True)}


def gradcheck(
    function: Callable[..., Tensor], *inputs: Any, step: float = 1e-6, tolerance: float = 1e-5
) -> bool:
    """Check a function's gradients against central differences, in float64.

    Parameters
    ----------
    function : callable
        Takes tensors and gives one. If that is no scalar, a fixed random mix of its items is
        checked.
    *inputs : array-like
        Floats are copied to float64, and each item is moved in turn. Others are passed as they are.
    step : float
    tolerance : float
        The largest difference allowed, as a share of one plus the size of the gradient.

    Returns
    -------
    bool
        True. A mismatch raises `wb.errors.GradientError`, which names the input and the item.

    Examples
    --------
    >>> wb.gradcheck(lambda x, y: (x @ y).tanh(), [[1.0, 2.0]], [0.5, -0.1])
    True
    """
    real_number("step", step, least=np.finfo(float).tiny.item())
    real_number("tolerance", tolerance)
    values = [tensor(value) for value in inputs]
    values = [
        tensor(value.astype("float64"), requires_grad=True) if value.dtype.kind == "f" else value
        for value in values
    ]
    moving = {f"input {i}": value for i, value in enumerate(values) if value.requires_grad}

    def loss() -> Tensor:
        result = instance_of("the function's result", function(*values), Tensor, "x.sum()")
        weights = 1.0 if result.size == 1 else Generator(0).uniform(0.5, 1.5, result.shape)
        return (result * weights).sum()

    with recorded():
        claimed = gradients(loss(), moving)
    for name, value in moving.items():
        items = value._storage.numpy()
        for index in np.ndindex(value.shape):
            centre, sides = items[index], []
            for shift in (step, -step):
                items[index] = centre + shift
                with no_grad():
                    sides.append(float(loss()))
            items[index] = centre
            expected, found = (sides[0] - sides[1]) / (2 * step), float(claimed[name][index])
            if not abs(found - expected) <= tolerance * (1 + abs(expected)):
                raise GradientError(
                    f"the gradient of {quote(name)} at {list(index)} is {found:.8g}, but finite "
                    f"differences give {expected:.8g}"
                )
    return True
