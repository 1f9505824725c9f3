"""Scenes as HTML, through templates that escape whatever they are given."""

import functools
import re
from importlib import resources
from typing import Any

import jinja2
from markupsafe import Markup

_RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u200f\u202b\u202e\u2067]"
_NAMES = re.compile(rf'("(?:[^"\\\n]|\\.)*"|{_RIGHT_TO_LEFT}+(?: +{_RIGHT_TO_LEFT}+)*)')


def _isolated(part: str) -> str:
    if not re.search(_RIGHT_TO_LEFT, part):
        return part
    mark, name = ('"', part[1:-1]) if part.startswith('"') else ("", part)
    return Markup('{0}<bdi dir="auto">{1}</bdi>{0}').format(mark, name)


def _prose(text: str) -> str:
    """A sentence or code, in which names that run right to left keep their order.

    A browser would otherwise show a list of two such names as one phrase, with the second first.
    """
    if not re.search(_RIGHT_TO_LEFT, text):
        return text
    parts = Markup().join(map(_isolated, _NAMES.split(text)))
    return Markup('<bdi dir="ltr">{}</bdi>').format(parts)


@functools.cache
def _stylesheet(name: str = "views.css") -> str:
    return (resources.files("workbench") / "widgets" / "static" / name).read_text(encoding="utf-8")


@functools.cache
def templates() -> jinja2.Environment:
    """Those in `templates/`, with the views' `stylesheet`."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("workbench.plots"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters["prose"] = _prose
    environment.globals["stylesheet"] = _stylesheet
    return environment


def markup(template: str, macro: str, *arguments: Any, **options: Any) -> str:
    """What a template's macro draws. Another template takes it as markup, not as text."""
    drawn: str = getattr(templates().get_template(template).module, macro)(*arguments, **options)
    return drawn


def still_page(content: str) -> str:
    """A view's static markup as a notebook's output, with its frame and its stylesheet."""
    return str(markup("output.html", "still", content))
