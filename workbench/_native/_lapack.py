"""Lending SciPy's LAPACK to the C core, so that there is no system library to install."""

import ctypes
import functools

from workbench._native._calls import ffi, lib


def _address(capsule: object) -> int:
    """The function that a Cython module exports in `capsule`."""
    signature = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)
    name = signature(("PyCapsule_GetName", ctypes.pythonapi))(capsule)
    signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    return int(signature(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, name))


@functools.cache
def install_lapack() -> None:
    """SciPy is slow to import, so this waits for the first factorisation."""
    from scipy.linalg import cython_lapack

    exported = cython_lapack.__pyx_capi__
    names = [name for name, _ in ffi.typeof("wb_lapack").fields]
    lib.wb_lapack_install([ffi.cast("void *", _address(exported[name])) for name in names])
