"""What every diagnostic has."""

import pandas as pd

from workbench._display import Pictured


class Diagnostic(Pictured):
    """A pandas table and its figure. In a notebook it shows as the figure.

    Attributes
    ----------
    table : pandas.DataFrame
    """

    def __init__(self, table: pd.DataFrame, title: str, summary: str) -> None:
        self.table = table
        self._title = title
        self._summary = summary

    def __repr__(self) -> str:
        return f"{self._title}: {self._summary}"
