"""Tracing a function of tensors once, to a plan that C then runs step after step."""

import math
from collections.abc import Callable, Mapping, Sequence

from workbench import _native as native
from workbench import ir
from workbench._native import ffi, lib
from workbench._wording import listing
from workbench.errors import GradientError
from workbench.ir import Node, Shape, Type, ops
from workbench.tensors._lowering import Instruction, contiguous, lower
from workbench.tensors._modes import recording, setting, tracing
from workbench.tensors._storage import Storage
from workbench.tensors._tensor import Tensor


class Cursor:
    """How many steps of a stream have run. C advances it, so it stays right after an interrupt."""

    def __init__(self) -> None:
        self.handle = ffi.new("int64_t *")

    @property
    def step(self) -> int:
        """The next step to run."""
        return int(self.handle[0])


class Plan:
    """A graph lowered to instructions over buffers that are allocated once.

    Tensors that the graph captured, such as parameters, are used in place on every step.
    """

    def __init__(self, inputs: Sequence[Node], result: Node, effects: Sequence[Node]) -> None:
        self._graph = ir.optimize([result, *effects])
        ir.verify(self._graph)
        self._instructions: list[Instruction] = []
        storage = {node: Storage.zeros(*node.type) for node in inputs}
        self._slots = list(storage.values())
        for node in ir.walk(self._graph, skip=set(inputs).__contains__):
            if node.value is not None and not node.inputs:
                storage[node] = node.value
            else:
                storage[node] = lower(node, [storage[source] for source in node.inputs], self._emit)
        self._result = contiguous(storage[self._graph[0]], self._emit)
        fields = [instruction.fields() for instruction in self._instructions]
        out = ffi.new("wb_plan **")
        native.call(lib.wb_plan_create, ffi.new("wb_instruction[]", fields), len(fields), out)
        self._handle = ffi.gc(out[0], lib.wb_plan_free)

    def _emit(self, instruction: Instruction) -> Storage:
        out = instruction.out
        storage = out if isinstance(out, Storage) else Storage.zeros(*out)
        self._instructions.append(instruction._replace(out=storage))
        return storage

    @property
    def result_type(self) -> Type:
        """What each step gives."""
        return self._graph[0].type

    @property
    def shapes(self) -> set[Shape]:
        """Those of all the values in a step."""
        return {node.shape for node in ir.walk(self._graph)}

    @property
    def kernels(self) -> list[str]:
        """The kernels that a step runs, in order."""
        return [instruction.kernel for instruction in self._instructions]

    def run(
        self,
        inputs: Sequence[Storage],
        results: Storage,
        cursor: Cursor,
        stop: int,
        *,
        seconds: float = math.inf,
    ) -> None:
        """Run from the cursor up to step `stop`, or for about `seconds`, in one call into C.

        `inputs` and `results` are streams: each holds one value for every step, back to back.
        """
        pairs = zip(self._slots, inputs, strict=True)
        ports = [(slot.handle[0], stream.handle[0], False) for slot, stream in pairs]
        ports.append((self._result.handle[0], results.handle[0], True))
        native.call(lib.wb_plan_run, self._handle, ports, len(ports), cursor.handle, stop, seconds)

    def __str__(self) -> str:
        return ir.format_graph(self._graph)


def trace(function: Callable[..., Sequence[Tensor]], **inputs: Type) -> Plan:
    """Call `function` once with stand-ins for `inputs`, and make a plan of what it did.

    It returns each step's result, then any further tensors to compute, in order, for their effects.
    """
    nodes = [ops.variable(type=kind, name=name) for name, kind in inputs.items()]
    with setting(tracing, True), setting(recording, True):
        result, *effects = function(*map(Tensor, nodes))
    return Plan(nodes, result._node, [effect._node for effect in effects])


def gradients(loss: Tensor, parameters: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The traced gradient of `loss` for each parameter, by name. None is silently zero."""
    if not parameters:
        raise GradientError("the model has no parameters to train")
    known = {parameter._node for parameter in parameters.values()}
    reached = ir.walk([loss._node], skip=lambda node: node.op is ops.detach or node in known)
    if strays := [node for node in reached if node.attributes.get("trainable")]:
        raise GradientError(
            f"the loss depends on a {strays[0].type} tensor that asks for a gradient but is "
            "not an attribute of the model, so it would never be trained; finish computing a "
            "parameter's first values before wb.tensor(..., requires_grad=True)"
        )
    nodes = ir.gradients(loss._node, [parameter._node for parameter in parameters.values()])
    found = {name: Tensor(n) for name, n in zip(parameters, nodes, strict=True) if n is not None}
    if unreached := [name for name in parameters if name not in found]:
        raise GradientError(f"the loss does not depend on {listing(unreached)}")
    return found
