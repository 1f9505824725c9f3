import base64
import io
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.dummy import DummyClassifier

import workbench as wb

pytestmark = pytest.mark.filterwarnings("error")

HOSTILE = '$\\frac$ <b x="1">'


def drawn(result, **options):
    figure = result.plot(**options)
    figure.savefig(io.BytesIO(), format="raw", dpi=20)
    return figure


def words(figure):
    texts = figure.findobj(lambda artist: hasattr(artist, "get_text"))
    return " | ".join(text.get_text() for text in texts)


def test_the_overview_has_the_panels_that_suit_the_task(two, quantity):
    shown = words(drawn(two.diagnosis))
    assert all(
        title in shown for title in ("ROC", "Precision", "Calibration", "Confusion", "slices")
    )
    assert f"AUC {two.diagnosis.roc().auc:.3f}" in shown
    shown = words(drawn(quantity.diagnosis))
    assert "Residuals" in shown
    assert "ROC" not in shown


def test_figures_draw_their_tables(three):
    roc = three.diagnosis.roc(label=1)
    line = wb.plot(roc).axes[0].lines[-1]
    assert_allclose(line.get_xydata(), roc.table[["false_positive_rate", "true_positive_rate"]])
    importance = three.diagnosis.importance(repeats=2)
    bars = drawn(importance).axes[0].patches
    assert_allclose([bar.get_width() for bar in bars], importance.table["importance"])


def test_many_classes_name_only_the_worst():
    labels = np.arange(600) % 30
    model = DummyClassifier(strategy="stratified", random_state=0).fit(labels[:, None], labels)
    assert "26 better classes" in words(drawn(wb.diagnose(model, labels[:, None], labels)))


class Constant:
    def predict(self, table):
        return np.ones(len(table))


@pytest.mark.parametrize("actual", [[1.0], [1.0] * 50, [*range(4999), 1e12]], ids=len)
def test_residuals_are_drawn_for_few_equal_or_wild_rows(actual):
    figure = drawn(wb.diagnose(Constant(), {"x": actual}, actual).residuals())
    assert ("1 row beyond the axes" in words(figure)) == (len(actual) > 50)


COLUMNS = pd.DataFrame(
    {
        HOSTILE: [HOSTILE, "b", None],
        "on": [True, False, True],
        "n": pd.array([1, None, 3], dtype="Int64"),
        "day": pd.date_range("2024", periods=3, tz="Europe/Oslo"),
        "wait": pd.to_timedelta([1, 2, 3], unit="h"),
        "x": [0.5, np.inf, 2],
    }
)


@pytest.mark.parametrize("names", [*COLUMNS, [HOSTILE, "day"], ["x", "on"]], ids=str)
def test_dependence_is_drawn_for_any_type(names):
    result = wb.diagnose(Constant(), COLUMNS, [1, 2, 3]).partial_dependence(names)
    assert (result.table == 1).all(axis=None)
    assert "mean target" in words(drawn(result))


def test_the_notebook_form_is_one_image_and_text_stays_text():
    table = pd.DataFrame({HOSTILE: [HOSTILE, "b"] * 100})
    labels = table[HOSTILE]
    diagnosis = wb.diagnose(DummyClassifier().fit(table, labels), table, labels)
    assert len(diagnosis.slices().table) == 1
    page = diagnosis._repr_html_()
    assert page.count("<") == 1
    assert base64.b64decode(re.search(r'base64,([^"]+)', page)[1]).startswith(b"\x89PNG")
