import io

import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

import workbench as wb

PRICE, TAG = r"$\oops{ in $", "<script>x</script>"

RESULTS = {
    "describe": wb.stats.describe,
    "correlation": wb.stats.correlation,
    "correlation_test": wb.stats.correlation_test,
    "association": wb.stats.association,
    "missing_together": wb.stats.missing_together,
    "mutual_info": lambda table: wb.stats.mutual_info(table, "y"),
    "histogram": lambda table: wb.stats.histogram(table, PRICE, target="y"),
    "categories": lambda table: wb.stats.histogram(table, TAG),
    "histogram2d": lambda table: wb.stats.histogram2d(table, PRICE, TAG),
    "profile": lambda table: wb.profile(table, target="y"),
    "comparison": lambda table: wb.compare(table, table),
}

TABLE = pd.DataFrame(
    {
        PRICE: [1.5, 2.5, None, 4.0, 9.0, 3.0] * 5,
        TAG: [PRICE, "b", None] * 10,
        "y": [True, False] * 15,
    }
)


def drawn_texts(figure):
    """Drawing is what fails on text that is taken for mathematics."""
    assert isinstance(figure, Figure)
    figure.savefig(io.BytesIO(), format="png", dpi=30)
    return [text.get_text().replace(r"\$", "$") for text in figure.findobj(Text)]


@pytest.mark.parametrize("make", RESULTS.values(), ids=RESULTS)
def test_every_result_is_drawn_and_text_stays_text(make):
    texts = drawn_texts(wb.plot(make(TABLE)))
    assert any(PRICE in text for text in texts)
    assert not any(r"\$" in text for text in texts)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("make", RESULTS.values(), ids=RESULTS)
def test_a_row_of_gaps_is_drawn(make):
    drawn_texts(wb.plot(make(TABLE[2:3])))


def test_a_figure_shows_in_a_notebook_without_pyplot(python):
    code = """
import sys, workbench as wb
assert "matplotlib" not in sys.modules
assert wb.profile({"x": [1, 2]}).plot()._repr_png_().startswith(b"\\x89PNG")
assert "matplotlib.pyplot" not in sys.modules
"""
    assert python(code).stderr == ""


def test_a_long_result_says_that_it_is_cut():
    table = {f"c{index}": [1, 2] for index in range(45)}
    assert "the first 40 of 45" in wb.plot(wb.stats.describe(table)).get_suptitle()


@pytest.mark.parametrize("result", [TABLE, None, wb.stats.describe(TABLE)["mean"]])
def test_other_things_are_refused(result):
    with pytest.raises(wb.errors.InvalidTypeError, match=r"expected a result of wb\.stats"):
        wb.plot(result)


def test_findings_and_overlays_escape_text():
    faulty = {TAG: [TAG] * 50}
    for result in (wb.profile(faulty), wb.compare({TAG: ["a"] * 50}, faulty)):
        assert result.findings
        assert "<script" not in result._repr_html_()
