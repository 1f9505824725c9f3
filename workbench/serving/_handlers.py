"""The addresses that differ from Voila's own."""

from typing import Any

from jupyter_server.auth import authorized
from jupyter_server.base.handlers import APIHandler
from tornado import web
from voila.tornado.handler import TornadoVoilaHandler

_NOTICES = {
    401: (
        "This dashboard needs its token",
        "Open the full address that you were given, or paste the token from its end here.",
    ),
    403: (
        "This dashboard is not served under this name",
        "Whoever runs it can allow that with --allow-host, or with --token.",
    ),
    503: (
        "This dashboard is full",
        "Too many pages are open at once. Try again in a little while.",
    ),
    500: ("Something went wrong", "Reload the page. If it happens again, tell whoever runs it."),
}


class PageHandler(TornadoVoilaHandler):  # type: ignore[misc]
    """One of the dashboards, or else a notice that says why not."""

    async def prepare(self) -> None:
        """Refuse in words, where Jupyter would send the visitor to its own login page."""
        try:
            await super().prepare(_redirect_to_login=False)
        except web.HTTPError:
            raise web.HTTPError(401 if self.check_host() else 403) from None
        if self.kernel_manager.count >= self.settings["most_visits"]:
            raise web.HTTPError(503)

    def write_error(self, status_code: int, **_: Any) -> None:
        """With nothing of the error itself, which could tell of the server's files."""
        title, advice = _NOTICES.get(status_code, _NOTICES[500])
        notice = self.get_template("notice.html")
        self.finish(notice.render(title=title, advice=advice, asks_token=status_code == 401))


class FarewellHandler(APIHandler):  # type: ignore[misc]
    """Voila's page posts here as it closes. Unlike Voila's own, this asks whose kernel it is."""

    auth_resource = "kernels"

    def check_xsrf_cookie(self) -> None:
        """Another site cannot know the kernel's id, which so does the job of that cookie."""

    @web.authenticated
    @authorized  # type: ignore[untyped-decorator]
    async def post(self, kernel_id: str) -> None:
        """End the visit."""
        await self.kernel_manager.shutdown_kernel(kernel_id)
        self.set_status(204)
