"""What the extension runs in a kernel, which may lack the package. It has a namespace to itself."""

import importlib.util
import json
import sys


class _Reply(dict[str, object]):
    """Every kernel can send plain text, whichever of its formatters have been turned off."""

    def __repr__(self) -> str:
        return json.dumps(self)


def _answer(kind: str, arguments: dict[str, object]) -> dict[str, object]:
    spec = importlib.util.find_spec("workbench")
    # A folder of that name has no origin, and another project's package has no core.
    if spec is None or spec.origin is None:
        return {"missing": sys.executable}
    # Importing before the notebook does would take time, and fix settings that it has yet to make.
    if kind == "probe" or (
        kind == "watch" and not {"workbench", "pandas", "polars", "pyarrow"} & set(sys.modules)
    ):
        return {"result": None}
    if importlib.util.find_spec("workbench._native") is None:
        return {"missing": sys.executable}
    from workbench.widgets._lab import answer

    return answer(kind, arguments)


def reply(request: str) -> _Reply:
    """Nothing is raised, since that would replace the traceback that %debug opens."""
    try:
        return _Reply(_answer(**json.loads(request)))
    except KeyboardInterrupt:
        return _Reply(error="the kernel was interrupted")
    except Exception as error:
        return _Reply(error=f"{type(error).__name__}: {error}")
