"""Time playbooks and kubectl on a real control plane."""

from __future__ import annotations

import itertools
import json
import os
import statistics
import subprocess
import sys
from dataclasses import dataclass

import yaml

from tests.support.cluster.manifests import config_map, workload
from tests.support.harness import programs
from tests.support.harness.collection_checks import copy_collection
from tests.support.harness.playbook import BIN, environment

ROUNDS = int(os.environ.get("ROUNDS", "3"))
TASKS = int(os.environ.get("TASKS", "30"))
# A child's peak memory starts at its parent's, so a small process starts what is measured.
_LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
code = subprocess.call(sys.argv[1:], stdout=sys.stderr)
print([time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024])
sys.exit(code)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    # The peak resident memory of the largest process.
    mebibytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s"

    @property
    def with_memory(self):
        return f"{self}, {self.mebibytes:.0f} MiB"


class Bench:
    def __init__(self, plane, folder):
        self.plane = plane
        self.folder = folder
        self._numbers = itertools.count()
        # A copy that never gets cached bytecode, as in a read-only execution environment.
        copy_collection(folder / "collections/ansible_collections/kindred/cluster")
        self.collections = f"{folder / 'collections'}:{programs.BUILD / 'peers'}"
        self.start_up = self._measure(self._command("idle", [{"ansible.builtin.debug": {}}]), None, rounds=1)

    def namespace(self):
        name = f"bench-{next(self._numbers)}"
        self.plane.request("POST", "/api/v1/namespaces", {"metadata": {"name": name}})
        return name

    def manifests(self, count, kind="ConfigMap"):
        """The path of a YAML file with `count` small objects."""
        names = [f"item-{number}" for number in range(count)]
        bodies = [
            config_map(name, {"a": name, "b": "x" * 100}) if kind == "ConfigMap" else workload(kind, name)
            for name in names
        ]
        path = self.folder / f"{count}-{kind}.yaml"
        path.write_text(yaml.safe_dump_all(bodies))
        return str(path)

    def playbook(self, tasks, kubeconfig=None, rounds=ROUNDS, in_process=True, arguments=(), **variables):
        """The cost of `tasks`. The time is without that of a playbook that does nothing.

        `arguments` and `variables` go to ansible-playbook and its environment.
        """
        idle, command = self._command("idle", [{"ansible.builtin.debug": {}}]), self._command("work", tasks)
        runs = []
        for _round in range(rounds):
            # A shared machine's speed drifts by more than a short task takes, so each round times the start-up anew.
            start_up = self._measure(idle, None, 1)
            cost = self._measure(
                [*command, *arguments], kubeconfig, 1, KINDRED_CLUSTER_IN_PROCESS=str(in_process), **variables
            )
            runs.append((cost.seconds - start_up.seconds, cost.mebibytes))
        return Cost(*map(statistics.median, zip(*runs, strict=True)))

    def per_task(self, make_tasks, rounds=ROUNDS, **options):
        """The time of one of TASKS tasks. Each round makes its own, so that all of them create."""
        times = [self.playbook(make_tasks(), rounds=1, **options).seconds for _round in range(rounds)]
        return f"{statistics.median(times) / TASKS:.3f} s"

    def kubectl_apply(self, path, namespace, kubeconfig=None, rounds=ROUNDS):
        command = [programs.program("clients", "kubectl"), "apply", "--server-side", "-n", namespace, "-f", path]
        return self._measure(command, kubeconfig, rounds)

    def _command(self, name, tasks):
        path = self.folder / f"{name}.yml"
        path.write_text(json.dumps([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}]))
        return [BIN / "ansible-playbook", path]

    def _measure(self, command, kubeconfig, rounds, **variables):
        env = {
            **environment(self.folder),
            "KUBECONFIG": str(kubeconfig or self.plane.kubeconfig),
            "TMPDIR": str(self.folder),
            "ANSIBLE_COLLECTIONS_PATH": self.collections,
            "PYTHONDONTWRITEBYTECODE": "1",
            **variables,
        }
        log, runs = self.folder / "output", []
        for _round in range(rounds):
            with log.open("w") as output:
                launcher = [sys.executable, "-S", "-c", _LAUNCHER, *command]
                done = subprocess.run(
                    launcher, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=output, check=False
                )
            assert done.returncode == 0, log.read_text()[-2000:]
            runs.append(json.loads(done.stdout))
        return Cost(*map(statistics.median, zip(*runs, strict=True)))
