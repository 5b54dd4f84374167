"""Look through each source for what a Kubernetes release will no longer accept."""

from __future__ import annotations

from collections.abc import Collection

from .._discovery.catalog import VERSION, Catalog, Resource
from .._objects.manifests import Manifest, is_crd
from .._operations.cluster import Cluster
from . import crds, history, live_objects, manifest_sets, releases, request_counts, requests_metric
from .concerns import Concerns
from .findings import Findings
from .history_table import NEWEST
from .manifest_sets import HELM, MANIFEST, TEMPLATE
from .outlook import Outlook
from .saved_catalog import Snapshot

OBJECT, DISCOVERY = "object", "discovery"
SOURCES = (MANIFEST, OBJECT, HELM, requests_metric.SOURCE, crds.SOURCE, TEMPLATE)


def manifests(given: list[Manifest], concerns: Concerns, findings: Findings) -> None:
    """Do this last: the CRDs among the manifests are not on the cluster yet."""
    for crd in filter(is_crd, (one.body for one in given)):
        concerns.outlook.expect(crd)
    manifest_sets.check_given(given, concerns, findings)


def cluster_sources(cluster: Cluster, release: int, sources: Collection[str], findings: Findings) -> Concerns:
    """Check the sources that are on the cluster. Returns what was learnt, for the manifests."""
    current = releases.of_server(cluster.version.get("gitVersion"))
    now = cluster.discovery.everything()
    concerns = Concerns(Outlook(release, Snapshot(now, current)), cluster.policy)
    samples = []
    if requests_metric.SOURCE in sources:  # First, before this check's own lists can show there.
        counts = _served(concerns, now, request_counts.GROUP, request_counts.PLURAL)
        if not (counts and request_counts.check(cluster, counts, now, concerns, findings)):
            samples = requests_metric.fetch(cluster, current, findings)
    for served_at, cause in sorted(now.unavailable.items()):
        findings.skip(DISCOVERY, str(served_at), f"This API is unavailable: {cause}")
    if release > NEWEST and release != current:
        _note_unforeseeable(now, release, findings)
    custom = []
    if crds.SOURCE in sources and (definitions := _served(concerns, now, "apiextensions.k8s.io", crds.PLURAL)):
        custom = crds.check(cluster, definitions, concerns, findings)
    helm_releases = manifest_sets.check_helm(cluster, concerns, findings) if HELM in sources else set()
    objects = live_objects.LiveObjects(cluster, concerns, findings, helm_releases)
    for resource in live_objects.resources_at_risk(concerns, now) if OBJECT in sources else []:
        objects.check(resource, OBJECT)
    for versions in custom:
        objects.check(live_objects.best_version(concerns, versions), crds.SOURCE)
    if TEMPLATE in sources and (templates := _served(concerns, now, "template.openshift.io", "templates")):
        manifest_sets.check_templates(cluster, templates, concerns, findings)
    requests_metric.check(samples, now, concerns, findings)
    return concerns


def _served(concerns: Concerns, now: Catalog, group: str, plural: str) -> Resource | None:
    versions = [one for one in now.resources if one.plural == plural and (one.group == group or one.served_at.oapi)]
    return live_objects.best_version(concerns, versions) if versions else None


def _note_unforeseeable(now: Catalog, release: int, findings: Findings) -> None:
    """A stable API is never removed. Past the newest catalog any other may be, an alpha one even before it was due."""
    doubtful = set()
    for resource in filter(history.is_own, now.resources):
        lifetime, parts = history.of(resource), VERSION.fullmatch(resource.served_at.version)
        stage = parts[2] if parts else None
        is_known = lifetime and (lifetime.removed if stage == "beta" else lifetime.is_removed_in(release))
        if stage and not is_known:
            doubtful.add(resource.api_version)
    for api_version in sorted(doubtful):
        reason = f"The catalogs end at 1.{NEWEST}. Look in the release notes for whether 1.{release} still serves it."
        findings.skip(DISCOVERY, api_version, reason)
