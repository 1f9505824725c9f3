"""Numbers about columns, computed in C on every row.

NaN counts as missing, and a figure that is undefined is NaN. `wb.plot` draws any of the results.
"""

from workbench.stats._association import association, missing_together
from workbench.stats._correlation import CorrelationTest, correlation, correlation_test
from workbench.stats._describe import describe
from workbench.stats._histogram import histogram, histogram2d
from workbench.stats._mutual_info import mutual_info

__all__ = [
    "CorrelationTest",
    "association",
    "correlation",
    "correlation_test",
    "describe",
    "histogram",
    "histogram2d",
    "missing_together",
    "mutual_info",
]
