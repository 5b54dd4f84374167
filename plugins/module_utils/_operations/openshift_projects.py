"""Write OpenShift Projects. Most users may only request one, and are refused even a look at one that is not there."""

from __future__ import annotations

from dataclasses import replace

from .._base.data import Json, dig
from .._base.errors import Failure
from .._base.wording import some
from .._client.errors import ApiError
from .._discovery import legacy
from .._objects import comparison
from .._objects.manifests import without_server_fields
from . import read
from .changes import Action, Change, unchanged
from .cluster import Cluster, NoSuchKind, Target
from .strategies import Strategy
from .write import worded, write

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


def write_project(cluster: Cluster, target: Target, live: Json | None, strategy: Strategy) -> Change:
    if target.resource.kind == "ProjectRequest":
        return unchanged(target, live) if live else _request(cluster, target, without_server_fields(target.body))
    # OpenShift refuses new annotations on a Project, so an apply could not even record itself.
    if live and comparison.already_holds(live, without_server_fields(target.body)):
        return unchanged(target, live)
    try:
        return write(cluster, target, live, strategy, dry_run=cluster.check_mode)
    except ApiError as error:
        if live or error.status != 403:
            raise
        try:
            resource = _as_kind(cluster, target, "ProjectRequest").resource
        except NoSuchKind:
            raise error from None
    annotations = dig(target.body, "metadata", "annotations") or {}
    body = {"apiVersion": resource.api_version, "kind": resource.kind, "metadata": {"name": target.name}}
    body |= {field: annotations[key] for key, field in _FIELD_OF_ANNOTATION.items() if key in annotations}
    change = _request(cluster, target, body)
    if left_out := _left_out(target.body, change.after or {}):
        cluster.warn(
            f"{target.label} is made through a ProjectRequest, which cannot carry its {some(left_out)}. "
            "An administrator can set them on the Namespace."
        )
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
