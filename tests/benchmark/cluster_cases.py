"""This collection, kubernetes.core and kubectl side by side. Each case yields rows of (work, ours, theirs, kubectl)."""

from __future__ import annotations

import concurrent.futures
import contextlib
import sys
import time

from tests.benchmark.bench import TASKS
from tests.support.cluster.manifests import config_map, pod
from tests.support.harness import programs

OURS, THEIRS = "kindred.cluster", "kubernetes.core"
ROUND_TRIP_SECONDS = 0.02


def k8s(collection, module="k8s", **arguments):
    return [{f"{collection}.{module}": arguments}]


def one_object_tasks(bench, collection):
    namespace = bench.namespace()
    return [k8s(collection, definition=config_map(f"n{number}"), namespace=namespace)[0] for number in range(TASKS)]


def per_task_of_both(bench, **options):
    ours = bench.per_task(lambda: one_object_tasks(bench, OURS), **options)
    return ours, bench.per_task(lambda: one_object_tasks(bench, THEIRS), rounds=1, **options), ""


@contextlib.contextmanager
def far_away(bench):
    """A kubeconfig that reaches the cluster with a round trip's delay."""
    port = programs.free_port()
    command = [sys.executable, "-m", "tests.benchmark.delay_proxy", port, bench.plane.port, ROUND_TRIP_SECONDS]
    proxy = programs.start(command, bench.folder / "proxy.log")
    try:
        yield bench.plane.write_kubeconfig("far", {"token": bench.plane.tokens["admin"]}, f"https://127.0.0.1:{port}")
    finally:
        programs.stop(proxy)


def tasks(bench):
    yield "A task with one object", *per_task_of_both(bench)
    yield (
        "A `debug` task, the floor in-process",
        bench.per_task(lambda: [{"ansible.builtin.debug": {}}] * TASKS),
        "",
        "",
    )
    yield "A play with one `k8s` task and the first import", bench.playbook(one_object_tasks(bench, OURS)[:1]), "", ""


def modules(bench):
    yield (
        "A task with one object, as a module",
        bench.per_task(lambda: one_object_tasks(bench, OURS), in_process=False),
        "",
        "",
    )
    yield "A `ping` task, the floor as a module", bench.per_task(lambda: [{"ansible.builtin.ping": {}}] * TASKS), "", ""
    request = {"ansible.builtin.uri": {"url": f"{bench.plane.url}/version", "ca_path": str(bench.plane.authority.path)}}
    yield "A `uri` task with one HTTPS request", bench.per_task(lambda: [request] * TASKS), "", ""


def _three_ways(bench, path, namespaces, **options):
    ours = bench.playbook(k8s(OURS, src=path, namespace=namespaces[0]), **options)
    theirs = bench.playbook(k8s(THEIRS, src=path, namespace=namespaces[1]), **{**options, "rounds": 1})
    return ours, theirs, bench.kubectl_apply(path, namespaces[2], **options)


def objects(bench):
    path, namespaces = bench.manifests(500), [bench.namespace() for _tool in range(3)]
    yield "500 ConfigMaps in one task, first creation", *_three_ways(bench, path, namespaces, rounds=1)
    ours, theirs, kubectl = _three_ways(bench, path, namespaces)
    yield "500 unchanged ConfigMaps in one task", ours, theirs, kubectl
    yield (
        "the same as a module",
        bench.playbook(k8s(OURS, src=path, namespace=namespaces[0]), in_process=False),
        theirs,
        kubectl,
    )
    with far_away(bench) as far:
        yield "the same in-process, with a 20 ms round trip", *_three_ways(bench, path, namespaces, kubeconfig=far)


def deployments(bench):
    path, namespaces = bench.manifests(500, "Deployment"), [bench.namespace() for _tool in range(3)]
    _three_ways(bench, path, namespaces, rounds=1)
    yield "500 unchanged Deployments in one task", *_three_ways(bench, path, namespaces)


def wait(bench):
    namespace = bench.namespace()
    with concurrent.futures.ThreadPoolExecutor() as pool:
        running = pool.submit(
            bench.playbook, k8s(OURS, definition=pod("late"), namespace=namespace, wait=True), rounds=1
        )
        path = f"/api/v1/namespaces/{namespace}/pods/late"
        programs.eventually(lambda: bench.plane.get(path), "the Pod")
        time.sleep(2)
        changed = time.perf_counter()
        bench.plane.request("PATCH", f"{path}/status", {"status": {"phase": "Succeeded"}})
        running.result()
    yield (
        "From a Pod's change to the end of a playbook that waits for it",
        f"{time.perf_counter() - changed:.2f} s",
        "",
        "",
    )


def scale(bench):
    for module, more in (("k8s", {}), ("k8s_bundle", {"name": "bench"})):
        for count in (500, 5000):
            work = k8s(OURS, module, src=bench.manifests(count), namespace=bench.namespace(), **more)
            yield f"`{module}`, {count:,} objects, first creation", bench.playbook(work, rounds=1).with_memory, "", ""
            yield f"`{module}`, {count:,} objects, unchanged", bench.playbook(work).with_memory, "", ""


def info(bench):
    namespace = bench.namespace()
    bench.playbook(k8s(OURS, src=bench.manifests(10_000), namespace=namespace, write_concurrency=8), rounds=1)
    ours, theirs = (
        bench.playbook(k8s(name, "k8s_info", kind="ConfigMap", namespace=namespace)) for name in (OURS, THEIRS)
    )
    yield "`k8s_info` on 10,000 objects", ours.with_memory, theirs.with_memory, ""


CASES = {case.__name__: case for case in (tasks, modules, objects, deployments, wait, scale, info)}
