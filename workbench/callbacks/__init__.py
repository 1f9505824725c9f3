"""Code that runs at fixed points of training."""

from workbench.callbacks._callback import Callback
from workbench.callbacks._checkpoint import Checkpoint
from workbench.callbacks._controls import RunControls
from workbench.callbacks._csv_logger import CSVLogger
from workbench.callbacks._early_stopping import EarlyStopping
from workbench.callbacks._jsonl_logger import JSONLLogger
from workbench.callbacks._live_board import LiveBoard
from workbench.callbacks._progress_bar import ProgressBar
from workbench.callbacks._python_logger import PythonLogger
from workbench.callbacks._replay import Replay
from workbench.callbacks._stop_on_nan import StopOnNaN
from workbench.callbacks._time_limit import TimeLimit

__all__ = [
    "CSVLogger",
    "Callback",
    "Checkpoint",
    "EarlyStopping",
    "JSONLLogger",
    "LiveBoard",
    "ProgressBar",
    "PythonLogger",
    "Replay",
    "RunControls",
    "StopOnNaN",
    "TimeLimit",
]
