"""The manual's links lead somewhere, and the messages that it explains are the code's."""

from __future__ import annotations

import ast
import re

import pytest

from tests.support.harness.programs import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")), *sorted(ROOT.glob("roles/*/README.md"))]
pytestmark = pytest.mark.once


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    """Each relative link, as a file and an anchor."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`]*`", "", prose(page)))
    return [((page.parent / name).resolve() if name else page, anchor) for name, anchor in found]


def texts_in_the_code():
    for source in ROOT.glob("plugins/*_utils/**/*.py"):
        for node in ast.walk(ast.parse(source.read_text())):
            if isinstance(node, ast.JoinedStr):
                yield "".join(part.value if isinstance(part, ast.Constant) else "…" for part in node.values)
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield node.value


def test_every_link_leads_to_a_file_and_a_heading():
    broken = [
        f"{page.relative_to(ROOT)}: {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_every_page_is_linked_from_the_readme_or_the_developers_page():
    linked = {target for page in ("README.md", "docs/development.md") for target, _anchor in links(ROOT / page)}
    assert set(ROOT.glob("docs/**/*.md")) - linked == set()


def test_every_message_in_troubleshooting_is_in_the_code():
    page = (ROOT / "docs/troubleshooting.md").read_text()
    quoted = {*re.findall(r"^(?:###|\|) `([^`]+)`", page, re.MULTILINE), *re.findall(r"`(… [^`\n]+ …)`", page)}
    code = "\n".join(texts_in_the_code())
    assert len(quoted) > 30
    assert sorted(message for message in quoted if message not in code) == []
