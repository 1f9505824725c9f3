"""From a Python function and the kinds of its arguments to a program."""

import ast
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from workbench.errors import KernelError, WorkbenchError
from workbench.ir import DType, Type
from workbench.kernels._fields import FieldType
from workbench.kernels._language.arithmetic import as_node
from workbench.kernels._language.builder import Builder
from workbench.kernels._language.indexing import load, store
from workbench.kernels._language.source import Captures, Source
from workbench.kernels._language.statements import Body
from workbench.kernels._language.values import Region, Value, describe
from workbench.kernels._program.rewriting import with_arrays
from workbench.kernels._program.statements import Allocate, Array, Block, Home, Line, Program

__all__ = ["Form", "Source", "Translation", "translate"]


class Form(NamedTuple):
    """What a kernel is compiled for, of one argument. Its layout and lengths are not among it."""

    element: Type
    rank: int
    stored: tuple[DType, ...] = ()
    is_one_wide: bool = False
    same_as: str | None = None
    """An earlier parameter that is given the very same field."""


@dataclass(frozen=True)
class Translation:
    """A program, whose arrays are the parameters' and then the results'."""

    program: Program
    parameters: dict[str, Array]
    results: tuple[Array, ...]
    returns_tuple: bool
    line: Line
    return_line: Line
    jumps: Sequence[tuple[str, Line]]
    captures: Captures


def _exported(builder: Builder, values: Iterable[Value]) -> Iterable[tuple[Array, Array]]:
    """For each value that is returned, the array that holds it, and that as the caller's."""
    for value in values:
        if not isinstance(value, Region):
            node = as_node(builder, value)
            array = Array("result", node.type, 0, Home.KERNEL)
            builder.add(Allocate, array=array)
            store(builder, Region(array, ()), (), node, adds=False)
        elif value.array.home is not Home.KERNEL or value.indices:
            raise builder.line.error(
                f"only a whole field from wk.zeros can be returned, not {describe(value)}"
            )
        else:
            array = value.array
        yield array, replace(array, home=Home.RESULT)


def _require_declared(result: Value, declared: Any, line: Line) -> None:
    if isinstance(declared, FieldType):
        fits = isinstance(result, Region) and result.array.element == declared.element._type
        if not fits or declared.rank not in (None, result.array.rank):
            raise line.error(f"the result should be {declared}, which {describe(result)} is not")
    elif declared is not None and result is None:
        raise line.error(f"the result should be {declared}, but nothing is returned")


def translate(
    source: Source, forms: Mapping[str, Form], real: DType, *, check_bounds: bool
) -> Translation:
    """The function as a program. Floats that nothing else gives a dtype have `real`."""
    line = source.line(source.tree)
    builder = Builder(line, real, check_bounds=check_bounds)
    arrays: dict[str, Array] = {}
    names: dict[str, Value] = {}
    with builder.block() as statements:
        for name, form in forms.items():
            own = Array(name, form.element, form.rank, stored=form.stored)
            array = arrays[name] = arrays[form.same_as] if form.same_as else own
            region = Region(array, array.lengths, is_one_wide=form.is_one_wide)
            names[name] = region if array.rank else load(builder, region)
        result = Body(builder, source, names).run()
        returns = [node for node in ast.walk(source.tree) if isinstance(node, ast.Return)]
        last = builder.line = source.line(
            max(returns, key=lambda node: node.lineno, default=source.tree)
        )
        _require_declared(result, source.annotation("return"), builder.line)
        returned = () if result is None else result if isinstance(result, tuple) else (result,)
        try:
            pairs = list(_exported(builder, returned))
        except WorkbenchError as error:
            raise (
                error if isinstance(error, KernelError) else builder.line.error(str(error))
            ) from None
    results = dict(pairs)
    body = with_arrays(Block((), tuple(statements)), results)
    program = Program(source.name, (*dict.fromkeys(arrays.values()), *results.values()), body)
    ordered = tuple(results[array] for array, _ in pairs)
    return Translation(
        program,
        arrays,
        ordered,
        isinstance(result, tuple),
        line,
        last,
        builder.jumps,
        builder.captures,
    )
