"""Spotting what ties a table's rows to each other: a time, or groups."""

import re
from collections import defaultdict
from collections.abc import Iterator

from scipy import special

from workbench.errors import WorkbenchError
from workbench.frames import Column, Frame, factorize
from workbench.frames._grouping import Groups
from workbench.split._splits import ByGroup, ByTime
from workbench.split._units import Units, as_time

SHARE = 0.25

_FEWEST_TIMES = 3
_FEWEST_GROUPS = 8

# Text with fewer values than this is taken for a category, unless its name says otherwise.
_FEWEST_UNNAMED_GROUPS = 20

# The parts of a time, largest first: the words for each, and the values that it can have.
_PARTS = {
    "year": ({"year", "yr", "yyyy"}, 0, 2200),
    "quarter": ({"quarter", "qtr"}, 1, 4),
    "month": ({"month", "mnth", "mon", "mo"}, 0, 12),
    "week": ({"week", "wk", "weekofyear"}, 0, 53),
    "day": ({"day", "dayofmonth", "dayofyear", "dom", "doy"}, 0, 366),
}
_CLOCKS = {"time", "timestamp", "ts", "t", "date", "datetime", "epoch", "period", "step", "day"}
_CLOCK_ENDINGS = {"timestamp", "ts", "date", "datetime", "at"}
_NOT_WHEN_OBSERVED = {"birth", "birthday", "birthdate", "dob", "born", "built", "expiry", "model"}
_IDENTIFYING = {
    *("id", "uuid", "key", "group", "cluster", "batch", "session", "subject", "patient", "person"),
    *("participant", "speaker", "user", "customer", "client", "account", "household", "student"),
    *("school", "hospital", "site", "store", "shop", "device", "machine", "sensor", "station"),
}


def _words(name: str) -> list[str]:
    """The words of a name in any style, with "day of month" and its like as one."""
    spaced = " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)).lower()
    return re.sub(r" ?of ?(?=week|month|year)", "of", spaced).split() or [""]


def part_of_time(name: str) -> str | None:
    """Which part, such as "day", a column's name ends in."""
    return next((part for part in _PARTS if _words(name)[-1] in _PARTS[part][0]), None)


def _is_whole(column: Column) -> bool:
    return column.type == "int" or (column.type == "float" and not (column % 1 != 0).sum())


def _readable_time(name: str, column: Column) -> Column | None:
    try:
        return as_time(name, column) if column.missing < len(column) / 2 else None
    except WorkbenchError:
        return None


def _calendars(table: Frame) -> Iterator[dict[str, str]]:
    """The columns that hold the parts of one time, such as "order_year" and "order_month"."""
    by_subject: defaultdict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
    for part, (spellings, least, most) in _PARTS.items():
        for name in table:
            words = _words(name)
            if spellings.isdisjoint(words) or (time := _readable_time(name, table[name])) is None:
                continue
            if time._type.is_ordered or (
                _is_whole(time) and least <= time.min() <= time.max() <= most
            ):
                subject = tuple(word for word in words if word not in spellings)
                by_subject[subject].setdefault(part, name)
    for subject, parts in by_subject.items():
        # On its own, "hours_per_week" is a quantity, while "sale_year" is still a time.
        is_dated = "year" in parts and table[parts["year"]].type != "text"
        if not subject or len(parts) > 1 or (is_dated and table[parts["year"]].min() > 1800):
            if "month" in parts:
                # A week can straddle two months, and so is no part of one.
                parts.pop("week", None)
            yield parts


def _is_clock(name: str, column: Column) -> bool:
    if column.type in ("bool", "duration") or (time := _readable_time(name, column)) is None:
        return False
    words = _words(name)
    is_named = " ".join(words) in _CLOCKS or words[-1] in _CLOCK_ENDINGS
    return time.type == "datetime" or is_named


