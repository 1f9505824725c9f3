"""A tensor's place in the graph: how it is computed, recorded, and changed in place."""

from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple, Self
from weakref import WeakValueDictionary

from workbench.errors import GradientError, InvalidTypeError
from workbench.ir import Node, composites, indexing, is_computed, ops
from workbench.tensors import _tape as tape
from workbench.tensors._modes import Trace, backlog, catch_up, recording, tracing
from workbench.tensors._storage import Storage

Build = Callable[..., Node]


class _Source(NamedTuple):
    """The tensor that a view shows, and how."""

    tensor: "Tracked"
    build: Build


def _variable(storage: Storage) -> Node:
    node = ops.variable(type=storage.type)
    node.value = storage
    return node


def _is_view(node: Node, source: Node) -> bool:
    """Whether `node` shows the memory of `source`, or might once it is computed."""
    if is_computed(node) and is_computed(source):
        return node.value.memory is source.value.memory
    while node is not source and node.op.view:
        node = node.inputs[0]
    return node is source


class Tracked:
    """The part of `Tensor` that knows about the graph."""

    _leaves: ClassVar["WeakValueDictionary[Node, Any]"] = WeakValueDictionary()
    """The tensors that have asked for a gradient, by their nodes. A frozen one stays."""

    _requires_grad = False
    _source: _Source | None = None
    _views: "WeakValueDictionary[int, Tracked] | None" = None
    _alias: Node | None = None
    """What operations record instead of `_node`, once the value has been changed in place."""

    def __init_subclass__(cls) -> None:
        """Name the methods that were made by a function, for `help` and for Python's errors."""
        for name, member in vars(cls).items():
            if getattr(member, "__name__", None) == "method":
                member.__name__, member.__qualname__ = name, f"Tensor.{name}"

    def __init__(self, source: Storage | Node, *, requires_grad: bool = False) -> None:
        if not isinstance(source, Storage | Node):
            raise InvalidTypeError("make a tensor with wb.tensor(data), in lower case")
        self._node = _variable(source) if isinstance(source, Storage) else source
        if requires_grad:
            self._requires_grad = True
            if self._node.op is ops.variable:
                self._leaves[self._node] = self

    @property
    def _storage(self) -> Storage:
        """The value. A plan would never ask again, so a trace cannot have it."""
        if trace := tracing.get():
            trace.refuse("reads a tensor's values in Python")
        catch_up()
        tape.evaluate([self._node])
        storage: Storage = self._node.value
        return storage

    def _share(self) -> Storage:
        """The value, for another library to read and perhaps to change."""
        storage = self._storage
        node = self._alias or self._node
        is_recorded = (node.seal or node.inputs) and not storage.memory.is_shared
        storage.memory.is_shared = True
        if is_recorded and tape.is_intact(node):
            tape.seal(node)
        return storage

    def _recorded(self) -> Node:
        """The node for an operation to record, sealed as the value is now."""
        node = self._alias or self._node
        if is_computed(node):
            if not tape.is_intact(node):
                node = self._alias = ops.alias(self._node)
                node.value = self._node.value
            tape.seal(node)
        return node

    def _settle(self, storage: Storage) -> None:
        """Take the value that was put off."""
        if self._requires_grad:
            self._node.value = storage
            tape.seal(self._node)
        else:
            self._node = _variable(storage)

    @classmethod
    def _compute(cls, build: Build, *operands: "Tracked") -> Self:
        """Extend the graph by `build`, and compute the result unless that is traced or put off."""
        trace, waiting = tracing.get(), backlog.get()
        is_recorded = recording.get() and any(operand._requires_grad for operand in operands)
        if trace:
            nodes = [trace.writes.get(operand._node, operand._node) for operand in operands]
        else:
            nodes = [operand._recorded() if is_recorded else operand._node for operand in operands]
        node = build(*nodes)
        if node.op is ops.variable:
            node = ops.alias(node)
        if not (trace or waiting):
            tape.evaluate([node])
        if is_recorded and node.type.is_float:
            result = cls(node, requires_grad=True)
        else:
            result = cls(ops.detach(node) if trace or waiting else node.value)
        if waiting and not trace:
            waiting.tensors[id(result)] = result
        # Outside a trace, a view that is cut off from a graph must not keep that graph alive.
        is_tied = len(operands) == 1 and (
            trace or result._requires_grad == operands[0]._requires_grad
        )
        if is_tied and _is_view(node, nodes[0]):
            result._show(operands[0], build)
        return result

    def _show(self, source: "Tracked", build: Build) -> None:
        self._source = _Source(source, build)
        if source._views is None:
            source._views = WeakValueDictionary()
        source._views[id(self)] = self

    def _overwrite(self, build: Build, *operands: "Tracked") -> None:
        """Change the items in place to `build(self, *operands)`, which has this tensor's type."""
        everyone = (self, *operands)
        is_recorded = recording.get() and self._node.type.is_float
        is_recorded = is_recorded and any(tensor._requires_grad for tensor in everyone)
        if trace := tracing.get():
            self._overwrite_traced(trace, self._compute(build, *everyone))
        elif is_recorded:
            self._overwrite_recorded(build, *operands)
        else:
            out = self._storage
            tape.write(build(*(tensor._node for tensor in everyone)), out)

    def _overwrite_traced(self, trace: Trace, new: "Tracked") -> None:
        if self._source or self._views:
            trace.refuse("changes a tensor in place that shares its memory with a view")
        if not is_computed(self._node):
            if self._requires_grad and not recording.get():
                trace.refuse("changes a recorded tensor in place under no_grad")
            self._node, self._requires_grad = new._node, new._requires_grad
        elif self._requires_grad or new._requires_grad:
            trace.refuse("changes a parameter, or records a change to a tensor that outlives it")
        else:
            tape.require_writable(self._node.value)
            trace.writes[self._node] = composites.copy(new._node)

    def _overwrite_recorded(self, build: Build, *operands: "Tracked") -> None:
        """The graph gains the whole new value of the tensor that owns the memory."""
        memory = self._storage.memory
        chain: list[Tracked] = [self]
        while (source := chain[-1]._source) and source.tensor._storage.memory is memory:
            chain.append(source.tensor)
        owner = chain[-1]
        if owner._requires_grad and owner._node.op is ops.variable:
            raise GradientError(
                "a tensor made with requires_grad=True can be changed in place only inside "
                "wb.no_grad()"
            )
        for tensor in chain:
            tape.require_writable(tensor._storage)

        def earlier(tensor: Tracked) -> Node:
            """Derivatives may need the values that are about to be overwritten."""
            node = tensor._recorded()
            tape.evaluate([node])
            return composites.copy(node) if node.value.may_overlap(owner._storage) else node

        node = build(*map(earlier, (self, *operands)))
        for view in chain[:-1]:
            assert view._source
            whole = earlier(view._source.tensor)
            node = indexing.put(whole, view._source.build(indexing.count_up(whole.shape)), node)
        tape.evaluate([node])
        tape.write(node, owner._storage)
        owner._rebind(node)

    def _fresh(self) -> Node:
        """The node, with its value."""
        self._storage  # noqa: B018
        return self._node

    def _rebind(self, node: Node) -> None:
        """Say that this tensor's memory now holds `node`, and tell its views."""
        storage = self._node.value
        self._node, self._alias, self._requires_grad = ops.alias(node), None, True
        self._node.value = storage
        tape.seal(self._node)
        for view in list((self._views or {}).values()):
            if view._source and view._storage.memory is storage.memory:
                view._rebind(view._source.build(self._node))

    def _assign(self, values: "Tracked") -> None:
        """Overwrite the items unrecorded, so that plans which use them see the change."""
        tape.write(indexing.fit_to(values._fresh(), self._node.type), self._storage)
