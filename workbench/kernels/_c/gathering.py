"""C for reading and writing fields from several iterations at once. No lane that is off does."""

from contextlib import nullcontext
from typing import NamedTuple

from workbench.ir import INT32, INT64, DType, Node, ops
from workbench.kernels._c import memory
from workbench.kernels._c.function import Function, Lanes
from workbench.kernels._c.vectors import Kind, Vectors, number, number_type
from workbench.kernels._passes.dependence import linear_terms
from workbench.kernels._program.statements import Access, Check, Load, Store

# A shifted 32-bit index that wraps round lands above the highest that passes a check.
_LARGEST_SHIFT = 1024
_HIGHEST_NARROW = 2**31 - 2 - _LARGEST_SHIFT


class _Run(NamedTuple):
    """An index that goes up by `step` from each lane to the next."""

    first: str
    step: int


def _as_run(code: Function, lanes: Lanes, index: Node) -> _Run | None:
    if index not in lanes.varying:
        return _Run(code.value(index), 0)
    terms = linear_terms(index)
    is_run = all(node in (None, lanes.index) or node not in lanes.varying for node in terms)
    if not is_run or lanes.index not in terms or max(map(abs, terms.values())) >= 2**31:
        return None
    names = {None: "1", lanes.index: lanes.first}
    parts = [
        f"{number(factor, INT64)} * " * (factor != 1) + (names.get(node) or code.value(node))  # type: ignore[arg-type]
        for node, factor in terms.items()
    ]
    return _Run(
        parts[0] if parts == [lanes.first] else f"({' + '.join(parts)})", terms[lanes.index]
    )


def lane_of(kind: Kind, vector: str, lane: str) -> str:
    """One lane of a variable, chosen at run time."""
    return vector if kind.width == 1 else f"((const {number_type(kind.dtype)} *)&{vector})[{lane}]"


def _outside(code: Function, lanes: Lanes, index: Node, length: str) -> str:
    """A bit for each lane whose index is outside."""
    vectors, kind = code.vectors, Kind(index.dtype, lanes.width)
    if index not in lanes.varying:
        return f"({memory.is_inside(code.value(index), length)} ? 0 : -1)"

    def body() -> str:
        narrow = f"length > {_HIGHEST_NARROW} ? {_HIGHEST_NARROW} : "
        last = narrow * (kind.dtype == INT32) + "length - 1"
        room = vectors.apply(ops.subtract, kind, [vectors.splat(kind, last), "a"])
        signs = vectors.apply(ops.bitwise_or, kind, ["a", f"({room})"])
        is_outside = vectors.apply(ops.less, kind, [signs, vectors.splat(kind, "0")])
        return f"return {vectors.bits(kind.width, is_outside)};"

    name = vectors.define(f"outside_{kind}", "int", f"{vectors.type(kind)} a, int64_t length", body)
    each = f"{name}({code.value(index)}, {length})"
    if run := _as_run(code, lanes, index):
        ends = (run.first, f"({run.first} + {run.step * (lanes.width - 1)})")
        return f"({' && '.join(memory.is_inside(end, length) for end in ends)} ? 0 : {each})"
    return each


def write_check(code: Function, lanes: Lanes, check: Check) -> None:
    """It reports the first lane that fails."""
    index, limit = check.operands[0], code.value(check.operands[1])
    failed = f"{lanes.bits} & {_outside(code, lanes, index, limit)}"
    item = number_type(index.dtype)
    code.line(
        f"CHECK_LANES({code.unit.site(check)}, {failed}, {item}, {code.value(index)}, {limit});"
    )


def _read_run(vectors: Vectors, stored: DType, kind: Kind) -> str:
    name, every = vectors.type(kind), (1 << kind.width) - 1
    parameters = f"const {number_type(stored)} *at, int64_t step, int on"
    suffix = f"{kind}_from_{stored.name}"
    some = vectors.define(
        f"read_some_{suffix}",
        name,
        parameters,
        lambda: (
            f"{name} a = {{0}};\n"
            f"    EACH_LANE(on) (({number_type(kind.dtype)} *)&a)[lane] = at[lane * step];\n"
            "    return a;"
        ),
        is_cold=True,
    )
    apart = vectors.build(kind, [f"at[{lane} * step]" for lane in range(kind.width)])
    together = f"step == 1 ? *(const {name} *)at : " * (stored == kind.dtype)
    body = (
        f"if (UNLIKELY(on != {every})) return {some}(at, step, on);\n    return {together}{apart};"
    )
    return vectors.define(f"read_{suffix}", name, parameters, lambda: body)


def _gather(vectors: Vectors, stored: DType, kind: Kind) -> str:
    items = vectors.build(kind, [f"start[at[{lane}]]" for lane in range(kind.width)])
    parameters = f"const {number_type(stored)} *start, const int64_t *at"
    name = f"gather_{kind}_from_{stored.name}"
    return vectors.define(name, vectors.type(kind), parameters, lambda: f"return {items};")


def _write_run(vectors: Vectors, kind: Kind, *, adds: bool) -> str:
    name, every, verb = vectors.type(kind), (1 << kind.width) - 1, "add_to" if adds else "write"
    parameters = f"{number_type(kind.dtype)} *at, int64_t step, int on, {name} a"
    sign = "+=" if adds else "="
    some = vectors.define(
        f"{verb}_some_{kind}",
        "void",
        parameters,
        lambda: f"EACH_LANE(on) at[lane * step] {sign} {lane_of(kind, 'a', 'lane')};",
        is_cold=True,
    )
    whole = vectors.apply(ops.add, kind, [f"(*({name} *)at)", "a"]) if adds else "a"
    apart = ", ".join(
        f"at[{n} * step] {sign} {vectors.item(kind, 'a', n)}" for n in range(kind.width)
    )
    body = (
        f"if (UNLIKELY(on != {every})) {some}(at, step, on, a);\n"
        f"    else if (step == 1) *({name} *)at = {whole};\n    else {apart};"
    )
    return vectors.define(f"{verb}_{kind}", "void", parameters, lambda: body)