def find_times(table: Frame) -> list[ByTime]:
    """The ways in which the table tells when a row was observed, likeliest first."""
    found = [tuple(parts.values()) for parts in _calendars(table)]
    taken = {name for names in found for name in names}
    found += [(name,) for name in table if name not in taken and _is_clock(name, table[name])]
    ranks = {}
    for names in found:
        units = ByTime(names, SHARE)._units(table)
        if len(units.sizes) >= _FEWEST_TIMES:
            is_personal = not _NOT_WHEN_OBSERVED.isdisjoint(_words(names[0]))
            is_exact = len(names) > 2 or as_time(names[0], table[names[0]]).type == "datetime"
            # A month with no year comes round again, so anything that does not is a better clock.
            is_cyclic = part_of_time(names[0]) not in (None, "year")
            gaps = max(table[name].missing for name in names)
            ranks[names] = (is_personal, gaps, is_cyclic, not is_exact)
    return [ByTime(names, SHARE) for names in sorted(ranks, key=ranks.__getitem__)]


def in_whole_periods(table: Frame, time: ByTime) -> ByTime:
    """By the largest parts of the time that still hold out about the right share.

    A cut just inside a month would have the model learn that month from a day or two.
    """
    for size in range(1, len(time.columns)):
        units = ByTime(time.columns[:size], SHARE)._units(table)
        is_fair = abs(units.cut([1 - SHARE, SHARE]).mean() - SHARE) < SHARE / 5
        if is_fair and len(units.sizes) >= _FEWEST_GROUPS:
            return ByTime(time.columns[:size], SHARE)
    return time


def _could_be_groups(units: Units) -> bool:
    rows, groups = len(units.codes), len(units.sizes)
    return bool(_FEWEST_GROUPS <= groups <= rows / 1.5 and units.sizes.max() <= rows / 2)


def find_periods(table: Frame, time: ByTime) -> ByGroup | None:
    """Whole days of a time, or else the shortest of its periods that hold several rows."""
    (first, *_) = time.columns
    if len(time.columns) == 1 and as_time(first, table[first]).type == "datetime":
        rules = [ByGroup(time.columns, SHARE, per) for per in ("day", "hour", "month", "year")]
    else:
        rules = [ByGroup(time.columns[:size], SHARE) for size in range(len(time.columns), 0, -1)]
    return next((rule for rule in rules if _could_be_groups(rule._units(table))), None)


def _kinship(units: Units, outcome: Column) -> tuple[float, bool]:
    """How alike the rows of a group are, and whether neighbouring groups are no more alike.

    The first is the intraclass correlation, or 0 if chance could explain it. The second is von
    Neumann's ratio being near 2, as it is for a code and is not for a quantity with a trend.
    """
    rows, count = len(units.codes), len(units.sizes)
    offsets = Groups({"": units.codes}).reduce("", outcome, "mean") - outcome.mean()
    between = (offsets * offsets * units.sizes).sum()
    within = max(outcome.std() ** 2 * (rows - 1) - between, 1e-12 * between)
    if not 0 < within < float("inf"):
        return 0.0, False
    ratio = (between / (count - 1)) / (within / (rows - count))
    if special.fdtrc(count - 1, rows - count, ratio) > 0.001:
        return 0.0, False
    steps = offsets - offsets.shift()
    weights = 2 / (1 / units.sizes + 1 / units.sizes.shift())
    is_rough = (steps * steps * weights).sum() > 1.4 * between
    return (ratio - 1) / (ratio - 1 + rows / count), is_rough


def find_groups(table: Frame, actual: Column, is_classification: bool) -> list[ByGroup]:
    """Columns that name a thing with several rows, such as a patient, likeliest first."""
    if is_classification:
        classes = Frame({"class": factorize(actual)[1]})
        actual = classes["class"] == classes.value_counts("class")["class"].to_list()[0]
    ranks = {}
    for name in table:
        column = table[name]
        if column.type != "text" and not _is_whole(column):
            continue
        if not _could_be_groups(units := Units.of([column])):
            continue
        is_named = _words(name)[-1] in _IDENTIFYING or _words(name)[0] == "id"
        correlation, is_rough = _kinship(units, actual * 1.0)
        is_code = len(units.sizes) >= _FEWEST_UNNAMED_GROUPS and (column.type == "text" or is_rough)
        if is_named or (is_code and correlation > 0):
            ranks[name] = (not is_named, -correlation)
    return [ByGroup((name,), SHARE) for name in sorted(ranks, key=ranks.__getitem__)]
