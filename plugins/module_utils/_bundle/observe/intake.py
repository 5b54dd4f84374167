"""Turn a bundle's manifests into members, noting all that is wrong with them as they stand."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..._base.data import PART_OF, Json, dig, group_of, with_metadata, without
from ..._base.errors import Failure
from ..._client.errors import ApiError, Unreachable
from ..._objects import kinds
from ..._objects.manifests import Manifest, authors_part
from ..._operations.cluster import Cluster, NoSuchKind, Target
from ..._operations.openshift_projects import may_write_namespace
from ..._operations.server_side import past_the_view
from ..applyset import ID, Bundle
from ..decide import markers
from ..settings import Settings
from ..snapshot import Member, Place, Standing

_VERBS = ("get", "list", "patch", "delete")


def take_in(cluster: Cluster, settings: Settings, manifests: Sequence[Manifest], may_defer: bool) -> list[Member]:
    """One member for each manifest, in order.

    With `may_defer`, a kind may come from an APIService among them, from an operator of an earlier wave, or in check
    mode from an earlier task.
    """
    bundle, manifests = settings.bundle, list(map(_as_meant, manifests))
    promised = _promised_versions(cluster, manifests) if may_defer and settings.wait else set()
    waves = {id(one): markers.wave(one.body) or markers.ORDINARY for one in manifests}
    first_wave = min(waves.values(), default=markers.ORDINARY)
    misses: dict[tuple[str, str | None], NoSuchKind] = {}
    first: dict[Place, Member] = {}

    def member_of(manifest: Manifest) -> Member:
        if hook := markers.hook_to_leave_out(manifest.body):
            return as_written(manifest, Standing.IGNORED, f"it is {hook}")
        if manifest.api_version in promised:
            member = as_written(manifest, Standing.DEFERRED)
        else:
            may_come = may_defer and (settings.check_mode or waves[id(manifest)] > first_wave)
            member = _resolved(cluster, manifest, misses, may_come)
        if member.standing is Standing.UNUSABLE:
            return member
        twin = first.setdefault(member.place, member)
        repeated = f"it is given twice, first in {twin.origin}. Keep one."
        if objection := _objection(member, bundle) if twin is member else repeated:
            return replace(member, standing=Standing.UNUSABLE, remark=objection)
        return member if member.standing is Standing.DEFERRED else _labelled(cluster, bundle, member)

    with cluster.expecting(manifest.body for manifest in manifests):
        return list(map(member_of, manifests))


def _as_meant(manifest: Manifest) -> Manifest:
    """With a name for a hook that has none, and with a wave as the text that an annotation must be."""
    body, wave = manifest.body, markers.number(manifest.body, markers.WAVE)
    if not manifest.name and (name := markers.name_of_hook(body)):
        body = {**body, "metadata": {**without(body["metadata"], "generateName"), "name": name}}
    if wave is not None:
        body = with_metadata(body, annotations={**body["metadata"]["annotations"], markers.WAVE: str(wave)})
    return replace(manifest, body=body)


def _promised_versions(cluster: Cluster, manifests: Sequence[Manifest]) -> set[str]:
    """The apiVersions that nothing serves now, and that an APIService among the manifests will."""
    specs = [one.body.get("spec") for one in manifests if (group_of(one.body), one.kind) == kinds.API_SERVICE]
    offered = {f"{dig(spec, 'group')}/{dig(spec, 'version')}" for spec in specs if dig(spec, "service")}
    used = {one.api_version: one for one in manifests if one.api_version and one.api_version in offered}
    served_at = {version: Target.as_written(manifest).resource.served_at for version, manifest in used.items()}
    return {version for version in used if not cluster.discovery.version(served_at[version]).resources}


def as_written(manifest: Manifest, standing: Standing, remark: str = "") -> Member:
    return Member(Target.as_written(manifest), manifest.origin, standing=standing, remark=remark)


def _resolved(
    cluster: Cluster, manifest: Manifest, misses: dict[tuple[str, str | None], NoSuchKind], may_come: bool
) -> Member:
    kind = manifest.kind, manifest.api_version
    try:
        if kind not in misses:
            return Member(_as_stored(cluster, cluster.target(manifest, _VERBS)), manifest.origin)
    except (ApiError, Unreachable):
        raise
    except NoSuchKind as miss:  # It is slow to word, and a thousand documents may share it.
        misses[kind] = miss
    except Failure as failure:
        return as_written(manifest, Standing.UNUSABLE, failure.message)
    if may_come and misses[kind].may_come:
        return as_written(manifest, Standing.DEFERRED, f"The kind {manifest.api_version} {manifest.kind}")
    return as_written(manifest, Standing.UNUSABLE, misses[kind].message)


def _as_stored(cluster: Cluster, target: Target) -> Target:
    if target.traits.view_of == kinds.NAMESPACE and not (
        cluster.check_mode or may_write_namespace(cluster, target.name)
    ):
        raise Failure(
            "a bundle labels a Project through its Namespace, which this user may not patch. "
            "Create it with the k8s module, and leave it out of the bundle."
        )
    return past_the_view(cluster, target)


def _objection(member: Member, bundle: Bundle) -> str | None:
    labels = dig(member.target.body, "metadata", "labels") or {}
    if not member.target.name:
        return "it needs a name. With generateName a later run could not find it again."
    if (
        dig(member.target.body, "metadata", "annotations", markers.WAVE) is not None
        and markers.number(member.target.body, markers.WAVE) is None
    ):
        return f"its annotation {markers.WAVE} must be a whole number, such as -1."
    if not member.target.resource.supports(*_VERBS):
        return f"a bundle needs a kind that supports {', '.join(_VERBS)}. Use the k8s module for it."
    if member.target.traits.tag_field:
        return "a tag cannot carry the bundle's label. List it in the spec.tags of its ImageStream."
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
