"""Translating expressions."""

import ast
import inspect
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np

from workbench._wording import suggestion
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames import Column, Frame
from workbench.ir import BOOL, INT32, INT64, Node
from workbench.kernels import _types as types
from workbench.kernels._fields import Field
from workbench.kernels._language import library
from workbench.kernels._language.arithmetic import binary, in_python, truth, unary
from workbench.kernels._language.builder import Builder
from workbench.kernels._language.indexing import as_element, select
from workbench.kernels._language.sequences import unpacked
from workbench.kernels._language.source import Source
from workbench.kernels._language.values import (
    Listed,
    Method,
    Region,
    Text,
    Unusable,
    Value,
    describe,
    is_number,
    leaves,
)
from workbench.kernels._passes.folding import from_items
from workbench.tensors import Tensor

AXES = {name: axis for axis, name in enumerate("xyzw")}
_MAKING_CONSTANTS = (np.zeros, np.ones, np.eye, np.identity, np.full, types.vector, types.matrix)


class Expressions(ABC):
    """The expressions of one call of one function. `names` holds its variables' values."""

    def __init__(self, builder: Builder, source: Source, names: dict[str, Value]) -> None:
        self.builder = builder
        self.source = source
        self.names = names

    @abstractmethod
    def branch(self, condition: Value, yes: Callable[[], Value], no: Callable[[], Value]) -> Value:
        """What one of two functions gives, of which only the one chosen runs."""

    @abstractmethod
    def inline(self, function: FunctionType, arguments: Sequence[Value], options: Any) -> Value:
        """What a helper returns."""

    @abstractmethod
    def assign(self, target: ast.expr, value: Value) -> None:
        """`target = value`."""

    def value(self, node: ast.expr) -> Value:
        """What an expression stands for."""
        return as_element(self.builder, self.reference(node))

    def reference(self, node: ast.expr) -> Value:
        """As `value`, for something that may yet be indexed."""
        match node:
            case ast.Constant(value=value):
                return value
            case ast.Name(id=name):
                return self._name(name)
            case ast.Tuple(elts=items):
                return self._all(items)
            case ast.List(elts=items):
                return Listed(self._all(items))
            case ast.BinOp(left, symbol, right):
                return binary(self.builder, type(symbol), self.value(left), self.value(right))
            case ast.UnaryOp(symbol, operand):
                return unary(self.builder, type(symbol), self.value(operand))
            case ast.BoolOp(symbol, operands):
                return self._logic(operands, is_and=isinstance(symbol, ast.And))
            case ast.Compare(left, symbols, others):
                return self._compare(self.value(left), symbols, others)
            case ast.IfExp(test, yes, no):
                return self.branch(
                    self.value(test), partial(self.value, yes), partial(self.value, no)
                )
            case ast.Attribute(owner, name):
                return self._attribute(self.reference(owner), name)
            case ast.Subscript(owner, key):
                return self._subscript(self.reference(owner), self.key(key), ast.unparse(owner))
            case ast.Call():
                return self._call(node)
            case ast.ListComp(item, loops) | ast.GeneratorExp(item, loops):
                return Listed(self._comprehension(item, loops))
            case ast.JoinedStr(parts):
                return Text(tuple(map(self._text, parts)))
        raise InvalidTypeError(f"a kernel cannot have the expression {ast.unparse(node)}")

    def key(self, node: ast.expr) -> list[Value]:
        """The indices between square brackets."""
        if isinstance(node, ast.Slice):
            bounds = [bound and self.value(bound) for bound in (node.lower, node.upper, node.step)]
            if not all(isinstance(bound, int | None) for bound in bounds) or bounds[2] == 0:
                raise InvalidTypeError("the bounds of a slice must be constant integers")
            return [slice(*bounds)]
        if isinstance(node, ast.Tuple):
            return [index for item in node.elts for index in self.key(item)]
        if isinstance(index := self.value(node), Listed):
            raise InvalidTypeError("a list is no index; take one row at a time, or write m[i, j]")
        return list(leaves(index))

    def _all(self, nodes: Sequence[ast.expr]) -> tuple[Value, ...]:
        values: list[Value] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                values += unpacked(self.builder, self.value(node.value))
            else:
                values.append(self.value(node))
        return tuple(values)

    def _name(self, name: str) -> Value:
        if name not in self.names and not self.source.is_local(name):
            return self._capture(
                (self.source.function, name), partial(self.source.outer, name), name
            )
        found = self.names.get(name, Unusable("has no value yet"))
        if isinstance(found, Unusable):
            raise InvalidValueError(f"{name} {found.reason}")
        return found

    def _capture(self, key: Hashable, fetch: Callable[[], Any], name: str) -> Value:
        return self.constant(self.builder.captures.take(key, fetch), name)

    def constant(self, value: Any, name: str) -> Value:
        """A Python object as a value."""
        if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and not value.shape):
            return value.item()
        if isinstance(value, list | tuple) and not hasattr(value, "_fields"):
            kind = Listed if isinstance(value, list) else tuple
            return kind(self.constant(item, name) for item in value)
        is_array = isinstance(value, np.ndarray)
        is_small = is_array and 0 < value.size <= types.MOST_ITEMS and value.dtype.kind in "fiub"
        if is_small:
            if value.dtype.kind == "u" and value.max() >= 2**63:
                raise InvalidValueError(f"{value.max()}, in {name}, does not fit in i64")
            narrow = INT32 if value.dtype == INT32 else INT64
            dtype = {"f": self.builder.real, "b": BOOL}.get(value.dtype.kind, narrow)
            return from_items(value.astype(dtype))
        if is_array or isinstance(value, Field | Tensor | Column | Frame):
            raise InvalidTypeError(
                f"{name} is data from outside the kernel; pass it as an argument"
            )
        return value

    def _logic(self, operands: Sequence[ast.expr], *, is_and: bool) -> Value:
        first = self.value(operands[0])
        if len(operands) == 1:
            return first
        sides = (partial(self._logic, operands[1:], is_and=is_and), lambda: first)
        return self.branch(first, *(sides if is_and else sides[::-1]))

    def _compare(
        self, left: Value, symbols: Sequence[ast.cmpop], others: Sequence[ast.expr]
    ) -> Value:
        right, symbol = self.value(others[0]), type(symbols[0])
        if symbol in (ast.Is, ast.IsNot) and (left is None or right is None):
            found = (left is right) == (symbol is ast.Is)
        else:
            found = binary(self.builder, symbol, left, right)
        if len(symbols) == 1:
            return found
        return self.branch(
            found, lambda: self._compare(right, symbols[1:], others[1:]), lambda: False
        )

    def _attribute(self, owner: Value, name: str) -> Value:
        if isinstance(owner, Region) and name in ("shape", "ndim"):
            return owner.lengths if name == "shape" else len(owner.lengths)
        owner = as_element(self.builder, owner)
        if isinstance(owner, Region):
            raise InvalidTypeError(f"{describe(owner)} has only a shape; loop over its elements")
        if isinstance(owner, Node) or is_number(owner):
            if name in AXES:
                return select(self.builder, owner, [AXES[name]], describe(owner))
            if name == "T":
                return library.METHODS["transpose"](self.builder, owner)
            if name == "shape":
                return getattr(owner, "shape", ())
            if name in library.METHODS:
                return Method(library.METHODS[name], owner)
            hint = suggestion(name, library.METHODS)
            raise InvalidTypeError(f"{describe(owner)} has no method {name}; {hint}")
        if type(owner) in (tuple, Listed) or not hasattr(owner, name):
            raise InvalidTypeError(f"{getattr(owner, '__name__', describe(owner))} has no {name}")
        return self._capture((id(owner), name), partial(getattr, owner, name), name)

    def _subscript(self, owner: Value, key: list[Value], subject: str) -> Value:
        if not isinstance(owner, Mapping):
            return select(self.builder, owner, key, subject)
        if len(key) != 1 or not isinstance(key[0], int | str) or key[0] not in owner:
            raise InvalidValueError(f"{subject} needs a constant key that it has")
        return self._capture((id(owner), key[0]), partial(owner.__getitem__, key[0]), subject)

    def _call(self, node: ast.Call) -> Value:
        name, function = ast.unparse(node.func), self.value(node.func)
        # These measure a field itself, even if it is one wide.
        if function is len and len(node.args) == 1:
            arguments: tuple[Value, ...] = (self.reference(node.args[0]),)
        else:
            arguments = self._all(node.args)
        if not all(keyword.arg for keyword in node.keywords):
            raise InvalidTypeError("a kernel cannot pass arguments with **")
        options = {str(keyword.arg): self.value(keyword.value) for keyword in node.keywords}
        if isinstance(function, Method):
            return self._apply(name, function.function, (function.owner, *arguments), options)
        if isinstance(function, types.ValueType):
            return self._apply(name, library.construct, (function, *arguments), options)
        if isinstance(getattr(function, "__self__", None), types.ValueType):
            return from_items(in_python(function, *arguments))
        if not isinstance(function, Hashable) or not callable(function):
            raise InvalidTypeError(f"{name} is not a function")
        are_numbers = all(map(is_number, leaves(arguments))) and not options
        if function in library.MATHEMATICAL and are_numbers:
            return self.constant(in_python(function, *arguments), name)
        if function in library.FUNCTIONS:
            return self._apply(name, library.FUNCTIONS[function], arguments, options)
        if function in _MAKING_CONSTANTS:
            return self._made(name, partial(function, **options), arguments)
        return self.inline(_as_helper(function, name), arguments, options)

    def _made(self, name: str, function: Callable[..., Any], arguments: tuple[Value, ...]) -> Value:
        if any(isinstance(item, Node) for item in leaves(arguments)):
            raise InvalidTypeError(f"{name} takes only constants; use wk.zeros, or wk.vec3(x)")
        made = in_python(function, *arguments)
        if isinstance(made, np.ndarray) and not 0 < made.size <= types.MOST_ITEMS:
            raise InvalidValueError(f"{name} can make 1 to {types.MOST_ITEMS} items; use wk.zeros")
        return self.constant(made, name)

    def _apply(self, name: str, function: library.Function, arguments: Any, options: Any) -> Value:
        try:
            inspect.signature(function).bind(self.builder, *arguments, **options)
        except TypeError as error:
            raise InvalidTypeError(f"cannot call {name} like this in a kernel: {error}") from None
        return function(self.builder, *arguments, **options)

    def _comprehension(
        self, item: ast.expr, loops: Sequence[ast.comprehension]
    ) -> tuple[Value, ...]:
        if not loops:
            return (self.value(item),)
        outside = dict(self.names)
        found: list[Value] = []
        for value in unpacked(self.builder, self.value(loops[0].iter)):
            self.assign(loops[0].target, value)
            tests = [truth(self.value(test)) for test in loops[0].ifs]
            if any(isinstance(test, Node) for test in tests):
                raise InvalidTypeError("the condition of a comprehension must be constant")
            found += self._comprehension(item, loops[1:]) if all(tests) else ()
        self.names = outside
        return tuple(found)

    def _text(self, part: ast.expr) -> str | tuple[Value, str]:
        if not isinstance(part, ast.FormattedValue):
            return str(self.value(part))
        form = self.value(part.format_spec).parts if part.format_spec else ()
        if not all(isinstance(piece, str) for piece in form):
            raise InvalidTypeError("the format of an f-string must be constant")
        return self.value(part.value), "".join(form)


def _as_helper(function: Any, name: str) -> FunctionType:
    """A kernel can be a helper too."""
    found = getattr(function, "_function", function)
    package = str(getattr(found, "__module__", "")).partition(".")[0]
    is_foreign = package in {"numpy", "scipy", "workbench", *sys.stdlib_module_names}
    if not isinstance(found, FunctionType) or is_foreign:
        raise InvalidTypeError(f"a kernel cannot call {name}")
    return found
