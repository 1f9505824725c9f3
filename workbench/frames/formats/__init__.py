"""Recognising a file's format and reading it."""

from workbench.frames.formats._formats import read_contents
from workbench.frames.formats._options import ReadOptions

__all__ = ["ReadOptions", "read_contents"]
