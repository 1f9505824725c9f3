"""A kernel as nested blocks of statements.

Arithmetic is made of the nodes of `workbench.ir`, with matrices whole. Nodes are pure and never
fail, so they belong to no block: one is computed wherever it is needed. Statements do everything
else, and define the variables from which the nodes start. A variable is given its value once.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from itertools import compress
from typing import Any, NamedTuple, TypeVar

from workbench.errors import KernelError
from workbench.ir import INT64, DType, Node, Op, Type, ops

T = TypeVar("T")

INDEX = Type((), INT64)


class Line(NamedTuple):
    """Where in the person's source something comes from."""

    function: str
    number: int
    text: str
    caller: "Line | None" = None

    def __str__(self) -> str:
        here = f"  line {self.number}, in {self.function}: {self.text}"
        return f"{here}\n{self.caller}" if self.caller else here

    def error(self, message: str) -> KernelError:
        """The error to raise about this line."""
        return KernelError(f"{message}\n{self}")


def variable(kind: Type, name: str = "") -> Node:
    """A new value for a statement or a block to define."""
    return ops.variable(type=kind, name=name)


def constant(value: float, kind: Type = INDEX) -> Node:
    """One number, in any shape."""
    return ops.constant(type=kind, value=kind.dtype.type(value).item())


class Home(Enum):
    """Who provides an array's memory."""

    CALLER = "argument"
    RESULT = "result"
    KERNEL = "local"
    TAPE = "tape"
    """One thread's values from each iteration of a loop, for the way back through it."""


@dataclass(frozen=True, eq=False)
class Array:
    """Memory that holds an `element` at each index. A lone number or matrix has rank zero."""

    name: str
    element: Type
    rank: int
    home: Home = Home.CALLER
    stored: tuple[DType, ...] = ()
    """The dtype in memory of each item, where that is not the element's. Such is only read."""
    lengths: tuple[Node, ...] = field(init=False)

    def __post_init__(self) -> None:
        lengths = tuple(variable(INDEX, f"{self.name}_length{axis}") for axis in range(self.rank))
        object.__setattr__(self, "lengths", lengths)

    def dtype_of(self, item: int) -> DType:
        """How one item of each element is stored."""
        return self.stored[item] if self.stored else self.element.dtype


class Block(NamedTuple):
    """Statements, the variables that they are given, and the values that they give back."""

    parameters: tuple[Node, ...]
    statements: tuple["Statement", ...]
    yields: tuple[Node, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Statement:
    """What every statement has, so that a pass need not know each kind."""

    line: Line
    operands: tuple[Node, ...] = ()
    results: tuple[Node, ...] = ()
    blocks: tuple[Block, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Let(Statement):
    """Computes the node that is its result. Only a scheduled program has these."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Allocate(Statement):
    """Gives an array the shape in its operands, and fills it with zeros or a copy of `source`.

    A tape is left unfilled. For a result, this only says what the caller has to do.
    """

    array: Array
    source: Array | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Access(Statement):
    """A use of some `items` of one element, whose indices come first among the operands.

    The items travel as one value, or as a number each. The indices have passed a `Check`, unless
    the access is `speculative`: outside the array, that one reads any value and adds nothing.
    """

    array: Array
    items: tuple[int, ...]
    speculative: bool = False

    @property
    def indices(self) -> tuple[Node, ...]:
        return self.operands[: self.array.rank]


@dataclass(frozen=True, eq=False, kw_only=True)
class Load(Access):
    """Reads items into its results."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Store(Access):
    """Writes items, or `adds` to them."""

    adds: bool = False

    @property
    def values(self) -> tuple[Node, ...]:
        return self.operands[self.array.rank :]


@dataclass(frozen=True, eq=False, kw_only=True)
class Check(Statement):
    """Ends the kernel with an error unless its first operand is from zero up to its second."""

    subject: str
    """What is indexed, or else the whole message."""
    is_index: bool = True
    is_repeat: bool = False
    """Whether an earlier sweep has made it, so that it is no reason to keep a loop."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Print(Statement):
    """Prints text, with the operands at the places that give their type and format."""

    parts: tuple[str | tuple[Type, str], ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class Branch(Statement):
    """Runs its first block if the operand holds, or else its second. That yields the results."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Counted(Statement):
    """Runs its block for each index below the first operand."""

    lanes: bool = False
    """Whether neighbouring iterations run together, each in a lane of the vector registers."""

    @property
    def count(self) -> Node:
        return self.operands[0]

    @property
    def body(self) -> Block:
        return self.blocks[0]

    @property
    def index(self) -> Node:
        return self.body.parameters[0]


@dataclass(frozen=True, eq=False, kw_only=True)
class Loop(Counted):
    """Carries a state from the other operands, through each iteration's yields, to the results."""

    guarded: bool = False
    """Whether it ends early once the first value of the state is false."""
    backward: bool = False
    obstacle: str = ""
    """Why it is not parallel, if it could have been."""

    @property
    def initial(self) -> tuple[Node, ...]:
        return self.operands[1:]

    @property
    def state(self) -> tuple[Node, ...]:
        return self.body.parameters[1:]


@dataclass(frozen=True, eq=False, kw_only=True)
class Parallel(Counted):
    """A parallel loop. Each result is what its iterations yield, joined by one of `combiners`."""

    combiners: tuple[Op, ...]
    shared: tuple[Array, ...]
    """Those that different iterations may add to at one place."""
    cost: int
    """Roughly, the operations in one iteration. At zero, the loop stays on one thread."""


@dataclass(frozen=True, eq=False)
class Program:
    """A whole kernel. Its arguments and results are arrays, which the caller gives in order."""

    name: str
    arrays: tuple[Array, ...]
    body: Block

    def doing(self, body: Block) -> "Program":
        """With another body."""
        return self if body is self.body else replace(self, body=body)


def nested(*blocks: Block) -> Iterator[Statement]:
    """Every statement at any depth, in the order written."""
    for block in blocks:
        for statement in block.statements:
            yield statement
            yield from nested(*statement.blocks)


def written(*blocks: Block) -> set[Array]:
    """The arrays that the blocks change."""
    return {each.array for each in nested(*blocks) if isinstance(each, Store | Allocate)}


def keeping(statement: Statement, wanted: Sequence[bool]) -> Statement:
    """A branch or a loop with only some of its results, and what goes with them."""
    if all(wanted):
        return statement

    def kept(values: tuple[T, ...], first: int = 0) -> tuple[T, ...]:
        return (*values[:first], *compress(values[first:], wanted))

    changes: dict[str, Any] = {}
    blocks = [block._replace(yields=kept(block.yields)) for block in statement.blocks]
    if isinstance(statement, Loop):
        changes["operands"] = kept(statement.operands, 1)
        blocks = [blocks[0]._replace(parameters=kept(blocks[0].parameters, 1))]
    elif isinstance(statement, Parallel):
        changes["combiners"] = kept(statement.combiners)
    return replace(statement, results=kept(statement.results), blocks=tuple(blocks), **changes)
