"""The likely outcome of a write, where the server cannot be asked."""

from __future__ import annotations

from .._base.data import Json, with_fallback, without
from .._objects import defaults, kinds, merging
from .._objects.manifests import as_stored
from .cluster import Cluster, Target
from .sending import replaced
from .strategies import Request
from .validate import Validator


def predict(cluster: Cluster, target: Target, request: Request, live: Json | None) -> Json:
    body = request.predict() if request.predict else as_stored(request.plain_body or request.body)
    if live is None:
        return body
    if request.method == "PUT":
        body = replaced(live, body)
    elif not request.predict:
        body = merging.three_way(live, {"apiVersion": live.get("apiVersion"), **body}, {})
    content, group = without(body, "metadata"), target.resource.group
    if "." in group and (schema := Validator(cluster, []).custom_schema(target.resource)):
        content = defaults.by_schema(content, schema.root)
    elif kinds.is_built_in(group) or group.endswith(".openshift.io"):
        content = defaults.as_built_in(live, content)
    for path in target.traits.filled_in:
        content = with_fallback(content, live, path)
    return {**content, "metadata": body["metadata"]}
