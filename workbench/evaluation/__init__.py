"""Targets, and honest scores for models of them."""

from workbench.evaluation._targets import Classes, Quantity, Target, read_target

__all__ = ["Classes", "Quantity", "Target", "read_target"]
