"""Install or upgrade a release, if its chart or its values differ from the task's."""

from __future__ import annotations

import functools
import json
import os
from dataclasses import dataclass, field

from .._base.data import Json, dig
from .._base.errors import Failure
from . import complaints, differences, stamps
from .changes import Change, carry_out
from .charts import Chart, digest_of
from .program import HelmFailed, Ran, flags
from .records import Release
from .releases import Slot
from .stamps import Stamp
from .troubles import Onlooker
from .values import Values

RESET, REUSE, RESET_THEN_REUSE = "reset-values", "reuse-values", "reset-then-reuse-values"
_ONLY_FOR_UPGRADES = ("history-max", "cleanup-on-fail")


@dataclass(frozen=True, repr=False)
class Wanted:
    """`old_values` is one of the three flags above, or None. `switches` are those that Helm 3 and 4 share, by name."""

    chart: Chart
    values: Values
    old_values: str | None = RESET
    post_renderer: str | None = None
    atomic: bool = False
    force: bool = False
    replace: bool = False
    server_side: str | None = None
    switches: Json = field(default_factory=dict)

    @functools.cached_property
    def stamp(self) -> Stamp:
        values = self.values.digest()
        chart = digest_of([self.chart.digest, os.path.basename(self.post_renderer or "")])
        return Stamp.of_digests(chart, values and digest_of([values, self.old_values]))


