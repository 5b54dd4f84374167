"""Commands and copies in a real container. COPY_MIB sets the size of the copy."""

from __future__ import annotations

import os
import statistics
import time

from tests.benchmark.bench import ROUNDS
from tests.support.node import workloads
from tests.support.node.real_node import RealNode

COPY_MIB = int(os.environ.get("COPY_MIB", "200"))


def _median(measure, before):
    """Each round starts without the copy, since an unchanged file would not be sent."""
    costs = []
    for _round in range(ROUNDS):
        before()
        costs.append(measure())
    return statistics.median(cost[0] for cost in costs), max(cost[1] for cost in costs)


def pods(bench):
    with RealNode(bench.folder / "node", running=os.environ.get("KINDRED_TEST_NODE")) as node:
        namespace = node.new_namespace()
        node.request("POST", f"/api/v1/namespaces/{namespace}/pods", workloads.pod("p"))
        workloads.wait_for_state(node, namespace, "p", "main")
        where = {"namespace": namespace, "pod": "p"}

        def per_exec(collection, count):
            tasks = [{f"{collection}.k8s_exec": {**where, "command": "true"}}] * count
            return f"{bench.playbook(tasks, node.kubeconfig, rounds=1).seconds / count:.3f} s"

        def kubectl(*arguments):
            started = time.perf_counter()
            node.kubectl("-n", namespace, *arguments)
            return time.perf_counter() - started, 0

        def copy(**options):
            cost = bench.playbook([{"kindred.cluster.k8s_cp": {**where, **options}}], node.kubeconfig, rounds=1)
            return cost.seconds, cost.mebibytes - bench.start_up.mebibytes

        def row(work, options, arguments, before):
            seconds, mebibytes = _median(lambda: copy(**options), before)
            theirs = _median(lambda: kubectl("cp", *arguments), before)[0]
            return work, f"{seconds:.2f} s, {mebibytes:.0f} MiB above an empty task", "", f"{theirs:.2f} s (kubectl cp)"

        yield "k8s_exec of `true`, per task", per_exec("kindred.cluster", 40), per_exec("kubernetes.core", 5), ""
        sent, back = bench.folder / "sent", bench.folder / "back"
        with sent.open("wb") as file:
            file.writelines(os.urandom(2**20) for _mebibyte in range(COPY_MIB))
        yield row(
            f"k8s_cp of {COPY_MIB} MiB into a Pod",
            {"local_path": str(sent), "remote_path": "/tmp/file"},
            [sent, "p:/tmp/file"],
            lambda: kubectl("exec", "p", "--", "rm", "-f", "/tmp/file"),
        )
        yield row(
            f"k8s_cp of {COPY_MIB} MiB out of a Pod",
            {"local_path": str(back), "remote_path": "/tmp/file", "state": "from_pod"},
            ["p:/tmp/file", back],
            lambda: back.unlink(missing_ok=True),
        )
        node.request("DELETE", f"/api/v1/namespaces/{namespace}")


CASES = {"pods": pods}
