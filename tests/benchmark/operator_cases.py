"""A whole play that changes nothing, with the mix of tasks that an operator's role has."""

from __future__ import annotations

import json

from tests.benchmark.cluster_cases import OURS, THEIRS
from tests.support.cluster.manifests import config_map, crd, install_crds, manifest, secret, workload

PARTS = 7


def reconcile(collection, folder, namespace):
    """For each part of an application, five cluster tasks and ten of Ansible's own."""
    shop = {"api_version": "bench.example.com/v1", "kind": "Shop", "name": "shop", "namespace": namespace}
    tasks = []
    for part in (f"part{number}" for number in range(PARTS)):
        place = {"namespace": namespace}
        settings = [config_map(part, {"size": "{{ size }}"}), secret(part, password="{{ size }}-secret")]
        for name, bodies in {"settings": settings, "web": [workload("Deployment", part)]}.items():
            (folder / f"{part}-{name}.j2").write_text("\n---\n".join(map(json.dumps, bodies)) + "\n# As text.\n")

        def applied(name, part=part):
            return {
                "apply": True,
                "definition": f"{{{{ lookup('template', '{folder}/{part}-{name}.j2') }}}}",
                "namespace": namespace,
            }

        # kubernetes.core cannot write a status, so a label takes the place of operator_sdk.util's module.
        report = (
            {f"{OURS}.k8s_status": {**shop, "status": {part: "up"}}}
            if collection == OURS
            else {f"{collection}.k8s": {**shop, "definition": {"metadata": {"labels": {part: "up"}}}}}
        )
        tasks += [
            {f"{collection}.k8s_info": {"kind": "Secret", "name": part, **place}, "register": "found"},
            *[{"ansible.builtin.set_fact": {"size": "{{ 1 + 2 }}", "is_new": "{{ not found.resources | default(0) }}"}}]
            * 5,
            *[{"ansible.builtin.debug": {"msg": "An upgrade"}, "when": "old_version is defined"}] * 5,
            {f"{collection}.k8s": applied("settings")},
            {f"{collection}.k8s": applied("web")},
            {f"{collection}.k8s_info": {"kind": "Pod", "label_selectors": [f"app={part}"], **place}},
            report,
        ]
    return tasks


def play(bench):
    install_crds(bench.plane, crd("bench.example.com", "Shop", subresources={"status": {}}))
    plays = {}
    for collection in (OURS, THEIRS):
        namespace = bench.namespace()
        body = manifest("bench.example.com/v1", "Shop", "shop")
        bench.plane.request("POST", f"/apis/bench.example.com/v1/namespaces/{namespace}/shops", body)
        plays[collection] = reconcile(collection, bench.folder, namespace)
        bench.playbook(plays[collection], rounds=1)
    ours, theirs = bench.playbook(plays[OURS]), bench.playbook(plays[THEIRS], rounds=1)
    yield f"An operator's reconcile: {len(plays[OURS])} tasks, {5 * PARTS} of them on the cluster", ours, theirs, ""
    yield (
        "The same with `debug` for each cluster task, the floor",
        bench.playbook(list(map(_idle, plays[OURS]))),
        "",
        "",
    )


def _idle(task):
    (action, arguments), *keywords = task.items()
    return {"ansible.builtin.debug": {"msg": arguments}, **dict(keywords)} if action.startswith(OURS) else task


CASES = {"play": play}
