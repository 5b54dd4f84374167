"""One release in a cluster: what is known of it, and helm aimed at it."""

from __future__ import annotations

import datetime
import functools
import json
import re
import time
from collections.abc import Iterator, Sequence
from typing import Callable

from .._base.data import Json, dig, with_metadata
from .._base.errors import Failure
from .._client.errors import ApiError
from .._client.paths import segment
from .._objects.manifests import Manifest
from .._operations.cluster import READ, Cluster, Target
from . import complaints, connection, records, stamps
from .program import Helm, HelmFailed, Ran, flags
from .records import Release

_VALID_NAME = re.compile(r"[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*")
_LONGEST_NAME = 53
_FACTS = "{{with .Release}}{{with .Chart.Metadata}}{{.Name}}\n{{.Version}}\n{{.AppVersion}}{{end}}\n{{index .Labels %s}}{{end}}"


class Slot:
    """The place of a release, filled or not. `helm` is asked for only where the client cannot do the work."""

    def __init__(self, cluster: Cluster, namespace: str, name: str, helm: Callable[[], Helm]) -> None:
        if not _VALID_NAME.fullmatch(name) or len(name) > _LONGEST_NAME:
            raise Failure(
                f'"{name}" cannot be the name of a release. Use at most {_LONGEST_NAME} lowercase letters, digits, '
                "dashes and dots, with a letter or digit at each end."
            )
        segment(namespace, "namespace")
        self.cluster = cluster
        self.namespace = namespace
        self.name = name
        self.label = f"{namespace}/{name}"
        self._helm = helm

    @property
    def helm(self) -> Helm:
        return self._helm()

    @functools.cached_property
    def _variables(self) -> dict[str, str]:
        return connection.variables(self.helm, self.cluster.client)

    def arguments(self, verb: Sequence[str], options: Sequence[str] = (), operand: str | None = None) -> list[str]:
        return [*verb, self.name, *([operand] if operand else []), f"--namespace={self.namespace}", *options]

    def run(self, arguments: Sequence[str], on_start: Callable[[Callable[[], None]], None] | None = None) -> Ran:
        return self.helm.run(arguments, variables=self._variables, on_start=on_start)

    def target(self, body: Json) -> Target:
        """Where helm puts an object of this release."""
        placed = with_metadata(body, namespace=dig(body, "metadata", "namespace") or self.namespace)
        return self.cluster.target(Manifest(placed, f"the release {self.label}"), READ)

    def revision(self, number: int | None = None) -> Release | None:
        """That revision, or the latest; None if there is none."""
        store = records.store_in_use()
        if not store:
            return self._ask_helm(number)
        try:
            history = records.history(self.cluster.client, store, self.namespace, self.name)
            wanted = [record for record in history if number in (None, record.revision)]
            return records.load(self.cluster.client, wanted[-1]) if wanted else None
        except ApiError as error:
            if error.status == 404:  # Removed since the list.
                return None
            raise error.within(f"Cannot read the records of the release {self.label}") from None

    def earlier(self, latest: Release) -> Iterator[Release]:
        """The kept revisions before `latest`, newest first. helm spares an old deployed one, so there may be gaps."""
        numbers: Sequence[int] = range(1, latest.revision)
        if store := records.store_in_use():
            kept = records.history(self.cluster.client, store, self.namespace, self.name)
            numbers = [record.revision for record in kept if record.revision < latest.revision]
        return filter(None, map(self.revision, reversed(numbers)))

    def in_force(self, latest: Release | None) -> Release | None:
        """The revision that helm would upgrade from: the deployed one, or else a failed one."""
        if latest is None or latest.status == "uninstalled":
            return None
        earlier: Release | None = latest
        while earlier and earlier.status == "failed" and earlier.revision > 1:
            earlier = self.revision(earlier.revision - 1)
        return earlier if earlier and earlier.status == "deployed" else latest

    def _ask_helm(self, number: int | None) -> Release | None:
        """helm prints a release without its chart and labels, so a second call fetches the few that matter."""
        try:
            body = json.loads(self.run(self.arguments(["status"], [f"--revision={number or 0}", "-o=json"])).stdout)
            options = [f"--revision={body['version']}", f"--template={_FACTS % json.dumps(stamps.LABEL)}"]
            name, version, app_version, stamp = self.run(self.arguments(["get", "all"], options)).stdout.split("\n")[:4]
        except HelmFailed as error:
            if complaints.is_no_release(error.said):
                return None
            raise error.within(f"Cannot read the release {self.label}") from None
        chart = {"metadata": {"name": name, "version": version, "appVersion": app_version}}
        return Release({**body, "chart": chart}, {stamps.LABEL: stamp})


def listed(cluster: Cluster, namespace: str | None, helm: Callable[[], Helm]) -> list[Json]:
    """The summary of each release's latest revision, in one namespace or all."""
    store = records.store_in_use()
    if not store:
        states = ("deployed", "failed", "pending", "uninstalled", "uninstalling")
        wanted = {"namespace": namespace, "all-namespaces": not namespace, "max": 2**31 - 1, "output": "json"}
        arguments = ["list", *flags({**wanted, **dict.fromkeys(states, True)})]
        return list(json.loads(helm().run(arguments, variables=connection.variables(helm(), cluster.client)).stdout))

    def row(record: records.Record) -> Json | None:
        try:
            return summary(records.load(cluster.client, record))
        except records.Unreadable as error:
            cluster.warn(error.message)
        except ApiError as error:
            if error.status != 404:  # Removed since the list.
                raise
        return None

    return list(filter(None, cluster.each(row, records.latest(cluster.client, store, namespace))))


def summary(release: Release) -> Json:
    """A row of `helm list`."""
    return {
        "name": release.name,
        "namespace": release.namespace,
        "revision": str(release.revision),
        "updated": _as_go_prints(str(dig(release.body, "info", "last_deployed") or "")),
        "status": release.status,
        "chart": f"{release.chart.get('name')}-{release.chart.get('version')}",
        "app_version": release.chart.get("appVersion") or "",
    }


def _as_go_prints(moment: str) -> str:
    """Go names the zone where the offset is this host's, and else repeats the offset."""
    found = re.fullmatch(r"([0-9-]+)T([0-9:]+)(\.[0-9]+)?(Z|[-+][0-9:]+)", moment)
    if not found:
        return moment
    day, clock, fraction, offset = found.groups("")
    if offset == "Z":
        return f"{day} {clock}{fraction} +0000 UTC"
    instant = datetime.datetime.fromisoformat(f"{day}T{clock}{offset}")
    here, offset = time.localtime(instant.timestamp()), offset.replace(":", "")
    return f"{day} {clock}{fraction} {offset} {here.tm_zone if time.strftime('%z', here) == offset else offset}"
