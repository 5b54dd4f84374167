"""The kinds that OpenShift stores as another kind, and what it makes of them on the way in and out."""

from __future__ import annotations

RBAC = "rbac.authorization.k8s.io"
DESCRIPTIVE = ("openshift.io/display-name", "openshift.io/description")


class Refusal(Exception):
    def __init__(self, code, message):
        super().__init__(message)
        self.status = {"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": code, "message": message}
        self.status["reason"] = {403: "Forbidden", 404: "NotFound", 409: "Conflict", 422: "Invalid"}.get(code)


def shown(kind, stored):
    """A Namespace as a Project, or an RBAC object as OpenShift's."""
    group = "project" if kind == "Project" else "authorization"
    body = {**stored, "apiVersion": f"{group}.openshift.io/v1", "kind": kind}
    if not kind.endswith("Binding"):
        return body
    subjects = [{key: one[key] for key in one if key != "apiGroup"} for one in stored.get("subjects") or []]
    home, role = stored["metadata"].get("namespace"), stored["roleRef"]
    users = [
        one["name"] if one["kind"] == "User" else f"system:serviceaccount:{one.get('namespace', home)}:{one['name']}"
        for one in subjects
        if one["kind"] != "Group"
    ]
    return body | {
        "roleRef": {"name": role["name"]} | ({"namespace": home} if role["kind"] == "Role" else {}),
        "subjects": subjects,
        "userNames": users or None,
        "groupNames": [one["name"] for one in subjects if one["kind"] == "Group"] or None,
    }


def stored(kind, body, old=None):
    if kind == "Project":
        _check_project(body["metadata"], (old or body)["metadata"])
        annotations = {DESCRIPTIVE[0]: "", **(body["metadata"].get("annotations") or {})}
        return {
            **body,
            "apiVersion": "v1",
            "kind": "Namespace",
            "metadata": body["metadata"] | {"annotations": annotations},
        }
    body = {**body, "apiVersion": f"{RBAC}/v1"}
    if not kind.endswith("Binding"):
        return body | {"rules": [{**one, "apiGroups": one.get("apiGroups") or [""]} for one in body.get("rules") or []]}
    users, groups = body.pop("userNames", None), body.pop("groupNames", None)
    if (users, groups) != (None, None):
        body["subjects"] = [*map(_user, users or []), *({"kind": "Group", "name": name} for name in groups or [])]
    role = body["roleRef"]
    return body | {"roleRef": {"kind": "Role" if role.get("namespace") else "ClusterRole", "name": role["name"]}}


def _user(name):
    if name.startswith("system:serviceaccount:"):
        return {"kind": "ServiceAccount", **dict(zip(("namespace", "name"), name.split(":")[2:], strict=True))}
    return {"kind": "User", "name": name}


def _check_project(new, old):
    for field in ("labels", "annotations"):
        ours, theirs = new.get(field) or {}, old.get(field) or {}
        for key in ours.keys() | theirs.keys():
            if key not in DESCRIPTIVE and ours.get(key) != theirs.get(key):
                raise Refusal(422, f"metadata.{field}[{key}]: field is immutable, try updating the namespace")


def tag_of(kind, stream, name):
    """An ImageStreamTag or ImageTag. No image is ever imported here."""
    tag = next((one for one in stream["spec"].get("tags") or [] if one["name"] == name), None)
    metadata = {key: stream["metadata"].get(key) for key in ("namespace", "uid", "resourceVersion")}
    metadata["name"] = f"{stream['metadata']['name']}:{name}"
    body = {"apiVersion": "image.openshift.io/v1", "kind": kind, "metadata": metadata}
    if kind == "ImageTag":
        return body | {"spec": tag, "status": None, "image": None}
    metadata |= {"annotations": tag["annotations"]} if tag and tag.get("annotations") else {}
    return body | {"tag": tag, "generation": 0, "lookupPolicy": {"local": False}, "image": {"metadata": {}}}


def with_defaults(body):
    """What the server fills in, and refuses, in a kind that it stores itself."""
    spec, metadata = body.get("spec", {}), body["metadata"]
    if body["kind"] == "Route":
        if spec.get("path") and spec.get("tls", {}).get("termination") == "passthrough":
            raise Refusal(422, "spec.path: passthrough termination does not support paths")
        spec.setdefault("host", f"{metadata['name']}-{metadata['namespace']}.apps.test")
        spec.setdefault("wildcardPolicy", "None")
        spec["to"].setdefault("weight", 100)
    for trigger in spec.get("triggers") or []:
        if "imageChangeParams" in trigger:
            trigger["imageChangeParams"]["from"].setdefault("namespace", metadata["namespace"])
    return body
