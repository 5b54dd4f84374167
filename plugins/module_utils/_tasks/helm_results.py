"""The result of a task that changes a release."""

from __future__ import annotations

from .._ansible.module import Outcome
from .._ansible.task import Task
from .._base.data import Json, without
from .._helm import objects, releases
from .._helm.transitions import Transition
from .._objects.differences import changed_paths
from .._operations.changes import Action, Change


def outcome(task: Task, done: Transition) -> Outcome:
    status = releases.summary(done.latest) if done.latest else {}
    if done.latest and not done.failure:  # Ansible prints the whole result of a failed task.
        status.update(appversion=status["app_version"], values=done.latest.values)
        status["release_values"] = done.latest.values
    own = [*done.crds, *done.repairs]
    for change in own:
        if change.action is Action.KEPT:
            task.warn(f"{change.target.label} is left as it is: {change.error}")
    diff = None
    if task.diff_mode:
        diff = [objects.diff(one.target.label, one.before, one.after) for one in own if one.action.writes]
        diff += objects.diffs(done.before, done.after, with_hooks=not task.options["disable_hook"])
    values = {**without(done.ran.result, "rc"), "status": status}
    return Outcome(done.changed or any(one.changed for one in own), values, diff, done.failure)


def row(task: Task, change: Change) -> Json:
    target = change.target
    identity = {"api_version": target.resource.api_version, "kind": target.resource.kind, "name": target.name}
    fields = changed_paths(change.before, change.after) if change.before and change.after else []
    reason = {"reason": task.redactor.scrub(change.error.message)} if change.error else {}
    return {**identity, "namespace": target.namespace, "action": change.action.value, "fields": fields, **reason}
