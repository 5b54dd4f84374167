"""Find the deprecated APIs that clients have requested since the API server started."""

from __future__ import annotations

import re
from dataclasses import replace

from .._base.data import Json
from .._discovery.catalog import Catalog, GroupVersion, Resource
from .._operations.cluster import Cluster
from . import history, releases
from .concerns import Concerns
from .findings import ERROR, WARNING, Concern, Findings, Place
from .history_table import NEWEST

SOURCE = "metric"
NAME = "apiserver_requested_deprecated_apis"
_FIRST_RELEASE = 19
_SAMPLE = re.compile(rb"^" + NAME.encode() + rb"\{(.*)\} 1\b", re.MULTILINE)
_LABEL = re.compile(r'(\w+)="([^"]*)"')
_REQUESTED = "A client has requested it since the API server started."
_FIND_THE_CLIENT = (
    "The audit log names the client, in entries annotated k8s.io/deprecated. "
    "This finding stays until the API server restarts."
)
_MAY_BE_THE_CONTROL_PLANE = "The control plane also requests it, so there may be no other client."


def fetch(cluster: Cluster, release: int | None, findings: Findings) -> list[Json]:
    """The labels of each requested API, whatever the subresource."""
    if release is not None and release < _FIRST_RELEASE:
        findings.skip(SOURCE, NAME, f"Kubernetes has this metric from 1.{_FIRST_RELEASE}. Leave metric out of sources.")
        return []
    samples = []
    with findings.reading(SOURCE, "/metrics"):
        content = cluster.client.request("GET", "/metrics", accept="text/plain").content
        # The metric is absent until a deprecated API is requested, so another one shows that these are the server's.
        if b"\napiserver_request_total{" not in content:
            findings.skip(SOURCE, "/metrics", "The reply does not hold the API server's metrics.")
        samples = [dict(_LABEL.findall(found.decode(errors="replace"))) for found in _SAMPLE.findall(content)]
    return list({(one.get("group"), one.get("version"), one.get("resource")): one for one in samples}.values())


def check(samples: list[Json], now: Catalog, concerns: Concerns, findings: Findings) -> None:
    for labels in samples:
        served_at = GroupVersion(labels.get("group", ""), labels.get("version", ""))
        versions = [
            one for one in now.resources if (one.group, one.plural) == (served_at.group, labels.get("resource"))
        ]
        resource = next((one for one in versions if one.served_at == served_at), None)
        if resource is None:  # Its CRD has dropped the version since.
            continue
        concern = concern_about(resource, releases.of_server(labels.get("removed_release")), concerns)
        concern = replace(concern, problem=f"{concern.problem} {_REQUESTED}")
        # The garbage collector watches each group's best version of every resource, and so does this check.
        if resource == min(versions, key=lambda one: now.rank(one.served_at)):
            if concern.severity != ERROR:
                continue
            concern = replace(concern.as_warning(), problem=f"{concern.problem} {_MAY_BE_THE_CONTROL_PLANE}")
        findings.add(concern.advising(_FIND_THE_CLIENT), Place(SOURCE))


def concern_about(resource: Resource, removed: int | None, concerns: Concerns) -> Concern:
    """A server tells what was planned, and the catalogs what happened. Past them, the server has the last word."""
    name, lifetime = f"{resource.api_version} {resource.kind}", history.of(resource)
    release = concerns.outlook.release or 0
    if lifetime and release <= NEWEST:
        removed = lifetime.removed
    known = concerns.of(resource.api_version, resource.kind)
    if known and (removed is None or (lifetime and lifetime.removed == removed)):
        return known
    is_removed = removed is not None and removed <= release
    problem = f"{name} is deprecated" + (f", and is removed in Kubernetes 1.{removed}." if removed else ".")
    facts = {"removed_in": releases.text(removed)}
    return Concern(ERROR if is_removed else WARNING, resource.api_version, resource.kind, problem, "", facts)
