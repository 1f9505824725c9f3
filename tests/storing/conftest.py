import pytest

import workbench as wb


@pytest.fixture
def path(tmp_path):
    return tmp_path / "saved.wb"


@pytest.fixture
def reloaded(path):
    """`reloaded(value)` is what comes back from a file."""

    def run(value):
        wb.save(value, path)
        return wb.load(path)

    return run
