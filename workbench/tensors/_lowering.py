"""From nodes to C instructions. Eager tensors run them at once, and plans keep them for later."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from workbench import _native as native
from workbench._native import Handle, ffi, lib
from workbench.errors import GradientError
from workbench.ir import Layout, Node, Type, ops, walk
from workbench.tensors._storage import Storage, describe_tensor


@functools.cache
def _find_kernel(name: str) -> Handle:
    return lib.wb_kernel_find(name.encode())


class Instruction(NamedTuple):
    """One use of a kernel. `out` is the storage to overwrite, or the type of a new result."""

    kernel: str
    out: Storage | Type
    inputs: Sequence[Storage]
    attributes: Sequence[float] = ()

    def fields(self) -> list[Any]:
        """The fields of a `wb_instruction`, in order."""
        if isinstance(self.out, Storage):
            out = self.out.handle[0]
        else:
            out = describe_tensor(self.out.dtype, Layout.row_major(self.out.shape))
        inputs = [storage.handle[0] for storage in self.inputs]
        return [_find_kernel(self.kernel), out, len(inputs), inputs, self.attributes]


Emit = Callable[[Instruction], Storage]


def run_now(instruction: Instruction) -> Storage:
    """Run an instruction in one call into C, and give its result."""
    handle = ffi.new("wb_instruction *", instruction.fields())
    out = instruction.out
    try:
        native.call(lib.wb_instruction_run, handle)
    finally:
        # Adopting the buffer even after a failure is what frees it.
        result = out if isinstance(out, Storage) else Storage.adopt(handle.out.buffer, out)
    return result


def contiguous(storage: Storage, emit: Emit = run_now) -> Storage:
    """`storage`, or a row-major copy if it is not row-major."""
    if storage.layout.is_contiguous:
        return storage
    return emit(Instruction("copy", storage.type, [storage]))


def lower(node: Node, operands: list[Storage], emit: Emit) -> Storage:
    """The storage that will hold the result of `node`, given that of its inputs."""
    op = node.op
    if op is ops.constant:
        return Storage.borrow(np.array(node.attributes["value"], dtype=node.dtype))
    if op.view:
        source = operands[0]
        while (layout := op.view(source.layout, node.shape)) is None:
            source = contiguous(source, emit)
        return source.view(layout)
    if op.kernel is None:
        raise GradientError("a tensor from a traced step has no value outside that step")
    if (first := op.contiguous_from) is not None:
        operands = operands[:first] + [contiguous(storage, emit) for storage in operands[first:]]
    attributes = [value for value in node.attributes.values() if isinstance(value, int | float)]
    return emit(
        Instruction(op.kernel, operands[0] if op.in_place else node.type, operands, attributes)
    )


def evaluate(outputs: Iterable[Node]) -> None:
    """Give a value to every node that `outputs` need and that has none yet."""
    for node in walk(outputs, skip=lambda node: node.value is not None):
        node.value = lower(node, [source.value for source in node.inputs], run_now)
