"""A model's weights, mapped from one safetensors file or from several shards."""

import mmap
from pathlib import Path
from typing import NamedTuple

import numpy as np

from workbench._native import Handle, ffi, lib
from workbench._wording import quote
from workbench.errors import InvalidValueError, MissingFileError
from workbench.ir import FLOAT32
from workbench.storing import _safetensors
from workbench.tensors import Tensor, Weights
from workbench.text._source import Source

_WHOLE = "model.safetensors"
_INDEX = "model.safetensors.index.json"
_FORMATS = {
    "F32": lib.WB_FORMAT_FLOAT32,
    "F16": lib.WB_FORMAT_FLOAT16,
    "BF16": lib.WB_FORMAT_BFLOAT16,
}


class Linear(NamedTuple):
    """The fields of a `wb_linear`."""

    weights: Weights
    bias: Handle = ffi.NULL


class _Stored(NamedTuple):
    memory: mmap.mmap
    entry: _safetensors.Entry

    def borrow(self) -> Weights:
        dtype, shape, start, _ = self.entry
        array = np.ndarray(shape, _safetensors.DTYPES[dtype], self.memory, start)
        return Weights.borrow(array, _FORMATS[dtype])

    def evict(self) -> None:
        """Stop counting its pages as this process's memory. They are read again if need be."""
        start = self.entry.start - self.entry.start % mmap.PAGESIZE
        self.memory.madvise(mmap.MADV_DONTNEED, start, self.entry.stop - start)


def _map(path: Path) -> dict[str, _Stored]:
    with _safetensors.opened(path) as (file, header):
        memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        return {name: _Stored(memory, entry) for name, entry in header.entries.items()}


def _map_shards(source: Source) -> dict[str, _Stored]:
    places = source.settings(_INDEX).section("weight_map")
    files = {name: places.text(name) for name in places.fields}
    distinct = sorted(set(files.values()))
    source.fetch(distinct)
    shards = {file: _map(source.require(file)) for file in distinct}
    for name, file in files.items():
        if name not in shards[file]:
            raise source.refusal(f"{_INDEX} puts {quote(name)} in {quote(file)}, which lacks it")
    return {name: shards[file][name] for name, file in files.items()}


class Checkpoint:
    """Gives out each tensor once its shape is checked, and remembers which were never asked for."""

    def __init__(self, source: Source, *, is_quantized: bool) -> None:
        if not source.find(_INDEX):
            source.fetch([_WHOLE])
        if path := source.find(_WHOLE):
            self._stored = _map(path)
        elif source.find(_INDEX):
            self._stored = _map_shards(source)
        else:
            raise MissingFileError(
                f"cannot load {quote(source.name)}: it has neither {_WHOLE} nor {_INDEX}; "
                "pickled weights, such as pytorch_model.bin, are never loaded"
            )
        self._source = source
        self._is_quantized = is_quantized
        self._unused = set(self._stored)

    def __contains__(self, name: str) -> bool:
        return name in self._stored

    def matrix(self, name: str, rows: int, columns: int) -> Weights:
        """As it lies in the file, or else quantized."""
        weights = self._read(name, (rows, columns))
        if not self._is_quantized:
            return weights
        try:
            quantized = weights.converted(lib.WB_FORMAT_INT8)
        except InvalidValueError as error:
            raise self._source.refusal(f"{quote(name)} cannot be quantized: {error}") from None
        self._stored[name].evict()
        return quantized

    def table(self, name: str, rows: int, columns: int) -> Tensor:
        """A float32 copy of a matrix that is too small to be worth quantizing."""
        weights = self._read(name, (rows, columns)).converted(lib.WB_FORMAT_FLOAT32)
        return weights.tensor_of(weights.items, FLOAT32)

    def vector(self, name: str, length: int) -> Handle:
        """A buffer with a float32 copy."""
        return self._read(name, (length,)).converted(lib.WB_FORMAT_FLOAT32).items

    def linear(self, name: str, inputs: int, outputs: int, *, has_bias: bool) -> Linear:
        """The weight and bias under `name`."""
        bias = self.vector(f"{name}.bias", outputs) if has_bias else ffi.NULL
        return Linear(self.matrix(f"{name}.weight", outputs, inputs), bias)

    def require_all_used(self, prefix: str, *, but: tuple[str, ...] = ()) -> None:
        """A tensor that is left over belongs to a computation that would be left out."""
        for name in sorted(self._unused):
            if name.startswith(prefix) and not name.endswith(but):
                raise self._source.refusal(
                    f"it has the tensor {quote(name)}, for which config.json has no place"
                )

    def _read(self, name: str, shape: tuple[int, ...]) -> Weights:
        if name not in self._stored:
            raise self._source.refusal(f"it has no tensor {quote(name)}")
        stored = self._stored[name]
        if stored.entry.shape != shape:
            raise self._source.refusal(
                f"{quote(name)} has the shape {stored.entry.shape}, but config.json implies {shape}"
            )
        if stored.entry.dtype not in _FORMATS:
            raise self._source.refusal(
                f"{quote(name)} has the dtype {stored.entry.dtype}; "
                "weights must be float32, float16 or bfloat16"
            )
        self._unused.discard(name)
        return stored.borrow()
