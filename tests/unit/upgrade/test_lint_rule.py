"""The ansible-lint rule, through the real ansible-lint. `# finds: SORT` marks each line that must be reported."""

from __future__ import annotations

import json
import re
import subprocess

import pytest
import yaml

from tests.support.harness.playbook import BIN, environment
from tests.support.harness.programs import ROOT, WITHOUT_NETWORK

pytestmark = pytest.mark.once

TASKS = """\
---
- kubernetes.core.k8s_info:
    api_version: batch/v1beta1 # finds: removed
    kind: CronJob
- k8s_info: kind=ConfgMap # finds: misspelt
- block:
    - community.okd.k8s:
        definition:
          apiVersion: v1 # finds: legacy
          kind: Route
          spec: {to: {kind: Servce}}
- kindred.cluster.k8s:
    definition: |
      kind: Endpoints
      apiVersion: v1 # finds: deprecated
- kubernetes.core.k8s_info:
    kind: Deployment # finds: api-version
- kubernetes.core.k8s:
    definition:
      kind: Job # finds: api-version
- kubernetes.core.k8s_info:
    api_version: v1 # finds: api-version
    kind: Deployment
- ansible.builtin.debug:
    msg: "{{ query('k8s', kind='Ingress', api_version='extensions/v1beta1') }}" # finds: removed
- kubernetes.core.k8s:
    src: old.yml
    kind: Deployment
- kubernetes.core.k8s:
    definition: "{{ lookup('template', item + '.yml.j2') }}"
  loop: [web]
- kindred.cluster.k8s_status: {api_version: apps/v1beta1, kind: Deployment} # finds: removed
- kubernetes.core.k8s_info: {api_version: "{{ api }}", kind: CronJob}
- kubernetes.core.k8s_info: {api_version: batch/v1beta1, kind: "{{ lookup('pipe', 'touch ran') }}"}
- kubernetes.core.k8s_info: {api_version: example.com/v1, kind: Deploymnt}
- kubernetes.core.k8s_info: {kind: PodGroup}
- kubernetes.core.k8s_info: {kind: NodeSet}
- kubernetes.core.k8s_info: {kind: Subscription}
- when: cluster.version.server.kubernetes.minor | int < 25
  block:
    - kubernetes.core.k8s_info: {api_version: policy/v1beta1, kind: PodSecurityPolicy}
    - ansible.builtin.include_tasks: old.yml
- kubernetes.core.k8s_info: # noqa: kubernetes-kind[removed]
    api_version: batch/v1beta1
    kind: CronJob
- module_defaults:
    kubernetes.core.k8s_info: {api_version: apps/v1}
  block:
    - kubernetes.core.k8s_info: {kind: Deployment}
"""
TEMPLATE = """\
{# A comment
   of two lines #}
{% for name in names %}
---
apiVersion: extensions/v1beta1 # finds: removed
kind: Deployment
metadata:
  name: {{ name }}
  {{ more | to_nice_yaml }}
{% endfor %}
---
{% if kube_version is version('1.21', '<') %}
apiVersion: batch/v1beta1
{% else %}
apiVersion: batch/v1
{% endif %}
kind: CronJob
---
{% if old %}
apiVersion: policy/v1
{% else %}
apiVersion: policy/v1beta1
{% endif %}
kind: PodDisruptionBudget
"""
FILES = {
    "tasks/main.yml": TASKS,
    "tasks/old.yml": "---\n- k8s_info: {api_version: batch/v1beta1, kind: CronJob}\n",
    "templates/web.yml.j2": TEMPLATE,
    # If ansible-lint loaded a manifest, as is slow for each finding, it would warn of this outdated tag.
    "files/old.yml": (
        "\ufeffkind: List # noqa: 306\r\nitems:\r\n  - apiVersion: apps/v2 # finds: misspelt\r\n    kind: Deployment\r\n"
    ),
}


@pytest.fixture
def lint(tmp_path):
    for name, text in FILES.items():
        (tmp_path / "roles/shop" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "roles/shop" / name).write_text(text)

    def run(*arguments, **variables):
        command = [BIN / "ansible-lint", "--offline", "-r", ROOT / "extensions/ansible-lint", "-f", "json", *arguments]
        env = {**environment(tmp_path), **{f"KINDRED_CLUSTER_{name}": str(one) for name, one in variables.items()}}
        command = [*WITHOUT_NETWORK, *command, "roles/shop/tasks/main.yml", "roles/shop/tasks/old.yml"]
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, check=False)
        assert done.returncode == 2 and "Ignored exception" not in done.stderr, done.stderr
        return json.loads(done.stdout)

    return run


def places(found):
    return {(one["location"]["path"], one["location"]["lines"]["begin"], one["check_name"]) for one in found}


@pytest.mark.programs
def test_it_reports_the_marked_lines_and_no_others(lint, tmp_path):
    assert places(lint()) == {
        (f"roles/shop/{name}", number, f"kubernetes-kind[{sort}]")
        for name, text in FILES.items()
        for number, line in enumerate(text.splitlines(), 1)
        for sort in re.findall(r"# finds: (\S+)", line)
    }
    assert not list(tmp_path.rglob("ran"))


@pytest.mark.programs
def test_fix_adds_a_missing_version_and_nothing_else(lint, tmp_path):
    lint("--fix")
    expected = yaml.safe_load(TASKS)
    expected[4]["kubernetes.core.k8s_info"]["api_version"] = "apps/v1"
    expected[5]["kubernetes.core.k8s"]["definition"]["apiVersion"] = "batch/v1"
    assert yaml.safe_load((tmp_path / "roles/shop/tasks/main.yml").read_text()) == expected


@pytest.mark.programs
def test_the_target(lint, tmp_path):
    resources = [{"resource": "subscriptions", "kind": "Subscription", "namespaced": True}]
    apis = [{"api_version": f"{group}.example.com/v1", "resources": resources} for group in "ab"]
    (tmp_path / "saved.json").write_text(json.dumps({"format_version": 1, "apis": apis}))
    found = lint(CATALOG=tmp_path / "saved.json", KUBERNETES_VERSION="1.22")
    [ambiguous] = [json.dumps(one) for one in found if one["check_name"] == "kubernetes-kind[ambiguous]"]
    assert "a.example.com/v1" in ambiguous and "b.example.com/v1" in ambiguous
    assert ("roles/shop/tasks/main.yml", 3, "kubernetes-kind[deprecated]") in places(found)
    assert {one["check_name"] for one in lint(CATALOG="missing.json")} == {"kubernetes-kind[target]"}
