"""From nodes to C instructions. Eager tensors run them at once, and plans keep them for later."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from workbench import _native as native
from workbench._native import Handle, ffi, lib
from workbench.errors import GradientError
from workbench.ir import INT64, DType, Layout, Node, Op, Step, Type, linalg, ops
from workbench.tensors._storage import DTYPE_CODES, Storage, describe_tensor


@functools.cache
def _find_kernel(name: str) -> Handle:
    return lib.wb_kernel_find(name.encode())


def _find_function(name: str, dtype: DType) -> int:
    return int(lib.wb_function_find(name.encode(), DTYPE_CODES[dtype]))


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


@functools.lru_cache(maxsize=1024)
def _program(steps: tuple[Step, ...], inputs: tuple[DType, ...]) -> Storage:
    dtypes = [*inputs, *(step.dtype for step in steps)]
    rows = []
    for op, operands, result in steps:
        last = dtypes[operands[-1]]
        name, dtype = (f"from_{last}", result) if op is ops.cast else (op.name, last)
        rows.append([_find_function(name, dtype), *operands, 0, 0][:4])
    return Storage.borrow(np.array(rows, INT64))


def _map(steps: tuple[Step, ...], out: Storage | Type, operands: Sequence[Storage]) -> Instruction:
    program = _program(steps, tuple([operand.dtype for operand in operands]))
    return Instruction("map", out, [program, *operands])


def copying(source: Storage, out: Storage | Type) -> Instruction:
    """The instruction that copies `source`, converting its dtype if need be."""
    return _map((Step(ops.cast, (0,), out.dtype),), out, [source])


def contiguous(storage: Storage, emit: Emit = run_now) -> Storage:
    """`storage`, or a row-major copy if it is not row-major."""
    return storage if storage.layout.is_contiguous else emit(copying(storage, storage.type))


@functools.lru_cache(maxsize=1024)
def _scalar(item: bytes, dtype: DType) -> Storage:
    return Storage.borrow(np.frombuffer(item, dtype).reshape(()))


def _constant(kind: Type, value: float) -> Storage:
    with np.errstate(over="ignore"):
        scalar = _scalar(kind.dtype.type(value).tobytes(), kind.dtype)
    return scalar.view(Layout(kind.shape, (0,) * len(kind.shape)))


def _assemble(node: Node, parts: Sequence[Storage], emit: Emit) -> Storage:
    whole = emit(copying(_constant(node.type, node.attributes["fill"]), node.type))
    for part, ranges in zip(parts, node.attributes["places"], strict=True):
        emit(copying(part, whole.view(whole.layout.sliced(ranges))))
    return whole


def _setting(node: Node, name: str) -> float:
    if name != "activation":
        return float(node.attributes.get(name, 0))
    activation: Op | None = node.attributes.get(name)
    return _find_function(activation.name, node.dtype) if activation else -1


def lower(node: Node, operands: list[Storage], emit: Emit, out: Storage | None = None) -> Storage:
    """The storage that will hold the result of `node`, given that of its inputs.

    An elementwise op can be told which storage that is to be.
    """
    op = node.op
    if op.elementwise:
        step = Step(op, tuple(range(len(operands))), node.dtype)
        return emit(_map((step,), out or node.type, operands))
    if op.view:
        source = operands[0]
        while (layout := op.view(source.layout, **node.attributes)) is None:
            source = contiguous(source, emit)
        return source.view(layout)
    if op is ops.constant:
        return _constant(node.type, node.attributes["value"])
    if op is ops.fused:
        return emit(_map(node.attributes["steps"], node.type, operands))
    if op is ops.assemble:
        return _assemble(node, operands, emit)
    if op is ops.assign:
        return emit(copying(operands[1], operands[0]))
    if op.kernel is None:
        raise GradientError("a tensor from a traced step has no value outside that step")
    if op in linalg.NEED_LAPACK:
        native.install_lapack()
    if op is ops.compiled:
        operands = [_constant(Type((), INT64), node.attributes["launch"].address), *operands]
    first = op.contiguous_from
    operands = operands[:first] + [contiguous(storage, emit) for storage in operands[first:]]
    settings = [_setting(node, name) for name in op.settings]
    return emit(
        Instruction(op.kernel, operands[0] if op.in_place else node.type, operands, settings)
    )
