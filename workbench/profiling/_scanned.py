"""What a profile is made from, for a scan: two passes over every row, and a sample of them."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from workbench._wording import listing
from workbench.frames import Frame
from workbench.profiling._finding import Finding
from workbench.profiling._survey import MOST_PAIRED_COLUMNS, MOST_RANKED_COLUMNS, Survey
from workbench.scanning import Scan
from workbench.scanning._jobs import Job, each_of
from workbench.stats._histogram import from_totals
from workbench.stats._mutual_info import as_ranking, bin_counts
from workbench.stats._pieces import bins, pairs
from workbench.stats._pieces.information import Contingency
from workbench.stats._pieces.sketch import Sketch, Sketches, sketch, sketching

_MOST_SAMPLED_ROWS = 100_000
_MOST_SAMPLED_CELLS = 1 << 23


def sample_rows(scan: Scan) -> int:
    """How many rows the checks that compare rows can have."""
    return max(1000, min(_MOST_SAMPLED_ROWS, _MOST_SAMPLED_CELLS // len(scan.columns)))


def from_sample(finding: Finding, rows: int) -> Finding:
    """The same, saying so."""
    return replace(
        finding,
        message=f"In a sample of {rows:,} rows: {finding.message}",
        evidence=finding.evidence | {"sample_rows": rows},
    )


def _other_than(name: str, value: float, frame: Frame) -> Frame:
    return Frame({name: frame[name].where(frame[name] != value)})


def _beyond(name: str, low: float, high: float, frame: Frame) -> Frame:
    return frame.filter((frame[name] < low) | (frame[name] > high))


@dataclass
class ScannedSurvey(Survey):
    """Its summaries and correlations are of every row, and its frame is only a sample."""

    scan: Scan

    @property
    def rows(self) -> int:
        return len(self.scan)

    def apart_from(self, name: str, value: float) -> tuple[int, Any, Any]:
        rest = sketch(self.scan.select(name).map(partial(_other_than, name, value)))[name].summary
        return rest.missing - self.summaries[name].missing, rest.min, rest.max


def _with_tails(scan: Scan, name: str, whole: Sketch) -> Sketch:
    """A sketch loses the few values that lie far out, so where there are any, they are fetched."""
    summary, counts = whole.summary, whole.counts
    reach = summary.q75 - summary.q25
    is_far = summary.min < summary.q25 - 5 * reach or summary.max > summary.q75 + 5 * reach
    if counts.is_exact or not (counts.values._type.is_numeric and reach > 0 and is_far):
        return whole
    low, high = summary.q25 - 1.5 * reach, summary.q75 + 1.5 * reach
    tails = sketch(scan.select(name).map(partial(_beyond, name, low, high)))[name].counts
    body = counts.frame.filter((counts.values >= low) & (counts.values <= high))
    joined = replace(counts, values=body["value"], rows=body["count"], slack=0, variance=0)
    detailed = replace(whole, counts=joined.plus(tails))
    return replace(whole, isolated=detailed.summary.isolated if tails.is_exact else 0)


class Passes:
    """Makes the first pass. `finish` makes the second."""

    def __init__(self, scan: Scan, target: str | None) -> None:
        self._scan, self._target = scan, target
        self._numeric = [name for name, kind in scan._types.items() if kind.is_numeric]
        self._paired = sorted(self._numeric, key=lambda name: name != target)[:MOST_PAIRED_COLUMNS]
        self._paired = [name for name in self._numeric if name in self._paired]
        job = each_of({"sketches": sketching(scan), "pearson": pairs.pairing(self._paired)})
        found = scan._fold(*job)
        self.sketches: Sketches = found["sketches"]
        self._pearson = pairs.as_matrix(found["pearson"], self._paired, None)
        first = next(iter(self.sketches.values())).summary
        scan._rows = first.count + first.missing

    def finish(self) -> None:
        """Count the bins, rank the values, fill the contingency tables and draw the sample."""
        scan, target = self._scan, self._target
        sketches = self.sketches = {n: _with_tails(scan, n, s) for n, s in self.sketches.items()}
        summaries = {name: each.summary for name, each in sketches.items()}
        survey = self.survey = ScannedSurvey(Frame({}), target, summaries, {}, [], scan)
        varying = [name for name in self._numeric if summaries[name].distinct > 1]
        survey.limited(varying, MOST_PAIRED_COLUMNS, "Pearson correlation")
        ranked = survey.limited(varying, MOST_RANKED_COLUMNS, "Spearman correlation")

        goal = self.outcome = self.ranking = contingency = None
        if target is not None and summaries[target].count:
            goal, self.outcome = bins.goal_of(target, sketches[target])
            contingency = Contingency(sketches, target, *bin_counts(summaries[target].count, None))
        binnings = {name: bins.binning_of(each) for name, each in sketches.items()}
        counting = {
            n: bins.counting(n, b, None if n == target else goal) for n, b in binnings.items()
        }
        sampling = scan._sampling(sample_rows(scan), 0)
        jobs: dict[str, Job[Any]] = {
            "bins": each_of(counting),
            "spearman": pairs.pairing(ranked, sketches),
            "sample": sampling.job,
        }
        found = scan._fold(*each_of(jobs | ({"tables": contingency.job} if contingency else {})))

        survey.frame = sampling.sample(found["sample"]).frame
        paired = [name for name in self._paired if name in varying]
        survey.correlations["pearson"] = self._pearson.loc[paired, paired]
        survey.correlations["spearman"] = pairs.as_matrix(found["spearman"], ranked, sketches)
        self.histograms = {
            name: from_totals(
                binning, found["bins"][name], None if name == target else self.outcome
            )
            for name, binning in binnings.items()
        }
        if contingency and target is not None:
            scores = contingency.scores(found["tables"], corrected=True)
            self.ranking = as_ranking(scores, target, contingency.approximate)
            if contingency.omitted:
                names = listing(contingency.omitted)
                survey.notes.append(f"There are too many different texts to rank {names}.")
        survey.notes += self._on_accuracy()

    def _on_accuracy(self) -> list[str]:
        survey = self.survey
        notes = [
            f"Figures and histograms are of all {survey.rows:,} rows. The checks of text, shared "
            f"gaps, copies and leaks had a random sample of {len(survey.frame):,}."
        ]
        rank, distinct = (
            max(getattr(summary, kind) for summary in survey.summaries.values())
            for kind in ("rank_error", "distinct_error")
        )
        if rank:
            notes.append(
                f"Figures marked ≈ come from sketches: ranks are right to "
                f"{math.ceil(rank * 1e4) / 100:g}% of the rows, "
                f"and distinct counts to {distinct:.1%}."
            )
        return notes
