"""NumPy's functions on tensors. Those that tensors have too stay in the C core, and are recorded.

Any other sees plain arrays, so it refuses a tensor whose gradient it would silently drop.
"""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from workbench.errors import GradientError
from workbench.tensors._modes import recording
from workbench.tensors._tracked import Tracked

Function = TypeVar("Function", bound=Callable[..., Any])

_OPERATORS = {
    np.add: ("__add__", "__radd__"),
    np.subtract: ("__sub__", "__rsub__"),
    np.multiply: ("__mul__", "__rmul__"),
    np.divide: ("__truediv__", "__rtruediv__"),
    np.floor_divide: ("__floordiv__", "__rfloordiv__"),
    np.remainder: ("__mod__", "__rmod__"),
    np.power: ("__pow__", "__rpow__"),
    np.matmul: ("__matmul__", "__rmatmul__"),
    np.bitwise_and: ("__and__", "__rand__"),
    np.bitwise_or: ("__or__", "__ror__"),
    np.bitwise_xor: ("__xor__", "__rxor__"),
    np.equal: ("__eq__", "__eq__"),
    np.not_equal: ("__ne__", "__ne__"),
    np.less: ("__lt__", "__gt__"),
    np.greater: ("__gt__", "__lt__"),
    np.less_equal: ("__le__", "__ge__"),
    np.greater_equal: ("__ge__", "__le__"),
}

_METHODS = {"absolute": "abs", "negative": "__neg__", "invert": "__invert__", "rint": "round"}

_FUNCTIONS: dict[Any, Callable[..., Any]] = {}


def implements(theirs: Any) -> Callable[[Function], Function]:
    """Say that a function of ours stands in for one of NumPy's."""
    return lambda ours: _FUNCTIONS.setdefault(theirs, ours)  # type: ignore[return-value]


def _ours(function: Any, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """Our form of `function`, if there is one that takes these arguments."""
    ours = _FUNCTIONS.get(function)
    if ours is None and arguments and isinstance(arguments[0], Tracked) and _is_top_level(function):
        ours = getattr(type(arguments[0]), _METHODS.get(function.__name__, function.__name__), None)
    try:
        inspect.signature(ours).bind(*arguments, **options)  # type: ignore[arg-type]
    except TypeError:
        return None
    return ours


def _is_top_level(function: Any) -> bool:
    return getattr(np, function.__name__, None) is function


def _plain(value: Any, dropped: list[Any]) -> Any:
    if type(value) in (list, tuple):
        return type(value)(_plain(item, dropped) for item in value)
    if isinstance(value, Tracked):
        dropped += [value] * (value._requires_grad and recording.get())
        return value._share().numpy()
    return value


def _on_arrays(
    function: Any, name: str, arguments: tuple[Any, ...], options: dict[str, Any]
) -> Any:
    dropped: list[Any] = []
    result = function(
        *_plain(arguments, dropped),
        **{key: _plain(value, dropped) for key, value in options.items()},
    )
    if dropped and isinstance(result, np.ndarray | np.floating) and result.dtype.kind == "f":
        raise GradientError(f"numpy.{name} would drop this tensor's gradient; .detach() it first")
    return result


def apply_ufunc(self: Tracked, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
    """`Tensor.__array_ufunc__`."""
    if method == "__call__" and not options:
        if names := _OPERATORS.get(ufunc):
            a, b = inputs
            return getattr(a, names[0])(b) if isinstance(a, Tracked) else getattr(b, names[1])(a)
        if ours := _ours(ufunc, inputs, {}):
            return ours(*inputs)
    return _on_arrays(getattr(ufunc, method), ufunc.__name__, inputs, options)


def apply_function(
    self: Tracked, function: Any, types: Any, arguments: tuple[Any, ...], options: dict[str, Any]
) -> Any:
    """`Tensor.__array_function__`."""
    if ours := _ours(function, arguments, options):
        return ours(*arguments, **options)
    # The bare implementation does not come back here if a tensor is hidden in another container.
    return _on_arrays(
        getattr(function, "_implementation", function), function.__name__, arguments, options
    )
