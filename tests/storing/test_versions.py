"""Files that were saved once stay loadable. See `samples.py` for how to add one."""

import importlib
import json
import pkgutil
import re
import warnings
from pathlib import Path

import pytest
from safetensors import safe_open

import workbench as wb
from tests.storing.samples import SAMPLES, SAVED, observe
from workbench.storing import FORMAT_VERSION
from workbench.storing._forms import all_forms

FILES = sorted(SAVED.glob("version-*/*.wb"))


def assert_agrees(found, expected):
    """Later releases may show more of an object, but not less."""
    if isinstance(expected, dict):
        assert_agrees([found[key] for key in expected], list(expected.values()))
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_agrees(*pair)
    elif isinstance(expected, float):
        # Instruction sets differ in the last bits of a float32.
        assert found == pytest.approx(expected, rel=1e-5, abs=1e-6, nan_ok=True)
    else:
        assert found == expected


@pytest.mark.parametrize("file", FILES, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_a_saved_file_does_what_it_did(file):
    with warnings.catch_warnings(record=True, action="always") as caught:
        loaded = wb.load(file)
    if any("saved with scikit-learn" in str(warning.message) for warning in caught):
        pytest.skip("it loads, but another release of scikit-learn may predict otherwise")
    assert_agrees(observe(loaded), json.loads(file.with_suffix(".json").read_text()))


def test_every_format_version_has_files():
    versions = {f"version-{number}" for number in range(1, FORMAT_VERSION + 1)}
    assert {file.parent.name for file in FILES} == versions


def test_every_tag_is_in_a_saved_file():
    for module in pkgutil.walk_packages(wb.__path__, "workbench."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
    saved = set()
    for file in SAVED.glob(f"version-{FORMAT_VERSION}/*.wb"):
        with safe_open(file, "numpy") as opened:
            saved.update(re.findall(r'"\$type":"([^"]+)"', opened.metadata()["workbench"]))
    lacking = sorted(tag for tag in all_forms().keys() - saved if not tag.startswith("tests."))
    assert not lacking, "add them to SAMPLES, and run python -m tests.storing.samples"


def test_a_new_process_on_other_threads_sees_the_same_bits(tmp_path, python):
    samples = {name: make() for name, make in SAMPLES.items()}
    wb.save(samples, tmp_path / "all.wb")
    done = python(
        "import json, workbench as wb\n"
        "loaded = wb.load('all.wb')\n"
        "from tests.storing.samples import observe\n"
        "print(json.dumps(observe(loaded)))",
        PYTHONPATH=str(Path(__file__).parents[2]),
        WORKBENCH_THREADS="3",
    )
    assert done.stdout == json.dumps(observe(samples)) + "\n", done.stderr


@pytest.mark.parametrize("package", [wb.preprocessing, wb.models], ids=lambda p: p.__name__)
def test_estimators_can_be_saved_before_they_are_fitted(package, reloaded):
    estimators = [getattr(package, name)() for name in package.__all__]
    assert repr(reloaded(estimators)) == repr(estimators)
