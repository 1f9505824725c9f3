"""One HTML file with no scripts and no links to anything."""

import functools
from importlib import resources
from itertools import islice

import jinja2

from workbench._arguments import instance_of
from workbench._wording import counted
from workbench.plots._columns import column_scene
from workbench.plots._findings import findings_scene, overlay_scene
from workbench.plots._geometry import Scene
from workbench.plots._relations import correlation_scene, ranking_scene
from workbench.plots._training import run_scene
from workbench.profiling import Comparison, Profile
from workbench.training import Run

_MOST_CARDS = 500
_MOST_EMBEDDED_CARDS = 48


@functools.cache
def _template() -> jinja2.Template:
    package = resources.files("workbench")
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("workbench.plots"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    stylesheet = (package / "widgets" / "static" / "views.css").read_text(encoding="utf-8")
    return environment.get_template("report.html", globals={"stylesheet": stylesheet})


def _profile_scene(profile: Profile, most: int) -> Scene:
    rows, columns = instance_of("profile", profile, Profile, "wb.profile(table)").shape
    return {
        "size": f"{counted(rows, 'row')} and {counted(columns, 'column')}",
        "findings": findings_scene(profile.findings),
        "notes": profile.notes + _omitted(columns, most),
        "target": profile.target,
        "ranking": ranking_scene(profile),
        "columns": [column_scene(profile, name) for name in islice(profile._profiles, most)],
        "correlations": {
            method: correlation_scene(profile, method) for method in profile._correlations
        },
    }


def _comparison_scene(comparison: Comparison, most: int) -> Scene:
    names = comparison._by_drift()
    return {
        "title": repr(comparison).partition(":")[0],
        "findings": findings_scene(comparison.findings),
        "notes": _omitted(len(names), most),
        "columns": [overlay_scene(comparison, name) for name in names[:most]],
    }


def _omitted(columns: int, most: int) -> list[str]:
    return [f"Only {most:,} of the {columns:,} columns are drawn; .columns has them all."] * (
        columns > most
    )


def report(
    *,
    run: Run | None = None,
    profile: Profile | None = None,
    comparison: Comparison | None = None,
    embedded: bool = False,
) -> str:
    """A whole page, or if `embedded` a shorter part of one, to show in a notebook."""
    most = _MOST_EMBEDDED_CARDS if embedded else _MOST_CARDS
    return _template().render(
        run=run and run_scene(run),
        table=profile and _profile_scene(profile, most),
        drift=comparison and _comparison_scene(comparison, most),
        embedded=embedded,
    )
