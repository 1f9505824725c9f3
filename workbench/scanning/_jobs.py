"""Several things to find in one pass."""

from collections.abc import Mapping
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

from workbench.frames import Frame
from workbench.scanning._reading import Place, Work
from workbench.scanning._runners import Merge

T = TypeVar("T")


class Job(NamedTuple, Generic[T]):
    """What to make of a piece, and how two such results merge. Neither may change its arguments."""

    work: Work[T]
    merge: Merge[T]


def _work_each(works: Mapping[str, Work[Any]], frame: Frame, place: Place) -> dict[str, Any]:
    return {name: work(frame, place) for name, work in works.items()}


def _merge_each(
    merges: Mapping[str, Merge[Any]], first: dict[str, Any], second: dict[str, Any]
) -> dict[str, Any]:
    return {name: merge(first[name], second[name]) for name, merge in merges.items()}


def each_of(jobs: Mapping[str, Job[Any]]) -> Job[dict[str, Any]]:
    """One job whose result has each of theirs, under its name."""
    return Job(
        partial(_work_each, {name: job.work for name, job in jobs.items()}),
        partial(_merge_each, {name: job.merge for name, job in jobs.items()}),
    )
