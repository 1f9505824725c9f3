"""C for reading and writing fields and tapes, one iteration at a time."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from typing import Any

from workbench.ir import Node
from workbench.kernels._c.function import Function
from workbench.kernels._c.vectors import Kind
from workbench.kernels._program.statements import Access, Allocate, Array, Check, Home, Load, Store


def is_inside(index: str, length: str) -> str:
    """A condition."""
    return f"(uint64_t){index} < (uint64_t){length}"


def offset(code: Function, array: Array, indices: Sequence[str]) -> str:
    """From an array's starts to an element."""
    terms = [
        f"{index} * {code.stride(array, axis)}"
        for axis, index in enumerate(indices)
        if index != "0"
    ]
    return " + ".join(terms) or "0"


def _guard(code: Function, access: Access) -> Any:
    if not access.speculative:
        return nullcontext()
    tests = [
        is_inside(code.value(i), code.length(access.array, a)) for a, i in enumerate(access.indices)
    ]
    return code.braces(f"if ({' && '.join(tests)})")


def places(code: Function, access: Access) -> Iterator[str]:
    """Each item of an access."""
    at = offset(code, access.array, [code.value(index) for index in access.indices])
    return (f"{code.start(access.array, item)}[{at}]" for item in access.items)


def receive(code: Function, load: Load, values: Sequence[str], guard: Any) -> None:
    """Give a load's results their values. Under a guard, they start as zeros."""
    if not load.speculative:
        for result, value in zip(load.results, values, strict=True):
            code.define(result, value)
        return
    names = [code.define(result, "{0}", is_constant=False) for result in load.results]
    with guard:
        for name, value in zip(names, values, strict=True):
            code.line(f"{name} = {value};")


def write_load(code: Function, load: Load) -> None:
    """C converts what is stored in another dtype."""
    each = places(code, load)
    values = [
        code.vectors.build(code.kind(result), [next(each) for _ in range(result.type.size)])
        for result in load.results
    ]
    receive(code, load, values, _guard(code, load))


def write_store(code: Function, store: Store, values: Sequence[str] | None = None) -> None:
    """With `values`, those take the place of the store's own."""
    items = values or [item for value in store.values for item in code.items(value)]
    with _guard(code, store):
        for place, item in zip(places(code, store), items, strict=True):
            code.line(f"{place} {'+' * store.adds}= {item};")


def write_check(code: Function, check: Check) -> None:
    """For an index that is the same in every lane."""
    value, limit = map(code.value, check.operands)
    code.line(f"CHECK({code.unit.site(check)}, {value}, {limit});")


def write_allocation(code: Function, allocation: Allocate) -> None:
    """For a field. The caller has made a result."""
    array, unit = allocation.array, code.unit
    if array.home is Home.RESULT:
        return
    shape = ", ".join(map(code.value, allocation.operands)) or "0"
    source = f"&host->fields[{unit.number_of(allocation.source)}]" if allocation.source else "0"
    code.line(
        f"TRY(host->allocate(host, {unit.number_of(array)}, (int64_t[]){{{shape}}}, {source}));"
    )
    code.allocated(array)


def _tape_kind(code: Function, tape: Array) -> Kind:
    return Kind(tape.element.dtype, code.lanes.width if code.lanes else 1)


def write_tape(code: Function, tape: Array, count: str) -> None:
    """A tape has a row of items for each iteration, and an item has all the lanes."""
    name = code.unit.names[tape] = code.unit.fresh(f"{tape.name}_tape")
    item = code.vectors.type(_tape_kind(code, tape))
    memory = f"host->reserve(host, {code.unit.number_of(tape)}, {count}, sizeof *{name})"
    code.line(f"{item} (*const {name})[{tape.element.size}] = {memory};")
    code.line(f"TRY({name});")


def write_tape_access(code: Function, access: Access) -> None:
    """Its index is a loop's own, which is the same in every lane."""
    row = f"{code.unit.names[access.array]}[{code.value(access.indices[0])}]"
    cells = (f"{row}[{item}]" for item in access.items)

    def parts(node: Node) -> list[str]:
        return [code.value(node, code.lanes.width)] if code.lanes else code.items(node)

    if isinstance(access, Store):
        for item in (part for value in access.values for part in parts(value)):
            code.line(f"{next(cells)} = {item};")
    for result in access.results:
        items = [next(cells) for _ in range(result.type.size)]
        code.define(
            result, items[0] if code.lanes else code.vectors.build(code.kind(result), items)
        )
