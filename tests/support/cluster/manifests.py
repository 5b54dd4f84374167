"""Small manifests for the tests."""

from __future__ import annotations

from tests.support.harness import programs

CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
# The options of each way in which k8s writes.
WRITE_MODES = {
    "patch": {},
    "merge": {"merge_type": ["merge"]},
    "force": {"force": True},
    "apply": {"apply": True},
    "server": {"apply": True, "server_side_apply": {"field_manager": "test"}},
}


def manifest(api_version, kind, name, metadata=None, **fields):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, **(metadata or {})}, **fields}


def config_map(name, data=None, **metadata):
    return manifest("v1", "ConfigMap", name, metadata, data={"key": "value"} if data is None else data)


def secret(name, **strings):
    return manifest("v1", "Secret", name, stringData=strings)


def pod_template(name, image="runs", **spec):
    return {"metadata": {"labels": {"app": name}}, "spec": {"containers": [{"name": "main", "image": image}], **spec}}


def pod(name, image="runs"):
    return manifest("v1", "Pod", name, spec=pod_template(name, image)["spec"])


def workload(kind, name, image="runs", **spec):
    return manifest(
        "apps/v1",
        kind,
        name,
        spec={"selector": {"matchLabels": {"app": name}}, "template": pod_template(name, image), **spec},
    )


def job(name, image):
    return manifest(
        "batch/v1", "Job", name, spec={"backoffLimit": 0, "template": pod_template(name, image, restartPolicy="Never")}
    )


def crd(group, kind, version="v1", scope="Namespaced", schema=None, subresources=None, **names):
    names = {"kind": kind, "plural": f"{kind.lower()}s", **names}
    schema = schema or {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    served = {"name": version, "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    spec = {
        "group": group,
        "scope": scope,
        "names": names,
        "versions": [served | ({"subresources": subresources} if subresources else {})],
    }
    return manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{names['plural']}.{group}", spec=spec)


def install_crds(plane, *definitions):
    """Create CRDs and return once discovery lists them."""
    for definition in definitions:
        plane.request("POST", CRDS, definition)
    for spec in (definition["spec"] for definition in definitions):
        path, plural = f"/apis/{spec['group']}/{spec['versions'][0]['name']}", spec["names"]["plural"]
        programs.eventually(
            lambda path=path, plural=plural: f'"{plural}"' in plane.open("GET", path).data.decode(), path
        )
    programs.eventually(
        lambda: f"'{definitions[-1]['spec']['group']}'" in str(plane.get("/apis")), "the list of groups"
    )


def broken_api_service(group, version="v1"):
    """An APIService whose Service is missing, which makes its group unavailable."""
    spec = {"group": group, "version": version, "groupPriorityMinimum": 100, "versionPriority": 100}
    spec |= {"service": {"namespace": "default", "name": "missing"}, "insecureSkipTLSVerify": True}
    return manifest("apiregistration.k8s.io/v1", "APIService", f"{version}.{group}", spec=spec)
