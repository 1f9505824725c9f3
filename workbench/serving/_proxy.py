"""The dashboards inside a Jupyter server that has jupyter-server-proxy, as on a JupyterHub."""

import secrets
import sys
from typing import Any

from workbench.serving._settings import TOKEN_VARIABLE


def server() -> dict[str, Any]:
    """How to start them, the first time that the server's ``workbench/`` is asked for.

    Only the proxy has their token, so other accounts on the machine cannot go around its login.
    """
    token = secrets.token_hex(24)
    options = ["--no-browser", "--port={port}", "--base-url={base_url}workbench"]
    return {
        "command": [sys.executable, "-P", "-m", "workbench", "dashboard", *options],
        "absolute_url": True,
        "environment": {TOKEN_VARIABLE: token},
        "request_headers_override": {"Authorization": f"token {token}"},
        "timeout": 120,
        "launcher_entry": {"title": "Workbench dashboard", "category": "Other"},
    }
