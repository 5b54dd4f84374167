"""The same tasks through kubernetes.core and through this collection, each in a namespace of its own."""

from __future__ import annotations

import json
import re

import pytest

from tests.support.cluster.manifests import config_map, manifest, pod, workload
from tests.support.harness.playbook import task

pytestmark = pytest.mark.once

# What the server makes up, and the wording and detail of failures, which docs/migration.md covers.
NOT_COMPARED = {
    "uid",
    "resourceVersion",
    "creationTimestamp",
    "managedFields",
    "status",
    "duration",
    "msg",
    "error",
    "reason",
}
NOT_COMPARED |= {
    "invocation",
    "exception",
    "warnings",
    "diff",
    "deprecations",
    "deployment.kubernetes.io/revision",
    "generation",
}
CONFIG_MAPS = {"kind": "ConfigMap"}
APPLY = {"apply": True}
LABELLED = {"labels": {"tier": "a"}}


def two_containers(*env):
    body = workload("Deployment", "web", replicas=0)
    body["spec"]["template"]["spec"]["containers"] = [
        {"name": "main", "image": "a", "env": [{"name": name, "value": "1"} for name in env]},
        {"name": "side", "image": "b"},
    ]
    return body


STEPS = [
    ("k8s", {"definition": [config_map("a", **LABELLED), config_map("b"), two_containers("A")]}),
    ("k8s", {"inline": "kind: ConfigMap\ndata: {more: x}", "name": "a", "api": "v1"}),
    ("k8s", {"definition": config_map("a"), "wait": True, "hidden_fields": ["data.key", "metadata.labels[tier]"]}),
    ("k8s", {"definition": config_map("b", {"only": "this"}), "force": True}),
    ("k8s", {"definition": workload("Deployment", "web", "new", replicas=0)}),
    ("k8s", {"definition": [two_containers("A", "B"), config_map("c", {"x": "é<", "y": "1"})], **APPLY}),
    ("k8s", {"definition": [two_containers("B"), config_map("c", {"x": "é<"})], **APPLY}),
    ("k8s", {"definition": workload("Deployment", "web", replicas=0), "merge_type": ["merge"]}),
    ("k8s", {"definition": config_map("d"), "server_side_apply": {"field_manager": "one"}, **APPLY}),
    ("k8s", {"definition": config_map("d", {"key": "2"}), "server_side_apply": {"field_manager": "two"}, **APPLY}),
    (
        "k8s",
        {
            "definition": config_map("d", {"key": "2"}),
            "server_side_apply": {"field_manager": "two", "force_conflicts": True},
            **APPLY,
        },
    ),
    ("k8s", {"definition": [config_map("none"), config_map("b", {"only": None})], "state": "patched"}),
    (
        "k8s",
        {
            "definition": [
                config_map("e", {"z": "é<", "a": "1"}),
                manifest("v1", "Secret", "s", data={"b": "eA=="}, type="Opaque"),
            ],
            "append_hash": True,
        },
    ),
    (
        "k8s",
        {
            "definition": {
                "apiVersion": "v1",
                "kind": "ConfigMapList",
                "items": [{"metadata": {"name": "f", **LABELLED}}, {"metadata": {"name": "g"}}],
            },
            "label_selectors": ["tier in (a)"],
        },
    ),
    ("k8s", {"definition": [config_map("BAD"), config_map("h")], "continue_on_error": True}),
    ("k8s", {"generate_name": "made-", **CONFIG_MAPS}),
    ("k8s", CONFIG_MAPS),
    ("k8s", {"template": "i.j2"}),
    (
        "k8s",
        {
            "definition": manifest(
                "authorization.k8s.io/v1",
                "LocalSubjectAccessReview",
                None,
                spec={"user": "x", "resourceAttributes": {"verb": "get", "namespace": "{{ here }}"}},
            )
        },
    ),
    ("k8s", {"definition": pod("p"), "wait": True, "wait_sleep": 1, "wait_condition": {"type": "Ready"}}),
    ("k8s_info", {"label_selectors": ["tier=a"], "field_selectors": ["metadata.name!=f"], **CONFIG_MAPS}),
    ("k8s_info", {"name": "none", **CONFIG_MAPS}),
    ("k8s_info", {"kind": "Nothing", "api_version": "none.example.com/v1"}),
    ("k8s", {"name": "b", "state": "absent", "delete_options": {"preconditions": {"uid": "other"}}, **CONFIG_MAPS}),
    ("k8s", {"definition": [config_map("b"), config_map("none")], "state": "absent"}),
    ("k8s", {"label_selectors": ["tier=a"], "state": "absent", **CONFIG_MAPS}),
    ("k8s", {"kind": "Secret", "all": True, "state": "absent"}),
]


