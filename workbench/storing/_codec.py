"""Between objects and a JSON document with arrays beside it.

What JSON holds exactly is written as it is. An array is ``{"$array": name}``, and anything else is
``{"$type": tag, "state": ...}``. An object that is met twice gets an ``"id"``, and is
``{"$ref": id}`` from then on, so that shared weights stay shared.
"""

import inspect
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench._wording import quote
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.storing._classes import Attributes
from workbench.storing._forms import form_of, form_tagged
from workbench.storing._safetensors import DTYPES, UnreadableError, damaged, require_booleans

Arrays = dict[str, NDArray[Any]]

# Larger integers lose digits in most readers of JSON.
_EXACT_INTEGERS = range(-(2**53), 2**53 + 1)

_UNSHARED = (int, float, tuple, np.generic)


def _is_json_scalar(value: Any) -> bool:
    kind = type(value)
    return (
        value is None
        or kind in (bool, str)
        or (kind is int and value in _EXACT_INTEGERS)
        or (kind is float and math.isfinite(value))
    )


def _is_json_object(value: Any) -> bool:
    return type(value) in (dict, Attributes) and all(
        type(key) is str and not key.startswith("$") for key in value
    )


def _is_plain_array(value: Any) -> bool:
    # The order in memory is kept, because it can decide the last bit of a product.
    return (
        type(value) is np.ndarray
        and value.dtype in DTYPES.values()
        and (value.flags.c_contiguous or not value.flags.f_contiguous)
    )


def _refusal(value: Any, where: str) -> InvalidTypeError:
    if inspect.isroutine(value) or inspect.isclass(value) or isinstance(value, np.ufunc):
        noun = "class" if inspect.isclass(value) else "function"
        what, reason = f"the {noun} {value.__name__}", "a saved file holds data, never code"
    else:
        what = f"the {type(value).__module__.partition('.')[0]}.{type(value).__qualname__}"
        reason = "only pickle could rebuild that class"
    remedy = (
        "save its weights with wb.save_tensors(module.state_dict(), path)"
        if hasattr(value, "state_dict")
        else "leave it out, or use one of the workbench's own in its place"
    )
    if type(value).__module__.startswith("workbench.workflow."):
        has_model = hasattr(type(value), "model")
        remedy = "save its .model or its .run" if has_model else "save its .scores, or use to_html"
    place = "" if where == type(value).__name__ else f" at {where}"
    return InvalidTypeError(
        f"cannot save {what.replace('builtins.', '')}{place}: {reason}; {remedy}"
    )


class _Writer:
    def __init__(self) -> None:
        self.arrays: Arrays = {}
        # Holding each value keeps its id from being given to another.
        self._written: dict[int, tuple[Any, dict[str, Any]]] = {}
        self._open: set[int] = set()
        self._shared = 0

    def write(self, value: Any, where: str) -> Any:
        if _is_json_scalar(value):
            return value
        if id(value) in self._written:
            return self._refer_to(self._written[id(value)][1])
        if id(value) in self._open:
            raise InvalidValueError(f"cannot save {where}: it contains itself")
        self._open.add(id(value))
        node = self._write_parts(value, where)
        self._open.remove(id(value))
        return node

    def _refer_to(self, node: dict[str, Any]) -> dict[str, Any]:
        if "id" not in node:
            node["id"] = self._shared = self._shared + 1
        return {"$ref": node["id"]}

    def _write_parts(self, value: Any, where: str) -> Any:
        if type(value) is list:
            return [self.write(item, f"{where}[{index}]") for index, item in enumerate(value)]
        if _is_json_object(value):
            is_dotted = isinstance(value, Attributes)
            return {
                key: self.write(item, f"{where}.{key}" if is_dotted else f"{where}[{quote(key)}]")
                for key, item in value.items()
            }
        node: dict[str, Any]
        if _is_plain_array(value):
            node = {"$array": str(len(self.arrays))}
            # A copy, so that the checksum holds even if a running fit changes the original.
            self.arrays[node["$array"]] = value.copy()
        else:
            form = form_of(type(value))
            state = NotImplemented if form is None else form.reduce(value)
            if form is None or state is NotImplemented:
                raise _refusal(value, where)
            node = {"$type": form.tag, "state": self.write(state, where)}
        if not isinstance(value, _UNSHARED):
            self._written[id(value)] = value, node
        return node


class _Reader:
    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._arrays = arrays
        self._shared: dict[int, Any] = {}

    def read(self, node: Any) -> Any:
        value: Any
        match node:
            case list():
                return [self.read(item) for item in node]
            case {"$ref": int(number)} if number in self._shared:
                return self._shared[number]
            case {"$array": str(name)} if name in self._arrays:
                require_booleans(value := self._arrays[name])
            case {"$type": str(tag), "state": state}:
                value = _restore(tag, self.read(state))
            case dict():
                if not _is_json_object(node):
                    raise damaged("it refers to a part that is not there")
                return {key: self.read(item) for key, item in node.items()}
            case _:
                return node
        if isinstance(number := node.get("id"), int):
            self._shared[number] = value
        return value


def _restore(tag: str, state: Any) -> Any:
    if (form := form_tagged(tag)) is None:
        raise UnreadableError(
            f"it holds a {quote(tag)}, which this workbench does not know; if a newer one wrote "
            "it, upgrade eda-workbench"
        )
    try:
        return form.restore(state)
    except (Warning, MemoryError):
        raise
    except Exception as error:
        # The state is whatever the file says, so it can fail in any way.
        raise damaged(f"its {tag} is not valid: {error}") from error


def encode(value: Any) -> tuple[Any, Arrays]:
    """The JSON content of `value`, and copies of the arrays that it names."""
    writer = _Writer()
    try:
        return writer.write(value, type(value).__name__), writer.arrays
    except RecursionError:
        raise InvalidValueError(
            f"cannot save this {type(value).__name__}: it is nested too deeply"
        ) from None


def decode(content: Any, arrays: Mapping[str, NDArray[Any]]) -> Any:
    """The value that `encode` took apart."""
    return _Reader(arrays).read(content)
