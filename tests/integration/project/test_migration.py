"""The ways to switch that docs/migration.md describes, with kubernetes.core not installed."""

from __future__ import annotations

import json
import re
import subprocess

from tests.support.cluster.manifests import config_map
from tests.support.harness.examples import documented
from tests.support.harness.playbook import run_playbook
from tests.support.harness.programs import BUILD, ROOT

PAGE = "docs/migration.md"
ALONE = {"ANSIBLE_COLLECTIONS_PATH": BUILD / "collections"}


def test_the_collections_keyword_gives_short_names_the_in_process_path(cluster, tmp_path):
    run = run_playbook(tmp_path, documented(PAGE), "-vvv", env={**ALONE, "KUBECONFIG": cluster.kubeconfig})
    assert run.returncode == 0, run.output
    assert "k8s_info runs in-process" in run.output
    assert run["Look up a namespace"]["msg"] == "Active"


def test_the_rename_command_reaches_modules_groups_lookups_and_filters(cluster, namespace, tmp_path):
    (rename,) = re.findall(r"^git grep .*", (ROOT / PAGE).read_text(), re.MULTILINE)
    hashed = "{{ settings | kubernetes.core.k8s_config_resource_name }}"
    found = "{{ query('kubernetes.core.k8s', kind='cm', namespace=namespace_name, kubeconfig=config) }}"
    play = {
        "hosts": "localhost",
        "gather_facts": False,
        "vars": {"settings": config_map("settings"), "namespace_name": namespace, "config": str(cluster.kubeconfig)},
        "module_defaults": {"group/kubernetes.core.k8s": {"kubeconfig": "{{ config }}"}},
        "tasks": [
            {"kubernetes.core.k8s": {"definition": "{{ settings }}", "namespace": namespace, "append_hash": True}},
            {"name": "read", "ansible.builtin.debug": {"msg": {"hashed": hashed, "found": found}}},
        ],
    }
    playbook = tmp_path / "my site.yml"
    playbook.write_text(json.dumps([play]))
    subprocess.run(["sh", "-ec", f"git init --quiet; git add .; {rename}"], cwd=tmp_path, check=True)
    run = run_playbook(tmp_path, json.loads(playbook.read_text()), env=ALONE)
    assert run.returncode == 0, run.output
    assert run["read"]["msg"]["hashed"] in [one["metadata"]["name"] for one in run["read"]["msg"]["found"]]
