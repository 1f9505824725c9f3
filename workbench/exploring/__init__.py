"""What the explorer does to a table, apart from showing it: edits, filters, and their code."""

from workbench.exploring._conditions import Condition, condition_of, condition_of_bars
from workbench.exploring._edits import Edit, edit_of
from workbench.exploring._history import History
from workbench.exploring._landmarks import landmarks
from workbench.exploring._literals import typed_in
from workbench.exploring._remedies import Remedy, remedies
from workbench.exploring._scanned import ScannedSelection
from workbench.exploring._selection import Selection, Snapshot
from workbench.exploring._steps import Pick, Sort, Steps, follow
from workbench.exploring._sweeps import Sweeps
from workbench.exploring._table import Table
from workbench.exploring._text_map import Box, Region, TextMap
from workbench.exploring._texts import SCORED_CHARACTERS, Texts

__all__ = [
    "SCORED_CHARACTERS",
    "Box",
    "Condition",
    "Edit",
    "History",
    "Pick",
    "Region",
    "Remedy",
    "ScannedSelection",
    "Selection",
    "Snapshot",
    "Sort",
    "Steps",
    "Sweeps",
    "Table",
    "TextMap",
    "Texts",
    "condition_of",
    "condition_of_bars",
    "edit_of",
    "follow",
    "landmarks",
    "remedies",
    "typed_in",
]
