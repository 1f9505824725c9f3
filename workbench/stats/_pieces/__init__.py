"""Statistics of a scan. The kernels run on each piece, and what they find is merged."""
