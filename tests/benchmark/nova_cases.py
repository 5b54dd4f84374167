"""match_capabilities on 10,000 hosts and 10 specs, through a real playbook."""

from __future__ import annotations

import json
import random
import statistics
import tempfile
import time
from pathlib import Path

from tests.support.harness.playbook import run_tasks

HOSTS = 10_000
ROUNDS = 3
SPECS = {
    "capabilities:free_ram_mb": ">= 4096",
    "capabilities:vcpus_total": ">= 16",
    "capabilities:hypervisor_type": "QEMU",
    "capabilities:hypervisor_version": ">= 8000000",
    "capabilities:cpu_info:arch": "s== x86_64",
    "capabilities:cpu_info:features": "<all-in> aes avx2",
    "capabilities:cpu_info:topology:cores": ">= 8",
    "capabilities:gpu": "<or> a100 <or> h100",
    "capabilities:disks": "= 2",
    "ssd": "true",
}
MATCH = "compute_hosts | kindred.cluster.match_capabilities(specs)"
EXPRESSIONS = {
    "names of the hosts that pass": f"{MATCH} | selectattr('passes') | map(attribute='name')",
    "every verdict kept in a fact": MATCH,
}


def _host(number, rng):
    cpu = {
        "arch": "x86_64",
        "features": ["aes", "avx2", *rng.sample(["sse4.2", "avx512f", "vmx", "pdpe1gb", "ssbd"], 3)],
        "topology": {"cores": rng.choice([4, 8, 16, 32])},
    }
    return {
        "host": f"compute-{number}",
        "free_ram_mb": rng.randrange(262144),
        "vcpus_total": rng.choice([8, 32, 64, 128]),
        "hypervisor_type": "QEMU",
        "hypervisor_version": 8002000,
        "cpu_info": json.dumps(cpu),
        "stats": {"gpu": rng.choice(["a100", "h100", "t4"]), "disks": str(rng.randint(1, 8)), "ssd": "true"},
    }


def _seconds(folder, expression):
    tasks = [{"ansible.builtin.set_fact": {"kept": f"{{{{ {expression} }}}}"}, "no_log": True}]
    started = time.perf_counter()
    run = run_tasks(folder, tasks, "--extra-vars", f"@{folder / 'input.json'}")
    assert run.returncode == 0, run.output
    return time.perf_counter() - started


def measure():
    """Rows of (label, value). Each is the median time over that of a playbook that only loads the same hosts."""
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        hosts = [_host(number, rng) for number in range(HOSTS)]
        (folder / "input.json").write_text(json.dumps({"compute_hosts": hosts, "specs": SPECS}))
        expressions = ["compute_hosts | length", *EXPRESSIONS.values()]
        rounds = [[_seconds(folder, expression) for expression in expressions] for _round in range(ROUNDS)]
    start_up, *medians = map(statistics.median, zip(*rounds, strict=True))
    return [
        (f"match_capabilities, {HOSTS:,} hosts, {len(SPECS)} specs: {case}", f"{median - start_up:.1f} s")
        for case, median in zip(EXPRESSIONS, medians, strict=True)
    ]


CASES = {"capabilities": lambda bench: [(*row, "", "") for row in measure()]}
