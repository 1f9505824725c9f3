import inspect

import pytest

import workbench as wb


def test_import_loads_nothing_heavy(python):
    code = "import sys, workbench; print({'numpy', 'pandas', 'cffi'} & set(sys.modules))"
    assert python(code).stdout.strip() == "set()"


def test_statistics_load_no_widgets_and_no_scikit_learn(python):
    code = (
        "import sys, workbench as wb; wb.stats.describe({'a': [1]});"
        "print({'ipywidgets', 'sklearn', 'jinja2'} & set(sys.modules))"
    )
    assert python(code).stdout.strip() == "set()"


@pytest.mark.parametrize("name", wb.__all__)
def test_every_public_name_is_documented(name):
    value = getattr(wb, name)
    members = [getattr(value, n) for n in value.__all__] if inspect.ismodule(value) else []
    assert all(member.__doc__ for member in [value, *members])


def test_every_error_is_ours_and_a_built_in():
    for name in set(wb.errors.__all__) - {"WorkbenchError", "WorkbenchWarning"}:
        bases = getattr(wb.errors, name).__mro__
        assert wb.WorkbenchError in bases
        assert any(b.__module__ == "builtins" and b not in Exception.__mro__ for b in bases)


def test_unknown_attribute():
    with pytest.raises(AttributeError, match="no attribute 'nothing'"):
        _ = wb.nothing
