"""Docstring examples run as tests, in an empty folder and with the package imported as `wb`."""

import pytest

import workbench


@pytest.fixture(autouse=True)
def _doctest_setting(request, doctest_namespace):
    doctest_namespace["wb"] = workbench
    if isinstance(request.node, pytest.DoctestItem):
        # Not at the top: where the package is installed from a wheel, `tests` is not yet found.
        from tests.text.tiny import stand_in

        folder = request.getfixturevalue("tmp_path")
        request.getfixturevalue("monkeypatch").chdir(folder)
        stand_in(folder, request.node.dtest.docstring)


@pytest.fixture(autouse=True, scope="session")
def _own_kernel_cache(tmp_path_factory):
    """The tests compile thousands of kernels, which have no place in the person's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WORKBENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


def pytest_collectstart(collector):
    """nbval compares results as text. A view's static form has timings in it."""
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("text/html",)
