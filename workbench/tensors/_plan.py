"""A captured function as a plan, which C then runs step after step."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence

from workbench import _native as native
from workbench import ir
from workbench._native import Handle, ffi, lib
from workbench.ir import INT8, Layout, Node, Type, composites, is_computed, ops
from workbench.tensors._capture import Capture, capture
from workbench.tensors._lowering import Instruction, lower, run_now
from workbench.tensors._storage import Memory, Storage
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

    Tensors that the graph captured, such as parameters, are used in place on every step. They are
    changed last, so a step that fails changes nothing.

    Attributes
    ----------
    kept : list of Storage
        As many of the outputs before the result as `keep` asks for. They hold the last step's
        values.
    nbytes : int
        The memory that the values in between take.
    """

    def __init__(self, captured: Capture, *, keep: int = 0) -> None:
        *effects, result = captured.outputs
        # The result is read after the changes in place, so it must not show what they change.
        self._graph = ir.optimize([*effects, composites.copy(result)])
        ir.verify(self._graph)
        self._instructions: list[Instruction] = []
        self._temporaries: dict[Memory, int] = {}
        self._slots = [Storage.zeros(*node.type) for node in captured.inputs]
        storage = dict(zip(captured.inputs, self._slots, strict=True))
        self._lower(storage)
        *self.kept, self._result = (storage[node] for node in self._graph[-1 - keep :])
        self.nbytes = self._place_temporaries()
        fields = [instruction.fields() for instruction in self._instructions]
        out = ffi.new("wb_plan **")
        native.call(lib.wb_plan_create, ffi.new("wb_instruction[]", fields), len(fields), out)
        self._handle = ffi.gc(out[0], lib.wb_plan_free)

    def _lower(self, storage: dict[Node, Storage]) -> None:
        """What depends on constants alone is computed now, once."""
        order = ir.walk(self._graph, skip=lambda node: is_computed(node) or node in storage)
        updates = [node for node in order if node.op.in_place]
        constant: set[Node] = set()
        for node in [*(node for node in order if not node.op.in_place), *updates]:
            operands = [source.value or storage[source] for source in node.inputs]
            if node.op is not ops.variable and constant.issuperset(node.inputs):
                constant.add(node)
            storage[node] = lower(node, operands, run_now if node in constant else self._emit)
        self._changed = [storage[node].memory for node in updates]

    def _emit(self, instruction: Instruction) -> Storage:
        out = instruction.out
        if isinstance(out, Type):
            memory = Memory(buffer=None)
            self._temporaries[memory] = out.size * out.dtype.itemsize
            out = Storage(memory, out.dtype, Layout.row_major(out.shape))
        self._instructions.append(instruction._replace(out=out))
        return out

    def _place_temporaries(self) -> int:
        """A buffer is used again once its value is dead, the latest first: it is in cache."""
        uses = [
            [part.memory for part in (step.out, *step.inputs) if isinstance(part, Storage)]
            for step in self._instructions
        ]
        last_use = {memory: index for index, used in enumerate(uses) for memory in used}
        last_use |= {output.memory: len(uses) for output in (*self.kept, self._result)}
        spare: defaultdict[int, list[Handle]] = defaultdict(list)
        total = 0
        for index, used in enumerate(uses):
            if used[0].buffer is None:
                size = self._temporaries[used[0]]
                if not spare[size]:
                    spare[size].append(Storage.zeros((size,), INT8).memory.buffer)
                    total += size
                used[0].buffer = spare[size].pop()
            for memory in dict.fromkeys(used):
                if last_use[memory] == index and memory in self._temporaries:
                    spare[self._temporaries[memory]].append(memory.buffer)
        return total

    @property
    def result_type(self) -> Type:
        """What each step gives."""
        return self._graph[-1].type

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
        for memory in self._changed:
            memory.version += 1
        native.call(lib.wb_plan_run, self._handle, ports, len(ports), cursor.handle, stop, seconds)

    def __str__(self) -> str:
        return ir.format_graph(self._graph)


def trace(function: Callable[..., Sequence[Tensor]], **inputs: Type) -> Plan:
    """A plan of what `function` does; see `capture`."""
    return Plan(capture(function, **inputs))
