"""Checking links as a git host follows them, so also those that leave the site."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token


def tokens_of(page: Path) -> list[Token]:
    """The blocks of a Markdown file, or of a notebook's Markdown cells."""
    text = page.read_text(encoding="utf-8")
    if page.suffix == ".ipynb":
        cells = [cell for cell in json.loads(text)["cells"] if cell["cell_type"] == "markdown"]
        text = "\n\n".join("".join(cell["source"]) for cell in cells)
    return MarkdownIt("commonmark").enable("table").parse(text)


def plain_text(inline: Token) -> str:
    """A heading or a cell without its markup."""
    return "".join(p.content for p in inline.children or [] if p.type in ("text", "code_inline"))


def links_in(block: Token) -> Iterator[str]:
    """Where its links and images point, those written as HTML included."""
    for part in block.children or [block]:
        if part.type in ("link_open", "image"):
            yield str(part.attrs.get("href", part.attrs.get("src")))
        elif part.type in ("html_block", "html_inline"):
            yield from re.findall(r'\b(?:href|src)="([^"]*)"', part.content)


def _anchors(page: Path) -> Iterator[str]:
    tokens = tokens_of(page)
    seen: Counter[str] = Counter()
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            slug = re.sub(r"[^\w\- ]", "", plain_text(tokens[index + 1]).lower()).replace(" ", "-")
            yield f"{slug}-{seen[slug]}" if seen[slug] else slug
            seen[slug] += 1


def _fault(link: str, page: Path, root: Path) -> str | None:
    parts = urlsplit(link)
    if parts.scheme or parts.netloc:
        return None
    target = (page.parent / unquote(parts.path)).resolve() if parts.path else page
    if not target.is_relative_to(root):
        return "it leaves the repository"
    if not target.exists():
        return "there is no such file"
    if target.is_relative_to(root / "docs" / "reference"):
        return "only the site has that page"
    anchor = unquote(parts.fragment)
    if anchor and target.suffix == ".md" and anchor not in _anchors(target):
        return "there is no such heading"
    return None


def broken_links(root: Path) -> list[str]:
    """A line for each fault in the README, the manual and the notebooks. No host is asked."""
    root = root.resolve()
    patterns = ("*.md", "docs/*.md", "notebooks/*.ipynb")
    return [
        f"{page.relative_to(root)}: the link to {link} is broken: {fault}"
        for pattern in patterns
        for page in sorted(root.glob(pattern))
        for block in tokens_of(page)
        for link in links_in(block)
        if (fault := _fault(link, page, root))
    ]
