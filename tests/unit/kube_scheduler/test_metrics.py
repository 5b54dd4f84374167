from __future__ import annotations

import random

from ansible_collections.kindred.cluster.plugins.module_utils._kube_scheduler import live
from ansible_collections.kindred.cluster.plugins.module_utils._kube_scheduler.release import Release

LABELS = ['profile="default-scheduler"', 'extension_point="Filter"', 'plugin="NodeName"']


def count(line):
    found = live.evaluations({}, Release(34), live.samples(live.needed_lines(line)), None)
    return found["default-scheduler"]["Filter"]["NodeName"]["count"]


def test_a_large_count_in_exponent_form():
    assert count(f"{live.EVALUATIONS}{{{','.join(LABELS)}}} 1.5e+06") == 1_500_000


def test_fuzzed_lines_count_or_are_passed_over():
    rng, counts = random.Random(4), set()
    for _case in range(1500):
        labels = ",".join(
            rng.sample(LABELS, rng.choice([2, 3, 3])) + rng.sample(["", '"', "}", 'a="\\\\"'], rng.randint(0, 1))
        )
        value = rng.choice(["7", "7 123", "NaN", "+Inf", "1e999", "x", "", "²"])
        counts.add(count(f"{live.EVALUATIONS}{{{labels}}} {value}"))
    assert counts == {0, 7}
