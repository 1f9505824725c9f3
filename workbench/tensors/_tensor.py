"""The tensor: a node of the graph, with its value unless it is being traced."""

import operator
import weakref
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from workbench import ir
from workbench._wording import quote
from workbench.errors import GradientError, InvalidTypeError, InvalidValueError
from workbench.ir import DType, Node, Op, Shape, composites, ops
from workbench.tensors._lowering import Instruction, evaluate, run_now
from workbench.tensors._modes import recording, tracing
from workbench.tensors._storage import DTYPE_CODES, Storage

Axes = int | Sequence[int] | None

# The tensors that asked for a gradient, by their nodes.
_leaves: "weakref.WeakValueDictionary[Node, Tensor]" = weakref.WeakValueDictionary()


def _operator(op: Op, *, reflected: bool = False) -> Callable[["Tensor", Any], "Tensor"]:
    def method(self: "Tensor", other: Any) -> "Tensor":
        operands = (self, _operand(other, self.dtype))
        return compute(partial(composites.elementwise, op), *operands[:: -1 if reflected else 1])

    return method


class Tensor:
    """An n-dimensional array in the C core that can record how it was made.

    Make one with `wb.tensor`. Operations are named, and broadcast and promote, as in NumPy.

    Attributes
    ----------
    grad : Tensor or None
        What `backward` has added up so far, if this tensor was made with ``requires_grad``.
    """

    # Makes `array * tensor` come here instead of looping over the tensor.
    __array_ufunc__ = None

    def __init__(self, source: Storage | Node, *, requires_grad: bool = False) -> None:
        if isinstance(source, Storage):
            self._node = ops.variable(type=source.type, trainable=requires_grad)
            self._node.value = source
        elif isinstance(source, Node):
            self._node = source
        else:
            raise InvalidTypeError("make a tensor with wb.tensor(data), in lower case")
        self._requires_grad = requires_grad
        self.grad: Tensor | None = None
        if requires_grad and not self._node.inputs:
            _leaves[self._node] = self

    @property
    def _storage(self) -> Storage:
        storage: Storage | None = self._node.value
        if storage is None or (tracing.get() and self._requires_grad):
            raise GradientError(
                "a training step is traced once and then run in C, so its code cannot read a "
                "tensor's values; compute with tensor operations instead"
            )
        return storage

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
    def dtype(self) -> DType:
        """float32, float64, int64 or bool."""
        return self._node.dtype

    @property
    def requires_grad(self) -> bool:
        """Whether gradients flow back through this tensor."""
        return self._requires_grad

    def numpy(self) -> NDArray[Any]:
        """An array over the same memory."""
        return self._storage.numpy()

    def item(self) -> Any:
        """The only item, as a Python number."""
        if self.size != 1:
            raise InvalidValueError(f"expected a tensor of one item, found {self._node.type}")
        return self.numpy().item()

    def detach(self) -> "Tensor":
        """The same values, through which no gradient flows."""
        return _untracked(self._node)

    def copy(self) -> "Tensor":
        """The same values in new, contiguous memory."""
        return compute(partial(ops.cast, dtype=self.dtype), self)

    def astype(self, dtype: DTypeLike) -> "Tensor":
        """A copy in another dtype."""
        return compute(partial(ops.cast, dtype=_checked_dtype(dtype)), self)

    def backward(self) -> None:
        """Add this scalar's gradient to the `grad` of every tensor that asked for one.

        Examples
        --------
        >>> x = wb.tensor([1.0, 2.0, 3.0], requires_grad=True)
        >>> (x * x).sum().backward()
        >>> x.grad
        tensor([2., 4., 6.], dtype=float64)
        """
        if not self._requires_grad:
            raise GradientError("this tensor depends on none that was made with requires_grad=True")
        leaves = [leaf for node in ir.walk([self._node]) if (leaf := _leaves.get(node)) is not None]
        found = ir.gradients(self._node, [leaf._node for leaf in leaves])
        for leaf, gradient in zip(leaves, found, strict=True):
            if gradient is not None:
                fresh = ops.cast(gradient, dtype=leaf.dtype)
                leaf.grad = _untracked(
                    fresh if leaf.grad is None else ops.add(leaf.grad._node, fresh)
                )

    def _assign(self, values: "Tensor") -> None:
        """Overwrite the items in place, so that plans which use them see the change."""
        run_now(Instruction("copy", self._storage, [values.copy()._storage]))

    __add__ = _operator(ops.add)
    __radd__ = _operator(ops.add, reflected=True)
    __sub__ = _operator(ops.subtract)
    __rsub__ = _operator(ops.subtract, reflected=True)
    __mul__ = _operator(ops.multiply)
    __rmul__ = _operator(ops.multiply, reflected=True)
    __truediv__ = _operator(ops.divide)
    __rtruediv__ = _operator(ops.divide, reflected=True)

    def __matmul__(self, other: Any) -> "Tensor":
        return compute(composites.matmul, self, _operand(other, self.dtype))

    def __rmatmul__(self, other: Any) -> "Tensor":
        return compute(composites.matmul, _operand(other, self.dtype), self)

    def __neg__(self) -> "Tensor":
        return compute(ops.negative, self)

    def __pow__(self, exponent: float) -> "Tensor":
        return compute(partial(composites.power, exponent=exponent), self)

    def _on_floats(self, op: Op) -> "Tensor":
        return compute(lambda node: op(composites.as_float(node)), self)

    def exp(self) -> "Tensor":
        """The exponential of each item."""
        return self._on_floats(ops.exp)

    def log(self) -> "Tensor":
        """The natural logarithm of each item."""
        return self._on_floats(ops.log)

    def sqrt(self) -> "Tensor":
        """The square root of each item."""
        return self._on_floats(ops.sqrt)

    def relu(self) -> "Tensor":
        """Each item, or zero where it is negative."""
        return self._on_floats(ops.relu)

    def softmax(self) -> "Tensor":
        """Shares that sum to one along the last axis."""
        return self._on_floats(ops.softmax)

    def argmax(self, axis: int | None = None) -> "Tensor":
        """The position of the first largest item: among all of them, or along the last axis."""
        if axis not in (None, -1, self.ndim - 1):
            raise InvalidValueError(f"argmax works along the last axis or all, not axis={axis}")
        return (self.reshape(-1) if axis is None else self)._on_floats(ops.argmax)

    def sum(self, axis: Axes = None, *, keepdims: bool = False) -> "Tensor":
        """The sum over some axes, or all."""
        return compute(partial(composites.total, axis=axis, keepdims=keepdims), self)

    def mean(self, axis: Axes = None, *, keepdims: bool = False) -> "Tensor":
        """The mean over some axes, or all."""
        return compute(partial(composites.mean, axis=axis, keepdims=keepdims), self)

    def reshape(self, *shape: Any) -> "Tensor":
        """The same items in another shape, in which one length may be -1."""
        lengths = shape[0] if len(shape) == 1 and isinstance(shape[0], Sequence) else shape
        return compute(partial(composites.reshape, shape=tuple(map(operator.index, lengths))), self)

    @property
    def T(self) -> "Tensor":  # noqa: N802
        """A view with the axes reversed."""
        return compute(ops.transpose, self)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.numpy(), dtype=dtype, copy=copy)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Tensor | np.ndarray | int | float) and other is not self:
            raise InvalidTypeError("tensors cannot be compared; compare .numpy() or .item()")
        return other is self

    __hash__ = object.__hash__

    def __len__(self) -> int:
        if not self.shape:
            raise InvalidTypeError("a tensor with no axes has no length")
        return self.shape[0]

    def __float__(self) -> float:
        return float(self.item())

    def __bool__(self) -> bool:
        return bool(self.item())

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(tensor, requires_grad=self._requires_grad), (self.numpy().copy(),)

    def __repr__(self) -> str:
        if self._node.value is None:
            return f"tensor(<traced {self._node.type}>)"
        items = np.array2string(self._node.value.numpy(), separator=", ", prefix="tensor(")
        return f"tensor({items}, dtype={self.dtype}{', requires_grad=True' * self._requires_grad})"


