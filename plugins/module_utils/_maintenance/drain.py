"""Empty a node: evict its Pods side by side, as their disruption budgets allow, and wait until they are gone."""

from __future__ import annotations

import contextlib
import functools
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Callable

from .._base import progress
from .._base.data import Json, dig, group_of
from .._base.errors import Failure
from .._base.wording import some
from .._client import refusals, retries
from .._client.errors import ApiError
from .._objects import selectors
from .._operations import read, wait
from .._operations.cluster import DELETE, Cluster, NoSuchKind, Target
from .._operations.delete import delete
from .._operations.observe import Observer
from . import drain_rules
from .drain_rules import DrainPlan, Permissions, label

# Without a timeout of the task's, a drain gets this long on top of its Pods' longest grace period.
DEFAULT_SECONDS = 600
_FOR_EVER = 365 * 24 * 3600
_MOST_NAMED = 20
_SWEEPS = 3


@dataclass(frozen=True)
class Manner:
    """How Pods are removed. A `timeout` of 0 has no end."""

    evict: bool = True
    grace_seconds: int | None = None
    timeout: int | None = None
    pause_seconds: int = 5


class Drain:
    """`removed` names the Pods that were told to go, and is right after a failure too. Check mode fills in `held`."""

    def __init__(
        self, cluster: Cluster, node: str, labels: Sequence[str], allowed: Permissions, manner: Manner
    ) -> None:
        self.removed: list[str] = []
        self.held: list[str] = []
        self._cluster = cluster
        self._node = node
        self._allowed = allowed
        self._manner = manner
        self._pods = cluster.resolve("Pod", "v1", DELETE)
        self._selection = read.Selection(self._pods, None, labels, (f"spec.nodeName={node}",))
        self._eviction_version: str | None = None
        self._daemon_set_exists = functools.cache(self._find_daemon_set)

    def plan(self) -> DrainPlan:
        """Fails if a Pod blocks the drain."""
        try:
            pods = read.list_objects(self._cluster, self._selection)
            plan = drain_rules.plan(pods, self._allowed, self._has_daemon_set)
        except Failure as error:
            raise error.within(f"Failed to look at the Pods of node {self._node}") from None
        if plan.blocks:
            raise Failure("\n".join(["Pod deletion errors:", *plan.blocks]))
        return plan

    def rehearse(self, pods: list[Json], warn: Callable[[str], None]) -> None:
        """Ask for each eviction as a dry run, which the server answers from the budgets as they are now."""
        asked = [pod for pod in pods if self._needs_asking(pod)]
        refused = []
        if asked and self._manner.evict:
            self._eviction_version = self._find_eviction_version()
            try:
                answers = self._cluster.each(self._remove, asked)
            except ApiError as error:
                if error.status != 403:
                    raise
                warn(f"Cannot tell whether disruption budgets will hold Pods back. {error}")
            else:
                refused = [(pod, answer) for pod, answer in zip(asked, answers) if answer]
        self.held = [label(pod) for pod, _answer in refused]
        self.removed = [label(pod) for pod in asked if label(pod) not in self.held]
        if refused:
            warn(" ".join([f"A drain of node {self._node} would have to wait.", *self._why_refused(refused)]))

    def run(self, pods: list[Json]) -> None:
        """Also removes the Pods that come meanwhile because they tolerate the cordon, or name the node."""
        seconds = self._seconds_for(pods)
        deadline = time.monotonic() + seconds
        for _sweep in range(_SWEEPS):
            if not pods:
                return
            self._sweep(pods, seconds, deadline)
            pods = self.plan().going
        if pods:
            raise Failure(
                f"Pods keep coming to node {self._node} in spite of the cordon: {some([label(pod) for pod in pods])}. "
                "Take away their toleration or nodeName, or leave them out with pod_selectors."
            )

    def _sweep(self, pods: list[Json], seconds: int, deadline: float) -> None:
        asked = [pod for pod in pods if self._needs_asking(pod)]
        expected = len(self.removed) + len(asked)
        self._eviction_version = self._find_eviction_version() if self._manner.evict else None
        try:
            with progress.waiting(lambda: f"{expected - len(self.removed)} Pods of node {self._node} to be evicted"):
                refused = self._remove_all(asked, deadline)
        finally:
            self.removed = sorted(set(self.removed))
        lines = self._why_refused(refused) if refused else self._wait_until_gone(pods, deadline)
        if lines:
            rest = [f"And {len(lines) - _MOST_NAMED} more."] if len(lines) > _MOST_NAMED else []
            heading = f"Timed out after {seconds} s while draining node {self._node}."
            raise Failure("\n".join([heading, *lines[:_MOST_NAMED], *rest]))

    def _needs_asking(self, pod: Json) -> bool:
        """A Pod that is going already is asked again only to shorten its grace period."""
        metadata, grace = pod["metadata"], self._manner.grace_seconds
        if "deletionTimestamp" not in metadata:
            return True
        return grace is not None and grace < (metadata.get("deletionGracePeriodSeconds") or 0)

    def _seconds_for(self, pods: list[Json]) -> int:
        if self._manner.timeout is not None:
            return min(self._manner.timeout or _FOR_EVER, _FOR_EVER)
        grace = self._manner.grace_seconds
        if grace is None:
            grace = max((dig(pod, "spec", "terminationGracePeriodSeconds") or 0 for pod in pods), default=0)
        return min(DEFAULT_SECONDS + grace, _FOR_EVER)

    def _remove_all(self, pods: list[Json], deadline: float) -> list[tuple[Json, ApiError]]:
        """Ask in rounds, so that Pods which a budget holds back keep no others waiting. Returns those still refused."""
        rounds = 0
        while True:
            rounds += 1
            with self._cluster.client.outages.outlasted_until(deadline if rounds > 1 else None):
                answers = self._cluster.each(self._remove, pods)
            refused = [(pod, answer) for pod, answer in zip(pods, answers) if answer]
            left = deadline - time.monotonic()
            if not refused or left <= 0:
                return refused
            pods = [pod for pod, _answer in refused]
            time.sleep(min(retries.back_off(rounds + 2), max(self._manner.pause_seconds, 0.2), left))

    def _remove(self, pod: Json) -> ApiError | None:
        """The refusal, if the server says to ask again later."""
        grace = self._manner.grace_seconds
        options: Json = {} if grace is None else {"gracePeriodSeconds": grace}
        query = {"dryRun": "All"} if self._cluster.check_mode else {}
        if query:
            options["dryRun"] = ["All"]  # Where kubectl puts it.
        target = Target.of(self._pods, pod)
        if not self._eviction_version:
            if delete(self._cluster, target, pod, options, dry_run=False).changed:
                self.removed.append(label(pod))
            return None
        eviction = {
            "apiVersion": self._eviction_version,
            "kind": "Eviction",
            "metadata": {"name": target.name, "namespace": target.namespace},
            # A StatefulSet gives the same name to the Pod that it starts on another node.
            "deleteOptions": {**options, "preconditions": {"uid": pod["metadata"]["uid"]}},
        }
        path = self._pods.path(target.namespace, target.name, "eviction")
        try:
            self._cluster.client.request(
                "POST", path, eviction, query=query, repeatable=True, give_up=lambda error, tries: _is_verdict(error)
            )
        except Failure as error:
            return self._judge(target, error)
        self.removed.append(label(pod))
        return None

    def _judge(self, target: Target, error: Failure) -> ApiError | None:
        pod = target.body
        if isinstance(error, ApiError):
            if error.status in (403, 404, 409, 429) and self._is_gone(target, error):
                self.removed += [label(pod)] if error.uncertain else []
                return None
            if error.status in (409, 429) or "NamespaceTerminating" in _causes(error):
                return error
            if _is_verdict(error):
                error.message += f" Make the selectors of {some(self._budgets_of(pod)) or 'its budgets'} disjoint."
        raise error.within(f"Failed to delete pod {label(pod)}") from None

    def _is_gone(self, target: Target, error: ApiError) -> bool:
        """A budget is consulted before the UID, so even its refusal may be about the Pod's successor."""
        if error.status == 403 and "NamespaceTerminating" not in _causes(error):
            return False
        live = read.get_live(self._cluster, target)
        return live is None or live["metadata"]["uid"] != target.body["metadata"]["uid"] or not self._needs_asking(live)

    def _why_refused(self, refused: list[tuple[Json, ApiError]]) -> list[str]:
        by_cause: dict[tuple[str, str], list[str]] = {}
        for pod, error in refused:
            cause = _causes(error).get("DisruptionBudget", "")
            said = f"{error.body.get('message')} {cause}." if cause else error.message
            by_cause.setdefault((pod["metadata"]["namespace"], said), []).append(label(pod))
        lines = [f"Pods {some(names, _MOST_NAMED)}: {said}" for (_namespace, said), names in by_cause.items()]
        return [*lines, "Give those workloads more ready replicas, relax the budget, or raise wait_timeout."]

    def _budgets_of(self, pod: Json) -> list[str]:
        """For a message, so what cannot be read is left out."""
        with contextlib.suppress(Failure):
            resource = self._cluster.resolve("poddisruptionbudgets.policy", None, ("list",))
            budgets = read.list_objects(self._cluster, read.Selection(resource, pod["metadata"]["namespace"]))
            return [label(one) for one in budgets if _selects(dig(one, "spec", "selector"), pod)]
        return []

    def _wait_until_gone(self, pods: list[Json], deadline: float) -> list[str]:
        """A line on each Pod that is still there at the deadline."""
        goals = {label(pod): wait.until_gone(Target.of(self._pods, pod), pod) for pod in pods}
        # Without the label selectors: a Pod that loses a label has not left the node.
        on_node = read.Selection(self._pods, fields=self._selection.fields)
        observer = Observer(self._cluster, on_node, deadline, self._manner.pause_seconds)
        try:
            for _change in observer.changes():
                for goal in goals.values():
                    goal.verdict = goal.test(observer.objects.get((goal.target.namespace, goal.target.name or "")))
                if all(goal.reached for goal in goals.values()):
                    break
        except Failure as error:
            raise error.within(f"Failed while waiting for the Pods of node {self._node} to go") from None
        return [f"Pod {name} is not gone: {goal.verdict.message}." for name, goal in goals.items() if not goal.reached]

    def _has_daemon_set(self, namespace: str, owner: Json) -> bool:
        return self._daemon_set_exists(namespace, group_of(owner), owner["name"])

    def _find_daemon_set(self, namespace: str, group: str, name: str) -> bool:
        """In the owner's own group: OpenKruise has a DaemonSet too."""
        try:
            resource = self._cluster.resolve("DaemonSet", "apps" if group in ("", "extensions") else group)
        except NoSuchKind:
            return False
        return read.get(self._cluster, resource, namespace, name) is not None

    def _find_eviction_version(self) -> str:
        """The core group's own list is the only place that says in which version the server takes an Eviction."""
        for entry in self._cluster.client.get(self._pods.served_at.path).get("resources") or []:
            if entry.get("name") == "pods/eviction":
                return f"{entry.get('group') or 'policy'}/{entry.get('version') or 'v1beta1'}"
        raise Failure("The cluster has no eviction API. Set delete_options.disable_eviction to delete the Pods.")


def _causes(error: ApiError) -> dict[str, str]:
    return {str(one.get("reason")): str(one.get("message")) for one in refusals.causes(error)}


def _is_verdict(error: Failure) -> bool:
    """The answer is about the Pod's budgets, and no fault of the server that a quick retry might get past."""
    return isinstance(error, ApiError) and ("DisruptionBudget" in _causes(error) or refusals.has_several_budgets(error))


def _selects(selector: Json | None, pod: Json) -> bool:
    if selector is None:
        return False
    text = selectors.text_of(selector)
    return selectors.matches(selectors.parse([text] if text else []), pod["metadata"].get("labels"))
