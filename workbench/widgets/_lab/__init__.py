"""The kernel's half of the JupyterLab extension, whose other half is in `widgets/lab`."""

from workbench.widgets._lab._requests import answer
from workbench.widgets._lab._updates import follow

__all__ = ["answer", "follow"]
