"""A progress bar for calls that turn out to be long."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from workbench._native._calls import is_watched, watching

DELAY_SECONDS = 2.0


def has_audience() -> bool:
    """Whether progress should be shown: in a terminal or a notebook, unless that is overridden."""
    setting = os.environ.get("WORKBENCH_PROGRESS", "")
    is_terminal = sys.stderr is not None and sys.stderr.isatty()
    return setting != "0" and (setting == "1" or is_terminal or "ipykernel" in sys.modules)


@contextmanager
def showing_progress(description: str) -> Iterator[None]:
    """Once the block has run for a while, show how far its current call into C has got."""
    if is_watched() or not has_audience():
        yield
        return
    start = time.monotonic()
    bar: Any = None
    with ExitStack() as cleanup:

        def update(done: int, total: int) -> None:
            nonlocal bar
            if total == 0:
                return
            if bar is None and time.monotonic() - start >= DELAY_SECONDS:
                from tqdm.auto import tqdm

                layout = "{desc} {percentage:3.0f}%|{bar}|"
                bar = cleanup.enter_context(
                    tqdm(desc=description, total=100, bar_format=layout, leave=False)
                )
            if bar is not None:
                bar.n = min(100, 100 * done // max(1, total))
                bar.refresh()

        with watching(update):
            yield
