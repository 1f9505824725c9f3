"""One C function as it is written: its lines, its names, and the values that it takes in."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from workbench.ir import Node, ops, small
from workbench.kernels._c.vectors import Kind, Vectors, number, number_type
from workbench.kernels._passes.folding import is_constant, items_of
from workbench.kernels._program.rewriting import Dependence
from workbench.kernels._program.statements import Array, Check, Print


@dataclass
class Unit:
    """What the functions of one file share."""

    vectors: Vectors
    arrays: list[Array]
    """In the order of the host's fields."""
    lengths: dict[Node, tuple[Array, int]]
    sites: list[Check | Print] = field(default_factory=list)
    functions: list[str] = field(default_factory=list)
    names: dict[Node | Array, str] = field(default_factory=dict)
    _taken: Counter[str] = field(default_factory=Counter)

    def fresh(self, wish: str) -> str:
        """A new identifier. With its number, it can be no keyword, macro or function."""
        stem = re.sub(r"^[^a-z]+|[^a-z0-9_]", "", wish.lower()) or "v"
        self._taken[stem] += 1
        return f"{stem}_{self._taken[stem]}"

    def number_of(self, array: Array) -> int:
        """Its place among the host's fields."""
        if array not in self.arrays:
            self.arrays.append(array)
        return self.arrays.index(array)

    def site(self, statement: Check | Print) -> int:
        """The number by which the code refers to what a statement says."""
        self.sites.append(statement)
        return len(self.sites) - 1


@dataclass(frozen=True)
class Lanes:
    """Iterations that are running side by side. Code runs only while some lane is on."""

    width: int
    varying: Dependence
    index: Node
    first: str
    """The index in the first lane."""
    mask: str
    bits: str


class Function:
    """Writes lines, and spells each node as a C expression.

    Attributes
    ----------
    captured : list of Node
        Those that it has used and not defined, which its caller has to pass.
    known : dict
        The names of temporaries that are in scope and may be used again.
    only_summed : tuple of Array
        Those that it adds to and never reads.
    """

    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.vectors = unit.vectors
        self.lanes: Lanes | None = None
        self.captured: list[Node] = []
        self.only_summed: tuple[Array, ...] = ()
        self.known: dict[Hashable, str] = {}
        self._epilogue: list[str] = []
        self._own: set[Node] = set()
        self._depth = 1
        self._prologue: dict[str, str] = {}
        self._lines: list[str | dict[str, str]] = [self._prologue]
        self._declarations: dict[Array, dict[str, str]] = {}

    def line(self, text: str) -> None:
        """Add one."""
        self._lines.append("    " * self._depth + text)

    @contextmanager
    def braces(self, heading: str) -> Iterator[None]:
        """Put the lines that are added meanwhile in a block."""
        self.line(f"{heading} {{".lstrip())
        self._depth += 1
        outside = dict(self.known)
        yield
        self.known = outside
        self._depth -= 1
        self.line("}")

    def around(self, first: str, last: str) -> None:
        """Add a line to its start, and one to its end."""
        self._prologue[first] = first
        self._epilogue.append(f"    {last}")

    def body(self) -> list[str]:
        """Every line."""
        lines: list[str] = []
        for entry in self._lines:
            lines += (
                [entry] if isinstance(entry, str) else [f"    {text}" for text in entry.values()]
            )
        return lines + self._epilogue

    def kind(self, node: Node) -> Kind:
        """A lane for each iteration, or for each item of a matrix, or just a number."""
        if self.lanes and node in self.lanes.varying:
            return Kind(node.dtype, self.lanes.width)
        return Kind(node.dtype, 1 << (node.type.size - 1).bit_length())

    def temporary(self, type_name: str, wish: str, value: str) -> str:
        """The name of a new constant."""
        name = self.unit.fresh(wish)
        self.line(f"const {type_name} {name} = {value};")
        return name

    def name(self, node: Node) -> str:
        """Give a node the name that this function is about to declare."""
        self._own.add(node)
        self.unit.names[node] = self.unit.fresh(node.attributes.get("name", ""))
        return self.unit.names[node]

    def define(self, node: Node, value: str, *, is_constant: bool = True) -> str:
        """Declare a node, and give its name."""
        name = self.name(node)
        self.line(f"{'const ' * is_constant}{self.vectors.type(self.kind(node))} {name} = {value};")
        return name

    def value(self, node: Node, width: int | None = None) -> str:
        """`node`, in every one of `width` lanes if it is just a number."""
        kind = self.kind(node)
        if node.op is small.literal:
            return f"({self.vectors.build(kind, self.items(node))})"
        if node.op is ops.constant:
            wide = Kind(node.dtype, width or kind.width)
            return self.vectors.splat(wide, number(node.attributes["value"], node.dtype))
        if node in self.unit.lengths:
            text = self.length(*self.unit.lengths[node])
        else:
            if node not in self._own and node not in self.captured:
                self.captured.append(node)
            text = self.unit.names[node]
        return (
            self.vectors.splat(Kind(node.dtype, width), text) if width and kind.width == 1 else text
        )

    def items(self, node: Node) -> list[str]:
        """Each item of a matrix."""
        if is_constant(node):
            return [number(item, node.dtype) for item in items_of(node).ravel().tolist()]
        kind, whole = self.kind(node), self.value(node)
        return [self.vectors.item(kind, whole, item) for item in range(node.type.size)]

    def allocated(self, array: Array) -> None:
        """From here on, its description can be read."""
        self._declarations[array] = {}
        self._lines.append(self._declarations[array])

    def _described(self, array: Array, type_name: str, suffix: str, member: str) -> str:
        if array not in self.unit.names:
            self.unit.names[array] = self.unit.fresh(array.name)
        name = f"{self.unit.names[array]}_{suffix}"
        source = f"host->fields[{self.unit.number_of(array)}].{member}"
        self._declarations.get(array, self._prologue)[name] = f"{type_name} {name} = {source};"
        return name

    def length(self, array: Array, axis: int) -> str:
        """That of one axis."""
        return self._described(array, "const int64_t", f"length{axis}", f"shape[{axis}]")

    def stride(self, array: Array, axis: int) -> str:
        """That of one axis."""
        return self._described(array, "const int64_t", f"stride{axis}", f"strides[{axis}]")

    def start(self, array: Array, item: int) -> str:
        """A pointer to one item of the first element."""
        pointer = f"{number_type(array.dtype_of(item))} *const"
        return self._described(array, pointer, f"item{item}", f"starts[{item}]")
