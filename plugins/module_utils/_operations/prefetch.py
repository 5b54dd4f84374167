"""Read many known objects with a few lists, at a cost that does not grow with their neighbours."""

from __future__ import annotations

import collections
from collections.abc import Sequence
from dataclasses import replace

from .._base.data import Json, dig
from .._client.errors import ApiError
from .._client.paths import escaped
from . import read
from .cluster import Cluster, Target
from .read import Selection

# From this many objects of one kind and namespace, two lists are cheaper than a request for each.
_WORTH_A_LIST = 10
# Proxies commonly refuse a request line of more than 8 KiB, and escaping makes a selector longer.
_LONGEST_SELECTOR = 4000


def prefetch(cluster: Cluster, targets: Sequence[Target]) -> dict[str, Json | None]:
    """The live objects that lists can tell, by path. A target that is left out needs its own request."""
    groups: dict[Selection, dict[str, Target]] = collections.defaultdict(dict)
    for target in targets:
        if target.name and target.resource.supports("list"):
            groups[Selection(target.resource, target.namespace)][target.name] = target

    def fetch(selection: Selection) -> dict[str, Json | None]:
        try:
            return _list_only(cluster, selection, groups[selection])
        except ApiError:
            return {}

    worthwhile = [selection for selection, wanted in groups.items() if len(wanted) >= _WORTH_A_LIST]
    return {path: live for part in cluster.each(fetch, worthwhile) for path, live in part.items()}


def _list_only(cluster: Cluster, selection: Selection, wanted: dict[str, Target]) -> dict[str, Json | None]:
    """A selector cannot ask for several names, but it can exclude all others."""
    # A table's rows are the one form without annotations, which can hold a copy of the whole object.
    query = {"limit": 2 * len(wanted) + 50, "includeObject": "None"}
    table = cluster.client.request("GET", selection.path, query=query, accept=read.AS_TABLE).body
    columns = [one.get("format") for one in table.get("columnDefinitions") or []]
    if "name" not in columns:
        return {}
    names = [str(row["cells"][columns.index("name")]) for row in table.get("rows") or []]
    exclusions = tuple(f"metadata.name!={escaped(name)}" for name in names if name not in wanted)
    # Beyond an incomplete table there are neighbours that are not excluded.
    limit = len(names) - len(exclusions) if dig(table, "metadata", "continue") else len(wanted) + 1
    if not limit or len(",".join(exclusions)) > _LONGEST_SELECTOR:
        return {}
    page = read.page_of(cluster, replace(selection, fields=exclusions), limit)
    found, is_complete = (
        {item["metadata"]["name"]: item for item in page["items"]},
        not dig(page, "metadata", "continue"),
    )
    return {target.path: found.get(name) for name, target in wanted.items() if is_complete or name in found}
