"""One HTML file with no scripts and no links to anything."""

from itertools import islice

from workbench._arguments import instance_of
from workbench._wording import counted
from workbench.plots._columns import column_scene
from workbench.plots._findings import findings_scene, overlay_scene
from workbench.plots._geometry import Scene
from workbench.plots._markup import markup, templates
from workbench.plots._relations import correlation_scene, ranking_scene
from workbench.plots._run_report import run_details
from workbench.plots._studies import study_scene
from workbench.plots._texts import text_scene
from workbench.plots._training import run_scene
from workbench.profiling import Comparison, Profile
from workbench.training import Monitor, Run
from workbench.workflow import Study

_MOST_CARDS = 500
_MOST_EMBEDDED_CARDS = 48


def _profile_scene(profile: Profile, most: int) -> Scene:
    rows, columns = instance_of("profile", profile, Profile, "wb.profile(table)").shape
    return {
        "size": f"{counted(rows, 'row')} and {counted(columns, 'column')}",
        "findings": findings_scene(profile.findings),
        "notes": profile.notes + _omitted(columns, most),
        "target": profile.target,
        "ranking": ranking_scene(profile),
        "columns": [column_scene(profile, name) for name in islice(profile._profiles, most)],
        "texts": [text_scene(*pair) for pair in islice(profile._texts.items(), most)],
        "correlations": {
            method: correlation_scene(profile, method) for method in profile._correlations
        },
    }


def _comparison_scene(comparison: Comparison, most: int) -> Scene:
    names = comparison._by_drift()
    return {
        "title": repr(comparison).partition(":")[0],
        "findings": findings_scene(comparison.findings),
        "notes": comparison._notes + _omitted(len(names), most),
        "columns": [overlay_scene(comparison, name) for name in names[:most]],
    }


def _omitted(columns: int, most: int) -> list[str]:
    return [f"Only {most:,} of the {columns:,} columns are drawn; .columns has them all."] * (
        columns > most
    )


def report(
    *,
    run: Run | Monitor | None = None,
    profile: Profile | None = None,
    comparison: Comparison | None = None,
    study: Study | None = None,
    embedded: bool = False,
) -> str:
    """A whole page, or if `embedded` a shorter part of one, to show in a notebook."""
    most = _MOST_EMBEDDED_CARDS if embedded else _MOST_CARDS
    return (
        templates()
        .get_template("report.html")
        .render(
            run=run and run_scene(run),
            details=run_details(run) if isinstance(run, Run) else None,
            table=profile and _profile_scene(profile, most),
            drift=comparison and _comparison_scene(comparison, most),
            study=study and study_scene(study),
            embedded=embedded,
        )
    )


def study_report(study: Study, *, embedded: bool = False) -> str:
    """See `report`."""
    return report(study=study, embedded=embedded)


def study_parts(study: Study) -> Scene:
    """For the live board: the scene of its header, and the report's markup for the rest."""
    scene = study_scene(study)
    drawn = {part: str(markup("study.html", part, scene)) for part in ("chart", "summary")}
    return {key: scene[key] for key in ("title", "state", "status", "progress")} | drawn
