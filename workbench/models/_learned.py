"""Checks on what a file says that a model has learned."""

from typing import Any

import numpy as np

from workbench.errors import InvalidValueError


def require_shapes(model: Any, **shapes: tuple[int, ...]) -> None:
    """Raise unless each named attribute is finite floats of that shape."""
    for name, shape in shapes.items():
        values = np.asarray(getattr(model, name, None))
        if values.dtype not in (np.float32, np.float64) or values.shape != shape:
            raise InvalidValueError(f"its {name} should be floats of shape {shape}")
        if not np.isfinite(values).all():
            raise InvalidValueError(f"its {name} is not finite")
