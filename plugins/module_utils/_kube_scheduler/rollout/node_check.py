"""Check a config against the Nodes of a cluster, where they can be read."""

from __future__ import annotations

from ..._base.errors import Failure
from ..._operations import read
from ..._operations.cluster import Cluster
from .. import nodes
from ..findings import Config, Finding
from ..release import Release


def findings(cluster: Cluster, config: Config, release: Release) -> list[Finding] | None:
    """None if there are no Nodes to compare with, or no access to them."""
    if not nodes.depends_on_nodes(config, release):
        return []
    try:
        listed = read.list_objects(cluster, read.Selection(cluster.resolve("Node", "v1")))
    except Failure:
        return None
    return list(nodes.mismatches(config, release, listed)) if listed else None
