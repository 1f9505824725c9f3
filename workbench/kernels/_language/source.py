"""A Python function's syntax, and the constants that it takes from around it."""

import ast
import builtins
import inspect
from collections.abc import Callable, Hashable
from types import FunctionType
from typing import Any

import numpy as np

from workbench.errors import InvalidValueError, KernelError
from workbench.kernels._program.statements import Line


class Source:
    """One function, as it was written."""

    def __init__(self, function: FunctionType) -> None:
        self.function = function
        self.name = function.__name__
        self._cells = dict(
            zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        )
        try:
            self.lines, self.first_line = inspect.getsourcelines(function.__code__)
            # Unlike removing the indent, this leaves strings and comments as they are.
            is_indented = self.lines[0][:1].isspace()
            found = ast.parse("if 1:\n" * is_indented + "".join(self.lines)).body[0]
        except (OSError, SyntaxError):
            raise KernelError(
                f"the source of {self.name} cannot be found; define it with def, in a file or in a "
                "notebook cell"
            ) from None
        self._added = int(is_indented)
        tree = found.body[0] if is_indented and isinstance(found, ast.If) else found
        if not isinstance(tree, ast.FunctionDef) or tree.name != function.__code__.co_name:
            raise KernelError(f"{self.name} must be defined with def, and not changed since")
        self.tree = tree

    def line(self, node: ast.stmt | ast.arg, caller: Line | None = None) -> Line:
        """Where `node` starts."""
        offset = node.lineno - 1 - self._added
        return Line(self.name, self.first_line + offset, self.lines[offset].strip(), caller)

    def is_local(self, name: str) -> bool:
        """Whether the function gives `name` a value somewhere."""
        code = self.function.__code__
        return name in code.co_varnames or name in code.co_cellvars

    def outer(self, name: str) -> Any:
        """What `name` means around the function now."""
        function, cells = self.function, self._cells
        try:
            if name in cells:
                return cells[name].cell_contents
            return (
                function.__globals__[name] if name in function.__globals__ else vars(builtins)[name]
            )
        except (KeyError, ValueError):
            raise InvalidValueError(f"{name} is not defined") from None

    def annotation(self, name: str) -> Any:
        """That of a parameter, or of "return". None if there is none."""
        found = self.function.__annotations__.get(name)
        if not isinstance(found, str):
            return found
        try:
            around = inspect.getclosurevars(self.function).nonlocals
            return eval(found, self.function.__globals__, dict(around))
        except Exception as error:
            raise self.line(self.tree).error(f"cannot read the type {found}: {error}") from None


def _frozen(value: Any) -> Hashable:
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, list | tuple):
        return tuple(map(_frozen, value))
    return repr(value) if isinstance(value, int | float | str | range) else id(value)


class Captures:
    """What a kernel took from outside as it was translated, which must still hold when it runs."""

    def __init__(self) -> None:
        self._taken: dict[Hashable, tuple[Callable[[], Any], Any, Hashable]] = {}

    def take(self, key: Hashable, fetch: Callable[[], Any]) -> Any:
        """What `fetch` gives now."""
        value = fetch()
        self._taken[key] = fetch, value, _frozen(value)
        return value

    def still_hold(self) -> bool:
        """Whether translating it again would give the same."""
        try:
            return all(
                _is_same(fetch(), value, frozen) for fetch, value, frozen in self._taken.values()
            )
        except (AttributeError, LookupError, ValueError):
            return False


def _is_same(now: Any, before: Any, frozen: Hashable) -> bool:
    if now is before and not isinstance(now, list | tuple | np.ndarray):
        return True
    # A method is bound anew each time that it is asked for.
    return _frozen(now) == frozen or (inspect.ismethod(now) and now == before)
