"""What makes a site of pages that are plain Markdown, as a git host needs them to be."""

import re
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.util import logging

from docs.sphinxext.links import broken_links, links_in, plain_text, tokens_of

# MyST offers any other file outside the site as a download, but takes these for missing pages.
_OUTSIDE = re.compile(r"(?<!!)\[([^\]]+)\]\((\.\./[^)#]*)(?:#[^)]*)?\)")


def toctree(pages: list[str], caption: str = "") -> str:
    """Markdown that puts pages in the sidebar."""
    options = [":hidden:", *[f":caption: {caption}"] * bool(caption)]
    return "\n".join(["", "```{toctree}", *options, *pages, "```", ""])


def sidebar(folder: Path) -> dict[str, list[str]]:
    """The pages under each heading whose table in the index links to them, and then the rest."""
    unplaced = {page.name: page.stem for page in sorted(folder.glob("*.md"))}
    del unplaced["index.md"]
    groups: dict[str, list[str]] = {}
    tokens = tokens_of(folder / "index.md")
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            pages = groups[plain_text(tokens[index + 1])] = []
        elif token.type == "td_open":
            pages += [unplaced.pop(to) for to in links_in(tokens[index + 1]) if to in unplaced]
    groups["More"] = list(unplaced.values())
    groups["Reference"] = ["reference/index"]
    return {caption: pages for caption, pages in groups.items() if pages}


def _adapt(app: Sphinx, name: str, source: list[str]) -> None:
    def unlinked(link: re.Match[str]) -> str:
        target = app.srcdir / link[2]
        return link[1] if target.is_dir() or target.suffix == ".md" else link[0]

    source[0] = _OUTSIDE.sub(unlinked, source[0])
    if name == "index":
        groups = sidebar(Path(app.srcdir))
        source[0] += "".join(toctree(pages, caption) for caption, pages in groups.items())


def _check_links(app: Sphinx) -> None:
    for fault in broken_links(app.srcdir.parent):
        logging.getLogger(__name__).warning(fault)


def setup(app: Sphinx) -> None:
    """Sphinx calls this."""
    app.connect("builder-inited", _check_links)
    app.connect("source-read", _adapt)
