"""The calls that join the parts."""

from workbench.workflow._train import train

__all__ = ["train"]