def comparable(value, namespace):
    def strip(part):
        if isinstance(part, dict):
            return {key: strip(item) for key, item in part.items() if key not in NOT_COMPARED}
        return [strip(item) for item in part] if isinstance(part, list) else part

    if isinstance(value, dict) and value["failed"]:
        value = {"failed": True, "changed": value["changed"]}
    text = json.dumps(strip(value)).replace(namespace, "NAMESPACE")
    # The last-applied annotation is JSON, in which kubernetes.core escapes what is not ASCII and we do not.
    return json.loads(re.sub(r"made-\w{5}", "made-", re.sub(r"\\\\(u[0-9a-f]{4})", r"\\\1", text)))


def test_k8s_and_k8s_info(cluster, namespace, play, tmp_path):
    (tmp_path / "i.j2").write_text("kind: ConfigMap\nmetadata: {name: i}\ndata: {sum: '{{ 1 + 1 }}'}")
    seen = {}
    for collection in ("kubernetes.core", "kindred.cluster"):
        here = f"{namespace}-{collection[:2]}"
        cluster.request("POST", "/api/v1/namespaces", {"metadata": {"name": here}})
        tasks = [
            task(f"step{number}", f"{collection}.{module}", {"namespace": here, **arguments})
            for number, (module, arguments) in enumerate(STEPS)
        ]
        done = play(tasks, play={"vars": {"here": here}}, env={"TMPDIR": tmp_path})
        left = json.loads(cluster.kubectl("get", "cm,secret,deploy,pod", "-n", here, "-o", "json").stdout)["items"]
        seen[collection] = [comparable(done[one["name"]], here) for one in tasks] + [comparable(left, here)]
    for step, theirs, ours in zip([*STEPS, "the objects left"], *seen.values(), strict=True):
        assert ours == theirs, step
    assert sum(result["failed"] for result in seen["kindred.cluster"][:-1]) == 3


def test_cluster_info_lookups_and_filter(play, tmp_path):
    (tmp_path / "kustomization.yaml").write_text("configMapGenerator: [{name: built, literals: [a=b]}]")
    expressions = [
        "query('{}.k8s', kind='Namespace', resource_name='default')",
        "query('{}.k8s', kind='Service', namespace='default', label_selector='component=apiserver')",
        "query('{}.k8s', kind='Namespace', resource_name='none')",
        "lookup('{}.k8s', cluster_info='version')",
        f"lookup('{{}}.kustomize', dir='{tmp_path}')",
        "settings | {}.k8s_config_resource_name",
    ]
    collections = {"theirs": "kubernetes.core", "ours": "kindred.cluster"}
    tasks = [task(f"{name}_info", f"{collection}.k8s_cluster_info") for name, collection in collections.items()]
    for name, collection in collections.items():
        tasks.append(
            task(
                name, "ansible.builtin.debug", {"msg": ["{{ " + one.format(collection) + " }}" for one in expressions]}
            )
        )
    done = play(tasks, play={"vars": {"settings": config_map("a", {"z": "é<", "a": "1"})}}, env={"TMPDIR": tmp_path})
    assert done.ok("ours")["msg"] == done.ok("theirs")["msg"]
    ours, theirs = done.ok("ours_info"), done.ok("theirs_info")
    assert ours["version"] == theirs["version"]
    assert ours["connection"] == {**theirs["connection"], "ssl_ca_cert": None}
    for name in ("v1", "apps/v1", "autoscaling/v1"):
        assert ours["apis"][name] == {kind: entry for kind, entry in theirs["apis"][name].items() if kind != "List"}
