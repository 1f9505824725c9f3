"""Recognising a file's format and reading it, and writing files."""

from workbench.frames.formats._excel import sheet_names
from workbench.frames.formats._formats import read_contents
from workbench.frames.formats._options import ReadOptions
from workbench.frames.formats._writing import csv_pieces, write_contents

__all__ = ["ReadOptions", "csv_pieces", "read_contents", "sheet_names", "write_contents"]
