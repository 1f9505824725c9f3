"""Settings for the site that `make docs` builds. It needs no network."""

import sys
from pathlib import Path

import workbench

sys.path.insert(0, str(Path(__file__).parents[1]))

project = "Workbench"
release = workbench.__version__

extensions = [
    "myst_parser",
    "sphinx.ext.napoleon",
    "sphinx_copybutton",
    "docs.sphinxext.navigation",
    "docs.sphinxext.reference",
]

myst_heading_anchors = 6
smartquotes = False
default_role = "py:obj"
maximum_signature_line_length = 88
toc_object_entries_show_parents = "hide"
napoleon_use_param = False
napoleon_use_rtype = False
napoleon_custom_sections = [("Attributes", "params_style")]

copybutton_exclude = ".linenos, .gp, .go, .gt, .gr"

html_theme = "furo"
html_title = project
html_static_path = ["style"]
html_css_files = ["site.css"]
html_copy_source = False
html_show_copyright = False
html_show_sphinx = False
