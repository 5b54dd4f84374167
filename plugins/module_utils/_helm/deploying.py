"""Install or upgrade a release, if its chart or its values differ from the task's, and keep its objects as deployed."""

from __future__ import annotations

import contextlib
import functools
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from .._base.data import Json, dig
from .._base.errors import Failure
from .._operations.changes import Action, Change
from .._operations.shared_fields import IgnoreRule, Pair
from . import complaints, crd_folders, differences, drift, objects, repairs, stamps, waiting
from .charts import Chart, digest_of
from .program import HelmFailed, Ran, flags
from .records import Release
from .releases import Slot
from .stamps import Stamp
from .transitions import Transition, carry_out, refuse_if_stuck
from .troubles import Onlooker
from .values import Values
from .waiting import Waits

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
    waits: Waits = field(default_factory=Waits)
    skip_crds: bool = False
    force_crds: bool = False
    repairs_drift: bool = True
    ignore_fields: Sequence[IgnoreRule] = ()

    def stamp(self, number: int = stamps.FORMAT) -> Stamp:
        values, content = self.values.digest(), self.chart.first_digest if number == 1 else self.chart.digest
        chart = digest_of([content, os.path.basename(self.post_renderer or "")])
        return Stamp.of_digests(chart, values and digest_of([values, self.old_values]), number)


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
        self._crds: list[Change] = []
        self._repairs: list[Change] = []

    def run(self) -> Transition:
        refuse_if_stuck(self._slot, self._latest)
        try:
            done = self._converge()
        except Failure as error:
            failure = error.within(self._failed_to) if isinstance(error, HelmFailed) else error
            done = Transition(False, self._latest, Ran(), failure=failure)
        if isinstance(done.failure, HelmFailed) and complaints.is_unparsed_values(done.failure.said):
            try:
                self._wanted.values.check_files()
            except Failure as clearer:
                done.failure = clearer
        return replace(done, crds=self._crds, repairs=self._repairs)

    def _converge(self) -> Transition:
        slot, wanted, latest = self._slot, self._wanted, self._latest
        has_crds = wanted.chart.has_crds and not wanted.skip_crds
        updates = crd_folders.updates(slot, wanted.chart, self._template_options, wanted.force_crds) if has_crds else []
        # Even a dry run needs these. The others wait for an upgrade, so that two releases do not take turns at a CRD.
        self._write_crds([one.change for one in updates if one.is_due])
        if latest and latest.status == "deployed" and not self._differs(latest) and (done := self._keep(latest)):
            return done
        self._write_crds([one.change for one in updates if not one.is_due])
        return self._deploy()

    def _write_crds(self, planned: Sequence[Change]) -> None:
        if planned:
            self._slot.helm.check_version(self._arguments)
        done = repairs.carry_out(
            self._slot.cluster, [(one, repairs.HELM) for one in planned], self._wanted.waits.patience
        )
        self._crds += done
        if done.failure:
            raise done.failure.within(self._failed_to)

    def _keep(self, deployed: Release) -> Transition | None:
        """Repair the deployed revision and wait for it. None if it takes an upgrade to do so."""
        slot, wanted = self._slot, self._wanted
        done = Transition(False, deployed, Ran(slot.helm.path))
        if not (wanted.repairs_drift or wanted.waits.is_on):
            return done
        found = self._repair(deployed) if wanted.repairs_drift else drift.survey(slot, deployed)
        if not wanted.switches.get("no-hooks") and drift.needs_hooks(deployed, self._repairs):
            return None
        written = {one.target.key: one.after for one in self._repairs}
        pairs = [(target, written.get(target.key, live)) for target, live in found]
        return replace(done, failure=waiting.wait_for(slot, pairs, wanted.waits))

    def _repair(self, deployed: Release) -> list[Pair]:
        """Returns the objects as they were found."""
        slot, wanted, found = self._slot, self._wanted, drift.survey(self._slot, deployed)
        planned = drift.plan(slot, deployed, found, wanted.ignore_fields, wanted.force_crds)
        done = repairs.carry_out(slot.cluster, planned, wanted.waits.patience)
        self._repairs += [one for one in done if one.action is not Action.UNCHANGED]
        if done.failure:
            raise done.failure.within(f"Cannot repair the release {slot.label}")
        return found

    def _drift_of(self, release: Release) -> list[Change]:
        """What an upgrade is about to put right. A repair before it would start the old version once more."""
        slot, wanted = self._slot, self._wanted
        with contextlib.suppress(Failure):  # The upgrade may be the cure, as for a webhook that is down.
            planned = drift.plan(slot, release, drift.survey(slot, release), wanted.ignore_fields, wanted.force_crds)
            return [change for change, _owner in planned if change.action.writes]
        return []

    @property
    def _verb(self) -> str:
        return "install" if self._is_new else "upgrade"

    @property
    def _failed_to(self) -> str:
        return f"Cannot {self._verb} the release {self._slot.label}"

    def _differs(self, deployed: Release) -> bool:
        wanted, stamp = self._wanted, stamps.of(deployed)
        own = wanted.stamp(stamp.format if stamp else stamps.FORMAT)
        if stamp and (stamp.chart != own.chart or differences.in_annotations(deployed, wanted.chart.metadata)):
            return True
        # What a post-renderer does can be seen only by running it.
        if stamp and stamp.values and stamp == own and not wanted.post_renderer:
            return False
        if differences.in_values(deployed, self._plan, wanted.old_values == REUSE):
            return True
        if stamp and not wanted.post_renderer:
            return False
        if not stamp and differences.in_recorded_chart(deployed, self._plan):
            return True
        whole = bool(wanted.post_renderer) or not differences.has_chart(deployed)
        return differences.in_rendering(deployed, self._plan, self._dry_run, whole)

    def _deploy(self) -> Transition:
        slot, wanted = self._slot, self._wanted
        before = slot.in_force(self._latest)
        is_checked = wanted.repairs_drift and not self._repairs
        drifted = self._drift_of(before) if before and before.status == "deployed" and is_checked else []
        if slot.cluster.check_mode:
            self._note(drifted, self._plan)
            return Transition(True, self._plan, Ran(slot.helm.command(self._arguments)), before, self._plan)
        if before and before.is_server_side:
            repairs.disown(slot.cluster, drifted)
        onlooker = Onlooker(slot, self._revision, wanted.waits, may_end=True)
        done = carry_out(slot, self._arguments, onlooker, self._latest, self._verb)
        if not done.failure:
            done.before, done.after = before, done.latest
        if before and done.after and wanted.repairs_drift:  # Helm 3 leaves the edits of custom objects in place.
            try:
                self._repair(done.after)
            except Failure as error:
                done.failure = error
            self._note(drifted, done.after)
        return done

    def _note(self, drifted: Sequence[Change], upgrade: Release) -> None:
        """Report as repaired what the upgrade still has."""
        staying = {(body.get("kind"), dig(body, "metadata", "name")) for body in objects.installed(upgrade)}
        staying -= {(one.target.resource.kind, one.target.name) for one in self._repairs}
        self._repairs += [one for one in drifted if (one.target.resource.kind, one.target.name) in staying]

    @functools.cached_property
    def _plan(self) -> Release:
        try:
            return self._dry_run()
        except HelmFailed as error:
            lacks_crds = complaints.is_unserved_kind(error.said) or any(one.action.writes for one in self._crds)
            if not (self._slot.cluster.check_mode and lacks_crds):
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
        switches = {"is-upgrade": not self._is_new, "no-hooks": True, "post-renderer": wanted.post_renderer}
        options = [*flags(switches), *self._template_options]
        manifest = slot.run(slot.arguments(["template"], options, wanted.chart.path)).stdout
        place = {"name": slot.name, "namespace": slot.namespace, "version": self._revision}
        content = {"chart": {"metadata": wanted.chart.metadata}, "config": wanted.values.given, "manifest": manifest}
        return Release({**place, **content, "info": {"status": f"pending-{self._verb}"}})

    @functools.cached_property
    def _template_options(self) -> list[str]:
        """What `helm template` must be told, since it asks neither the cluster nor the deployed revision."""
        slot, wanted = self._slot, self._wanted
        switches = {
            "kube-version": slot.cluster.version.get("gitVersion"),
            "skip-schema-validation": wanted.switches.get("skip-schema-validation"),
        }
        keeps_values = wanted.old_values in (REUSE, RESET_THEN_REUSE) or not (
            wanted.old_values or self._value_arguments
        )
        current = slot.in_force(self._latest) if keeps_values else None
        reused = Values([], current.values if current else {}, []).arguments(slot.helm)
        return [*flags(switches), *reused, *self._value_arguments]

    @functools.cached_property
    def _value_arguments(self) -> list[str]:
        return self._wanted.values.arguments(self._slot.helm)

    @functools.cached_property
    def _arguments(self) -> list[str]:
        wanted, is_4 = self._wanted, self._slot.helm.is_4
        # "auto" would stay client-side for a release that Helm 3 made, and then refuse to force.
        server_side = "true" if wanted.switches.get("force-conflicts") else wanted.server_side
        switches = {
            **wanted.switches,
            "skip-crds": wanted.chart.has_crds,
            "rollback-on-failure" if is_4 else "atomic": wanted.atomic,
            "force-replace" if is_4 else "force": wanted.force,
            # Helm 4 can replace objects only without server-side apply.
            "server-side": "false" if wanted.force and is_4 else server_side,
            "post-renderer": wanted.post_renderer,
            "labels": wanted.stamp().label(self._revision),
        }
        if self._uses_install:
            switches.update(dict.fromkeys(_ONLY_FOR_UPGRADES), replace=True)
            switches["server-side"] = None if switches["server-side"] == "auto" else switches["server-side"]
        elif wanted.old_values:
            switches[wanted.old_values] = True
        options = [*flags({"install": not self._uses_install, **switches}), *self._value_arguments]
        return self._slot.arguments(["install" if self._uses_install else "upgrade"], options, wanted.chart.path)
