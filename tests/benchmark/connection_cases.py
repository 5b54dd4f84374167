"""Tasks as teams run them: from an inventory, with a cloud's login, in loops, and through the redirect."""

from __future__ import annotations

import json
import sys

from tests.benchmark.bench import ROUNDS, TASKS
from tests.benchmark.cluster_cases import OURS, THEIRS, far_away, k8s, one_object_tasks, per_task_of_both
from tests.support.cluster.manifests import config_map

PLUGIN_SECONDS = 0.8


def inventory(bench):
    # Discovery must find a Python that has the packages which kubernetes.core needs.
    variables = {"ansible_connection": "local", "ansible_interpreter_python_fallback": [sys.executable]}
    (path := bench.folder / "hosts.json").write_text(json.dumps({"all": {"hosts": {"localhost": variables}}}))
    yield "A task on a `localhost` in the inventory", *per_task_of_both(bench, arguments=("-i", path))


def credential_plugin(bench):
    version = "client.authentication.k8s.io/v1"
    answer = {"apiVersion": version, "kind": "ExecCredential", "status": {"token": bench.plane.tokens["admin"]}}
    script = f"sleep {PLUGIN_SECONDS}; echo '{json.dumps(answer)}'"
    login = bench.plane.write_kubeconfig(
        "login", {"exec": {"apiVersion": version, "command": "sh", "args": ["-c", script]}}
    )
    yield f"A task with a credential plugin of {PLUGIN_SECONDS} s", *per_task_of_both(bench, kubeconfig=login)


def loop(bench):
    def work(collection):
        (one,) = k8s(collection, definition=config_map("n{{ item }}"), namespace=bench.namespace())
        return [{**one, "loop": list(range(TASKS))}]

    with far_away(bench) as far:
        # Each round has a namespace of its own, so that all of them create.
        loops = [work(OURS) for _round in range(ROUNDS)], [work(THEIRS)]
        for state in ("first creation", "unchanged"):
            costs = [bench.per_task(iter(its).__next__, rounds=len(its), kubeconfig=far) for its in loops]
            yield f"A loop item with a 20 ms round trip, {state}", *costs, ""
    items = [{"ansible.builtin.debug": {"msg": "{{ item }}"}, "loop": list(range(TASKS))}]
    yield "A `debug` loop item, the floor without the round trip", bench.per_task(items.copy), "", ""


def redirect(bench):
    bench.playbook([{f"{OURS}.redirect": {"dest": str(bench.folder / "routes")}}], rounds=1)

    def short():
        return [{"k8s": one[f"{THEIRS}.k8s"]} for one in one_object_tasks(bench, THEIRS)]

    routed = bench.per_task(short, ANSIBLE_COLLECTIONS_PATH=f"{bench.folder / 'routes'}:{bench.collections}")
    yield "A task written as `k8s:`, with and without the redirect", routed, bench.per_task(short, rounds=1), ""


CASES = {case.__name__: case for case in (inventory, credential_plugin, loop, redirect)}