class Deployment:
    def __init__(self, slot: Slot, wanted: Wanted) -> None:
        self._slot = slot
        self._wanted = wanted
        self._latest = slot.revision()
        self._revision = self._latest.revision + 1 if self._latest else 1
        status = self._latest.status if self._latest else "uninstalled"
        self._is_new = status == "uninstalled" or (status == "failed" and wanted.replace)
        # Older versions cannot `upgrade --install` over a kept history.
        self._uses_install = self._is_new and bool(self._latest or wanted.replace)

    def run(self) -> Change:
        latest = self._latest
        if latest and (latest.status.startswith("pending") or latest.status == "uninstalling"):
            raise Failure(_why_stuck(self._slot, latest))
        try:
            if latest and latest.status == "deployed" and not self._differs(latest):
                return Change(False, latest, Ran(self._slot.helm.path))
            change = self._predict() if self._slot.cluster.check_mode else self._deploy()
        except HelmFailed as error:
            change = Change(False, latest, Ran(), failure=error.within(self._failed_to))
        if isinstance(change.failure, HelmFailed) and complaints.is_unparsed_values(change.failure.said):
            self._wanted.values.check_files()
        return change

    @property
    def _verb(self) -> str:
        return "install" if self._is_new else "upgrade"

    @property
    def _failed_to(self) -> str:
        return f"Cannot {self._verb} the release {self._slot.label}"

    def _differs(self, deployed: Release) -> bool:
        wanted, stamp = self._wanted, stamps.of(deployed)
        if stamp and stamp.chart != wanted.stamp.chart:
            return True
        # What a post-renderer does can be seen only by running it.
        if stamp and stamp.values and stamp == wanted.stamp and not wanted.post_renderer:
            return False
        if differences.in_values(deployed, self._plan, wanted.old_values == REUSE):
            return True
        if stamp and not wanted.post_renderer:
            return False
        if not stamp and differences.in_recorded_chart(deployed, self._plan):
            return True
        whole = bool(wanted.post_renderer) or not differences.has_chart(deployed)
        return differences.in_rendering(deployed, self._plan, self._dry_run, whole)

    def _predict(self) -> Change:
        ran = Ran(self._slot.helm.command(self._arguments))
        return Change(True, self._plan, ran, self._slot.in_force(self._latest), self._plan)

    def _deploy(self) -> Change:
        brings_crds = self._is_new and self._wanted.chart.has_crds and not self._wanted.switches.get("skip-crds")
        if brings_crds:
            self._check_before_crds()
        before = self._slot.in_force(self._latest)
        onlooker = Onlooker(self._slot, self._revision, self._wanted.atomic or bool(self._wanted.switches.get("wait")))
        change = carry_out(self._slot, self._arguments, onlooker, self._latest, self._verb)
        if not change.failure:
            change.before, change.after = before, change.latest
        elif brings_crds and not change.changed:
            change.changed = True
            change.failure.message += "\nhelm installs the chart's CRDs first, so those may be in the cluster now."
        return change

    def _check_before_crds(self) -> None:
        """helm installs crds/ before it looks at the values. Only what the CRDs themselves may cure is let pass."""
        try:
            self._dry_run()
        except HelmFailed as error:
            if not complaints.is_unserved_kind(error.said) and not complaints.is_stopped_by_template(error.said):
                raise

    @functools.cached_property
    def _plan(self) -> Release:
        try:
            return self._dry_run()
        except HelmFailed as error:
            if not (self._slot.cluster.check_mode and complaints.is_unserved_kind(error.said)):
                raise
        return self._render_alone()

    def _dry_run(self) -> Release:
        """The revision that helm would make, with the values as helm merges them."""
        printed = self._slot.run([*self._arguments, "--dry-run=server", "--output=json"]).stdout
        try:
            # A post-renderer or a download may print lines of its own first.
            return Release(json.loads(printed[printed.rfind('\n{"name":') + 1 :]))
        except ValueError:
            raise Failure(f"{self._failed_to}: the dry run of {self._slot.helm.path} printed no release.") from None

    def _render_alone(self) -> Release:
        """A dry run needs every kind to be served, and in check mode no CRD gets installed."""
        slot, wanted = self._slot, self._wanted
        slot.cluster.warn(
            f"The cluster does not yet serve a kind that the release {slot.label} uses, so the chart was rendered "
            "without the cluster. The real run fails unless the chart or an earlier task brings the CRD."
        )
        switches = {
            "kube-version": slot.cluster.version.get("gitVersion"),
            "is-upgrade": not self._is_new,
            "no-hooks": True,
            "post-renderer": wanted.post_renderer,
            "skip-schema-validation": wanted.switches.get("skip-schema-validation"),
        }
        current = slot.in_force(self._latest) if wanted.old_values in (REUSE, RESET_THEN_REUSE) else None
        reused = Values([], current.values if current else {}, []).arguments(slot.helm)
        options = [*flags(switches), *reused, *self._value_arguments]
        manifest = slot.run(slot.arguments(["template"], options, wanted.chart.path)).stdout
        place = {"name": slot.name, "namespace": slot.namespace, "version": self._revision}
        content = {"chart": {"metadata": wanted.chart.metadata}, "config": wanted.values.given, "manifest": manifest}
        return Release({**place, **content, "info": {"status": f"pending-{self._verb}"}})

    @functools.cached_property
    def _value_arguments(self) -> list[str]:
        return self._wanted.values.arguments(self._slot.helm)

    @functools.cached_property
    def _arguments(self) -> list[str]:
        wanted, is_4 = self._wanted, self._slot.helm.is_4
        switches = {
            **wanted.switches,
            "rollback-on-failure" if is_4 else "atomic": wanted.atomic,
            "force-replace" if is_4 else "force": wanted.force,
            # Helm 4 can replace objects only without server-side apply.
            "server-side": "false" if wanted.force and is_4 else wanted.server_side,
            "post-renderer": wanted.post_renderer,
            "labels": wanted.stamp.label(self._revision),
        }
        if self._uses_install:
            switches.update(dict.fromkeys(_ONLY_FOR_UPGRADES), replace=True)
            switches["server-side"] = None if switches["server-side"] == "auto" else switches["server-side"]
        elif wanted.old_values:
            switches[wanted.old_values] = True
        options = [*flags({"install": not self._uses_install, **switches}), *self._value_arguments]
        return self._slot.arguments(["install" if self._uses_install else "upgrade"], options, wanted.chart.path)


def _why_stuck(slot: Slot, release: Release) -> str:
    place = f"--namespace {slot.namespace}"
    if release.status == "uninstalling" or release.revision == 1:
        way_out = f"remove it with state=absent or `helm uninstall {slot.name} {place}`"
    else:
        way_out = f"return to the revision before it with `helm rollback {slot.name} {place}`"
    since = dig(release.body, "info", "deleted" if release.status == "uninstalling" else "last_deployed")
    return (
        f"The release {slot.label} is {release.status} at revision {release.revision}, since {since}. Either another "
        "helm is still working on it, or one was stopped before it had finished. Wait for the other one. If there is "
        f"none, {way_out}, and run this task again."
    )
