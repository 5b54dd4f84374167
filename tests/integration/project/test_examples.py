"""The examples of the core plugins, of the README and of the core's pages run as they are written."""

from __future__ import annotations

import re

import pytest
import yaml

from tests.support.cluster.manifests import config_map
from tests.support.harness.examples import documented, examples
from tests.support.harness.programs import ROOT

PLUGINS = [
    "k8s",
    "k8s_info",
    "k8s_status",
    "k8s_kind_info",
    "k8s_validate",
    "k8s_cluster_info",
    "lookup.k8s",
    "lookup.kustomize",
    "filter.k8s_config_resource_name",
]
PAGES = ["README.md", "docs/kinds.md", "docs/objects.md", "docs/connections.md"]
pytestmark = pytest.mark.once


def test_plugin_examples(play, tmp_path):
    (tmp_path / "overlays/production").mkdir(parents=True)
    (tmp_path / "overlays/production/kustomization.yaml").write_text(
        "configMapGenerator: [{name: built, literals: [a=b]}]"
    )
    tasks = examples(*PLUGINS)
    done = play(tasks)
    assert (done.returncode, len(done.records)) == (0, len(tasks)), done.output


def test_page_examples(play, tmp_path):
    (tmp_path / "manifests").mkdir()
    (tmp_path / "manifests/settings.yaml").write_text(yaml.safe_dump(config_map("settings")))
    tasks = documented(*PAGES)
    done = play(tasks)
    assert done.returncode == 0, done.output
    assert len(done.records) >= len(tasks)


def test_every_module_that_reaches_a_cluster_is_in_the_action_group():
    sources = (ROOT / "plugins/modules").glob("*.py")
    documented = {
        path.stem for path in sources if re.search(r"kindred\.cluster\.cluster$", path.read_text(), re.MULTILINE)
    }
    assert set(yaml.safe_load((ROOT / "meta/runtime.yml").read_text())["action_groups"]["k8s"]) == documented
