"""Stands in for the proxy that ansible-operator puts between a role and the API server.

Like the real one it ignores the caller's credential and uses the operator's, takes the owner from the basic-auth
user, adds that owner to what is POSTed, and answers reads in the watched namespace from a cache that knows no paging
and no field selectors. It passes on no WebSocket. `freeze` makes the cache stale.
"""

from __future__ import annotations

import base64
import contextlib
import json
import re
import urllib.parse

from tests.support.cluster.fault_proxy import FaultProxy, pass_on

_PATH = re.compile(r"(/api/v1|/apis/[^/]+/[^/]+)(?:/namespaces/([^/]+))?/([^/]+)(?:/([^/]+))?(?:/(.+))?")


class OperatorProxy(FaultProxy):
    """`owner` is the custom resource as the server has it. `user` names the control plane's user that the operator is."""

    def __init__(self, plane, owner, user="admin"):
        super().__init__(plane)
        self.rule = lambda seen: self._serve
        self._owner = owner
        self._token = plane.tokens[user]
        self._frozen = {}

    def write_kubeconfig(self, path):
        metadata = self._owner["metadata"]
        owner = {key: self._owner[key] for key in ("apiVersion", "kind")}
        owner |= {"name": metadata["name"], "uid": metadata["uid"], "Namespace": metadata["namespace"]}
        user = base64.urlsafe_b64encode(json.dumps(owner).encode()).decode()
        cluster = {"insecure-skip-tls-verify": True, "server": self.url.replace("//", f"//{user}@")}
        config = self._plane.kubeconfig_data({"username": user, "password": "unused"})
        path.write_text(json.dumps({**config, "clusters": [{"name": "test", "cluster": cluster}]}))
        return path

    def freeze(self, collection):
        """From now on the cache holds the objects at this path as they are at this moment."""
        self._frozen[collection] = self._cached(collection)

    def _serve(self, _proxy, request):
        url = urllib.parse.urlsplit(request.path)
        scheme, _space, login = request.headers.get("Authorization", "").partition(" ")
        del request.headers["Authorization"]
        request.headers["Authorization"] = f"Bearer {self._token}"
        parts = _PATH.fullmatch(url.path)
        prefix, namespace, plural, name, below = parts.groups() if parts else [None] * 5
        if plural and request.command == "POST" and not name and scheme == "Basic":
            try:
                body = json.loads(request.body)
            except ValueError:
                return request.reply(400, b"Could not deserialize request body\n", {"Content-Type": "text/plain"})
            owner = json.loads(base64.b64decode(base64.b64decode(login).partition(b":")[0]))
            request.body = json.dumps(_owned(body, owner, namespace)).encode()
        if request.command == "GET" and namespace == self._owner["metadata"]["namespace"] and below in (None, "status"):
            collection = f"{prefix}/namespaces/{namespace}/{plural}"
            if found := self._look_up(collection, name, dict(urllib.parse.parse_qsl(url.query))):
                return request.reply(200, json.dumps(found, indent=2).encode(), {"X-Cache": "HIT"})
        return pass_on(self, request)

    def _look_up(self, collection, name, query):
        """None is a miss, which goes to the server."""
        fields, labels = query.get("fieldSelector", ""), query.get("labelSelector", "")
        cached = self._frozen.get(collection) or self._cached(collection)
        if not cached:
            return None
        if name or "watch" in query:
            name = name or "".join(re.findall(r"(?:^|,)metadata\.name=([^,]+)", fields))
            return next((one for one in cached["items"] if one["metadata"]["name"] == name), None)
        terms = [term.split("=") for term in labels.split(",") if term]
        if fields or "!" in labels or any(len(term) != 2 for term in terms):
            return None
        items = [one for one in cached["items"] if dict(terms).items() <= one["metadata"].get("labels", {}).items()]
        return {**cached, "items": items, "metadata": {"continue": "continue-not-supported"}}

    def _cached(self, collection):
        """None where the operator may not list."""
        headers = {"Authorization": f"Bearer {self._token}"}
        response = self._upstream.request("GET", self._plane.url + collection, headers=headers)
        with contextlib.suppress(KeyError, ValueError):
            found = json.loads(response.data)
            typed = {"apiVersion": found["apiVersion"], "kind": found["kind"].removesuffix("List")}
            return {**found, "items": [{**typed, **one} for one in found["items"]]}
        return None


def _owned(body, owner, namespace):
    metadata, home = body.setdefault("metadata", {}), owner.pop("Namespace")
    if namespace == home:
        metadata["ownerReferences"] = [*(metadata.get("ownerReferences") or []), owner]
    else:
        metadata["annotations"] = {
            **(metadata.get("annotations") or {}),
            "operator-sdk/primary-resource": f"{home}/{owner['name']}",
            "operator-sdk/primary-resource-type": f"{owner['kind']}.{owner['apiVersion'].rpartition('/')[0]}",
        }
    return body
