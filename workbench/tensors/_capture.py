"""Running a function on stand-ins, to learn the graph that it computes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from workbench import ir
from workbench.ir import Node, Type, is_computed, ops
from workbench.tensors._modes import Trace, backlog, catch_up, recording, setting, tracing
from workbench.tensors._storage import Storage
from workbench.tensors._tensor import Tensor


@dataclass(frozen=True, eq=False)
class Capture:
    """A function's graph. Tensors from outside it are the nodes that have values."""

    inputs: Sequence[Node]
    outputs: Sequence[Node]
    """What is computed, in order. The last is the result."""

    @property
    def nodes(self) -> list[Node]:
        """Those that have to be computed, in order."""
        return ir.walk(self.outputs, skip=is_computed)

    @property
    def outside(self) -> list[Node]:
        """The tensors from outside that it uses."""
        used = [*(source for node in self.nodes for source in node.inputs), *self.outputs]
        return list(dict.fromkeys(filter(is_computed, used)))

    def matches(self, other: "Capture") -> bool:
        """Whether a plan of one would compute what the other does."""
        ours, theirs = self.nodes, other.nodes
        twins = dict(zip(ours, theirs, strict=False))
        written = {node.inputs[0] for node in ours if node.op.in_place}

        def agree(a: Node, b: Node) -> bool:
            if not (is_computed(a) and is_computed(b)):
                return twins.get(a) is b
            is_constant = a not in written and a not in Tensor._leaves and b not in Tensor._leaves
            return (
                a is b
                or a.value.is_same_view(b.value)
                or (is_constant and _equal(a.value, b.value))
            )

        return (
            (len(ours), len(self.outputs)) == (len(theirs), len(other.outputs))
            and all(map(agree, self.outputs, other.outputs))
            and all(
                (a.op, a.type, len(a.inputs)) == (b.op, b.type, len(b.inputs))
                and (a.attributes == b.attributes or repr(a.attributes) == repr(b.attributes))
                and all(map(agree, a.inputs, b.inputs))
                for a, b in twins.items()
            )
        )


def _equal(a: Storage, b: Storage) -> bool:
    return a.type == b.type and a.numpy().tobytes() == b.numpy().tobytes()


def capture(function: Callable[..., Sequence[Tensor]], **inputs: Type) -> Capture:
    """Call `function` once with stand-ins for `inputs`.

    It returns tensors to compute, in order. The last is the result, and the others are there for
    their effects, or to say what comes first.

    Raises
    ------
    UntraceableError
        If it does something that a plan could not repeat.
    """
    catch_up()
    nodes = [ops.variable(type=kind, name=name) for name, kind in inputs.items()]
    trace = Trace()
    with setting(tracing, trace), setting(recording, True), setting(backlog, None):
        try:
            results = function(*map(Tensor, nodes))
        finally:
            # Code on the way may have caught the refusal, or turned it into another error.
            if trace.refusal:
                trace.refuse(trace.refusal)
    outputs = [trace.writes.get(result._node, result._node) for result in results]
    assignments = [ops.assign(*write) for write in trace.writes.items()]
    found = Capture(nodes, [*assignments, *outputs])
    for target in trace.writes:
        if any(
            node is not target and node.value.may_overlap(target.value) for node in found.outside
        ):
            trace.refuse("changes a tensor in place that shares its memory with another")
    return found
