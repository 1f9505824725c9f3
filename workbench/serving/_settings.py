"""What is served, where, and to whom."""

import os
import re
import secrets
import socket
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlencode

from workbench._arguments import whole_number
from workbench._wording import quote
from workbench.errors import InvalidValueError

TOKEN_VARIABLE = "WORKBENCH_TOKEN"

_THIS_COMPUTER = ("127.0.0.1", "::1", "localhost")
_EVERYWHERE = ("0.0.0.0", "::", "")


@dataclass
class Settings:
    """See ``workbench dashboard --help``."""

    folder: Path
    file: Path | None = None
    ip: str = "127.0.0.1"
    port: int | None = None
    base_url: str = "/"
    wants_token: bool = False
    hosts: list[str] = field(default_factory=list)
    most_megabytes: int = 500
    most_visits: int = 20
    token: str = field(init=False, repr=False)
    """Empty only if none was asked for, and no other computer can connect."""

    def __post_init__(self) -> None:
        whole_number("--max-upload", self.most_megabytes, least=1)
        whole_number("--max-visitors", self.most_visits, least=1)
        parts = [part for part in self.base_url.split("/") if part]
        if not all(re.fullmatch(r"[\w.~@%+-]+", part, re.ASCII) for part in parts):
            raise InvalidValueError(
                f"--base-url must be a path such as /tools/workbench/, not {quote(self.base_url)}"
            )
        self.base_url = "/".join(["", *parts, ""])
        needs_token = self.wants_token or self.ip not in _THIS_COMPUTER
        self.token = os.environ.get(TOKEN_VARIABLE) or secrets.token_hex(24) * needs_token

    @property
    def has_model(self) -> bool:
        """Whether `file` is for the scoring dashboard."""
        return self.file is not None and self.file.suffix.lower() == ".wb"

    def address(self, port: int, page: str) -> str:
        """For a person to open, with the token if there is one."""
        host = socket.gethostname() if self.ip in _EVERYWHERE else self.ip
        query = f"?{urlencode({'token': self.token})}" if self.token else ""
        return f"http://{f'[{host}]' if ':' in host else host}:{port}{self.base_url}{page}{query}"
