"""The ``workbench`` command."""

from workbench.cli._main import main

__all__ = ["main"]
