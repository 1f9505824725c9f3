"""The bridge to the C core. Nothing else imports the extension module."""

import pkgutil

# See the same line in the package's own __init__.
__path__ = pkgutil.extend_path(__path__, __name__)

from workbench._native import runtime
from workbench._native._calls import Handle, as_step, call, ffi, interrupter, lib, report, watching
from workbench._native._lapack import install_lapack
from workbench._native._memory import address, as_numpy, borrow, pointer
from workbench._native._progress import has_audience, showing_progress

__all__ = [
    "Handle",
    "address",
    "as_numpy",
    "as_step",
    "borrow",
    "call",
    "ffi",
    "has_audience",
    "install_lapack",
    "interrupter",
    "lib",
    "pointer",
    "report",
    "runtime",
    "showing_progress",
    "watching",
]

runtime.configure_from_environment()
