"""The models that `wb.train` can fit."""

from workbench.models._mlp import MLP

__all__ = ["MLP"]
