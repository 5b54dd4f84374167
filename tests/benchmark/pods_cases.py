"""Commands and copies in a real container. COPY_MIB sets the size of the copy."""

from __future__ import annotations

import os
import shutil
import socket
import ssl
import statistics
import time

import websocket

from tests.benchmark.bench import ROUNDS
from tests.support.node import workloads
from tests.support.node.real_node import RealNode

COPY_MIB = int(os.environ.get("COPY_MIB", "200"))
SMALL_FILES = 10_000


def _medians(measures, before):
    """The measures take turns. Each starts without the copy, since an unchanged file would not be sent."""
    costs = [[] for _measure in measures]
    for _round in range(ROUNDS):
        for measure, its_costs in zip(measures, costs, strict=True):
            before()
            its_costs.append(measure())
    return [(statistics.median(cost[0] for cost in its), max(cost[1] for cost in its)) for its in costs]


def _seconds_in_the_cluster(node, namespace):
    """What an exec of `true` takes with a bare client, whose TLS connection is already open."""
    context = ssl.create_default_context(cafile=node.authority.path)
    url = f"wss://127.0.0.1:{node.port}/api/v1/namespaces/{namespace}/pods/p/exec?command=true&stdout=true&stderr=true"
    login = {"Authorization": f"Bearer {node.tokens['admin']}"}
    with context.wrap_socket(socket.create_connection(("127.0.0.1", node.port)), server_hostname="127.0.0.1") as tls:
        started = time.perf_counter()
        stream = websocket.create_connection(url, socket=tls, header=login, subprotocols=["v5.channel.k8s.io"])
        status = next(message for message in stream if message[:1] == b"\3")
        assert b"Success" in status, status
        return time.perf_counter() - started


def pods(bench):
    with RealNode(bench.folder / "node", running=os.environ.get("KINDRED_TEST_NODE")) as node:
        namespace = node.new_namespace()
        node.request("POST", f"/api/v1/namespaces/{namespace}/pods", workloads.pod("p"))
        workloads.wait_for_state(node, namespace, "p", "main")
        where = {"namespace": namespace, "pod": "p"}

        def per_exec(collection, count):
            tasks = [{f"{collection}.k8s_exec": {**where, "command": "true"}}] * count
            return f"{bench.playbook(tasks, node.kubeconfig).seconds / count:.3f} s"

        def kubectl(*arguments):
            started = time.perf_counter()
            node.kubectl("-n", namespace, *arguments)
            return time.perf_counter() - started, 0

        def copy(**options):
            cost = bench.playbook([{"kindred.cluster.k8s_cp": {**where, **options}}], node.kubeconfig, rounds=1)
            return cost.seconds, cost.mebibytes - bench.start_up.mebibytes

        def row(work, options, arguments, before):
            both = [lambda: copy(**options), lambda: kubectl("cp", *arguments)]
            (seconds, mebibytes), (theirs, _memory) = _medians(both, before)
            return work, f"{seconds:.2f} s, {mebibytes:.0f} MiB above an empty task", "", f"{theirs:.2f} s (kubectl cp)"

        yield "k8s_exec of `true`, per task", per_exec("kindred.cluster", 40), per_exec("kubernetes.core", 5), ""
        floor = statistics.median(_seconds_in_the_cluster(node, namespace) for _round in range(40))
        yield "The cluster's own part of that", f"{floor:.3f} s", "", ""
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
        kubectl(
            "exec",
            "p",
            "--",
            "sh",
            "-c",
            f"mkdir /tmp/many; for n in $(seq {SMALL_FILES}); do echo $n >/tmp/many/$n; done",
        )
        many = bench.folder / "many"
        yield row(
            f"k8s_cp of {SMALL_FILES:,} small files out of a Pod",
            {"local_path": str(many), "remote_path": "/tmp/many/", "state": "from_pod"},
            ["p:/tmp/many", many],
            lambda: shutil.rmtree(many, ignore_errors=True),
        )
        node.request("DELETE", f"/api/v1/namespaces/{namespace}")


CASES = {"pods": pods}
