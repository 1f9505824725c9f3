import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench import _native as native
from workbench import errors
from workbench.profiling import _scanned

CUTS = {"whole": [], "ragged": [0, 1, 1, 2, 699, 701, 2999, 3000], "even": range(100, 3000, 100)}


def assert_close(found, expected):
    for name in expected:
        # These two have no unit, and may well be zero.
        slack = 1e-12 if name in ("skew", "kurtosis") else 0
        pd.testing.assert_series_equal(found[name], expected[name], rtol=1e-9, atol=slack)


@pytest.fixture(params=[*CUTS, "dask"])
def pieces(request, table, spread, small_pieces):
    if request.param != "dask":
        return wb.scan(spread(table, CUTS[request.param]))
    partitions = pytest.importorskip("dask.dataframe").from_pandas(table.to_pandas(), 7)
    return partitions.repartition(divisions=[0, 1, 700, 701, 2999]).map_partitions(lambda p: p)


def test_describe(pieces, table):
    found = wb.stats.describe(pieces)
    assert_close(found, wb.stats.describe(table))
    assert not found["approximate"].map(len).any()


def test_correlation(pieces, table):
    found, expected = (wb.stats.correlation(each) for each in (pieces, table))
    np.testing.assert_allclose(found, expected, atol=1e-9)
    assert "approximate" not in found.attrs
    found, expected = (wb.stats.correlation(each, method="spearman") for each in (pieces, table))
    assert found.attrs["approximate"] == ["holes", "nothing"]
    exact = found.index.drop(found.attrs["approximate"])
    np.testing.assert_allclose(found.loc[exact, exact], expected.loc[exact, exact], atol=1e-9)
    np.testing.assert_allclose(found, expected, atol=0.02)


@pytest.mark.parametrize("target", ["flag", "holes", "word", "when"])
def test_mutual_info(pieces, table, target):
    options = {"corrected": target != "word", "bins": 5 if target == "when" else None}
    found, expected = (wb.stats.mutual_info(t, target, **options) for t in (pieces, table))
    np.testing.assert_allclose(found[expected.index], expected, atol=1e-9)


@pytest.mark.parametrize("target", [None, "far", "word"])
def test_histograms(table, spread, target):
    scan = wb.scan(spread(table, CUTS["ragged"]))
    for name in table:
        assert_close(*(wb.stats.histogram(t, name, target=target) for t in (scan, table)))
    assert_close(*(wb.stats.histogram(t, "whole", edges=[0.5, 3]) for t in (scan, table)))


def test_compare(pieces, table):
    other = table[1500:].assign(word=table[1500:]["word"].fill_missing("new"), flag="yes")
    other = other.assign(whole=other["whole"] + 0.5).drop("tiny")
    found, expected = wb.compare(pieces, other), wb.compare(table, other)
    pd.testing.assert_frame_equal(found.columns.drop(columns="rank_error"), expected.columns)
    assert list(map(repr, found.findings)) == list(map(repr, expected.findings))
    for name in expected.columns.index:
        assert_close(found.histogram(name), expected.histogram(name))


def test_profile(pieces, table, monkeypatch):
    monkeypatch.setattr(_scanned, "_MOST_SAMPLED_ROWS", 1000)
    found, expected = (wb.profile(each, target="flag") for each in (pieces, table))
    assert found.shape == table.shape
    assert_close(found.columns, expected.columns)
    np.testing.assert_allclose(found.correlation(), expected.correlation(), atol=1e-9)
    np.testing.assert_allclose(found.ranking[expected.ranking.index], expected.ranking, atol=1e-9)
    assert list(map(repr, found.findings)) == list(map(repr, expected.findings))
    assert "sample of 1,000" in found.notes[-1]


