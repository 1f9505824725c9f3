"""Docstring examples run as tests, with the package imported as `wb`."""

import pytest

import workbench


@pytest.fixture(autouse=True)
def _doctest_names(doctest_namespace):
    doctest_namespace["wb"] = workbench
