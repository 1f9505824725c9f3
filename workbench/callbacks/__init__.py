"""Code that runs at fixed points of training."""

from workbench.callbacks._callback import Callback, RunControls
from workbench.callbacks._early_stopping import EarlyStopping
from workbench.callbacks._progress_bar import ProgressBar

__all__ = ["Callback", "EarlyStopping", "ProgressBar", "RunControls"]