def _lanes_inside(code: Function, lanes: Lanes, access: Access) -> str:
    if not access.speculative:
        return lanes.bits
    lengths = (code.length(access.array, axis) for axis in range(access.array.rank))
    outside = (_outside(code, lanes, *pair) for pair in zip(access.indices, lengths, strict=True))
    return code.temporary("int", "inside", " & ~".join([lanes.bits, *outside]))


def _run_through(code: Function, lanes: Lanes, access: Access) -> tuple[str, str] | None:
    """The offset of the first lane and the step to the next, if the lanes are evenly spaced."""
    runs = [run for index in access.indices if (run := _as_run(code, lanes, index))]
    if len(runs) < len(access.indices):
        return None
    firsts, steps = [run.first for run in runs], [str(run.step) for run in runs]
    return memory.offset(code, access.array, firsts), memory.offset(code, access.array, steps)


def _split(index: Node) -> tuple[Node, int]:
    """An index as another and a small constant."""
    if index.op in (ops.add, ops.subtract) and index.inputs[1].op is ops.constant:
        shift = index.inputs[1].attributes["value"]
        if abs(shift) <= _LARGEST_SHIFT:
            return index.inputs[0], shift if index.op is ops.add else -shift
    return index, 0


def _scattered(code: Function, lanes: Lanes, access: Access, on: str) -> tuple[str, str]:
    """An array of each lane's offset, which a stencil's points share, and what to add to them all.

    A lane that is off has the offset of one that is on.
    """
    array, (bases, shifts) = access.array, zip(*map(_split, access.indices), strict=True)
    key = (array, bases, on)
    if key not in code.known:
        at = code.known[key] = code.unit.fresh("at")
        indices = [lane_of(code.kind(base), code.value(base), "lane") for base in bases]
        code.line(
            f"FIND_OFFSETS({at}, {lanes.width}, {on}, {memory.offset(code, array, indices)});"
        )
    return code.known[key], memory.offset(code, array, [number(shift, INT64) for shift in shifts])


def write_load(code: Function, lanes: Lanes, load: Load) -> None:
    """What a lane that is off gets means nothing."""
    vectors, array, on = code.vectors, load.array, _lanes_inside(code, lanes, load)
    kind = Kind(array.element.dtype, lanes.width)
    starts = [code.start(array, item) for item in load.items]
    if run := _run_through(code, lanes, load):
        readers = [_read_run(vectors, array.dtype_of(item), kind) for item in load.items]
        values = [
            f"{read}({s} + {run[0]}, {run[1]}, {on})"
            for read, s in zip(readers, starts, strict=True)
        ]
    else:
        at, shift = _scattered(code, lanes, load, on)
        readers = [_gather(vectors, array.dtype_of(item), kind) for item in load.items]
        values = [f"{read}({s} + {shift}, {at})" for read, s in zip(readers, starts, strict=True)]
    memory.receive(
        code, load, values, code.braces(f"if ({on})") if load.speculative else nullcontext()
    )


def _add_all_lanes(code: Function, lanes: Lanes, store: Store) -> None:
    """Every lane adds to one place.

    Summing the lanes is a long chain, for which the processor would wait. So where nothing reads
    the array, that is put off until the store next runs, or the function ends.
    """
    vectors, kind = code.vectors, Kind(store.array.element.dtype, lanes.width)
    zeros, item = vectors.splat(kind, "0"), number_type(kind.dtype)
    shares = [
        vectors.select(kind, lanes.mask, code.value(v, kind.width), zeros) for v in store.values
    ]
    if store.speculative or store.array not in code.only_summed:
        memory.write_store(code, store, [vectors.total(kind, share) for share in shares])
        return
    narrow = kind.half if vectors.is_split(kind) else kind
    for place, share in zip(memory.places(code, store), shares, strict=True):
        name = code.unit.fresh("pending")
        settle = f"*{name}_at += {vectors.total(narrow, name)};"
        code.around(
            f"{vectors.type(narrow)} {name} = {{0}}; {item} *{name}_at = &({item}){{0}};", settle
        )
        if narrow != kind:
            whole = code.temporary(vectors.type(kind), "share", share)
            share = vectors.apply(ops.add, narrow, vectors.halves(kind, whole))
        code.line(f"{settle} {name} = {share}; {name}_at = &{place};")


def write_store(code: Function, lanes: Lanes, store: Store) -> None:
    """Lanes that add to one place do so in order."""
    if not any(index in lanes.varying for index in store.indices):
        _add_all_lanes(code, lanes, store)
        return
    array, on = store.array, _lanes_inside(code, lanes, store)
    pairs = [
        (code.start(array, item), v) for item, v in zip(store.items, store.values, strict=True)
    ]
    if run := _run_through(code, lanes, store):
        write = _write_run(code.vectors, Kind(array.element.dtype, lanes.width), adds=store.adds)
        for start, value in pairs:
            code.line(
                f"{write}({start} + {run[0]}, {run[1]}, {on}, {code.value(value, lanes.width)});"
            )
        return
    at, shift = _scattered(code, lanes, store, on)
    with code.braces(f"EACH_LANE({on})"):
        code.line(f"const int64_t at = {at}[lane] + {shift};")
        for start, value in pairs:
            item = lane_of(code.kind(value), code.value(value), "lane")
            code.line(f"{start}[at] {'+' * store.adds}= {item};")
