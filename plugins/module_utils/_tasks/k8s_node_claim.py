"""The k8s_node_claim module."""

from __future__ import annotations

from .._ansible import options
from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._base.data import Json
from .._base.errors import Failure
from .._base.wording import some
from .._maintenance import locks
from .._maintenance.claim import Claims, Timing
from .._maintenance.claims import Budget, Wish
from . import k8s_lock

OPTIONS = {
    **options.CLUSTER,
    **k8s_lock.HOLDER,
    "state": {"type": "str", "choices": ["claimed", "released"], "default": "claimed"},
    "nodes": options.text_list(aliases=["name", "names"]),
    "count": {"type": "int"},
    "label_selectors": options.text_list(default=[]),
    "max_unavailable": {"type": "raw", "default": 1},
    "per_zone": {"type": "bool", "default": False},
    "zone_label": {"type": "str", "default": "topology.kubernetes.io/zone"},
    "ttl": {"type": "int", "default": 3600},
    "wait_timeout": {"type": "int", "default": 0},
    "lock_ttl": {"type": "int", "default": 30},
    "lock_timeout": {"type": "int", "default": 60},
}


def run(task: Task) -> Outcome:
    given = task.options
    k8s_lock.check_common(given)
    if given["nodes"] is not None and not all(given["nodes"]):
        raise Failure("nodes holds an empty name. Use the names that kubectl get nodes shows.")
    return _claim(task) if given["state"] == "claimed" else _release(task)


def _wish(given: Json) -> Wish:
    names = tuple(dict.fromkeys(given["nodes"] or ()))
    if not names and (given["count"] or 0) < 1:
        raise Failure("Say what to claim: at least one name in nodes, or a count of 1 or more.")
    if given["per_zone"] and not given["zone_label"]:
        raise Failure("per_zone needs a zone_label that is not empty.")
    budget = Budget.parse(given["max_unavailable"], given["zone_label"] if given["per_zone"] else None)
    return Wish(given["holder"], budget, names, given["count"] or 0, tuple(given["label_selectors"]))


def _claim(task: Task) -> Outcome:
    given, wish = task.options, _wish(task.options)
    locks.check_seconds("lock_ttl", given["lock_ttl"], 1)
    locks.check_seconds("lock_timeout", given["lock_timeout"], 0)
    timing = Timing(given["ttl"], given["wait_timeout"], given["lock_ttl"], given["lock_timeout"])
    claims = Claims(task.cluster, given["namespace"])
    try:
        choice = claims.claim(wish, timing)
    except Failure as failure:
        if claims.changed:
            failure.message += f"\n{some(claims.changed)} may still be claimed. Release the claim, or let it expire."
        return Outcome(bool(claims.changed), {"nodes": []}, failure=failure)
    nodes = sorted(choice.kept + choice.new)
    if not nodes:
        status, heading = "none_free", "None free now."
    elif len(nodes) < wish.size:
        status, heading = "partial", f"Claimed {len(nodes)} of {wish.size}: {some(nodes)}."
    else:
        status, heading = "claimed", f"Claimed {some(nodes)}."
    values = {
        "nodes": nodes,
        "status": status,
        "msg": " ".join([heading, *choice.obstacles]),
        "unavailable": choice.unavailable,
        "expires": locks.time_text(min(claims.expires.values())) if nodes else None,
    }
    return Outcome(bool(choice.new), values, _diff(wish.holder, sorted(choice.kept), nodes))


def _release(task: Task) -> Outcome:
    given = task.options
    if given["count"] is not None or given["label_selectors"]:
        raise Failure("state: released takes nodes, or nothing for all of the holder's; not count or label_selectors.")
    if given["force"] and given["nodes"] is None:
        raise Failure("force needs nodes: name those whose claims are to end.")
    claims, failure = Claims(task.cluster, given["namespace"]), None
    try:
        # An empty list is what a claim that found none free returned, and must not stand for "all".
        if given["nodes"] != []:
            claims.release(given["holder"], list(dict.fromkeys(given["nodes"] or ())), given["force"])
    except Failure as error:
        failure = error
    released = claims.changed
    return Outcome(bool(released), {"nodes": released}, _diff(given["holder"], released, []), failure)


def _diff(holder: str, before: list[str], after: list[str]) -> Json | None:
    label = f'Claims of "{holder}"'
    diff = {"before_header": label, "after_header": label, "before": {"nodes": before}, "after": {"nodes": after}}
    return diff if before != after else None


MODULE = Module("k8s_node_claim", OPTIONS, run, {"mutually_exclusive": [("nodes", "count")]})
