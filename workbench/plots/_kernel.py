"""The view of a kernel: its Python, its IR, its C, and how each loop runs."""

from typing import Any

from markupsafe import Markup, escape
from pygments.lexer import Lexer, RegexLexer, words
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, String, Text, is_token_subtype

from workbench.kernels import Explanation
from workbench.kernels._explanation import matrix_form, routes_of
from workbench.kernels._pipeline import Build
from workbench.plots._markup import markup

# A tag of one letter for each colour keeps a stored notebook small.
_TAGS = (
    (Keyword.Type, "u"),
    (Keyword, "b"),
    (Comment, "i"),
    (Number, "s"),
    (String, "s"),
    (Name.Decorator, "u"),
)
_MOST_LINES = 1500


class _ProgramLexer(RegexLexer):
    tokens = {  # noqa: RUF012
        "root": [
            (r"%[\w.]+", Name),
            (
                words(
                    (
                        "kernel",
                        "for",
                        "in",
                        "if",
                        "else",
                        "yield",
                        "allocate",
                        "tape",
                        "check",
                        "while",
                        "carrying",
                    ),
                    suffix=r"\b",
                ),
                Keyword,
            ),
            (r"(parallel|across lanes|joining by|sharing|inside)\b", Keyword),
            (r"([fi]32|[fi]64|bool)\b(\[[\d, ]+\])?", Keyword.Type),
            (r"\d[\d.e+-]*", Number),
            (r"\w+|\s+|.", Text),
        ]
    }


def _highlighted(text: str, lexer: Lexer) -> list[Markup]:
    """Each line of some code as markup."""
    lines = text.splitlines()
    shown: list[list[str]] = [[]]
    for _, token, value in lexer.get_tokens_unprocessed("\n".join(lines[:_MOST_LINES]) + "\n"):
        tag = next((tag for kind, tag in _TAGS if is_token_subtype(token, kind)), None)
        for number, part in enumerate(value.split("\n")):
            shown += [[]] * bool(number)
            shown[-1].append(f"<{tag}>{escape(part)}</{tag}>" if tag and part else escape(part))
    left_out = [Markup("<i>… and {:,} more lines</i>").format(len(lines) - _MOST_LINES)]
    return [Markup("".join(line)) for line in shown[:-1]] + left_out * (len(lines) > _MOST_LINES)


def _direction(name: str, build: Build) -> dict[str, Any]:
    pages = [
        {
            "title": stage.title,
            "note": f"After {', '.join(stage.passes)}"
            if stage.passes
            else "No pass has changed it",
            "lines": _highlighted(stage.text, _ProgramLexer()),
            "support": [],
        }
        for stage in build.stages
    ]
    code = {
        "title": "C",
        "note": "",
        "lines": _highlighted(build.code.main, get_lexer_by_name("c")),
        "support": _highlighted(build.code.support, get_lexer_by_name("c")),
    }
    origin = "not compiled"
    if build.is_compiled:
        origin = "loaded from the cache" if build.routine.was_cached else "compiled"
    return {
        "name": name.capitalize(),
        "facts": f"{matrix_form(build)} · {build.backend.target} · {origin}",
        "routes": routes_of(build),
        "pages": [*pages, code],
    }


def kernel_view(explanation: Explanation) -> str:
    """As HTML that needs no kernel, so that it works in a saved notebook too."""
    scene = {
        "name": explanation._name,
        "python": list(
            enumerate(
                _highlighted(explanation.python, get_lexer_by_name("python")),
                explanation._first_line,
            )
        ),
        "directions": [_direction(name, build) for name, build in explanation._builds.items()],
    }
    return str(markup("kernel.html", "kernel", scene))
