"""Race processes for one lock: python -m tests.support.cluster.lock_race CONNECTION NAMESPACE LOG PROCESSES GRANTS_EACH

Each appends a line to LOG after it has the lock and another before it lets go, so the log's order is the true one.
"""

from __future__ import annotations

import json
import multiprocessing
import random
import sys
import time

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ansible_collections.kindred.cluster.plugins.module_utils._ansible.task import Task
from ansible_collections.kindred.cluster.plugins.module_utils._maintenance.lock import Lock
from ansible_collections.kindred.cluster.plugins.module_utils._tasks import k8s_lock


def _race(options, log_path, number, grants, start):
    lock = Lock(Task(options).cluster, options["namespace"], options["name"])
    dice, holder = random.Random(number), f"racer-{number}"
    with open(log_path, "a", buffering=1, encoding="utf-8") as log:
        start.wait(300)
        for _grant in range(grants):
            mode = dice.choice(["exclusive", "shared", "shared"])
            lock.acquire(holder, mode, ttl=600, timeout=300)
            log.write(f"enter {holder} {mode}\n")
            time.sleep(0.02)  # Long enough for an intruder to show.
            log.write(f"leave {holder} {mode}\n")
            lock.release(holder)


def main(connection, namespace, log_path, processes, grants):
    arguments = {**json.loads(connection), "namespace": namespace, "name": "race", "holder": "racer"}
    options = ArgumentSpecValidator(k8s_lock.OPTIONS).validate(arguments).validated_parameters
    Task(options).cluster.client.close()  # Loads the libraries once, before the forks.
    context = multiprocessing.get_context("fork")
    start = context.Barrier(int(processes))
    racers = [
        context.Process(target=_race, args=(options, log_path, number, int(grants), start), daemon=True)
        for number in range(int(processes))
    ]
    for racer in racers:
        racer.start()
    for racer in racers:
        racer.join()
    return any(racer.exitcode for racer in racers)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
