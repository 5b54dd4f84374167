"""Turn a bundle's manifests into entries, noting all that is wrong with them as they stand."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from .._base.data import dig, group_of
from .._base.errors import Failure
from .._client.errors import ApiError, Unreachable
from .._discovery.catalog import GroupVersion, Resource
from .._objects.manifests import Manifest
from .._operations.cluster import Cluster, NoSuchKind, Target
from . import bundle_members, markers
from .applyset import ID, PART_OF, Bundle
from .entries import Action, Entry, Place

_VERBS = ("get", "list", "patch", "delete")


def take_in(cluster: Cluster, bundle: Bundle, manifests: Sequence[Manifest], may_wait: bool) -> list[Entry]:
    """One entry for each manifest, in order. With `may_wait`, a kind may come from an APIService among them."""
    promised = _promised_versions(cluster, manifests) if may_wait else set()
    misses: dict[tuple[str, str | None], str] = {}
    entries: list[Entry] = []
    first: dict[Place, Entry] = {}
    with cluster.expecting(manifest.body for manifest in manifests):
        for manifest in manifests:
            if hook := markers.helm_hook_to_leave_out(manifest.body):
                entries.append(
                    replace(as_written(manifest), planned=Action.IGNORED, reason=f"it is a Helm {hook} hook")
                )
                continue
            if manifest.api_version in promised:
                entry = replace(as_written(manifest), awaits_service=True, planned=Action.CREATED, after=manifest.body)
            else:
                entry = _aimed(cluster, manifest, misses)
            entries.append(entry)
            if entry.problems:
                continue
            if first.setdefault(entry.place, entry) is not entry:
                entry.problems.append(f"{entry.label} is given twice, first in {first[entry.place].origin}. Keep one.")
            elif objection := _objection(entry, bundle):
                entry.problems.append(f"{entry.label}: {objection}")
            elif not entry.awaits_service:
                _make_member(cluster, bundle, entry)
    return entries


def _promised_versions(cluster: Cluster, manifests: Sequence[Manifest]) -> set[str]:
    """The apiVersions that nothing serves now, and that an APIService among the manifests will."""
    specs = [one.body.get("spec") for one in manifests if (group_of(one.body), one.kind) == bundle_members.API_SERVICE]
    offered = {f"{dig(spec, 'group')}/{dig(spec, 'version')}" for spec in specs if dig(spec, "service")}
    used = {one for one in offered & {manifest.api_version for manifest in manifests} if one}
    return {one for one in used if not cluster.discovery.version(_served_at(one)).resources}


def as_written(manifest: Manifest) -> Entry:
    """The entry of a manifest whose kind is not resolved. It can be reported and nothing else."""
    resource = Resource(_served_at(manifest.api_version or ""), "", manifest.kind, namespaced=True)
    return Entry(Target.of(resource, manifest.body), manifest.origin)


def _served_at(api_version: str) -> GroupVersion:
    group, _slash, version = api_version.rpartition("/")
    return GroupVersion(group, version)


def _aimed(cluster: Cluster, manifest: Manifest, misses: dict[tuple[str, str | None], str]) -> Entry:
    kind = manifest.kind, manifest.api_version
    reason = misses.get(kind)
    try:
        if reason is None:
            return Entry(cluster.target(manifest, _VERBS), manifest.origin)
    except (ApiError, Unreachable):
        raise
    except Failure as failure:
        reason = failure.message
        if isinstance(failure, NoSuchKind):  # It is slow to word, and a thousand documents may share it.
            misses[kind] = reason
    return replace(as_written(manifest), problems=[f"{manifest.label}: {reason}"])


def _objection(entry: Entry, bundle: Bundle) -> str | None:
    labels = dig(entry.target.body, "metadata", "labels") or {}
    if not entry.target.name:
        return "it needs a name. With generateName a later run could not find it again."
    if not entry.target.resource.supports(*_VERBS):
        return f"a bundle needs a kind that supports {', '.join(_VERBS)}. Use the k8s module for it."
    if entry.place == ("", "ConfigMap", bundle.namespace, bundle.record_name):
        return "that is the name of the bundle's record. Give the object another name."
    if ID in labels or labels.get(PART_OF, bundle.id) != bundle.id:
        return f"it has the label {ID if ID in labels else PART_OF} of another ApplySet. Take that out of the manifest."
    return None


def _make_member(cluster: Cluster, bundle: Bundle, entry: Entry) -> None:
    target = entry.target
    if bundle_members.is_aggregated_role(target.body) and target.body.get("rules"):
        cluster.warn(f"The rules of {target.label} are not applied: its aggregationRule has the cluster fill them.")
    body = bundle_members.as_member(target.body, bundle.id, "status" in target.resource.subresources)
    entry.target = replace(target, body=body)
