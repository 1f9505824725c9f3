"""Turning columns into numbers that a model can learn from."""

from workbench.preprocessing._target_encoder import TargetEncoder

__all__ = ["TargetEncoder"]
