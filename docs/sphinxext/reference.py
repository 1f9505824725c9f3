"""The reference: a page for each part of the package, written afresh at each build."""

import inspect
import re
import shutil
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.addnodes import desc_signature, pending_xref
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging
from sphinx.util.nodes import make_refnode

from docs.sphinxext.entries import entry
from docs.sphinxext.surface import name_of, public

_INTRODUCTION = """\
Every public name. The examples assume ``import workbench as wb``, and run as tests. A name with no
``wb.`` before it is the type of a result: its members are public, but it is not for importing.
"""


def _heading(text: str, rule: str = "=") -> str:
    return f"{text}\n{rule * len(text)}\n\n"


def _pages() -> dict[str, dict[str, Any]]:
    """The names by the subpackage that defines them. Each is there once, in its shortest form."""
    pages: dict[str, dict[str, Any]] = {}
    for name, value in sorted(public().items(), key=lambda item: ("." not in item[0], item[0])):
        if not inspect.ismodule(value) and name == name_of(value):
            pages.setdefault(value.__module__.split(".")[1], {})[name] = value
    return dict(sorted(pages.items(), key=lambda item: (_is_module(item[0]), item[0])))


def _is_module(page: str) -> bool:
    return inspect.ismodule(public().get(f"wb.{page}"))


def _title(page: str) -> str:
    return f"wb.{page}" if _is_module(page) else page.capitalize()


def _summaries(names: dict[str, Any]) -> str:
    rows = [
        f"   * - `{name}`\n     - {inspect.cleandoc(value.__doc__ or '').partition(chr(10))[0]}\n"
        for name, value in names.items()
    ]
    return f".. list-table::\n   :class: summaries\n\n{''.join(rows)}\n"


def _write(app: Sphinx) -> None:
    folder = Path(app.srcdir) / "reference"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    pages = _pages()
    index = _heading("All names") + _INTRODUCTION + "\n"
    for page, names in pages.items():
        text = _heading(_title(page))
        if _is_module(page):
            text = f".. py:module:: wb.{page}\n\n.. py:currentmodule:: None\n\n{text}"
        text += "".join(entry(name, value, app.config) for name, value in names.items())
        (folder / f"{page}.rst").write_text(text, encoding="utf-8")
        index += _heading(_title(page), "-") + _summaries(names)
    index += ".. toctree::\n   :hidden:\n\n" + "".join(f"   {page}\n" for page in pages)
    (folder / "index.rst").write_text(index, encoding="utf-8")


def _link_code(app: Sphinx, tree: nodes.document) -> None:
    """Code in a page's prose that names something of ours leads to its entry."""
    for code in list(tree.findall(nodes.literal)):
        named = re.fullmatch(r"(wb(?:\.\w+)+)(?:\(.*\))?", code.astext())
        inside = (nodes.reference, nodes.title, pending_xref, desc_signature)
        if named and not isinstance(code.parent, inside):
            link = pending_xref(refdomain="py", reftype="obj", reftarget=named[1])
            link.source, link.line = code.source, code.line
            code.replace_self(link)
            link += code


def _resolve(
    app: Sphinx, environment: BuildEnvironment, link: pending_xref, text: nodes.Element
) -> nodes.reference | None:
    """Docstrings leave out ``wb.``, and a name may have a shorter form that holds its entry."""
    if link.get("refdomain") != "py":
        return None
    target = link["reftarget"]
    entries = environment.domains.python_domain.objects
    name = name_of(public()[target]) if target in public() else f"wb.{target}"
    if found := entries.get(name or ""):
        page = link.get("refdoc", environment.docname)
        return make_refnode(app.builder, page, found.docname, found.node_id, text, name)
    if target.startswith("wb.") and target != "wb.__version__":
        logging.getLogger(__name__).warning(f"{target} is not a public name", location=link)
    return None


def setup(app: Sphinx) -> None:
    """Sphinx calls this."""
    app.connect("builder-inited", _write)
    app.connect("doctree-read", _link_code)
    app.connect("missing-reference", _resolve)
