"""Reading the record: which parameters a loss depends on, and its gradient for each."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from workbench import ir
from workbench.errors import GradientError, InvalidTypeError
from workbench.ir import Node, composites, ops
from workbench.tensors import _tape as tape
from workbench.tensors._tracked import Tracked

if TYPE_CHECKING:
    from workbench.tensors._tensor import Tensor


def by_name(parameters: Any) -> dict[str, "Tensor"]:
    """A dict of tensors as it is, or those of a module's parameters that are not frozen."""
    if hasattr(parameters, "named_parameters"):
        return {
            n: value for n, value in parameters.named_parameters().items() if value.requires_grad
        }
    is_dict = isinstance(parameters, Mapping)
    if not is_dict or not all(isinstance(value, Tracked) for value in parameters.values()):
        raise InvalidTypeError("parameters must be a module, or a dict of tensors by name")
    return dict(parameters)


def reached_leaves(loss: Node) -> list["Tensor"]:
    """The tensors that ask for a gradient, and that one from `loss` can get to."""
    order = ir.walk([loss], skip=lambda node: node.op is ops.detach)
    leaves = (Tracked._leaves.get(node) for node in order if node.op is ops.variable)
    return [leaf for leaf in leaves if leaf is not None and leaf.requires_grad]


def computed(slopes: Sequence[Node], names: Mapping[Node, str]) -> list[Node]:
    """The gradients, each with a value in memory of its own."""
    copies = [composites.copy(slope) for slope in slopes]
    tape.require_intact(copies, names)
    tape.evaluate(copies)
    return copies


def accumulate_gradients(loss: "Tensor") -> None:
    """Add to the `grad` of each leaf. If any gradient fails, none changes."""
    node = loss._fresh()
    leaves = reached_leaves(node)
    slopes = ir.gradients(node, [leaf._node for leaf in leaves])
    found = [(leaf, slope) for leaf, slope in zip(leaves, slopes, strict=True) if slope]
    if not found:
        raise GradientError("this tensor depends on none that was made with requires_grad=True")
    for (leaf, _), slope in zip(found, computed([slope for _, slope in found], {}), strict=True):
        fresh = type(loss)(slope.value)
        leaf.grad = fresh if leaf.grad is None else leaf.grad + fresh
