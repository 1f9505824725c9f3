"""Between the C core's trees and plain arrays, for files and pickles."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench import _native as native
from workbench._native import Handle, ffi, lib
from workbench.errors import InvalidValueError

Packed = dict[str, NDArray[Any]]

# The fields of a wb_node.
_NODE = np.dtype(
    [
        *((name, np.int32) for name in ("feature", "left", "link")),
        *((name, np.uint16) for name in ("low", "span")),
        *((name, np.float32) for name in ("cover", "gain")),
    ]
)
_FIELDS = {name: _NODE[name] for name in _NODE.names or ()}
_PARTS: dict[str, np.dtype[Any]] = {
    "nodes": _NODE,
    "values": np.dtype(np.float64),
    "sets": np.dtype(np.uint8),
}


def new_tree() -> Handle:
    """An empty `wb_tree` for C to fill, which is released with the handle."""
    return ffi.gc(ffi.new("wb_tree *"), lib.wb_tree_release)


def pack(trees: Sequence[Handle]) -> Packed:
    """Each field of all the trees end to end, and in ``*_counts`` how many items each tree has."""
    packed = {}
    for part, dtype in _PARTS.items():
        buffers = [getattr(tree, part) for tree in trees]
        items = [np.frombuffer(ffi.buffer(each.data, each.size), dtype) for each in buffers]
        packed[f"{part}_counts"] = np.array([len(each) for each in items], np.int64)
        if dtype is not _NODE:
            packed[part] = np.concatenate([np.empty(0, dtype), *items])
            continue
        for name, kind in _FIELDS.items():
            packed[name] = np.concatenate([np.empty(0, kind), *(each[name] for each in items)])
    return packed


def _vector(packed: Packed, name: str, dtype: np.dtype[Any]) -> NDArray[Any]:
    array = packed[name]
    if not isinstance(array, np.ndarray) or array.ndim != 1 or array.dtype != dtype:
        raise InvalidValueError(f"the trees' {name} must be a vector of {dtype}")
    return np.ascontiguousarray(array)


def _pieces(packed: Packed, part: str, name: str, dtype: np.dtype[Any]) -> list[NDArray[Any]]:
    whole, counts = _vector(packed, name, dtype), _vector(packed, f"{part}_counts", np.dtype("i8"))
    if min(counts.tolist(), default=0) < 0 or sum(counts.tolist()) != len(whole):
        raise InvalidValueError(f"the trees' {name} do not match their counts")
    return np.split(whole, counts.cumsum())[:-1]


def unpack(packed: Packed) -> list[Handle]:
    """The trees again. C checks that each is whole, since it follows their indices unchecked."""
    parts = [_pieces(packed, part, part, _PARTS[part]) for part in ("values", "sets")]
    parts += [_pieces(packed, "nodes", name, kind) for name, kind in _FIELDS.items()]
    trees = []
    for values, sets, *fields in zip(*parts, strict=True):
        nodes = np.rec.fromarrays(fields, dtype=_NODE)
        trees.append(new_tree())
        native.call(
            lib.wb_tree_import,
            *(ffi.from_buffer("wb_node[]", nodes), len(nodes)),
            *(native.pointer(values), len(values)),
            *(ffi.from_buffer("uint8_t[]", sets), len(sets)),
            trees[-1],
        )
    return trees
