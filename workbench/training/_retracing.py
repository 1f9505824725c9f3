"""Keeping a plan true to a model whose Python can change, or finding out that none can be."""

import random
import sys
import sysconfig
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import cache
from types import SimpleNamespace
from typing import Any

import numpy as np

from workbench._wording import quote
from workbench.nn import Module
from workbench.nn._module import reachable
from workbench.tensors import Capture, Plan, Tensor, UntraceableError

# A larger array is taken to be data, which a forward pass only reads.
_WATCHED_ARRAY_BYTES = 1 << 16


def _is_same(a: Any, b: Any) -> bool:
    return a is b or (type(a) is type(b) and isinstance(a, int | float | str) and a == b)


@cache
def _is_library(module: str) -> bool:
    if module.partition(".")[0] in {"workbench", *sys.stdlib_module_names}:
        return True
    file = getattr(sys.modules.get(module), "__file__", None) or ""
    return file.startswith((sysconfig.get_path("purelib"), sysconfig.get_path("platlib")))


def _is_helper(value: Any) -> bool:
    """Whether it is an object of the person's own. A library's, such as a logger, is left alone."""
    if isinstance(value, Module) or not isinstance(getattr(value, "__dict__", None), dict):
        return False
    return isinstance(value, SimpleNamespace) or not _is_library(type(value).__module__)


def _held_by(model: Module) -> Iterator[tuple[str, Any]]:
    """All that is reachable, and the attributes of the helper objects among it."""
    roots: list[tuple[Any, str]] = [(model, "")]
    entered: set[int] = set()
    while roots:
        for path, value in reachable(*roots.pop()):
            yield path, value
            if _is_helper(value) and id(value) not in entered:
                entered.add(id(value))
                roots.append((vars(value), path))


class Attributes:
    """What a model's modules, helpers, collections and small arrays hold at one moment."""

    def __init__(self, model: Module) -> None:
        self._kept: list[tuple[str, Any, Any]] = []
        self._flags: list[tuple[Tensor, bool]] = []
        for path, value in _held_by(model):
            holder = vars(value) if isinstance(value, Module) else value
            is_array = isinstance(holder, np.ndarray) and holder.nbytes <= _WATCHED_ARRAY_BYTES
            if is_array or isinstance(holder, dict | list | deque | set):
                self._kept.append((path, holder, holder.copy()))
            elif isinstance(value, Tensor):
                self._flags.append((value, value.requires_grad))

    def _changes(self) -> list[tuple[str, Any, Any]]:
        changes: list[tuple[str, Any, Any]] = []
        for path, holder, copy in self._kept:
            if isinstance(holder, dict):
                keys = holder.keys() ^ copy.keys() or [
                    key for key in holder if not _is_same(holder[key], copy[key])
                ]
                changes += [(f"{path}.{key}".lstrip("."), holder, copy) for key in keys]
            elif isinstance(holder, set):
                changes += [(path, holder, copy)] * (holder != copy)
            elif isinstance(holder, list | deque):
                if len(holder) != len(copy) or not all(map(_is_same, holder, copy)):
                    changes.append((path, holder, copy))
            elif holder.tobytes() != copy.tobytes():
                changes.append((path, holder, copy))
        return changes

    @property
    def have_changed(self) -> bool:
        """Whether anything differs now, the freezing of a parameter included."""
        return any(t.requires_grad != flag for t, flag in self._flags) or bool(self._changes())

    def restore(self) -> list[str]:
        """Put everything back, and name what had changed."""
        changes = self._changes()
        for _, holder, copy in changes:
            if isinstance(holder, dict):
                holder.update(copy)
                for key in holder.keys() - copy.keys():
                    del holder[key]
            elif isinstance(holder, deque | set):
                holder.clear()
                (holder.update if isinstance(holder, set) else holder.extend)(copy)
            else:
                holder[:] = copy
        return sorted(path for path, _, _ in changes)


@contextmanager
def left_untouched(model: Module) -> Iterator[None]:
    """A block after which the model's attributes, parameters and buffers are as they were."""
    attributes, state = Attributes(model), model.state_dict()
    try:
        yield
    finally:
        attributes.restore()
        for name, value in model._state().items():
            if value._storage.writable:
                value._assign(state[name])


def is_built_in(model: Module) -> bool:
    """Whether it runs no code but ours, which depends on nothing but its attributes."""
    return all(
        type(module).__module__.startswith("workbench.") and "forward" not in vars(module)
        for module in model.modules()
    )


def _foreign_randomness(model: Module) -> list[Any]:
    """The state of the other libraries' generators that a model is likely to use."""
    states: list[Any] = [hash(random.getstate())]
    for value in (np.random.mtrand.get_bit_generator(), *(value for _, value in _held_by(model))):
        source = getattr(value, "_bit_generator", value)
        if isinstance(source, random.Random):
            states.append(hash(source.getstate()))
        elif isinstance(source, np.random.BitGenerator):
            states.append(deepcopy(source).random_raw(2).tolist())
    return states


class Retracer:
    """A plan that is checked against the model before each use, and made again if need be.

    Parameters
    ----------
    probe
        Captures what the model computes. That costs little next to `build`.
    build
        Makes the plan, given what the probe found.
    is_ours
        Whether the probe runs no code of the person's, apart from any that is in the model.
    """

    def __init__(
        self,
        model: Module,
        probe: Callable[[], Capture],
        build: Callable[[Capture], Plan],
        *,
        is_ours: bool = True,
    ) -> None:
        self._model = model
        self._probe = probe
        self._build = build
        self._is_ours = is_ours
        self._known: tuple[Attributes, Capture, Plan] | None = None

    def _without_effects(self, work: Callable[[], Any]) -> Any:
        """A trace is no real step, and what it stores in the model has no values."""
        before = Attributes(self._model)
        try:
            result = work()
        finally:
            changed = before.restore()
        if changed:
            raise UntraceableError(f"changes its attribute {quote(changed[0])} as it runs")
        return result

    def _require_steady(self, first: Capture) -> None:
        """Another thread may use a global generator, but hardly during both of two probes."""
        for _ in range(2):
            before = _foreign_randomness(self._model)
            if not first.matches(self._without_effects(self._probe)):
                raise UntraceableError("computes something else each time that it is called")
            if _foreign_randomness(self._model) == before:
                return
        raise UntraceableError("draws random numbers from Python or NumPy, not from wb.Generator")

    def plan(self) -> Plan:
        """The plan for the model as it is now.

        Raises
        ------
        UntraceableError
            If no plan can stand in for it.
        """
        is_ours = self._is_ours and is_built_in(self._model)
        is_as_known = self._known is not None and not self._known[0].have_changed
        if self._known and is_as_known and is_ours:
            return self._known[2]
        found = self._without_effects(self._probe)
        if self._known and is_as_known and self._known[1].matches(found):
            return self._known[2]
        if not is_ours:
            self._require_steady(found)
        plan: Plan = self._without_effects(lambda: self._build(found))
        self._known = Attributes(self._model), found, plan
        return plan
