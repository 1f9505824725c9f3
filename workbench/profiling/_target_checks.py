"""Findings about the target: rare classes, and whatever gives it away."""

from collections.abc import Iterator

from workbench._wording import counted, percent, quote
from workbench.frames import Frame
from workbench.profiling._finding import Finding
from workbench.profiling._survey import Survey
from workbench.profiling.leaks import find_leaks
from workbench.stats._tasks import infer_task

# A class is rare with less than this much of an even share.
_RARE = 0.2


def _imbalance(table: Survey, counts: Frame) -> Iterator[Finding]:
    """`counts` has each class and its rows, commonest first."""
    value, rows = (counts.tail(1)[name].to_list()[0] for name in counts)
    total = counts["count"].sum()
    if 1 < len(counts) <= total / 2 and rows / total < _RARE / len(counts):
        yield Finding(
            "imbalance",
            [str(table.target)],
            f"{quote(table.target)} is {quote(value)} on only {counted(rows, 'row')} "
            f"({percent(rows / total)}).",
            "Judge a model by AUC or by each class's recall; accuracy will flatter it.",
            0.6,
            {"class": value, "share": rows / total},
        )


def rare_classes(table: Survey, counts: Frame | None = None) -> Iterator[Finding]:
    """`counts` has each value of the target and its rows, if the survey's frame has not."""
    name = str(table.target)
    target = table.frame[name] if counts is None else counts["value"]
    if infer_task(target, table.summaries[name]) == "classification":
        own = Frame({"class": target}).drop_missing()
        yield from _imbalance(table, own.value_counts("class") if counts is None else counts)


def leaks(table: Survey) -> Iterator[Finding]:
    """What the search leaves out goes into the survey's notes."""
    name = str(table.target)
    target = table.frame[name]
    task = infer_task(target, table.summaries[name])
    found = find_leaks(table.frame.drop(name), target, name, task, summaries=table.summaries)
    table.notes += found.notes
    yield from found.findings
