"""kubeadm's record of the cluster, from which `kubeadm upgrade` writes every host's manifest anew."""

from __future__ import annotations

import re

from ..._base import documents
from ..._base.data import Json, dig
from ..._client.errors import ApiError
from ..._operations.changes import Change
from ..._operations.cluster import Cluster
from ..._operations.strategies import Patch
from .. import text
from ..findings import SchedulerError
from . import objects
from .static_pod import with_volume

_KEY = "ClusterConfiguration"
_PLACE = ("v1", "ConfigMap", "kube-system", "kubeadm-config")


def read(cluster: Cluster) -> tuple[Json, str]:
    """The ClusterConfiguration, and the resourceVersion of its ConfigMap."""
    config_map = objects.get(cluster, *_PLACE)
    found = documents.parse(dig(config_map, "data", _KEY) or "", "kube-system/kubeadm-config")
    if not (config_map and found and isinstance(found[0].value, dict)):
        raise SchedulerError(
            "The cluster has no ClusterConfiguration in the ConfigMap kube-system/kubeadm-config. Connect to the "
            "cluster of these hosts, or set kube_scheduler_update_kubeadm_config to false."
        )
    return found[0].value, config_map["metadata"]["resourceVersion"]


def update(cluster: Cluster, path: str, updated_hosts: int) -> tuple[Change | None, list[str]]:
    """The write, if any, and the nodes that prevent it: the record must not name a file that some host lacks."""
    old, version = read(cluster)
    new = with_config(old, path)
    if new == old:
        return None, []
    pods = objects.labelled(cluster, "v1", "Pod", "kube-system", "component=kube-scheduler,tier=control-plane")
    has_file = dict.fromkeys(_control_plane_nodes(cluster), False)
    has_file.update({pod["spec"].get("nodeName", ""): _mounts(pod, path) for pod in pods})
    behind = sorted(node for node, has_it in has_file.items() if not has_it)
    # A mirror Pod can lag behind its manifest, and in check mode no manifest has changed.
    if behind and len(has_file) > updated_hosts:
        return None, behind
    data = {_KEY: text.dump(new, header="")}
    aim = objects.named(cluster, *_PLACE, metadata={"resourceVersion": version}, data=data)
    return objects.put(cluster, aim, Patch()), []


def with_config(configuration: Json, path: str) -> Json:
    scheduler = dict(configuration.get("scheduler") or {})
    if re.search(r"/v1beta[123]$", str(configuration.get("apiVersion"))):
        scheduler["extraArgs"] = {**(scheduler.get("extraArgs") or {}), "config": path}
    else:
        arguments, flag = scheduler.get("extraArgs") or [], {"name": "config", "value": path}
        if [one for one in arguments if one.get("name") == "config"] != [flag]:
            scheduler["extraArgs"] = [*(one for one in arguments if one.get("name") != "config"), flag]
    volumes = scheduler.get("extraVolumes") or []
    if path not in [volume.get("mountPath") for volume in volumes]:
        scheduler["extraVolumes"] = with_volume(volumes, hostPath=path, mountPath=path, readOnly=True, pathType="File")
    return {**configuration, "scheduler": scheduler}


def _control_plane_nodes(cluster: Cluster) -> list[str]:
    """These count even without a mirror Pod, which is missing while a kubelet starts or replaces the scheduler."""
    try:
        nodes = objects.labelled(cluster, "v1", "Node", None, "node-role.kubernetes.io/control-plane")
    except ApiError as error:
        if error.status != 403:
            raise
        return []
    return [node["metadata"]["name"] for node in nodes]


def _mounts(pod: Json, path: str) -> bool:
    return any(mount["mountPath"] == path for one in pod["spec"]["containers"] for mount in one.get("volumeMounts", []))
