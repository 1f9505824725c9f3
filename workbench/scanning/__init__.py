"""Tables that are read in pieces, by threads or by Dask's workers."""

from workbench.scanning._opening import as_scan, is_in_pieces, scan
from workbench.scanning._scan import Scan

__all__ = ["Scan", "as_scan", "is_in_pieces", "scan"]
