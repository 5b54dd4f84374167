"""Imports run one way, and only the outer layers know Ansible or the network."""

from __future__ import annotations

import ast

import pytest

from tests.support.harness.programs import ROOT

LAYERS = ["plugin_utils", "_ansible", "_operations", "_discovery", "_client", "_objects"]
NETWORK = {"urllib3", "kubernetes", "requests", "socket", "ssl"}
pytestmark = pytest.mark.once


def imports_below(folder):
    """(file, the parts of a dotted name) for each import; a relative one starts with its first named package."""
    for path in sorted((ROOT / "plugins" / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from ((path.name, alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield path.name, (node.module or "").split(".")


@pytest.mark.parametrize("layer", LAYERS[1:])
def test_no_layer_imports_one_above_it(layer):
    above = {"modules", "action", "lookup", *LAYERS[: LAYERS.index(layer)]}
    found = list(imports_below(f"module_utils/{layer}"))
    assert found
    assert [(file, name) for file, name in found if name[0] in above] == []


def test_only_the_ansible_layer_imports_ansible():
    others = [path.name for path in (ROOT / "plugins/module_utils").glob("_*") if path.name != "_ansible"]
    found = [(file, name) for layer in others for file, name in imports_below(f"module_utils/{layer}")]
    assert [(file, name) for file, name in found if name[0] in ("ansible", "_ansible")] == []


@pytest.mark.parametrize("layer", ["_operations", "_discovery", "_objects"])
def test_only_the_client_talks_to_a_cluster(layer):
    assert [(file, name) for file, name in imports_below(f"module_utils/{layer}") if name[0] in NETWORK] == []
