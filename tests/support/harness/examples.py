"""The examples of the plugins and of the manual, to run as they are written."""

from __future__ import annotations

import importlib
import json
import re

import yaml

from tests.support.harness.programs import ROOT


def examples(*names, only_first=False):
    """The tasks in the EXAMPLES of modules ("k8s") or other plugins ("lookup.k8s").

    A module process is slow, so through that adapter the tests run `only_first` of each module.
    """
    paths = [name if "." in name else f"modules.{name}" for name in names]
    plugins = [importlib.import_module(f"ansible_collections.kindred.cluster.plugins.{path}") for path in paths]
    return [task for plugin in plugins for task in yaml.safe_load(plugin.EXAMPLES)[: 1 if only_first else None]]


def adapted(example, replacements):
    """`example` with the test's own names, paths and addresses. The replacements are made in its JSON text."""
    text = json.dumps(example)
    for shown, ours in replacements.items():
        text = text.replace(shown, str(ours))
    return json.loads(text)


def yaml_blocks(page):
    blocks = re.findall(r"```yaml\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert blocks, f"{page} has no example"
    return [yaml.safe_load(block) for block in blocks]


def documented(*pages):
    """The tasks and plays that the pages show."""
    return [entry for page in pages for block in yaml_blocks(page) if isinstance(block, list) for entry in block]
