"""What the OpenShift modules share."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from .._ansible.module import Outcome
from .._ansible.task import Task
from .._discovery import legacy
from .._operations.cluster import Cluster, NoSuchKind


def api_version(cluster: Cluster, kind: str) -> str:
    """Where the cluster serves one of OpenShift's kinds: in its own group or, before 3.6, as v1."""
    own = f"{legacy.GROUP_OF_KIND[kind]}/v1"
    try:
        cluster.resolve(kind, own)
    except NoSuchKind:
        if any(one.served_at.oapi for one in cluster.discovery.everything().resources):
            return "v1"
    return own


def discreet(task: Task, outcome: Outcome) -> Outcome:
    """The outcome without the secrets that the task has learnt, in all that Ansible prints unasked."""

    def scrub_diffs(value: Any) -> Any:
        if isinstance(value, list):
            return [scrub_diffs(item) for item in value]
        if not isinstance(value, dict):
            return value
        if "changed" in value and "diff" in value:
            return {**value, "diff": task.redactor.scrub(value["diff"])}
        return {key: scrub_diffs(item) if key in ("result", "results") else item for key, item in value.items()}

    values = task.redactor.scrub(outcome.values) if outcome.failure else scrub_diffs(outcome.values)
    return replace(outcome, values=values, diff=task.redactor.scrub(outcome.diff))
