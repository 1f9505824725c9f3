"""What the explorer does to a table, apart from showing it: edits, filters, and their code."""

from workbench.exploring._conditions import Condition, condition_of, condition_of_bars
from workbench.exploring._edits import Edit, edit_of
from workbench.exploring._history import History
from workbench.exploring._literals import typed_in
from workbench.exploring._remedies import Remedy, remedies
from workbench.exploring._selection import Selection, Snapshot
from workbench.exploring._steps import Pick, Sort, Steps, follow
from workbench.exploring._table import Table

__all__ = [
    "Condition",
    "Edit",
    "History",
    "Pick",
    "Remedy",
    "Selection",
    "Snapshot",
    "Sort",
    "Steps",
    "Table",
    "condition_of",
    "condition_of_bars",
    "edit_of",
    "follow",
    "remedies",
    "typed_in",
]
