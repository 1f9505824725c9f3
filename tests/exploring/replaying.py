"""Running an explorer's code."""

import pyarrow as pa

import workbench as wb


def check_replay(view, table):
    """The code, given only `wb` and the table, leaves exactly the selection."""
    names = {"wb": wb, "frame": table}
    exec(view.code, names)
    assert pa.table(names["frame"]).equals(pa.table(view.selection))
    assert len(view.selection) == view.selected_rows
    assert set(names) == {"wb", "frame", "__builtins__"}
