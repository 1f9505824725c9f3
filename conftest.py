"""Docstring examples run as tests, in an empty folder and with the package imported as `wb`."""

import pytest

import workbench


@pytest.fixture(autouse=True)
def _doctest_setting(request, doctest_namespace):
    doctest_namespace["wb"] = workbench
    if isinstance(request.node, pytest.DoctestItem):
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))


def pytest_collectstart(collector):
    """nbval compares results as text. A view's static form has timings in it."""
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("text/html",)
