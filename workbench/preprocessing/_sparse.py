"""A matrix that is mostly zeros, as C keeps it."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from workbench import _native as native
from workbench._native import ffi, lib
from workbench.frames import Column
from workbench.frames._kernels import run
from workbench.ir import FLOAT32
from workbench.tensors import Storage, Tensor


class Sparse:
    """A `wb_sparse`, made by a kernel whose last argument is its output."""

    def __init__(self, kernel: Callable[..., int], *arguments: Any) -> None:
        self._handle = ffi.gc(ffi.new("wb_sparse *"), lib.wb_sparse_release)
        native.call(kernel, *arguments, self._handle)

    @property
    def shape(self) -> tuple[int, int]:
        """Its rows and columns."""
        return self._handle.rows, self._handle.columns

    @functools.cached_property
    def T(self) -> "Sparse":  # noqa: N802
        """A transposed copy, which is kept."""
        return Sparse(lib.wb_sparse_transpose, self._handle)

    def __matmul__(self, dense: Tensor) -> Tensor:
        factors = Storage.borrow(dense.astype(FLOAT32).copy().numpy())
        product = Storage.zeros((self.shape[0], dense.shape[1]), FLOAT32)
        native.call(lib.wb_sparse_multiply, self._handle, factors.handle, product.handle)
        return Tensor(product)

    def tally(self) -> Column:
        """How many rows have an entry in each column."""
        return Column._of(run(lib.wb_sparse_tally, self._handle))

    def narrow(self, kept: Column) -> None:
        """Keep only the columns at these rising positions."""
        native.call(lib.wb_sparse_narrow, self._handle, kept._handle)

    def weigh(self, weights: Column, *, is_damped: bool) -> None:
        """Weigh each column, and scale each row to unit length."""
        native.call(lib.wb_sparse_weigh, self._handle, weights._handle, is_damped)

    def to_scipy(self) -> Any:
        """A `csr_matrix` over the same memory, which is then no longer ours to use."""

        def view(buffer: Any, dtype: Any, count: int) -> Any:
            start = native.address(buffer)
            return native.as_numpy(self, start, np.dtype(dtype), (count,), writable=True)

        starts = view(self._handle.starts, np.int64, self.shape[0] + 1)
        indices = view(self._handle.indices, np.int32, starts[-1])
        values = view(self._handle.values, np.float32, starts[-1])
        return csr_matrix((values, indices, starts), shape=self.shape)
