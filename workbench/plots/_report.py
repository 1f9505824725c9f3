"""One HTML file with no scripts and no links to anything."""

import functools
from importlib import resources

import jinja2

from workbench._arguments import instance_of
from workbench._wording import counted
from workbench.plots._columns import column_scene
from workbench.plots._relations import correlation_scene, ranking_scene
from workbench.plots._training import run_scene
from workbench.profiling import Profile
from workbench.stats._correlation import METHODS
from workbench.training import Run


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


def report(*, run: Run | None = None, profile: Profile | None = None) -> str:
    """The report of a run, of a profile, or of both."""
    table = None
    if profile is not None:
        rows, columns = instance_of("profile", profile, Profile, "wb.profile(table)").frame.shape
        table = {
            "size": f"{counted(rows, 'row')} and {counted(columns, 'column')}",
            "notes": profile.frame.notes,
            "target": profile.target,
            "ranking": ranking_scene(profile),
            "columns": [column_scene(profile, name) for name in profile.frame],
            "correlations": {method: correlation_scene(profile, method) for method in METHODS},
        }
    return _template().render(run=None if run is None else run_scene(run), table=table)
