"""Give kubeadm's static Pod the --config flag and the file's mount."""

from __future__ import annotations

import copy
import datetime
import re

from ..._base import documents
from ..._base.data import Json, dig, with_metadata
from .. import text
from ..findings import SchedulerError
from . import flags

VOLUME = "kindred-scheduler-config"


class StaticPod:
    def __init__(self, content: bytes, path: str) -> None:
        self.text = documents.decode(content, path)
        self.pod: Json = next((document.value for document in documents.parse(self.text, path)), {})
        container = _container(self.pod)
        if container is None:
            raise SchedulerError(f"{path} has no container named kube-scheduler. Correct the manifest's path.")
        self.flags = flags.parse([*(container.get("command") or []), *(container.get("args") or [])])
        tag = re.search(r":(v1\.\d+)\.", str(container.get("image")))
        self.version = tag[1] if tag else None

    def with_config(self, path: str) -> Json:
        pod = copy.deepcopy(self.pod)
        container = _container(pod) or {}
        for part in ("command", "args"):
            if words := container.get(part):
                container[part] = [
                    path if before == "--config" else f"--config={path}" if str(word).startswith("--config=") else word
                    for before, word in zip(["", *words], words)
                ]
        if "config" not in self.flags:
            container["command" if container.get("command") and not container.get("args") else "args"] = [
                *(container.get("args") or container.get("command") or []),
                f"--config={path}",
            ]
        if path not in [mount.get("mountPath") for mount in container.get("volumeMounts") or []]:
            container["volumeMounts"] = with_volume(container.get("volumeMounts"), mountPath=path, readOnly=True)
            pod["spec"]["volumes"] = with_volume(pod["spec"].get("volumes"), hostPath={"path": path, "type": "File"})
        return pod


def with_volume(entries: list[Json] | None, **fields: object) -> list[Json]:
    return [*(entry for entry in entries or [] if entry.get("name") != VOLUME), {"name": VOLUME, **fields}]


def restarting(pod: Json) -> str:
    """The manifest's text. A kubelet replaces the Pod when this changes, and takes no notice of the config file."""
    now = datetime.datetime.now(datetime.timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    annotations = {**(dig(pod, "metadata", "annotations") or {}), "kindred.cluster/restarted-at": now}
    return text.dump(with_metadata(pod, annotations=annotations), header="")


def _container(pod: Json) -> Json | None:
    return next((one for one in dig(pod, "spec", "containers") or [] if dig(one, "name") == "kube-scheduler"), None)
