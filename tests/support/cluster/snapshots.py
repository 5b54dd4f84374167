"""Snapshots of a bundle, made by hand, for the tests of its rules."""

from __future__ import annotations

from dataclasses import replace

from ansible_collections.kindred.cluster.plugins.module_utils._bundle.applyset import PART_OF, Bundle
from ansible_collections.kindred.cluster.plugins.module_utils._bundle.decide.plans import decide
from ansible_collections.kindred.cluster.plugins.module_utils._bundle.settings import Settings
from ansible_collections.kindred.cluster.plugins.module_utils._bundle.snapshot import (
    Holding,
    Member,
    Recorded,
    Snapshot,
    Trial,
)
from ansible_collections.kindred.cluster.plugins.module_utils._client.errors import ApiError
from ansible_collections.kindred.cluster.plugins.module_utils._discovery.catalog import GroupVersion, Resource
from ansible_collections.kindred.cluster.plugins.module_utils._operations.changes import Action, Change
from ansible_collections.kindred.cluster.plugins.module_utils._operations.cluster import Target

BUNDLE = Bundle("app", "home")
_CLUSTER_WIDE = ("Namespace", "CustomResourceDefinition", "PersistentVolume", "APIService", "PriorityClass")


def target(body):
    group, _slash, version = body["apiVersion"].rpartition("/")
    kind = body["kind"]
    namespaced = not (kind in _CLUSTER_WIDE or kind.startswith("Cluster") or kind.endswith("WebhookConfiguration"))
    metadata = {"namespace": "home"} if namespaced else {}
    resource = Resource(GroupVersion(group, version), f"{kind.lower()}s", kind, namespaced)
    return Target.of(resource, {**body, "metadata": {**metadata, **body["metadata"]}})


def stored(body, manager=BUNDLE.manager, **metadata):
    """The object as the server has it. The bundle owns it unless another manager is given."""
    body = target(body).body
    fields = {"f:metadata": {"f:labels": {f"f:{PART_OF}": {}}}}
    metadata = {"uid": body["metadata"]["name"], **body["metadata"], **metadata}
    metadata["managedFields"] = [{"manager": manager, "operation": "Apply", "fieldsV1": fields}]
    if manager == BUNDLE.manager:
        metadata["labels"] = {**metadata.get("labels", {}), PART_OF: BUNDLE.id}
    return {**body, "metadata": metadata}


def tried(body, live, action, **facts):
    change = Change(target(body), action, live, live if action is Action.UNCHANGED else stored(body))
    return Member(target(body), "all.yaml", live, trial=Trial(change), **facts)


def new(body, **facts):
    return tried(body, None, Action.CREATED, **facts)


def same(body, **facts):
    return tried(body, stored(body), Action.UNCHANGED, **facts)


def edited(body, was=None, **facts):
    return tried(body, stored(was or body), Action.UPDATED, **facts)


def refused(body, status, message, live=None, **facts):
    return Member(target(body), "all.yaml", live, trial=Trial(refusal=ApiError(message, status)), **facts)


def immutable(body, live=None, **facts):
    return refused(body, 422, "field is immutable", live or stored(body), **facts)


def leftover(body, **facts):
    return Member(target(stored(body)), live=stored(body), **facts)


def holding(*bodies, **more):
    """As a Namespace or CRD holds objects that another team made."""
    return Holding(tuple(target(one if "uid" in one["metadata"] else stored(one, "kubectl")) for one in bodies), **more)


def plan_for(listed=(), leftovers=(), facts=None, **options):
    """The record lists all that exists, unless `facts` say otherwise."""
    record = Recorded(True, BUNDLE.scope_of(one.place for one in (*listed, *leftovers) if one.live))
    snapshot = replace(Snapshot(tuple(listed), tuple(leftovers), record=record), **facts or {})
    return decide(snapshot, Settings(BUNDLE, **options))


def fates(plan):
    """Each object's action by name, with "problem" for one that stops the run."""
    return {step.member.target.name: "problem" if step.problems else step.action.value for step in plan.steps}


def phases(plan):
    """The schedule as text, without the phases that have nothing to do."""
    lines = [
        f"{type(phase).__name__} {' '.join(step.member.target.name for step in phase.steps)}"
        for phase in plan.schedule.phases
        if any(step.rescues or not type(phase).__name__.endswith("Claims") for step in phase.steps)
    ]
    return lines + ([f"Look {plan.schedule.then.question.name}"] if plan.schedule.then else [])
