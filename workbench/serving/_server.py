"""Voila, set up to show the two dashboards and nothing else."""

import asyncio
import errno
import logging
import re
import signal
import socket
import tempfile
import threading
import webbrowser
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_server.services.kernels.handlers import KernelHandler
from tornado import httpserver, ioloop, netutil, web
from traitlets.config import Config
from voila.app import Voila
from voila.configuration import VoilaConfiguration

from workbench._wording import quote
from workbench.errors import InvalidValueError
from workbench.serving._handlers import FarewellHandler, PageHandler
from workbench.serving._settings import Settings
from workbench.serving._visits import EitherToken, OwnKernelOnly, Visits

_USUAL_PORTS = range(8866, 8916)
_SWEEP_MS = 1000
# The path of a Unix socket has about 100 bytes, of which a kernel's name takes 65.
_LONGEST_SOCKET_FOLDER = 35

_PAGES = {"": ("TrainingDashboard", "Train a model"), "score": ("ScoringDashboard", "Use a model")}
_EXTENSIONS = [
    "anywidget",
    "@jupyter-widgets/jupyterlab-manager",
    "@voila-dashboards/widgets-manager8",
]
# Of Voila's addresses, those that its page needs. The ones left out serve files and notebooks.
_KEPT = re.compile(
    r"/(api/kernels/.*/channels|voila/(templates|static|labextensions|api/themes)/.*)$"
)
_KERNEL_ID = r"(?P<kernel_id>[\w-]+)"


class _ThisPython(KernelSpecManager):
    """A kernel that someone installed as "python3" may well lack the workbench."""

    def _kernel_dirs_default(self) -> list[str]:
        return []


def _notebook(page: str, settings: Settings) -> Any:
    name, title = _PAGES[page]
    file = settings.file if settings.has_model == (page == "score") else None
    source = (
        "from pathlib import Path\n"
        f"from workbench.widgets._dashboard import {name}, limit_uploads\n"
        "from workbench.widgets._model_names import refuse_models\n"
        f"limit_uploads({settings.most_megabytes})\n"
        "refuse_models()\n"
        f"{name}(Path({str(settings.folder)!r}), {file and f'Path({str(file)!r})'})"
    )
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    return nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(source)],
        metadata={"title": f"{title} · Workbench", "kernelspec": kernel},
    )


def _bind(settings: Settings) -> list[socket.socket]:
    for port in _USUAL_PORTS if settings.port is None else [settings.port]:
        try:
            return netutil.bind_sockets(port, settings.ip)
        except OSError as error:
            failure = error
            if error.errno != errno.EADDRINUSE:
                break
    raise InvalidValueError(
        f"cannot listen on port {port} of {quote(settings.ip)}: {str(failure.strerror).lower()}"
    )


class _Server(Voila):  # type: ignore[misc]
    """Its notebooks and its kernels' files are in `home`, well away from the shared folder."""

    def __init__(self, settings: Settings, home: Path, open_browser: bool) -> None:
        self._sockets = _bind(settings)
        self._port = self._sockets[0].getsockname()[1]
        config = Config()
        # Jupyter's own name for it would clash with that of a Jupyter which is the proxy.
        config.IdentityProvider.cookie_name = f"workbench-visitor-{self._port}"
        config.IdentityProvider.cookie_options = {"samesite": "Lax"}
        config.VoilaConfiguration.update(
            template="workbench",
            allow_template_override="NO",
            allow_theme_override="NO",
            extension_allowlist=_EXTENSIONS,
            multi_kernel_manager_class=Visits,
            kernel_spec_manager_class=_ThisPython,
        )
        if len(str(home)) <= _LONGEST_SOCKET_FOLDER:
            # Any account on this computer could listen in on a kernel's TCP ports.
            config.KernelManager.transport = "ipc"
        super().__init__(
            config=config,
            root_dir=str(home),
            connection_dir_root=str(home),
            base_url=settings.base_url,
            token=settings.token,
            identity_provider_class=EitherToken,
            authorizer_class=OwnKernelOnly,
            open_browser=open_browser,
            log_level=logging.ERROR,
        )
        self._wishes = settings
        # Voila's `initialize` is passed over, since it would run a voila.py in the present folder.
        self.voila_configuration = VoilaConfiguration(parent=self)
        self.setup_template_dirs()
        self.template_paths.insert(0, str(Path(__file__).parent / "templates"))
        for page in _PAGES:
            nbformat.write(_notebook(page, settings), home / f"page{page}.ipynb")

    def init_settings(self) -> dict[str, Any]:
        """Without a token, a page elsewhere could get in by pointing its own name at loopback."""
        return dict(super().init_settings()) | {
            "allow_remote_access": bool(self._wishes.token),
            "local_hostnames": ["localhost", *self._wishes.hosts],
            "most_visits": self._wishes.most_visits,
            # Addresses can hold the token.
            "log_function": lambda _: None,
        }

    def init_handlers(self) -> list[Any]:
        """See `_KEPT`."""
        base = re.escape(self.base_url)
        handlers = [
            (base + kept[1], *rest)
            for pattern, *rest in super().init_handlers()
            if (kept := _KEPT.match(pattern, len(self.base_url) - 1))
        ]
        shared = {
            "template_paths": self.template_paths,
            "config": self.config,
            "voila_configuration": self.voila_configuration,
        }
        return [
            *handlers,
            (f"{base}api/kernels/{_KERNEL_ID}", KernelHandler),
            (f"{base}voila/api/shutdown/{_KERNEL_ID}", FarewellHandler),
            *(
                (base + page, PageHandler, shared | {"notebook_path": f"page{page}.ipynb"})
                for page in _PAGES
            ),
            (re.escape(self.base_url[:-1]), web.RedirectHandler, {"url": self.base_url}),
        ]

    def listen(self) -> None:
        """Until Ctrl-C, or a signal to end."""
        settings = self._wishes
        httpserver.HTTPServer(self.app).add_sockets(self._sockets)
        training, scoring = (settings.address(self._port, page) for page in _PAGES)
        print(
            f"Train a model:      {training}",
            f"Use a saved model:  {scoring}",
            f"Visitors can open the tables and models in {settings.folder}",
            "Press Ctrl-C to stop.",
            sep="\n",
            flush=True,
        )
        if self.open_browser:
            first = scoring if settings.has_model else training
            threading.Thread(target=webbrowser.open, args=[first], daemon=True).start()
        loop: Any = ioloop.IOLoop.current()
        ioloop.PeriodicCallback(self.kernel_manager.sweep, _SWEEP_MS).start()
        # Unlike stopping the loop, setting this again does not interrupt the kernels' shutdown.
        told_to_stop = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) is not signal.SIG_IGN:
                loop.asyncio_loop.add_signal_handler(number, told_to_stop.set)
        try:
            loop.run_sync(told_to_stop.wait)
        finally:
            loop.run_sync(lambda: self.kernel_manager.shutdown_all(now=True))


def serve(settings: Settings, *, open_browser: bool) -> None:
    """Print the dashboards' addresses, and serve them until told to stop."""
    # Tornado's warnings about refused requests quote their addresses.
    logging.getLogger("tornado").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory(prefix="wb-", ignore_cleanup_errors=True) as home:
        _Server(settings, Path(home), open_browser).start()
