"""The tensor: a node of the graph, with its value unless it is being traced."""

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from workbench._arguments import whole_number
from workbench.errors import GradientError, InvalidTypeError, InvalidValueError
from workbench.ir import DType, Node, Shape, composites, indexing, ops, reductions, shapes
from workbench.ir.shapes import Axes
from workbench.tensors import _numpy
from workbench.tensors._backward import accumulate_gradients
from workbench.tensors._conversion import as_array, as_constant, checked_dtype
from workbench.tensors._elementwise import Elementwise
from workbench.tensors._graph import Graph
from workbench.tensors._keys import Key
from workbench.tensors._methods import reduction, stored_in, unary
from workbench.tensors._modes import no_grad, tracing
from workbench.tensors._storage import Storage


class Tensor(Elementwise):
    """An n-dimensional array in the C core that can record how it was made.

    Make one with `wb.tensor`. Operations are named, and broadcast, promote and index, as in NumPy.
    Slices, transposes and most reshapes are views, which keep the memory alive by themselves.

    Attributes
    ----------
    grad : Tensor or None
        What `backward` has added up so far, if this tensor was made with ``requires_grad``.

    Examples
    --------
    >>> x = wb.tensor([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])
    >>> x.shape, x.ndim, x.size, x.nbytes, x.dtype
    ((2, 3), 2, 6, 48, dtype('float64'))
    >>> x[0].numpy(), x[:, 0].tolist(), x[1, 2].item()
    (array([1., 2., 3.]), [1.0, 4.0], 6.0)
    >>> x.sum(axis=0).tolist(), x.mean().item(), x.prod(axis=1).tolist(), x.max().item()
    ([5.0, 7.0, 9.0], 3.5, [6.0, 120.0], 6.0)
    >>> x.min().item(), (x > 5).any().item(), (x > 5).all().item(), x.logsumexp().round(2).item()
    (1.0, True, False, 6.46)
    >>> x.argmax(axis=1).tolist(), x.argmin().item()
    ([2, 2], 0)
    >>> x.ravel().tolist(), x.T.flatten().tolist()
    ([1.0, 2.0, 3.0, 4.0, 5.0, 6.0], [1.0, 4.0, 2.0, 5.0, 3.0, 6.0])
    >>> y = wb.tensor([-1.5, 0.0, 4.0])
    >>> y.abs().tolist(), y.sign().tolist(), y.floor().tolist(), y.ceil().tolist()
    ([1.5, 0.0, 4.0], [-1.0, 0.0, 1.0], [-2.0, 0.0, 4.0], [-1.0, 0.0, 4.0])
    >>> y.sqrt().isnan().tolist(), y.log().isfinite().tolist(), y.copy().relu().tolist()
    ([True, False, False], [False, False, True], [0.0, 0.0, 4.0])
    >>> half = wb.tensor(0.5)
    >>> wb.stack([half.exp(), half.expm1(), half.log(), half.log1p()]).round(3).tolist()
    [1.649, 0.649, -0.693, 0.405]
    >>> wb.stack([half.sin(), half.cos(), half.tan()]).round(3).tolist()
    [0.479, 0.878, 0.546]
    >>> wb.stack([half.arcsin(), half.arccos(), half.arctan()]).round(3).tolist()
    [0.524, 1.047, 0.464]
    >>> wb.stack([half.sinh(), half.cosh(), half.tanh()]).round(3).tolist()
    [0.521, 1.128, 0.462]
    >>> wb.stack([half.sigmoid(), half.softplus(), half.gelu(), half.silu()]).round(3).tolist()
    [0.622, 0.974, 0.346, 0.311]
    """

    grad: "Tensor | None" = None

    @property
    def shape(self) -> Shape:
        """The length of each axis."""
        return self._node.shape

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of items."""
        return self._node.type.size

    @property
    def nbytes(self) -> int:
        """The bytes that the items take."""
        return self.size * self.dtype.itemsize

    @property
    def dtype(self) -> DType:
        """float32, float64, int64, int8 or bool."""
        return self._node.dtype

    @property
    def requires_grad(self) -> bool:
        """Whether gradients flow back through this tensor. Setting False freezes a parameter.

        Examples
        --------
        >>> w = wb.tensor([1.0], requires_grad=True)
        >>> w.requires_grad = False
        >>> (w * 2).requires_grad
        False
        """
        return self._requires_grad

    @requires_grad.setter
    def requires_grad(self, wanted: bool) -> None:
        if wanted and self.dtype.kind != "f":
            raise InvalidTypeError(f"only floats can have a gradient, not {self.dtype}")
        if self._fresh().op is not ops.variable:
            raise GradientError("this tensor was computed from others; use .detach() instead")
        self._requires_grad = bool(wanted)
        if wanted:
            self._source = None
            self._leaves[self._node] = self

    def numpy(self) -> NDArray[Any]:
        """An array over the same memory."""
        return self._share().numpy()

    def tolist(self) -> Any:
        """The items as nested lists of Python numbers."""
        return self._storage.numpy().tolist()

    def item(self) -> Any:
        """The only item, as a Python number."""
        if self.size != 1:
            raise InvalidValueError(f"expected a tensor of one item, found {self._node.type}")
        return self._storage.numpy().item()

    def detach(self) -> "Tensor":
        """The same memory, through which no gradient flows.

        Examples
        --------
        >>> w = wb.tensor([1.0], requires_grad=True)
        >>> w.requires_grad, w.detach().requires_grad
        (True, False)
        """
        with no_grad():
            return compute(ops.alias, self)

    def astype(self, dtype: DTypeLike) -> "Tensor":
        """A copy in another dtype. Floats become integers by dropping the fraction.

        Examples
        --------
        >>> wb.tensor([1.9, -1.9]).astype("int64").tolist()
        [1, -1]
        """
        return compute(partial(ops.cast, dtype=checked_dtype(dtype)), self)

    def backward(self) -> None:
        """Add this scalar's gradient to the `grad` of every tensor that asked for one.

        `wb.gradients` gives them by name instead.

        Examples
        --------
        >>> x = wb.tensor([1.0, 2.0, 3.0], requires_grad=True)
        >>> (x * x).sum().backward()
        >>> x.grad
        tensor([2., 4., 6.], dtype=float64)
        """
        accumulate_gradients(self)

    def graph(self, parameters: Any = None) -> Graph:
        """The recorded operations that led here. It prints as text, and a notebook draws it.

        `parameters` is a module or a dict of tensors, whose names then label the graph.

        Examples
        --------
        >>> w = wb.tensor([1.0, 2.0], requires_grad=True)
        >>> w.exp().graph({"w": w})
        %0: float64[2] = variable(name=w)
        %1: float64[2] = exp(%0)
        return %1
        """
        return Graph(self, parameters)

    def _operand(self, value: Any) -> "Tensor":
        return as_operand(value, self.dtype)

    def _power(self, exponent: Any) -> tuple[Callable[..., Node], list["Tensor"]]:
        if isinstance(exponent, np.number):
            exponent = exponent.item()
        if isinstance(exponent, int | float):
            return partial(composites.power, exponent=exponent), []
        return partial(composites.elementwise, ops.power), [self._operand(exponent)]

    def __pow__(self, exponent: Any) -> "Tensor":
        build, operands = self._power(exponent)
        return compute(build, self, *operands)

    def __ipow__(self, exponent: Any) -> "Tensor":
        build, operands = self._power(exponent)
        self._overwrite(lambda node, *rest: stored_in(node, build(node, *rest)), *operands)
        return self

    def __matmul__(self, other: Any) -> "Tensor":
        return compute(composites.matmul, self, self._operand(other))

    def __rmatmul__(self, other: Any) -> "Tensor":
        return compute(composites.matmul, self._operand(other), self)

    def clip(self, min: Any = None, max: Any = None) -> "Tensor":
        """Each item, moved inside the bounds that are given. NaN stays NaN.

        Examples
        --------
        >>> wb.tensor([-2.0, 0.5, 9.0]).clip(0, 1).tolist()
        [0.0, 0.5, 1.0]
        """
        result = self if min is not None or max is not None else self.copy()
        if min is not None:
            result = compute(composites.where, result < min, self._operand(min), result)
        if max is not None:
            result = compute(composites.where, result > max, self._operand(max), result)
        return result

    def round(self, decimals: int = 0) -> "Tensor":
        """Each item to so many decimal places. Halves go to the even neighbour.

        Examples
        --------
        >>> wb.tensor([0.5, 1.5, 2.6]).round().tolist()
        [0.0, 2.0, 3.0]
        """
        decimals = whole_number("decimals", decimals, least=-308, most=308)
        return compute(partial(composites.round_to, decimals=decimals), self)

    sum = reduction(reductions.total, "The sum over some axes, or all. Floats add up in float64.")
    prod = reduction(partial(reductions.reduce, ops.product_axis), "The product over some axes.")
    mean = reduction(reductions.mean, "The mean over some axes, or all.")
    max = reduction(partial(reductions.reduce, ops.max_axis), "The largest item; NaN if any is.")
    min = reduction(partial(reductions.reduce, ops.min_axis), "The smallest item; NaN if any is.")
    any = reduction(reductions.any_true, "Whether any item is true, or not zero.")
    all = reduction(reductions.all_true, "Whether every item is true, or not zero.")
    logsumexp = reduction(reductions.log_sum_exp, "``log(sum(exp(x)))``, without overflow.")
    argmax = reduction(
        partial(reductions.find_extreme, ops.argmax), "The position of the first largest item."
    )
    argmin = reduction(
        partial(reductions.find_extreme, ops.argmin), "The position of the first smallest item."
    )

    def var(self, axis: Axes = None, *, ddof: float = 0, keepdims: bool = False) -> "Tensor":
        """The squared deviations from the mean, summed and divided by their count less `ddof`.

        Examples
        --------
        >>> x = wb.tensor([1.0, 3.0])
        >>> x.var().item(), x.var(ddof=1).item()
        (1.0, 2.0)
        """
        return compute(partial(reductions.variance, axis=axis, keepdims=keepdims, ddof=ddof), self)

    def std(self, axis: Axes = None, *, ddof: float = 0, keepdims: bool = False) -> "Tensor":
        """The square root of `var`.

        Examples
        --------
        >>> wb.tensor([1.0, 5.0]).std().item()
        2.0
        """
        return self.var(axis, ddof=ddof, keepdims=keepdims).sqrt()

    def softmax(self, axis: int = -1) -> "Tensor":
        """Shares that sum to one along an axis.

        Examples
        --------
        >>> wb.tensor([0.0, 1.0]).softmax().round(3).tolist()
        [0.269, 0.731]
        """
        return compute(partial(reductions.along, ops.softmax, axis=axis), self)

    def log_softmax(self, axis: int = -1) -> "Tensor":
        """The log of `softmax`, which stays finite where a share rounds to zero.

        Examples
        --------
        >>> wb.tensor([0.0, 1000.0]).log_softmax().tolist()
        [-1000.0, 0.0]
        """
        return compute(partial(reductions.log_softmax, axis=axis), self)

    def reshape(self, *shape: Any) -> "Tensor":
        """The same items in another shape, in which one length may be -1; a view if possible.

        Examples
        --------
        >>> wb.arange(6).reshape(2, -1).tolist()
        [[0, 1, 2], [3, 4, 5]]
        """
        return compute(partial(shapes.reshape, shape=_spread_out("shape", shape)), self)

    def transpose(self, *axes: Any) -> "Tensor":
        """A view with the axes in this order, or reversed.

        Examples
        --------
        >>> wb.zeros((2, 3, 4)).transpose(1, 2, 0).shape
        (3, 4, 2)
        """
        order = None if axes in ((), (None,)) else _spread_out("axes", axes)
        return compute(partial(shapes.transpose, axes=order), self)

    @property
    def T(self) -> "Tensor":  # noqa: N802
        """A view with the axes reversed.

        Examples
        --------
        >>> wb.tensor([[1, 2]]).T.tolist()
        [[1], [2]]
        """
        return self.transpose()

    def swapaxes(self, first: int, second: int) -> "Tensor":
        """A view with two axes exchanged.

        Examples
        --------
        >>> wb.zeros((2, 3, 4)).swapaxes(0, 2).shape
        (4, 3, 2)
        """
        return compute(partial(shapes.swap_axes, first=first, second=second), self)

    def squeeze(self, axis: Axes = None) -> "Tensor":
        """A view without these axes of length one, or without all of them.

        Examples
        --------
        >>> wb.zeros((1, 3, 1)).squeeze().shape
        (3,)
        """
        return compute(partial(shapes.squeeze, axis=axis), self)

    def broadcast_to(self, *shape: Any) -> "Tensor":
        """A read-only view that repeats the items to fill a shape.

        Examples
        --------
        >>> wb.tensor([1, 2]).broadcast_to(2, 2).tolist()
        [[1, 2], [1, 2]]
        """
        return compute(partial(shapes.broadcast, shape=_spread_out("shape", shape)), self)

    ravel = unary(shapes.flatten, "The items along one axis. A view where it can be.")
    flatten = unary(lambda node: shapes.flatten(composites.copy(node)), "A copy with one axis.")

    def take(self, indices: Any, axis: int | None = None) -> "Tensor":
        """Gather the items at `indices`, along an axis or among all items.

        Examples
        --------
        >>> wb.tensor([[1, 2], [3, 4]]).take([1, 1], axis=0).tolist()
        [[3, 4], [3, 4]]
        """
        return compute(partial(indexing.take, axis=axis), self, as_operand(indices))

    def take_along_axis(self, indices: Any, axis: int = -1) -> "Tensor":
        """Gather from each line along an axis, at indices of its own, as from `argmax`.

        Examples
        --------
        >>> x = wb.tensor([[1, 9], [7, 4]])
        >>> x.take_along_axis(x.argmax(axis=1, keepdims=True)).tolist()
        [[9], [7]]
        """
        return compute(partial(indexing.take_along_axis, axis=axis), self, as_operand(indices))

    def scatter_add(self, indices: Any, values: Any, axis: int = 0) -> "Tensor":
        """A copy with `values` added where `take` would read. A repeated index adds each time.

        Examples
        --------
        >>> wb.zeros(3).scatter_add([0, 2, 0], [1.0, 2.0, 4.0])
        tensor([5., 0., 2.], dtype=float64)
        """
        operands = as_operand(indices), self._operand(values)
        return compute(partial(indexing.scatter_add, axis=axis), self, *operands)

    def __getitem__(self, index: Any) -> "Tensor":
        key = Key(index, self.shape, as_operand)
        return compute(key.select, self, *key.arrays)

    def __setitem__(self, index: Any, values: Any) -> None:
        key = Key(index, self.shape, as_operand)

        def put(node: Node, new: Node, *arrays: Node) -> Node:
            return indexing.put(node, key.select(indexing.count_up(node.shape), *arrays), new)

        if key.arrays or tracing.get():
            self._overwrite(put, self._operand(values), *key.arrays)
        else:
            view = compute(key.select, self)
            view._overwrite(lambda old, new: indexing.fit_to(new, old.type), self._operand(values))

    def __len__(self) -> int:
        if not self.shape:
            raise InvalidTypeError("a tensor with no axes has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator["Tensor"]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, value: Any) -> bool:
        return bool((self == self._operand(value)).any())

    def __float__(self) -> float:
        return float(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __index__(self) -> int:
        if self.shape or self.dtype.kind != "i":
            raise InvalidTypeError(f"expected one integer, found {self._node.type}")
        return operator.index(self.item())

    def __bool__(self) -> bool:
        if self.size != 1:
            raise InvalidValueError(f"{self._node.type} is not one truth; use .any() or .all()")
        return bool(self.item())

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self._storage.numpy() if copy else self.numpy(), dtype=dtype, copy=copy)

    __array_ufunc__ = _numpy.apply_ufunc
    __array_function__ = _numpy.apply_function

    def __dlpack__(self, **options: Any) -> Any:
        array = self.numpy()
        # PyTorch ends the process on a negative stride, so a reversed view goes as a copy.
        if min(array.strides, default=0) < 0 and options.get("copy") is not False:
            array = array.copy()
        return array.__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._storage.numpy().__dlpack_device__()

    def __reduce__(self) -> tuple[Any, ...]:
        return _revive, (self._storage.numpy().copy(), self._requires_grad, self._is_parameter)

    @property
    def _is_parameter(self) -> bool:
        """Whether it has asked for a gradient, though it may be frozen now."""
        return self._node in self._leaves

    def __format__(self, specification: str) -> str:
        return format(self.item(), specification) if specification else repr(self)

    def __repr__(self) -> str:
        try:
            array = self._storage.numpy()
        except GradientError:
            return f"tensor(<traced {self._node.type}>)"
        items = np.array2string(array, separator=", ", prefix="tensor(")
        return f"tensor({items}, dtype={self.dtype}{', requires_grad=True' * self._requires_grad})"


compute = Tensor._compute


def _spread_out(name: str, arguments: Sequence[Any]) -> tuple[int, ...]:
    """Whole numbers given one by one, or as one sequence."""
    return shapes.as_integers(name, arguments[0] if len(arguments) == 1 else arguments)


def _revive(array: NDArray[Any], requires_grad: bool, is_parameter: bool) -> Tensor:
    result = Tensor(Storage.borrow(array), requires_grad=is_parameter or requires_grad)
    result._requires_grad = requires_grad
    return result


def _holds_tensor(items: Sequence[Any]) -> bool:
    return any(
        _holds_tensor(item) if isinstance(item, list | tuple) else isinstance(item, Tensor)
        for item in items
    )


def as_operand(value: Any, beside: DType | None = None) -> Tensor:
    """`value` as a tensor for one operation, which keeps its gradient if it has one."""
    if isinstance(value, Tensor):
        return value
    if type(value) in (bool, int, float):
        return Tensor(as_constant(value, beside))
    if isinstance(value, list | tuple) and _holds_tensor(value):
        parts = [as_operand(item) for item in value]
        return compute(lambda *nodes: shapes.stack(composites.promote(nodes), 0), *parts)
    return tensor(value)


def tensor(data: Any, *, dtype: DTypeLike | None = None, requires_grad: bool = False) -> Tensor:
    """Make a tensor, with no history.

    Parameters
    ----------
    data : array-like
        Numbers, nested lists, an array, a tensor or a `Frame` of numbers. An array that already has
        a tensor's dtype is shared, not copied.
    dtype : {"float32", "float64", "int64", "int8", "bool"}, optional
        By default that of `data`, with other widths widened to one of these.
    requires_grad : bool
        Whether `Tensor.backward` should fill in this tensor's `grad`.

    Examples
    --------
    >>> wb.tensor([[1, 2], [3, 4]], dtype="float32").mean(axis=0)
    tensor([2., 3.], dtype=float32)
    """
    wanted = None if dtype is None else checked_dtype(dtype)
    if isinstance(data, Tensor):
        result = (
            data.detach()
            if wanted is None or wanted == data.dtype
            else data.detach().astype(wanted)
        )
        if not requires_grad:
            return result
        storage = result._storage
    else:
        array = as_array(data, wanted)
        is_private = isinstance(data, list | tuple | range | int | float | np.generic) or (
            isinstance(data, np.ndarray) and not np.may_share_memory(array, data)
        )
        storage = Storage.borrow(array, is_shared=not is_private)
    if requires_grad and storage.dtype.kind != "f":
        raise InvalidTypeError(f"only floats can have a gradient, not {storage.dtype}")
    return Tensor(storage, requires_grad=requires_grad)
