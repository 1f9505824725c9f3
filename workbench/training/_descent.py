"""One step's loss and gradients. The same code is traced, or run as it is."""

from collections.abc import Iterator
from typing import NamedTuple

from workbench import ir
from workbench.errors import GradientError
from workbench.ir import FLOAT64, Node, ops
from workbench.nn import Module
from workbench.tensors import Tensor, drawing_for_step, gradients, recorded
from workbench.tensors._backward import by_name, reached_leaves
from workbench.training._examples import Examples
from workbench.training._inference import forward
from workbench.training._recipe import Recipe


class Gradients(NamedTuple):
    """What one step found."""

    loss: Tensor
    """In float64, and scaled so that the mean over all rows is the weighted mean over the epoch."""
    slopes: dict[str, Tensor]
    earlier: list[Tensor]
    """The sums after each batch. Computing them in turn frees one batch's memory for the next."""


class Descent:
    """The way downhill for one model on any of the `training` rows."""

    def __init__(
        self, model: Module, recipe: Recipe, training: Examples, mean_weight: float
    ) -> None:
        self._model = model
        self._recipe = recipe
        self.training = training
        self._mean_weight = mean_weight

    def _batches(self, rows: Tensor) -> Iterator[tuple[Tensor, Tensor | float]]:
        """The loss of each batch, and the total weight of its rows."""
        for start in range(0, len(rows), self._recipe.batch_size):
            inputs, targets, weights = self.training.take(
                rows[start : start + self._recipe.batch_size]
            )
            count = float(len(inputs))
            loss = self._recipe.objective.measure(forward(self._model, inputs), targets, weights)
            yield loss, count if weights is None else weights.sum()

    def losses(self, rows: Tensor, number: Tensor) -> list[Tensor]:
        """Everything of a step that runs the person's code."""
        with drawing_for_step(self._recipe.seed, number):
            return [loss for loss, _ in self._batches(rows)]

    def gradients(self, rows: Tensor, number: Tensor) -> Gradients:
        """Those of the weighted mean over all the rows, however many batches they make."""
        weights = self.training.weights
        whole = float(len(rows)) if weights is None else weights.take(rows).sum()
        is_split = len(rows) > self._recipe.batch_size
        sums: dict[str, Tensor] = {}
        parts, earlier = [], []
        with recorded(), drawing_for_step(self._recipe.seed, number):
            for loss, weight in self._batches(rows):
                self._require_own(loss._node)
                part = loss * (weight / (whole + (whole == 0))) if is_split else loss
                slopes = gradients(part, self._taking_part(loss._node))
                sums |= {name: sums[name] + s if name in sums else s for name, s in slopes.items()}
                share = weight / (len(rows) * self._mean_weight)
                parts.append(loss.detach().astype(FLOAT64).reshape(()) * share)
                earlier += [parts[-1], *sums.values()]
        return Gradients(sum(parts[1:], parts[0]), sums, earlier)

    def _taking_part(self, loss: Node) -> dict[str, Tensor]:
        """All parameters in a trace. In Python, a branch may pass some by for one batch."""
        parameters = by_name(self._model)
        if not ir.is_computed(loss):
            return parameters
        reached = set(map(id, reached_leaves(loss)))
        return {name: p for name, p in parameters.items() if id(p) in reached} or parameters

    def _require_own(self, loss: Node) -> None:
        """Raise if the loss uses a tensor that asks for a gradient but would not be trained."""
        own = {parameter._node for parameter in self._model.parameters()}
        is_traced = not ir.is_computed(loss)
        for node in ir.walk([loss], skip=lambda node: node.op is ops.detach or node in own):
            leaf = Tensor._leaves.get(node)
            is_leftover = is_traced and ir.is_computed(node) and node.inputs and not node.op.view
            if is_leftover or (leaf is not None and leaf.requires_grad):
                raise GradientError(
                    f"the loss depends on a {node.type} tensor that asks for a gradient but is not "
                    "a parameter of the model, so it would never be trained; keep it in the "
                    "model's attributes, lists or dicts, and finish computing its first values "
                    "before wb.tensor(..., requires_grad=True)"
                )
