"""Find the APIs that clients have requested, from OpenShift's APIRequestCounts: on all API servers, for a day."""

from __future__ import annotations

from .._base.data import Json, dig
from .._base.wording import some
from .._client.client import USER_AGENT
from .._client.errors import ApiError
from .._discovery.catalog import Catalog, GroupVersion, Resource
from .._operations import read
from .._operations.cluster import Cluster
from . import releases, requests_metric
from .concerns import Concerns
from .findings import Findings, Place

GROUP, PLURAL = "apiserver.openshift.io", "apirequestcounts"
# Each has a record for every hour, node, user and verb.
_PAGE_SIZE = 50
# These request whatever is served, and are upgraded with the cluster.
_CONTROL_PLANE = (
    "system:apiserver",
    "system:kube-controller-manager",
    "system:serviceaccount:kube-system:generic-garbage-collector",
    "system:serviceaccount:kube-system:namespace-controller",
    "system:serviceaccount:kube-system:resourcequota-controller",
)
_STAYS = "This finding stays for a day after the last request."


def check(cluster: Cluster, counts: Resource, now: Catalog, concerns: Concerns, findings: Findings) -> bool:
    """False if the user may not read them."""
    served = {f"{one.plural}.{one.served_at.version}.{one.group}".rstrip("."): one for one in now.resources}
    best: dict[tuple[str, str], GroupVersion] = {}
    for one in sorted(now.resources, key=lambda one: now.rank(one.served_at)):
        best.setdefault((one.group, one.plural), one.served_at)
    with findings.reading(requests_metric.SOURCE, f"{PLURAL}.{GROUP}"):
        try:
            for page in read.pages(cluster, read.Selection(counts), _PAGE_SIZE):
                for count in page:
                    resource = served.get(count["metadata"]["name"])
                    if resource and not resource.served_at.oapi:
                        is_best = best[resource.group, resource.plural] == resource.served_at
                        _check_one(count.get("status") or {}, resource, is_best, concerns, findings)
        except ApiError as error:
            if error.status == 403:
                return False
            raise
    return True


def _check_one(status: Json, resource: Resource, is_best: bool, concerns: Concerns, findings: Findings) -> None:
    removed = releases.of_server(status.get("removedInRelease"))
    if removed is None and not concerns.of(resource.api_version, resource.kind):
        return
    nodes = [node for hour in status.get("last24h") or [] for node in dig(hour, "byNode") or []]
    users = [user for node in nodes for user in node.get("byUser") or []]
    harmless = [one for one in users if one.get("username") in _CONTROL_PLANE or (is_best and _may_be_this_check(one))]
    # Only the busiest users are named, so the rest of the count is somebody's too.
    if (status.get("requestCount") or 0) <= sum(one.get("requestCount") or 0 for one in harmless):
        return
    clients = sorted({f"{one.get('username')} with {one.get('userAgent')}" for one in users if one not in harmless})
    place = Place(requests_metric.SOURCE, origin=f"requested by {some(clients) or 'a client that is not recorded'}")
    findings.add(requests_metric.concern_about(resource, removed, concerns).advising(_STAYS), place)


def _may_be_this_check(user: Json) -> bool:
    verbs = {one.get("verb") for one in user.get("byVerb") or []}
    return str(user.get("userAgent")).startswith(USER_AGENT) and verbs == {"list"}
