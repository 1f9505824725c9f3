"""What `Tensor.graph` gives."""

from typing import Any

from workbench import ir
from workbench.tensors._backward import by_name, reached_leaves
from workbench.tensors._tracked import Tracked


class Graph:
    """The operations that were recorded on the way to a tensor.

    Examples
    --------
    >>> w = wb.tensor([1.0, 2.0], requires_grad=True)
    >>> graph = (w * w).sum().graph({"w": w})
    >>> print(graph)
    %0: float64[2] = variable(name=w)
    %1: float64[2] = multiply(%0, %0)
    %2: float64[1] = sum_axis(%1, axis=0)
    %3: float64[] = reshape(%2)
    return %3
    >>> graph.to_svg().startswith("<svg")
    True
    """

    def __init__(self, result: Tracked, parameters: Any) -> None:
        self._result = result._node
        named = {} if parameters is None else by_name(parameters)
        self._labels = {value._node: str(name) for name, value in named.items()}

    def __len__(self) -> int:
        return len(ir.walk([self._result]))

    def __repr__(self) -> str:
        return ir.format_graph([self._result], self._labels)

    def to_svg(self) -> str:
        """A picture of it, in which the tensors that ask for a gradient stand out."""
        marked = {leaf._node for leaf in reached_leaves(self._result)}
        return ir.draw_graph(self._result, self._labels, marked)

    def _repr_html_(self) -> str:
        """As HTML rather than as an image, so that it takes the notebook's colours."""
        return f'<div style="overflow:auto;max-height:640px">{self.to_svg()}</div>'
