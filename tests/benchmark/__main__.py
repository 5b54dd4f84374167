"""`make bench`: print the table of docs/performance.md. ONLY="tasks objects" picks cases; ROUNDS sets the repeats.

Each file named *_cases.py here has CASES: names, and for each a function that takes a Bench and yields rows.
"""

from __future__ import annotations

import importlib
import sys
import tempfile
from pathlib import Path

from tests.benchmark.bench import Bench
from tests.support.cluster.control_plane import ControlPlane

CASES = {
    name: case
    for path in sorted(Path(__file__).parent.glob("*_cases.py"))
    for name, case in importlib.import_module(f"tests.benchmark.{path.stem}").CASES.items()
}

if __name__ == "__main__":
    print("| Work | kindred.cluster | kubernetes.core | kubectl apply --server-side |\n|---|---|---|---|")
    for name in sys.argv[1:] or CASES:
        with tempfile.TemporaryDirectory() as scratch, ControlPlane(Path(scratch, "cluster")) as plane:
            for row in CASES[name](Bench(plane, Path(scratch))):
                print("|", " | ".join(map(str, row)), "|", flush=True)
