"""Numbers about columns, computed in C on every row.

NaN counts as missing, and a figure that is undefined is NaN.
"""

from workbench.stats._correlation import correlation
from workbench.stats._describe import describe
from workbench.stats._histogram import histogram
from workbench.stats._mutual_info import mutual_info

__all__ = ["correlation", "describe", "histogram", "mutual_info"]
