"""Who wrote a live object in which API version, from its managedFields and its last-applied annotation."""

from __future__ import annotations

import collections
from collections.abc import Container

from .._base.data import Json, dig
from .._objects.manifests import last_applied

LAST_APPLIED_WRITER = "last-applied-configuration"
# These are upgraded with the cluster, and then write the new version by themselves.
_CONTROL_PLANE = (
    "kube-apiserver",
    "kube-controller-manager",
    "kube-scheduler",
    "kube-proxy",
    "kubelet",
    "kubernetes-service-cidr-controller",
    "kubeadm",
    "k3s",
    "cluster-version-operator",
)
_CONTROL_PLANE_PREFIX = "api-priority-and-fairness-config-"
# These name no version: they use whichever the server prefers. The last stands for writers that were not recorded.
_FOLLOW_THE_SERVER = (
    *(f"kubectl-{verb}" for verb in ("annotate", "edit", "label", "patch", "rollout", "scale", "set")),
    "before-first-apply",
)
# The ways in which kubectl sends a manifest. The latest of them shows what the manifest says now.
_KUBECTL = ("kubectl", "kubectl-client-side-apply", "kubectl-create", "kubectl-last-applied", "kubectl-replace")
_HELM = ("helm", "helm-controller", "Go-http-client")


def is_kept_by_the_server(body: Json) -> bool:
    """kube-apiserver rewrites its own flow control objects at each start."""
    return bool(dig(body, "metadata", "annotations", "apf.kubernetes.io/autoupdate-spec") == "true")


def versions_written(body: Json, helm_releases: Container[tuple[str, str]]) -> dict[str, list[list[str]]]:
    """For each writer, the versions of each of its latest writes. Times are in seconds, so a write can have several.

    A writer keeps its entry for an old version for as long as any field dates from then, so only its latest counts.
    Helm is left out where the release's own record was read, since that tells what Helm will send.
    """
    annotations = dig(body, "metadata", "annotations") or {}
    release = annotations.get("meta.helm.sh/release-namespace"), annotations.get("meta.helm.sh/release-name")
    ignored = _CONTROL_PLANE + _FOLLOW_THE_SERVER + (_HELM if release in helm_releases else ())
    series: dict[tuple[str, str], list[Json]] = collections.defaultdict(list)
    for entry in dig(body, "metadata", "managedFields") or []:
        manager = entry.get("manager") or "unknown"
        if manager not in ignored and not manager.startswith(_CONTROL_PLANE_PREFIX) and entry.get("apiVersion"):
            series["kubectl" if manager in _KUBECTL else manager, entry.get("subresource") or ""].append(entry)
    written: dict[str, list[list[str]]] = collections.defaultdict(list)
    for entries in series.values():
        newest = max(entry.get("time") or "" for entry in entries)
        latest = [entry for entry in entries if (entry.get("time") or "") == newest]
        written[latest[-1].get("manager") or "unknown"].append([entry["apiVersion"] for entry in latest])
    applied = last_applied(body)
    # A controller can copy the annotation to an object of another kind, as from a Service to its Endpoints.
    if applied.get("kind") == body["kind"] and isinstance(applied.get("apiVersion"), str):
        written[LAST_APPLIED_WRITER].append([applied["apiVersion"]])
    return written
