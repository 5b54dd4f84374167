"""Sphinx's settings for `make docs`."""

from __future__ import annotations

project = "kindred.cluster"
project_copyright = "The kindred.cluster maintainers"
extensions = ["myst_parser", "sphinx_antsibull_ext"]
include_patterns = ["*.md", "*.rst", "docs/*.md", "docs/development/*.md", "roles/*/README.md", "reference/**"]
myst_heading_anchors = 4
highlight_language = "text"
html_theme = "sphinx_ansible_theme"
html_title = project
html_show_sourcelink = False


def _as_text(app, env, node, content):
    """A reference into Ansible's own manual stays text, since linking it would mean fetching that manual's index."""
    is_ours = node["refdomain"] != "std" or "kindred.cluster" in node["reftarget"]
    return None if is_ours else content


def setup(app):
    app.connect("missing-reference", _as_text)
