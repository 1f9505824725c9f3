"""Keeping things in files, without pickle: tensors as safetensors, and objects as archives."""

from workbench.storing._archive import FORMAT_VERSION, load, read_archive, save, write_archive
from workbench.storing._classes import storable
from workbench.storing._weights import load_tensors, save_tensors

__all__ = [
    "FORMAT_VERSION",
    "load",
    "load_tensors",
    "read_archive",
    "save",
    "save_tensors",
    "storable",
    "write_archive",
]
