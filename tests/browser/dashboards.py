"""What a visitor does on the dashboards."""

import io
from contextlib import contextmanager

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import expect

from tests.browser.conftest import leaving


def own_table(number, rows=400):
    """A different table, with differently named columns, for each number."""
    generator = np.random.default_rng(number)
    x, noise = generator.normal(size=(2, rows + 10 * number)).round(3)
    return pd.DataFrame({f"x{number}": x, f"y{number}": np.where(x + noise > 0, "yes", "no")})


def kernels_of(folder):
    """The processes of the dashboard that was started in `folder`."""
    children = psutil.Process().children()
    (server,) = [
        each for each in children if "dashboard" in each.cmdline() and each.cwd() == folder
    ]
    return server.children()


class Visit:
    def __init__(self, page):
        self.page = page
        self.heading = page.get_by_role("heading", level=1)
        self.alert = page.get_by_role("alert")

    def press(self, label):
        self.page.get_by_role("button", name=label, exact=True).click()

    def upload(self, name, content):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False).encode()
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        self.page.locator("input[data-upload]").set_input_files(file)

    def aim(self, target):
        """From the check of the table to a form that is ready."""
        self.press("Looks right")
        self.press("Continue")
        self.page.get_by_label("Column to predict").select_option(label=target)
        expect(self.page.get_by_text("give the answer away", exact=False).first).to_be_visible()
        expect(self.page.get_by_text("Checking whether")).to_have_count(0)

    def download(self, what):
        with self.page.expect_download() as download:
            self.page.locator(f'button[data-download="{what}"]:visible').first.click()
        return download.value.path().read_bytes()

    def predictions(self):
        return pd.read_csv(io.BytesIO(self.download("predictions")))


@contextmanager
def visiting(page, address):
    page.goto(address)
    with leaving(page):
        yield Visit(page)
