"""Write OpenShift Projects. Most users may only request one, and are refused even a look at one that is not there."""

from __future__ import annotations

from dataclasses import replace

from .._base.data import Json, dig, with_metadata, without
from .._base.errors import Failure
from .._base.wording import some
from .._client.errors import ApiError
from .._discovery import legacy
from .._objects.manifests import without_server_fields
from . import read, server_side
from .changes import Action, Change, unchanged
from .cluster import Cluster, NoSuchKind, Target
from .strategies import Patch, Planned, Replace, Request, Strategy
from .write import planned, worded, write

_REVIEWS = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"
_FIELD_OF_ANNOTATION = {"openshift.io/display-name": "displayName", "openshift.io/description": "description"}


def is_project(target: Target) -> bool:
    """Whether it is a Project or a ProjectRequest."""
    resource = target.resource
    is_own = legacy.home_group(resource) == "project.openshift.io"
    return is_own and resource.kind in ("Project", "ProjectRequest") and bool(target.name)


def look(cluster: Cluster, target: Target) -> Json | None:
    """The Project, or None if there is none that the user may see."""
    try:
        return read.get_live(cluster, _as_kind(cluster, target, "Project"))
    except ApiError as error:
        if error.status == 403:
            return None
        raise


def may_write_namespace(cluster: Cluster, name: str | None) -> bool:
    attributes = {"verb": "patch", "resource": "namespaces", "name": name, "namespace": name}
    try:
        review = cluster.client.request("POST", _REVIEWS, {"spec": {"resourceAttributes": attributes}}, repeatable=True)
    except ApiError as error:
        if error.status not in (403, 404):
            raise
        return False
    return bool(dig(review.body, "status", "allowed"))


def write_project(cluster: Cluster, target: Target, live: Json | None, strategy: Strategy) -> Change:
    """A Project lets only its display name and description change. The rest is written to its Namespace."""
    if target.resource.kind == "ProjectRequest":
        return unchanged(target, live) if live else _request(cluster, target, without_server_fields(target.body))
    if isinstance(strategy, server_side.ServerSideApply):
        if may_write_namespace(cluster, target.name):
            namespace = server_side.past_the_view(cluster, target)
            found = live and _as(namespace, live)
            return _about(target, server_side.apply(cluster, namespace, found, strategy.owner))
        strategy = Patch()
    if live is None:
        return _create(cluster, target, strategy)
    if isinstance(strategy, Replace):  # OpenShift's own annotations, such as the range of user IDs, must stay.
        annotations = {**dict.fromkeys(_described(live)), **(dig(target.body, "metadata", "annotations") or {})}
        target, strategy = replace(target, body=with_metadata(target.body, annotations=annotations)), Patch()
    if planned(target, live, strategy) is None:
        return unchanged(target, live)
    if not may_write_namespace(cluster, target.name):
        return write(cluster, target, live, Patch(), dry_run=cluster.check_mode, may_create=False)
    namespace = server_side.past_the_view(cluster, target)

    def plan(found: Json) -> Request | None:
        request = planned(target, _as(target, found), strategy)
        return request and replace(request, body=without(request.body, "apiVersion", "kind"), plain_body=None)

    update = Planned(plan, strategy.verb)
    return _about(
        target, write(cluster, namespace, _as(namespace, live), update, dry_run=cluster.check_mode, may_create=False)
    )


def _described(live: Json) -> list[str]:
    return [key for key in _FIELD_OF_ANNOTATION if dig(live, "metadata", "annotations", key)]


def _as(target: Target, body: Json) -> Json:
    return {**body, "apiVersion": target.resource.api_version, "kind": target.resource.kind}


def _about(target: Target, change: Change) -> Change:
    before, after = (body and _as(target, body) for body in (change.before, change.after))
    return replace(change, target=target, before=before, after=after)


def _create(cluster: Cluster, target: Target, strategy: Strategy) -> Change:
    try:
        return write(cluster, target, None, strategy, dry_run=cluster.check_mode)
    except ApiError as error:
        if error.status != 403:
            raise
        try:
            resource = _as_kind(cluster, target, "ProjectRequest").resource
        except NoSuchKind:
            raise error from None
    annotations = dig(target.body, "metadata", "annotations") or {}
    body = {"apiVersion": resource.api_version, "kind": resource.kind, "metadata": {"name": target.name}}
    body |= {field: annotations[key] for key, field in _FIELD_OF_ANNOTATION.items() if key in annotations}
    change = _request(cluster, target, body)
    # The cluster's project template may have set them.
    if not cluster.check_mode and (left_out := _left_out(target.body, change.after or {})):
        failure = Failure(
            f"{target.label} was made through a ProjectRequest, which cannot carry its {some(left_out)}. "
            "Have an administrator set them on the Namespace, or leave them out."
        )
        raise failure.after_a_write() if change.changed else failure
    return change


def _as_kind(cluster: Cluster, target: Target, kind: str) -> Target:
    if target.resource.kind == kind:
        return target
    verbs = ("get",) if kind == "Project" else ("create",)
    return replace(target, resource=cluster.resolve(kind, target.resource.api_version, verbs))


def _request(cluster: Cluster, target: Target, body: Json) -> Change:
    if cluster.check_mode:  # The server makes the Project with requests of its own, so a dry run is not relied on.
        annotations = {key: body[field] for key, field in _FIELD_OF_ANNOTATION.items() if field in body}
        metadata = {"name": target.name, **({"annotations": annotations} if annotations else {})}
        return Change(
            target, Action.CREATED, None, {"apiVersion": body["apiVersion"], "kind": "Project", "metadata": metadata}
        )
    try:
        created = cluster.client.request("POST", _as_kind(cluster, target, "ProjectRequest").resource.path(), body).body
    except Failure as error:
        created = _after_refusal(cluster, target, error)
        if not error.uncertain:
            return unchanged(target, created)
    return Change(target, Action.CREATED, None, created)


def _after_refusal(cluster: Cluster, target: Target, error: Failure) -> Json:
    """The Project, if a request whose reply was lost or that another task sent has made it."""
    is_taken = isinstance(error, ApiError) and error.status == 409
    try:
        found = look(cluster, target) if error.uncertain or is_taken else None
    except Failure:
        found = None
    if found:
        return found
    if is_taken:
        error.message += ". It belongs to someone else or is being deleted: choose another name, or ask for access."
    raise worded(error, target, "create")


def _left_out(wanted: Json, created: Json) -> list[str]:
    return [
        f"{field[:-1]} {key}"
        for field in ("labels", "annotations")
        for key, value in (dig(wanted, "metadata", field) or {}).items()
        if dig(created, "metadata", field, key) != value
    ]
