"""The explorer that suits a table."""

from typing import Any

from workbench.scanning import is_in_pieces
from workbench.widgets._explorer._of_scan import ScanExplorer
from workbench.widgets._explorer._widget import Explorer


def explore(table: Any, *, target: str | None = None, against: Any = None) -> Explorer:
    """Open a table in a notebook: brush its histograms, see how its columns relate, and mend it.

    Everything shown is computed in the kernel from all rows. The result is an ipywidget.

    A scan opens at once, and its charts and figures fill in as it is read. The rows that it lists
    are a sample, as the view says, and its `selection` is a scan of all the selected rows.

    Parameters
    ----------
    table
        A Frame, anything that `wb.Frame` takes, a `wb.scan` or a Dask DataFrame. Later edits to a
        table in memory do not change the view.
    target : str, optional
        A column to rank the others against, and to draw over their histograms.
    against : table, optional
        A second table, for the Compare tab.

    Examples
    --------
    >>> view = wb.explore(wb.datasets.penguins(), target="species")
    >>> view.filter("island", values=["Dream"])
    >>> view.filter("body_mass_g", between=(3000, 4000))
    >>> view.selection.shape
    (92, 8)
    >>> print(view.code)
    frame = wb.Frame(frame)
    frame = frame.filter(frame["island"] == "Dream")
    frame = frame.filter((frame["body_mass_g"] >= 3000) & (frame["body_mass_g"] <= 4000))
    """
    kind = ScanExplorer if is_in_pieces(table) else Explorer
    return kind(table, target=target, against=against)
