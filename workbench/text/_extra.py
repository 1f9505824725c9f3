"""The packages of the ``text`` extra, which are imported only when a model is loaded."""

import importlib
from types import ModuleType

from workbench.errors import MissingExtraError


def from_extra(package: str) -> ModuleType:
    """The package, or else an error that says how to install it."""
    try:
        return importlib.import_module(package)
    except ImportError:
        raise MissingExtraError(
            f'text models need the {package} package: pip install "eda-workbench[text]"'
        ) from None
