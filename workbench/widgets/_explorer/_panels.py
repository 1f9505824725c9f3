"""The browser's requests for something to draw. Each is about the selection as it was asked for."""

from typing import Literal

from workbench._arguments import whole_number
from workbench.exploring import Remedy, Selection, remedies
from workbench.frames import Frame
from workbench.plots import explorer as scenes
from workbench.plots import findings_scene
from workbench.plots._geometry import Scene
from workbench.profiling import Finding, Profile
from workbench.widgets._jobs import Jobs
from workbench.widgets._transfers import Download, csv_download
from workbench.widgets._view import Handlers

# More than any screen shows.
_MOST_ROWS = 500
_MOST_COLUMNS = 200

# How long the kernel waits for a job before it answers "not yet". A brush waits for its charts,
# since nothing else is worth answering meanwhile, but must never wait behind a heat map.
_SCREEN_PATIENCE = 0.25
PANEL_PATIENCE = 0.02

Method = Literal["pearson", "spearman", "kendall", "association"]


def _few(names: list[str]) -> list[str]:
    whole_number("the number of columns", len(names), least=0, most=_MOST_COLUMNS)
    return names


class Panels:
    """`names` are the columns that the search leaves, or None for all of them."""

    caveat = ""
    """What to say of anything that is drawn from the rows in memory, if those are not all."""

    def __init__(
        self, selection: Selection, other: Frame | None, offers: dict[str, Remedy]
    ) -> None:
        self._selection, self._other, self._offers = selection, other, offers

    def handlers(self, jobs: Jobs) -> Handlers:
        """By the kind of request."""
        quick = (self.screen, self.cards, self.density, self.values, self.code)
        slow = (self.matrix, self.missing, self.ranking, self.findings, self.comparison)
        return {
            **{work.__name__: jobs.handler(work, patience=_SCREEN_PATIENCE) for work in quick},
            **{work.__name__: jobs.handler(work, patience=PANEL_PATIENCE) for work in slow},
            "csv": self.csv,
        }

    def _named(self, names: list[str] | None) -> list[str]:
        frame = self._selection.table.frame
        return frame.columns if names is None else frame.select(dict.fromkeys(names)).columns

    def screen(self, start: int, count: int, names: list[str], charts: list[str]) -> Scene:
        """Some rows of some columns, and the charts that the browser lacks."""
        whole_number("start", start, least=0, most=2**62)
        whole_number("count", count, least=0, most=_MOST_ROWS)
        cells = scenes.cells_scene(self._selection, start, count, _few(names))
        return cells | {"charts": scenes.charts_scene(self._selection, _few(charts))}

    def cards(self, names: list[str]) -> list[Scene]:
        """Some columns' charts and figures."""
        return scenes.cards_scene(self._selection, _few(names))

    def values(self, column: str, search: str) -> Scene:
        """The texts of a column that match a search."""
        return scenes.values_scene(self._selection, column, search)

    def matrix(self, method: Method, names: list[str] | None = None) -> Scene:
        """The heat map."""
        return scenes.matrix_scene(self._selection, method, self._named(names))

    def density(self, x: str, y: str) -> Scene:
        """One pair of columns."""
        return scenes.density_scene(self._selection, x, y)

    def missing(self, names: list[str] | None = None) -> Scene:
        """The missing-value map."""
        return scenes.gaps_scene(self._selection, self._named(names))

    def ranking(self, names: list[str] | None = None) -> Scene:
        """The columns against the target."""
        return scenes.target_scene(self._selection, self._named(names))

    def comparison(self, side: Literal["rest", "other"], names: list[str] | None = None) -> Scene:
        """The selection against the other rows, or against the other table."""
        other = self._other if side == "other" else None
        return scenes.comparison_scene(self._selection, other, self._named(names))

    def findings(self, scope: Literal["all", "selected"] = "all") -> Scene:
        """The findings, each with the tokens of what can be done about it."""
        selection, target = self._selection, self._selection.steps.target
        if scope == "all" or selection.mask is None:
            profile = selection.table.profile(target)
        else:
            profile = Profile(selection.every_row(self._named(None)), target=target)

        def buttons(finding: Finding) -> Scene:
            offers = {str(hash(repr(offer))): offer for offer in remedies(finding, target)}
            self._offers.update(offers)
            return {
                "column": next(iter(finding.columns), None),
                "isAboutGaps": finding.kind == "missing",
                "remedies": [{"token": t, "label": offer.label} for t, offer in offers.items()],
            }

        # The table's own notes are in the footer.
        notes = [note for note in profile.notes if note not in selection.table.frame.notes]
        return findings_scene(profile.findings, buttons) | {"notes": notes}

    def code(self) -> str:
        """The code of the selection."""
        return self._selection.code

    def csv(self) -> Download:
        """The selected rows, as CSV that a spreadsheet will not run."""
        return csv_download("table.csv", self._selection.frame)
