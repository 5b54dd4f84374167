"""Small reads and writes that the cluster's side of a rollout shares."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable

from ..._base.data import Json
from ..._client.errors import ApiError
from ..._objects.manifests import Manifest
from ..._operations import read, wait
from ..._operations.changes import Change
from ..._operations.cluster import READ, Cluster, Target
from ..._operations.delete import delete
from ..._operations.strategies import Strategy
from ..._operations.write import write
from ..findings import SchedulerError


def target(cluster: Cluster, body: Json) -> Target:
    return cluster.target(Manifest(body, ""), READ)


def named(cluster: Cluster, api_version: str, kind: str, namespace: str | None, name: str, **fields: Json) -> Target:
    metadata = {"name": name, **({"namespace": namespace} if namespace else {}), **fields.pop("metadata", {})}
    return target(cluster, {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields})


def get(cluster: Cluster, api_version: str, kind: str, namespace: str | None, name: str) -> Json | None:
    return read.get(cluster, cluster.resolve(kind, api_version), namespace, name)


def is_missing(cluster: Cluster, kind: str, namespace: str | None, name: str) -> bool:
    """False too where the user may not look."""
    with contextlib.suppress(ApiError):
        return read.get(cluster, cluster.resolve(kind, "v1"), namespace, name, metadata_only=True) is None
    return False


def labelled(cluster: Cluster, api_version: str, kind: str, namespace: str | None, selector: str) -> list[Json]:
    return read.list_objects(cluster, read.Selection(cluster.resolve(kind, api_version), namespace, [selector]))


def put(cluster: Cluster, aim: Target, strategy: Strategy, dry_run: bool = False) -> Change:
    return write(cluster, aim, read.get_live(cluster, aim), strategy, dry_run=dry_run or cluster.check_mode)


def remove(cluster: Cluster, bodies: Iterable[Json], **delete_options: object) -> list[Change]:
    targets = [target(cluster, body) for body in bodies]
    return [
        delete(cluster, one, read.get_live(cluster, one), delete_options, dry_run=cluster.check_mode) for one in targets
    ]


def reach(cluster: Cluster, goals: list[wait.Goal], seconds: float) -> None:
    wait.wait_for(cluster, goals, wait.Patience(seconds, poll_seconds=1))
    if message := wait.report_missed(cluster, goals):
        raise SchedulerError(message)
