"""Computing nodes at once, and noticing when a value that a gradient needs has changed since.

A recorded node keeps its value, but not a copy of it. So the node carries a seal: the version of
the memory at the time, and a checksum as well if NumPy can write to that memory behind our back.
"""

import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from workbench._wording import quote
from workbench.errors import GradientError, InvalidValueError
from workbench.ir import Node, composites, is_computed, walk
from workbench.tensors._lowering import contiguous, copying, lower, run_now
from workbench.tensors._storage import Storage


@dataclass(slots=True)
class _Seal:
    storage: Storage
    version: int
    checksum: int | None = None


def _checksum(storage: Storage) -> int:
    return zlib.crc32(contiguous(storage).numpy().data)


def is_intact(node: Node) -> bool:
    """Whether a computed node's value is what it was when it was computed, or last sealed."""
    found: _Seal | None = node.seal
    if found is None:
        return bool(node.value.memory.version == 0)
    if found.version != found.storage.memory.version:
        return False
    return found.checksum is None or found.checksum == _checksum(found.storage)


def seal(node: Node) -> None:
    """Vouch for a computed node's value as it is now, unless that has been done."""
    memory = node.value.memory
    node.seal = node.seal or _Seal(node.value, memory.version)
    if memory.is_shared and memory.writable and node.seal.checksum is None:
        node.seal.checksum = _checksum(node.seal.storage)


def evaluate(outputs: Iterable[Node]) -> None:
    """Give a value to every node that `outputs` need and that has none yet."""
    for node in walk(outputs, skip=is_computed):
        node.value = lower(node, [source.value for source in node.inputs], run_now)
        if node.op.view and node.value.memory is node.inputs[0].value.memory:
            node.seal = node.inputs[0].seal


def require_intact(outputs: Iterable[Node], names: Mapping[Node, str]) -> None:
    """Raise if computing `outputs` would read a value that was changed after it was recorded."""
    order = walk(outputs, skip=is_computed)
    needed = [source for user in order for source in user.inputs if is_computed(source)]
    for node in dict.fromkeys(needed):
        if not is_intact(node):
            owners = [n for leaf, n in names.items() if leaf.value.memory is node.value.memory]
            subject = quote(owners[0]) if owners else f"a {node.type} tensor"
            raise GradientError(
                f"{subject} was changed in place after it was recorded, and the gradient needs its "
                "earlier value; change a copy, or change it after taking the gradient"
            )


def require_writable(storage: Storage) -> None:
    """Raise unless `storage` can be changed in place."""
    if not storage.writable:
        kind = "a broadcast view" if storage.memory.writable else "read-only"
        raise InvalidValueError(f"this {storage.type} tensor is {kind}; change a .copy() of it")


def write(node: Node, out: Storage) -> None:
    """Compute `node` straight into `out`, which it may also read."""
    require_writable(out)
    if is_computed(node) or not node.op.elementwise:
        node = composites.copy(node)
    evaluate(node.inputs)
    operands = [
        run_now(copying(value, value.type))
        if value.may_overlap(out) and not value.is_same_view(out)
        else value
        for value in (source.value for source in node.inputs)
    ]
    out.memory.version += 1
    lower(node, operands, run_now, out)
