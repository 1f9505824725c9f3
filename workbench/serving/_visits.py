"""A visit is one open page. It has a kernel and a temporary folder, and both end with it."""

import math
import shutil
import tempfile
import time
from dataclasses import dataclass
from typing import Any

from jupyter_server.auth import Authorizer, PasswordIdentityProvider, User
from jupyter_server.base.call_context import CallContext
from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager

from workbench.serving._settings import TOKEN_VARIABLE

# How long a page may take to connect, and how long it may then be cut off.
_ARRIVAL_SECONDS = 120.0
_ABSENCE_SECONDS = 10.0


@dataclass
class _Visit:
    visitor: str
    folder: str
    deadline: float


class Visits(AsyncMappingKernelManager):  # type: ignore[misc]
    """Voila's own culling spares a kernel that is sending, as one that trains always is."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._visits: dict[str, _Visit] = {}

    @property
    def count(self) -> int:
        """With those whose kernels are still starting."""
        return len(self._visits)

    async def start_kernel(self, *, env: dict[str, str], **options: Any) -> str:
        """For the browser whose request is being answered."""
        visitor = CallContext.get(CallContext.JUPYTER_HANDLER).current_user.username
        kernel_id, folder = self.new_kernel_id(), tempfile.mkdtemp(dir=self.connection_dir)
        self._visits[kernel_id] = _Visit(visitor, folder, time.monotonic() + _ARRIVAL_SECONDS)
        own = {name: value for name, value in env.items() if name != TOKEN_VARIABLE}
        own |= {"TMPDIR": folder, "IPYTHONDIR": folder}
        try:
            await super().start_kernel(kernel_id=kernel_id, env=own, **options)
        except BaseException:
            shutil.rmtree(self._visits.pop(kernel_id).folder, ignore_errors=True)
            raise
        return str(kernel_id)

    async def shutdown_kernel(self, kernel_id: str, *_: Any, **__: Any) -> None:
        """At once, since there is nothing in it to save."""
        if visit := self._visits.pop(kernel_id, None):
            try:
                await super().shutdown_kernel(kernel_id, now=True)
            finally:
                shutil.rmtree(visit.folder, ignore_errors=True)

    def notify_connect(self, kernel_id: str) -> None:
        """A connected page may stay for as long as it likes."""
        super().notify_connect(kernel_id)
        if visit := self._visits.get(kernel_id):
            visit.deadline = math.inf

    def notify_disconnect(self, kernel_id: str) -> None:
        """A page that crashes or loses its network says no goodbye."""
        super().notify_disconnect(kernel_id)
        if (visit := self._visits.get(kernel_id)) and self._kernel_connections[kernel_id] <= 0:
            visit.deadline = time.monotonic() + _ABSENCE_SECONDS

    async def sweep(self) -> None:
        """End the visits whose pages have gone."""
        for kernel_id, visit in list(self._visits.items()):
            if visit.deadline < time.monotonic():
                await self.shutdown_kernel(kernel_id)

    def is_own(self, kernel_id: str | None, user: User) -> bool:
        """Whether that kernel was started for this browser."""
        visit = self._visits.get(kernel_id or "")
        return visit is not None and visit.visitor == user.username


class EitherToken(PasswordIdentityProvider):  # type: ignore[misc]
    """Behind Jupyter's proxy, the address can hold Jupyter's token while the header holds ours."""

    def get_token(self, handler: Any) -> str | None:
        """Jupyter's own looks at the header only when the address has none."""
        header = handler.request.headers.get("Authorization")
        token: str | None = super().get_token(handler)
        return self.token if header == f"token {self.token}" else token


class OwnKernelOnly(Authorizer):  # type: ignore[misc]
    """Visitors share the token, so each is known by the random name in its signed cookie."""

    def is_authorized(self, handler: Any, user: User, action: str, resource: str) -> bool:
        """Knowing another visitor's kernel id is not enough to reach it."""
        kernel_id = handler.path_kwargs.get("kernel_id")
        return resource != "kernels" or bool(handler.kernel_manager.is_own(kernel_id, user))
