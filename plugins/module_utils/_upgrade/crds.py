"""Find the CRDs that store objects in a version that is deprecated or no longer served."""

from __future__ import annotations

from .._base.data import Json, dig
from .._discovery.catalog import GroupVersion, Resource, from_crd
from .._operations import read
from .._operations.cluster import Cluster
from .concerns import Concerns
from .findings import WARNING, Concern, Findings, Place

SOURCE = "crd"
PLURAL = "customresourcedefinitions"
# A schema can take most of a megabyte.
PAGE_SIZE = 20
_MIGRATE = "Write each of its objects again, so that it is stored as {0}, then leave only {0} in status.storedVersions."


def check(cluster: Cluster, resource: Resource, concerns: Concerns, findings: Findings) -> list[list[Resource]]:
    """Returns the served versions of each CRD that has a deprecated one, whose objects are worth a look."""
    with_deprecations = []
    with findings.reading(SOURCE, f"{resource.plural}.{resource.group}"):
        for page in read.pages(cluster, read.Selection(resource), PAGE_SIZE):
            for crd in page:
                concerns.outlook.note_deprecations(crd)
                served = list(from_crd(crd).resources)
                if any(map(concerns.outlook.is_deprecated, served)):
                    with_deprecations.append(served)
                for concern in _storage_concerns(crd, concerns):
                    name = dig(crd, "metadata", "name")
                    findings.add(concern, Place(SOURCE, name=name, origin="CustomResourceDefinition"))
    return with_deprecations


def _storage_concerns(crd: Json, concerns: Concerns) -> list[Concern]:
    """No Kubernetes upgrade breaks these, but the CRD cannot drop a version while it is in storedVersions."""
    group, kind = dig(crd, "spec", "group"), dig(crd, "spec", "names", "kind")
    versions = {one["name"]: one for one in dig(crd, "spec", "versions") or []}
    current = [
        GroupVersion(group, name) for name, one in versions.items() if one["served"] and not one.get("deprecated")
    ]
    storage = next((GroupVersion(group, name) for name, one in versions.items() if one["storage"]), None)
    best = storage if storage in current else min(current, key=concerns.outlook.catalog.rank, default=None)
    found = []
    for name in dig(crd, "status", "storedVersions") or []:
        if GroupVersion(group, name) in current:
            continue
        state = "deprecated" if dig(versions, name, "served") else "no longer served"
        problem = f"Objects of {kind} may be stored as {group}/{name}, which is {state}."
        if best is None:
            remedy, facts = "The CRD offers no other version. Look for a newer one from its maker.", {}
        else:
            first = "" if best == storage else f"Make {best.version} the CRD's storage version. "
            remedy = first + _MIGRATE.format(best.version)
            facts = {"replacement": best.api_version, "replacement_kind": kind}
        found.append(Concern(WARNING, f"{group}/{name}", kind, problem, remedy, facts))
    return found
