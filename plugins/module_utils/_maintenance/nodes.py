"""Read a Node and change its spec, without undoing what another writer does meanwhile."""

from __future__ import annotations

from typing import Callable

from .._base.data import Json
from .._base.errors import Failure
from .._client.client import MERGE_PATCH
from .._objects import comparison
from .._operations import read
from .._operations.changes import Change
from .._operations.cluster import PATCH, Cluster, Target
from .._operations.strategies import Request, Strategy
from .._operations.write import write


class _SpecEdit(Strategy):
    """Works the patch out anew from each version of the Node, and ties it to that version."""

    def __init__(self, edit: Callable[[Json], Json]) -> None:
        self._edit = edit

    def update(self, body: Json, live: Json) -> Request | None:
        patch = self._edit(live.get("spec") or {})
        if comparison.already_holds(live.get("spec") or {}, patch):
            return None
        return Request("PATCH", {"spec": patch}, (MERGE_PATCH,), conditional=True)


def get_node(cluster: Cluster, name: str) -> Json:
    resource = cluster.resolve("Node", "v1", PATCH)
    resource.path(None, name)  # Refuses a name that no Node can have.
    node = read.get_live(cluster, Target(resource, None, name, {}))
    if node is None:
        raise _not_found(name)
    return node


def edit_spec(cluster: Cluster, node: Json, edit: Callable[[Json], Json]) -> Change:
    """`edit` gives the fields of the spec to set; None removes one."""
    name = node["metadata"]["name"]
    target = Target(cluster.resolve("Node", "v1", PATCH), None, name, {"metadata": {"name": name}})
    change = write(cluster, target, node, _SpecEdit(edit), dry_run=cluster.check_mode, may_create=False)
    if change.after is None:
        raise _not_found(name)
    return change


def set_cordon(cluster: Cluster, node: Json, cordoned: bool) -> Change:
    return edit_spec(cluster, node, lambda spec: {"unschedulable": cordoned or None})


def _not_found(name: str) -> Failure:
    return Failure(f"Node {name} not found. Use the name that kubectl get nodes shows.")
