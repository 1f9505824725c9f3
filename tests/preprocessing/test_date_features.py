import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.preprocessing import DateFeatures

SECONDS = np.random.default_rng(0).integers(-3 * 10**9, 5 * 10**9, 300)
TIMES = pd.Series([*pd.to_datetime(SECONDS, unit="s"), pd.NaT])


@pytest.mark.parametrize("zone", [None, "Asia/Kolkata"])
def test_parts_equal_pandas(zone):
    times = TIMES[TIMES.dt.year.between(1950, 2030) | TIMES.isna()] if zone else TIMES
    times = times.dt.tz_localize("UTC").dt.tz_convert(zone) if zone else times
    plain = ["year", "quarter", "month", "day_of_year", "day", "hour", "minute", "second"]
    expected = {part: getattr(times.dt, part) for part in plain}
    expected["weekday"], expected["week"] = times.dt.day_of_week, times.dt.isocalendar().week
    expected["timestamp"] = (times - pd.Timestamp(0, tz=zone)).dt.total_seconds()
    found = DateFeatures(parts=list(expected)).fit_transform({"t": times})
    np.testing.assert_array_equal(found, pd.DataFrame(expected).astype(float))


def test_new_times_are_read_in_the_zone_of_training():
    noon = pd.Series([pd.Timestamp("2021-06-01 12:00", tz="Europe/Oslo")])
    dates = DateFeatures(parts="hour").fit({"t": noon})
    assert dates.transform({"t": noon.dt.tz_convert("UTC")}).tolist() == [[12]]
    with pytest.raises(wb.WorkbenchError, match='"t" had a time zone'):
        dates.transform({"t": noon.dt.tz_localize(None)})


def test_parts_that_recur_go_on_a_circle():
    dates = DateFeatures(parts=["year", "month"], cyclical=True).set_output(transform="pandas")
    angles = 2 * np.pi * TIMES.dt.month / 12
    expected = {
        "t_year": TIMES.dt.year,
        "t_month_sin": np.sin(angles),
        "t_month_cos": np.cos(angles),
    }
    found = dates.fit_transform({"t": TIMES})
    pd.testing.assert_frame_equal(found, pd.DataFrame(expected), rtol=0, atol=1e-13)


def test_other_columns_pass_through():
    table = pd.DataFrame(
        {"c": ["a", "b"], "t": ["2021-03-25", None], "span": pd.to_timedelta([1, 2], "min")}, [7, 3]
    )
    found = DateFeatures(parts=["day"]).fit_transform(table)
    assert found.index.tolist() == [7, 3]
    assert found.to_dict("list") == {"c": ["a", "b"], "t_day": [25, None], "span": [60, 120]}


@pytest.mark.parametrize(("parts", "message"), [(["moth"], 'not "moth"'), ([], "parts is empty")])
def test_bad_parts(parts, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        DateFeatures(parts=parts).fit({"t": TIMES})
