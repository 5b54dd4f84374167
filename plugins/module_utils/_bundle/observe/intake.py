"""Turn a bundle's manifests into members, noting all that is wrong with them as they stand."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..._base.data import PART_OF, Json, dig, group_of, with_metadata
from ..._base.errors import Failure
from ..._client.errors import ApiError, Unreachable
from ..._discovery.catalog import GroupVersion, Resource
from ..._objects import kinds
from ..._objects.manifests import Manifest, authors_part
from ..._operations.cluster import Cluster, NoSuchKind, Target
from ..applyset import ID, Bundle
from ..decide import markers
from ..snapshot import Member, Place, Standing

_VERBS = ("get", "list", "patch", "delete")


def take_in(cluster: Cluster, bundle: Bundle, manifests: Sequence[Manifest], may_defer: bool) -> list[Member]:
    """One member for each manifest, in order. With `may_defer`, a kind may come from an APIService among them."""
    promised = _promised_versions(cluster, manifests) if may_defer else set()
    misses: dict[tuple[str, str | None], NoSuchKind] = {}
    first: dict[Place, Member] = {}

    def member_of(manifest: Manifest) -> Member:
        if hook := markers.hook_to_leave_out(manifest.body):
            return as_written(manifest, Standing.IGNORED, f"it is {hook}")
        is_promised = manifest.api_version in promised
        member = as_written(manifest, Standing.DEFERRED) if is_promised else _resolved(cluster, manifest, misses)
        if member.standing is Standing.UNUSABLE:
            return member
        twin = first.setdefault(member.place, member)
        repeated = f"it is given twice, first in {twin.origin}. Keep one."
        if objection := _objection(member, bundle) if twin is member else repeated:
            return replace(member, standing=Standing.UNUSABLE, remark=objection)
        return member if member.standing is Standing.DEFERRED else _labelled(cluster, bundle, member)

    with cluster.expecting(manifest.body for manifest in manifests):
        return list(map(member_of, manifests))


def _promised_versions(cluster: Cluster, manifests: Sequence[Manifest]) -> set[str]:
    """The apiVersions that nothing serves now, and that an APIService among the manifests will."""
    specs = [one.body.get("spec") for one in manifests if (group_of(one.body), one.kind) == kinds.API_SERVICE]
    offered = {f"{dig(spec, 'group')}/{dig(spec, 'version')}" for spec in specs if dig(spec, "service")}
    used = {one for one in offered & {manifest.api_version for manifest in manifests} if one}
    return {one for one in used if not cluster.discovery.version(_served_at(one)).resources}


def as_written(manifest: Manifest, standing: Standing, remark: str = "") -> Member:
    resource = Resource(_served_at(manifest.api_version or ""), "", manifest.kind, namespaced=True)
    return Member(Target.of(resource, manifest.body), manifest.origin, standing=standing, remark=remark)


def _served_at(api_version: str) -> GroupVersion:
    group, _slash, version = api_version.rpartition("/")
    return GroupVersion(group, version)


def _resolved(cluster: Cluster, manifest: Manifest, misses: dict[tuple[str, str | None], NoSuchKind]) -> Member:
    kind = manifest.kind, manifest.api_version
    try:
        if kind not in misses:
            return Member(cluster.target(manifest, _VERBS), manifest.origin)
    except (ApiError, Unreachable):
        raise
    except NoSuchKind as miss:  # It is slow to word, and a thousand documents may share it.
        misses[kind] = miss
    except Failure as failure:
        return as_written(manifest, Standing.UNUSABLE, failure.message)
    return as_written(manifest, Standing.UNUSABLE, misses[kind].message)


def _objection(member: Member, bundle: Bundle) -> str | None:
    labels = dig(member.target.body, "metadata", "labels") or {}
    if not member.target.name:
        return "it needs a name. With generateName a later run could not find it again."
    if not member.target.resource.supports(*_VERBS):
        return f"a bundle needs a kind that supports {', '.join(_VERBS)}. Use the k8s module for it."
    if member.place == ("", "ConfigMap", bundle.namespace, bundle.record_name):
        return "that is the name of the bundle's record. Give the object another name."
    if ID in labels or labels.get(PART_OF, bundle.id) != bundle.id:
        return f"it has the label {ID if ID in labels else PART_OF} of another ApplySet. Take that out of the manifest."
    return None


def _labelled(cluster: Cluster, bundle: Bundle, member: Member) -> Member:
    target = member.target
    body = as_member(target.body, bundle.id, "status" in target.resource.subresources)
    if target.body.get("rules") and "rules" not in body:
        cluster.warn(f"The rules of {target.label} are not applied: its aggregationRule has the cluster fill them.")
    return replace(member, target=replace(target, body=body))


def as_member(body: Json, applyset_id: str, has_status: bool) -> Json:
    """What the bundle sends for a manifest."""
    labels = {**(dig(body, "metadata", "labels") or {}), PART_OF: applyset_id}
    return with_metadata(authors_part(body, has_status), labels=labels)
