"""The proxy that ansible-operator puts between a role and the API server."""

from __future__ import annotations

import base64
import json
from dataclasses import replace
from typing import Callable

from .._base.data import Json, dig, with_metadata
from .errors import ApiError
from .kubeconfig import Entry
from .paths import escaped
from .replies import Reply

# They stand for the reference on an object that is outside its owner's namespace.
_OWNER_ANNOTATIONS = ("operator-sdk/primary-resource", "operator-sdk/primary-resource-type")


def owner_of(user: Entry) -> Json | None:
    """The operator's kubeconfig has the custom resource as its user. The proxy makes that the owner of what is POSTed."""
    try:
        owner = json.loads(base64.urlsafe_b64decode(user.text("username") or ""))
    except ValueError:
        return None
    return owner if isinstance(owner, dict) and {"kind", "name", "uid"} <= owner.keys() else None


def still_owned(body: Json, live: Json, kind: str, is_whole: bool) -> Json:
    """`body` with the owner that the proxy gave to `live`, where it would otherwise be written over.

    An ownerReferences that is null or empty sets the object free. `is_whole`: what `body` leaves out is removed.
    """
    given, present = body["metadata"], live["metadata"]
    listed = given.get("ownerReferences") or []
    if isinstance(listed, list) and (listed or (is_whole and "ownerReferences" not in given)):
        uids = [dig(one, "uid") for one in listed]
        if kept := [
            one for one in present.get("ownerReferences") or [] if one["kind"] == kind and one["uid"] not in uids
        ]:
            body = with_metadata(body, ownerReferences=[*listed, *kept])
    marks = {key: value for key in _OWNER_ANNOTATIONS if (value := dig(present, "annotations", key))}
    return (
        with_metadata(body, annotations={**marks, **(given.get("annotations") or {})}) if is_whole and marks else body
    )


def is_from_the_cache(reply: Reply) -> bool:
    return reply.headers.get("X-Cache") == "HIT" and ("items" in reply.body or "metadata" in reply.body)


def read_past_the_cache(cached: Reply, path: str, query: Json, get: Callable[[str, Json, bool], Reply]) -> Reply:
    """The server's own answer. The cache can be stale, but it passes on every list that has a field selector.

    `get` takes a path, a query, and whether to ask for the form that the caller wanted.
    """
    name = dig(cached.body, "metadata", "name")
    if not name:
        return get(path, {**query, "fieldSelector": query.get("fieldSelector") or "metadata.name!="}, True)
    is_status = path.endswith("/status/status") or (path.endswith("/status") and name != "status")
    collection = path.rsplit("/", 2 if is_status else 1)[0]
    listed = get(collection, {"fieldSelector": f"metadata.name={escaped(name)}"}, False)
    if not listed.body.get("items"):
        raise ApiError(f'{cached.body.get("kind")} "{name}" not found (404 Not Found)', 404, {"reason": "NotFound"})
    return replace(
        listed, body={**{key: cached.body.get(key) for key in ("apiVersion", "kind")}, **listed.body["items"][0]}
    )