def test_no_rows_and_extreme_values(spread):
    odd = wb.Frame(
        {"n": [2**62 + 1, 2**62 + 4, 2**62 + 9], "x": [1e300, -3e299, 3.0], "t": [*"aba"]}
    )
    for frame in (odd, odd.head(0)):
        scan = wb.scan(spread(frame, [0, len(frame) // 2]))
        assert_close(wb.stats.describe(scan), wb.stats.describe(frame))
        assert wb.profile(scan).shape == frame.shape
    with pytest.raises(errors.InvalidValueError, match="no rows"):
        wb.compare(scan, odd)
    with pytest.raises(errors.InvalidValueError, match="Kendall"):
        wb.stats.correlation(scan, method="kendall")


def test_the_number_of_threads_changes_no_bit(table, spread, on_threads):
    scan = wb.scan(spread(table, CUTS["even"]))
    first, *others = on_threads(lambda: wb.stats.describe(scan))
    assert all(first.equals(other) for other in others)


def test_a_watcher_can_cancel(table, spread):
    scan = wb.scan(spread(table, CUTS["even"]))

    def give_up(done, total):
        raise TimeoutError

    with native.watching(give_up), pytest.raises(TimeoutError):
        wb.stats.describe(scan)
    assert wb.stats.describe(scan)["count"]["x"] == len(table)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Long enough to be sampled and thinned."""
    rng, rows, folder = np.random.default_rng(1), 2_200_000, tmp_path_factory.mktemp("large")
    x = rng.normal(size=rows)
    wild, coded = rng.normal(size=rows), rng.uniform(20, 60, rows)
    wild[[5, 900_000]], coded[::500_000] = [400, 401], -999
    frame = wb.Frame(
        {
            "x": x,
            "rising": np.sort(rng.lognormal(size=rows)),
            "spiked": np.where(rng.random(rows) < 0.3, 0, x + rng.normal(size=rows)),
            "id": np.arange(rows),
            "wild": wild,
            "coded": coded,
            "name": wb.Column(rng.zipf(1.2, rows) % 400_000 * 10 + 10**7).cast("text"),
            "y": x + rng.normal(size=rows) > 3.5,
        }
    )
    for number, start in enumerate(range(0, rows, 200_000)):
        frame[start : start + 200_000].write(folder / f"{number}.parquet")
    return frame, wb.scan(folder)


def test_sketches_keep_to_their_stated_errors(large):
    frame, scan = large
    found, expected = wb.stats.describe(scan), wb.stats.describe(frame)
    assert_close(
        found, expected[["count", "mean", "std", "min", "max", "skew", "kurtosis", "zeros"]]
    )
    assert found["rank_error"].drop("y").between(1e-9, 0.005).all()
    assert (abs(found["distinct"] / expected["distinct"] - 1) <= found["distinct_error"]).all()
    assert found["distinct_error"].max() < 0.02
    for name in ("x", "rising", "spiked", "id"):
        assert "median" in found["approximate"][name]
        values, error = np.sort(frame[name].to_numpy()), found["rank_error"][name]
        for figure, share in {"q25": 0.25, "median": 0.5, "q75": 0.75}.items():
            low, high = (values.searchsorted(found[figure][name], s) for s in ("left", "right"))
            assert low / len(values) - error <= share <= high / len(values) + error
    assert found["top"]["x"] is None
    for name in ("spiked", "name"):
        assert found["top"][name] == expected["top"][name]
        missed = abs(found["top_count"][name] - expected["top_count"][name])
        assert missed <= 2 * found["rank_error"][name] * len(frame)


def test_a_large_profile_finds_rare_faults_and_marks_what_is_rough(large, tmp_path):
    frame, scan = large
    profile = wb.profile(scan, target="y")
    kinds = {(each.kind, *each.columns): each for each in profile.findings}
    assert kinds["outliers", "wild"].evidence["rows"] == 2
    assert kinds["sentinel", "coded"].evidence["rows"] == 5
    assert "about" in kinds["identifier", "id"].message
    assert kinds["imbalance", "y"].evidence["share"] == pytest.approx(frame["y"].mean())
    assert kinds["stored_as_text", "name"].message.startswith("In a sample of 100,000 rows")
    assert ("outliers", "rising") not in kinds
    pair = ["x", "spiked"]
    expected = wb.stats.correlation(frame.select(pair), method="spearman")
    np.testing.assert_allclose(
        profile.correlation(method="spearman").loc[pair, pair], expected, atol=1e-3
    )
    assert "x" in profile.ranking.attrs["approximate"]
    assert 'There are too many different texts to rank "name".' in profile.notes
    assert np.isnan(wb.stats.mutual_info(scan.select(["name", "y"]), "y")["name"])
    profile.to_html(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "≈" in page
    assert "Approximate for" in page


def test_a_large_comparison_states_its_error(large):
    frame, scan = large
    other = frame.select("x").head(200_000)
    other = other.assign(x=other["x"] + 0.5)
    found = wb.compare(scan.select("x"), other)
    missed = abs(found.columns["ks"] - wb.compare(frame.select("x"), other).columns["ks"])
    assert missed["x"] <= found.columns["rank_error"]["x"] < 0.005
    assert "KS ≈" in found.findings[0].message
    assert "come from sketches" in found._repr_html_()
