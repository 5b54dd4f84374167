"""`make bench`: print the table of docs/performance.md. ONLY="tasks objects" picks cases; ROUNDS sets the repeats."""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

from tests.benchmark import capabilities, cluster_cases
from tests.benchmark.bench import Bench
from tests.support.cluster.control_plane import ControlPlane

CASES = {
    "tasks": cluster_cases.tasks,
    "objects": cluster_cases.objects,
    "deployments": cluster_cases.deployments,
    "wait": cluster_cases.wait,
    "scale": cluster_cases.scale,
    "info": cluster_cases.info,
    "capabilities": lambda bench: [(*row, "", "") for row in capabilities.measure()],
}

if __name__ == "__main__":
    print("| Work | kindred.cluster | kubernetes.core | kubectl apply --server-side |\n|---|---|---|---|")
    for name in sys.argv[1:] or CASES:
        with tempfile.TemporaryDirectory() as scratch, ControlPlane(Path(scratch, "cluster")) as plane:
            for row in CASES[name](Bench(plane, Path(scratch))):
                print("|", " | ".join(map(str, row)), "|", flush=True)
