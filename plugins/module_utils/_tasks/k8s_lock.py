"""The k8s_lock module."""

from __future__ import annotations

from .._ansible import options
from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._base.data import Json
from .._base.errors import Failure
from .._maintenance import locks
from .._maintenance.lock import Lock, Transition

# Not the context's namespace: runs whose contexts differ would then pass each other unseen.
HOLDER: Json = {
    "holder": {"type": "str", "required": True},
    "namespace": {"type": "str", "default": "kube-system"},
    "force": {"type": "bool", "default": False},
}
OPTIONS = {
    **options.CLUSTER,
    **HOLDER,
    "name": {"type": "str", "required": True},
    "mode": {"type": "str", "choices": list(locks.MODES), "default": locks.EXCLUSIVE},
    "state": {"type": "str", "choices": ["acquired", "released"], "default": "acquired"},
    "ttl": {"type": "int", "default": 600},
    "wait_timeout": {"type": "int", "default": 120},
}


def check_common(given: Json) -> None:
    locks.check_holder(given["holder"])
    locks.check_seconds("ttl", given["ttl"], 1)
    locks.check_seconds("wait_timeout", given["wait_timeout"], 0)
    if not given["namespace"]:
        raise Failure("namespace is empty. Name the namespace of the Leases, or leave the option out.")
    if given["force"] and given["state"] != "released":
        raise Failure("force goes only with state: released. To take over, release with force and then ask again.")


def run(task: Task) -> Outcome:
    given = task.options
    check_common(given)
    lock = Lock(task.cluster, given["namespace"], given["name"])
    return _acquire(task, lock) if given["state"] == "acquired" else _release(task, lock)


def _acquire(task: Task, lock: Lock) -> Outcome:
    given = task.options
    done = lock.acquire(given["holder"], given["mode"], given["ttl"], given["wait_timeout"])
    old, new = done.before.hold_of(given["holder"]), done.after.hold_of(given["holder"])
    values = {"renewed": old is not None, "expires": new and locks.time_text(new.expires)}
    return _outcome(lock, done, old is None or old.mode != given["mode"], values)


def _release(task: Task, lock: Lock) -> Outcome:
    holder, force = task.options["holder"], task.options["force"]
    done = lock.release(holder, force)
    changed = bool(done.before.holders if force else done.before.hold_of(holder))
    if not changed and done.before.holders:
        if done.before.holders[0].mode == locks.EXCLUSIVE:
            raise lock.not_yours(holder, done.before)
        task.warn(f'"{holder}" had no share in the lock {lock.label}, which is still {done.after}.')
    return _outcome(lock, done, changed, {})


def _outcome(lock: Lock, done: Transition, changed: bool, values: Json) -> Outcome:
    diff: Json = {"before_header": f"Lock {lock.label}", "after_header": f"Lock {lock.label}"}
    for side, record in (("before", done.before), ("after", done.after)):
        diff[side] = {"holders": {one.holder: one.mode for one in record.holders}}
    holders = [one.as_json() for one in done.after.holders]
    return Outcome(changed, {**values, "holders": holders}, diff if changed else None)


MODULE = Module("k8s_lock", OPTIONS, run)
