"""Optimizers. Each extends a traced step with one fused update per parameter."""

from workbench.optim._adamw import AdamW

__all__ = ["AdamW"]
