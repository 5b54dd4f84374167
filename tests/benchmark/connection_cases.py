"""Tasks as teams run them: from an inventory, with a cloud's login, in loops, and through the redirect."""

from __future__ import annotations

import json
import os
import sys

from tests.benchmark.cluster_cases import OURS, ROUND_TRIP_SECONDS, THEIRS, k8s
from tests.support.cluster.manifests import config_map
from tests.support.harness import programs

COUNT = int(os.environ.get("TASKS", "40"))
PLUGIN_SECONDS = 0.8


def _tasks(bench, collection):
    namespace = bench.namespace()
    return [k8s(collection, definition=config_map(f"n{number}"), namespace=namespace)[0] for number in range(COUNT)]


def _each(bench, tasks, **options):
    return f"{bench.playbook(tasks, rounds=1, **options).seconds / COUNT:.3f} s"


def _both(bench, **options):
    return *(_each(bench, _tasks(bench, name), **options) for name in (OURS, THEIRS)), ""


def inventory(bench):
    # Discovery must find a Python that has the packages which kubernetes.core needs.
    variables = {"ansible_connection": "local", "ansible_interpreter_python_fallback": [sys.executable]}
    (path := bench.folder / "hosts.json").write_text(json.dumps({"all": {"hosts": {"localhost": variables}}}))
    yield f"{COUNT} tasks on a `localhost` in the inventory, per task", *_both(bench, arguments=("-i", path))


def credential_plugin(bench):
    version = "client.authentication.k8s.io/v1"
    answer = {"apiVersion": version, "kind": "ExecCredential", "status": {"token": bench.plane.tokens["admin"]}}
    script = f"sleep {PLUGIN_SECONDS}; echo '{json.dumps(answer)}'"
    login = bench.plane.write_kubeconfig(
        "login", {"exec": {"apiVersion": version, "command": "sh", "args": ["-c", script]}}
    )
    yield f"{COUNT} tasks with a credential plugin of {PLUGIN_SECONDS} s, per task", *_both(bench, kubeconfig=login)


def loop(bench):
    def work(collection):
        (one,) = k8s(collection, definition=config_map("n{{ item }}"), namespace=bench.namespace())
        return [{**one, "loop": list(range(COUNT))}]

    port = programs.free_port()
    command = [sys.executable, "-m", "tests.benchmark.delay_proxy", port, bench.plane.port, ROUND_TRIP_SECONDS]
    proxy = programs.start(command, bench.folder / "proxy.log")
    try:
        far = bench.plane.write_kubeconfig("far", {"token": bench.plane.tokens["admin"]}, f"https://127.0.0.1:{port}")
        loops = [work(name) for name in (OURS, THEIRS)]
        for state in ("first creation", "unchanged"):
            costs = [_each(bench, one, kubeconfig=far) for one in loops]
            yield f"A loop of {COUNT} with a 20 ms round trip, {state}, per item", *costs, ""
    finally:
        programs.stop(proxy)


def redirect(bench):
    bench.playbook([{f"{OURS}.redirect": {"dest": str(bench.folder / "routes")}}], rounds=1)
    path = f"{bench.folder / 'routes'}:{programs.BUILD / 'collections'}:{programs.BUILD / 'peers'}"

    def short():
        return [{"k8s": one[f"{THEIRS}.k8s"]} for one in _tasks(bench, THEIRS)]

    routed = _each(bench, short(), ANSIBLE_COLLECTIONS_PATH=path)
    yield f"{COUNT} tasks written as `k8s:`, with and without the redirect, per task", routed, _each(bench, short()), ""


CASES = {case.__name__: case for case in (inventory, credential_plugin, loop, redirect)}