def _untracked(node: Node) -> Tensor:
    if tracing.get():
        return Tensor(ops.detach(node))
    evaluate([node])
    return Tensor(node.value)


def compute(build: Callable[..., Node], *operands: Tensor) -> Tensor:
    """Extend the graph by `build`, and compute the result unless a step is being traced."""
    node = build(*(operand._node for operand in operands))
    if not (recording.get() and node.type.is_float and any(t.requires_grad for t in operands)):
        return _untracked(node)
    if not node.inputs:
        return operands[0]
    if not tracing.get():
        evaluate([node])
    return Tensor(node, requires_grad=True)


def _checked_dtype(dtype: DTypeLike) -> DType:
    try:
        if (found := np.dtype(dtype)) in DTYPE_CODES:
            return found
    except TypeError:
        pass
    raise InvalidTypeError(f"dtype must be float32, float64, int64 or bool, not {quote(dtype)}")


def _operand(value: Any, dtype: DType) -> Tensor:
    """A Python number takes the other operand's dtype where it can, as in NumPy."""
    if isinstance(value, Tensor):
        return value
    return tensor(
        value, dtype=np.result_type(dtype, value) if type(value) in (int, float) else None
    )


def _as_array(data: Any, dtype: DType | None) -> NDArray[Any]:
    if np.ma.is_masked(data):
        raise InvalidValueError("a tensor has no missing values; fill the masked ones first")
    try:
        array = np.asarray(data, dtype=dtype)
    except (TypeError, ValueError, OverflowError) as error:
        raise InvalidValueError(f"cannot make a tensor of this data: {error}") from None
    if array.dtype in DTYPE_CODES:
        return array
    widened = {"f": ir.FLOAT32 if array.itemsize <= 4 else ir.FLOAT64, "i": ir.INT64, "u": ir.INT64}
    if array.dtype.kind not in widened:
        raise InvalidTypeError(f"a tensor holds numbers or booleans, not {array.dtype}")
    if array.dtype.kind == "u" and array.size and array.max() > np.iinfo(np.int64).max:
        raise InvalidValueError(f"{array.max()} does not fit in a tensor's int64")
    return array.astype(widened[array.dtype.kind])


def tensor(data: Any, *, dtype: DTypeLike | None = None, requires_grad: bool = False) -> Tensor:
    """Make a tensor.

    Parameters
    ----------
    data : array-like
        Numbers, nested lists, an array or a tensor. An array that already has a tensor's dtype is
        shared, not copied.
    dtype : {"float32", "float64", "int64", "bool"}, optional
        By default that of `data`, with other widths widened to one of these.
    requires_grad : bool
        Whether `Tensor.backward` should fill in this tensor's `grad`.

    Examples
    --------
    >>> wb.tensor([[1, 2], [3, 4]], dtype="float32").mean(axis=0)
    tensor([2., 3.], dtype=float32)
    """
    array = _as_array(data, None if dtype is None else _checked_dtype(dtype))
    if requires_grad and array.dtype.kind != "f":
        raise InvalidTypeError(f"only floats can have a gradient, not {array.dtype}")
    return Tensor(Storage.borrow(array), requires_grad=requires_grad)
