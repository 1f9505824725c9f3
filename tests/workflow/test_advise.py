import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_digits

import workbench as wb
from workbench.workflow._structure import find_groups, find_periods, find_times


def test_flights_scores_fall_from_random_rows_to_whole_days_to_later_months(flights, schedule):
    advice = wb.advise_split(flights.select([*schedule, "late"]), "late")
    auc = advice.scores.groupby("kind").auc.first()
    assert auc.to_dict() == pytest.approx({"random": 0.77, "group": 0.70, "time": 0.59}, abs=0.02)
    assert advice.split == wb.split.by_time("month", 0.25)
    assert 'train with split=wb.split.by_time("month", 0.25)' in repr(advice)


def test_a_group_that_is_no_feature_is_still_spotted(visits):
    advice = wb.advise_split(visits, "y", features=["weight", "x"])
    assert advice.split == wb.split.by_group("patient", 0.25)
    gaps = dict(zip(map(repr, advice.scores.split), advice.scores.gap, strict=True))
    assert abs(gaps['wb.split.by_group("when", 0.25, per="day")']) < 0.05
    assert abs(gaps['wb.split.by_time("when", 0.25)']) < 0.05


@pytest.mark.parametrize("load", [load_breast_cancer, load_digits])
def test_measurements_are_neither_time_nor_groups(load):
    X, y = load(return_X_y=True, as_frame=True)
    assert find_times(wb.Frame(X)) == find_groups(wb.Frame(X), wb.Column(y), True) == []


def test_with_no_structure_a_random_split_is_advised(visits):
    advice = wb.advise_split(visits[["x", "y"]], "y")
    assert advice.split == wb.split.random()
    assert "No time or groups were spotted" in repr(advice)


DAYS = pd.date_range("2020-10-01", periods=200).repeat(3)


@pytest.mark.parametrize(
    "columns",
    [
        {"a": DAYS + pd.to_timedelta(np.arange(600), "s")},
        {"a": DAYS.strftime("%d/%m/%Y")},
        {"date": DAYS.strftime("%Y%m%d").astype(int)},
        {"Day": DAYS.day, "Month": DAYS.strftime("%b"), "Year": DAYS.year},
        {"saleYear": DAYS.year, "saleMonth": DAYS.month, "saleDayOfMonth": DAYS.day * 1.0},
        {"arrival_year": DAYS.year, "arrival_day_of_year": DAYS.day_of_year},
        {"birth_date": DAYS[::-1], "seen": DAYS, "hours_per_week": np.arange(600) % 50},
    ],
)
def test_time_and_whole_days_are_spotted_however_they_are_spelled(columns):
    table = wb.Frame({**columns, "day_of_week": DAYS.day_of_week})
    time = find_times(table)[0]
    assert (np.diff(time._units(table).codes.to_numpy()) >= 0).all()
    assert find_periods(table, time)._units(table).sizes.to_list() == [3] * 200


def test_a_numbered_group_is_told_from_a_quantity():
    rng = np.random.default_rng(0)
    code, age = rng.integers(0, 50, (2, 2000))
    y = rng.normal(size=50)[code] + age / 10 + rng.normal(size=2000)
    found = find_groups(wb.Frame({"a": age, "b": code}), wb.Column(y), False)
    assert [split.columns for split in found] == [("b",)]


def test_named_splits_replace_those_spotted(visits):
    since = wb.split.by_time("when", since="2021-03-01")
    advice = wb.advise_split(visits, "y", model="forest", time=since, groups="weight")
    assert advice.scores.split.tolist()[1:] == [wb.split.by_group("weight", 0.25), since]
    with pytest.raises(KeyError, match='no column "wen"'):
        wb.advise_split(visits, "y", time="wen")


def test_names_stay_text_in_the_page_and_the_figure(visits, tmp_path):
    name = "<img src=x> $\\bad{$"
    advice = wb.advise_split(visits[["patient", "x", "y"]].rename(columns={"patient": name}), "y")
    advice.to_html(tmp_path / "advice.html")
    for page in ((tmp_path / "advice.html").read_text(), advice._repr_mimebundle_()["text/html"]):
        assert "&lt;img src=x&gt;" in page
        assert "<img" not in page
    figure = advice.plot()
    figure.savefig(tmp_path / "advice.png")
    dots = [line.get_xdata()[0] for line in figure.axes[0].lines if line.get_marker() == "o"]
    assert dots == advice.scores.r2.tolist()


def test_a_split_that_cannot_be_scored_is_not_said_to_agree():
    table = {
        "year": np.arange(400) // 100 + 2000,
        "x": np.arange(400) % 7,
        "y": [0, 1] * 150 + [1] * 100,
    }
    assert "could not be checked" in repr(wb.advise_split(table, "y"))
