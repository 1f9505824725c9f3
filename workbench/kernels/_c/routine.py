"""Compiled code that is loaded, and its launches."""

import ctypes
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from workbench import _native as native
from workbench._native import Handle, ffi, lib
from workbench.ir import Type
from workbench.kernels._backend import Placement, Slot
from workbench.kernels._c.cache import load_library
from workbench.kernels._c.emitter import ENTRY, Code
from workbench.kernels._c.toolchain import find_toolchain
from workbench.kernels._program.statements import Array, Check, Print
from workbench.tensors._storage import DTYPE_CODES


def _formatted(kind: Type, form: str, items: list[Any]) -> str:
    values = np.array(items, kind.dtype).reshape(kind.shape)
    if not kind.shape:
        return format(values[()], form) if form else str(values[()])
    spell = {"all": lambda item: format(item, form) if form else str(item)}
    return np.array2string(values, separator=", ", formatter=spell)  # type: ignore[arg-type]


class _Listener:
    """Prints for the code, through `sys.stdout`, which is how text reaches a notebook."""

    def __init__(self, sites: Sequence[Check | Print]) -> None:
        self._sites = sites

    def __call__(self, site: int, words: Handle) -> None:
        statement, text, taken = self._sites[site], [], 0
        assert isinstance(statement, Print)
        for part in statement.parts:
            if isinstance(part, str):
                text.append(part)
                continue
            kind, form = part
            member = "real" if kind.is_float else "whole"
            text.append(
                _formatted(
                    kind, form, [getattr(words[taken + at], member) for at in range(kind.size)]
                )
            )
            taken += kind.size
        print(end="".join(text), file=sys.stdout)


def _described(array: Array, place: Placement | Slot | None, starts: Handle) -> list[Any]:
    """The members of a `wb_field`, in order."""
    element = array.element
    shape = place.shape if place else ()
    strides = place.strides if isinstance(place, Placement) else ()
    item_size = array.dtype_of(0).itemsize
    return [array.rank, element.size, item_size, element.is_float, shape, strides, starts]


class Launch:
    """A routine with a place for each of its arrays. It keeps alive all that C points to."""

    def __init__(self, routine: "Routine", places: Mapping[Array, Placement | Slot]) -> None:
        self._kept: list[Any] = [routine, places]
        fields, bindings = [], []
        for number, array in enumerate(routine.arrays):
            place, starts = places.get(array), ffi.NULL
            if isinstance(place, Placement):
                self._kept.append(ffi.new("uintptr_t[]", place.starts))
                starts = ffi.cast("void **", self._kept[-1])
            elif place:
                bindings.append((number, place.input, place.offset))
            fields.append(_described(array, place, starts))
        self._kept += [ffi.new("wb_field[]", fields), ffi.new("wb_binding[]", bindings)]
        members = [routine.handle, self._kept[-2], len(fields), self._kept[-1], len(bindings)]
        self._handle = ffi.new("wb_launch *", members)

    @property
    def address(self) -> int:
        """For a "compiled" instruction."""
        return int(ffi.cast("uintptr_t", self._handle))

    def run(self) -> None:
        """Run it now. It must have no slots."""
        native.call(lib.wb_launch_run, self._handle)


class Routine:
    """One compiled file."""

    def __init__(self, code: Code) -> None:
        library, self.was_cached = load_library(code.support + code.main, find_toolchain())
        self.arrays = code.arrays
        self._texts: list[Handle] = []
        sites = [
            (site.is_index, self._text(site.subject), self._text(str(site.line)))
            if isinstance(site, Check)
            else ()
            for site in code.sites
        ]
        codes = [lib.wb_function_find(name.encode(), DTYPE_CODES[d]) for name, d in code.functions]
        self._kept = (
            ffi.new("wb_site[]", sites),
            ffi.new("int64_t[]", codes),
            ffi.new_handle(_Listener(code.sites)),
        )
        entry = ffi.cast("void *", ctypes.cast(library[ENTRY], ctypes.c_void_p).value)
        members = [entry, *self._kept[:2], len(codes), lib.wb_python_print, self._kept[2]]
        self.handle = ffi.new("wb_routine *", members)

    def _text(self, text: str) -> Handle:
        self._texts.append(ffi.new("char[]", text.encode(errors="replace")))
        return self._texts[-1]

    def launch(self, places: Mapping[Array, Placement | Slot]) -> Launch:
        """Ready to run on these."""
        return Launch(self, places)
