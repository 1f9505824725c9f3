"""Optimizers. Each extends a traced step with one fused update per parameter."""

from workbench.optim._optimizer import Optimizer, Updater
from workbench.optim._rules import SGD, Adam, AdamW, RMSprop

__all__ = ["SGD", "Adam", "AdamW", "Optimizer", "RMSprop", "Updater"]
