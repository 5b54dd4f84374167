"""What the scheduler will do with our settings and its other files together."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from . import block, neighbours, releases
from .effective import Effective
from .errors import ConfigError
from .findings import ERROR, Finding, diagnose, metric_findings
from .order import ASSUMED, FROM_UNIT, Target, read_order
from .releases import AVAILABLE_FILTERS, ENABLED_FILTERS, FILTERS, label
from .settings import Inherited, Request, check
from .unit import Startup

_WHAT_ENDS = {
    "AggregateMultiTenancyIsolation": "any project can use the hosts that are reserved for others",
    "AggregateImagePropertiesIsolation": "any image can run on the aggregates that are reserved for some",
    "AggregateInstanceExtraSpecsFilter": "flavors are no longer tied to aggregates",
    "IsolatedHostsFilter": "isolated hosts and images are no longer kept apart",
    "NUMATopologyFilter": "CPU pinning and huge pages are not checked",
    "PciPassthroughFilter": "PCI devices are not checked",
}


class Review:
    """Raises ConfigError for settings that are wrong in themselves."""

    def __init__(self, request: Request, target: Target, document: block.Document, startup: Startup) -> None:
        self._request, self._target, self._startup = request, target, startup
        self._order = read_order(target, startup)
        release = releases.parse_release(request.release)
        self._others = self._effective(document, "", min(release, releases.NEWEST))
        self.settings = check(request, target.kolla, self._inherited())
        self.block = block.render(self.settings.lines)
        self._after = self._effective(document, self.block, self.settings.release)
        self._rebuild = self._after.rebuild(self.settings.custom_filters)
        # A scheduler that runs with the filters that the old block declared proves nothing about the new block.
        stable_since = None if AVAILABLE_FILTERS[1] in document.block else startup.stable_since
        self._findings = diagnose(self._after, self._rebuild, stable_since, release <= releases.NEWEST)

    def _effective(self, document: block.Document, text: str, release: int) -> Effective:
        target = self._target
        return Effective(neighbours.with_block(target.file, document, text, self._order, target.kolla), release)

    def _inherited(self) -> Inherited:
        others = self._others
        available = others.value(AVAILABLE_FILTERS) if AVAILABLE_FILTERS in others.settings else []
        doubt = ""
        if others.reading.unreadable:
            doubt = f"{next(iter(others.reading.unreadable))} cannot be read"
        elif ENABLED_FILTERS in others.settings and (
            others.value(ENABLED_FILTERS) is None or others.reading.is_partial
        ):
            doubt = f"{others.source(ENABLED_FILTERS)} may set them by a template or a $variable"
        return Inherited(others.enabled_filters, available or [], doubt)

    def check_effect(self) -> None:
        """Refuse a block that Nova would not read, or whose values it would replace."""
        path, unit = self._target.file, self._startup.unit
        if path not in self._order.files(path):
            if self._order.origin != FROM_UNIT:
                raise ConfigError(
                    f"Nova would not read {path}: neither it nor its folder is in read_order. Correct either."
                )
            if self.block:
                raise ConfigError(
                    f"Nova would not read {path}: {unit} reads only {', '.join(map(str, self._order.entries))}. "
                    f"Choose a path among these, or add --config-dir {path.parent} to the end of its command line. "
                    "If its next start reads other files, give them as read_order."
                )
        if overridden := self._after.overridden():
            places = ", ".join(f"{label(key)} in {found.source}" for key, found in overridden.items())
            remedy = "Remove them there, or choose a path that Nova reads later."
            if any(found.source in self._order.required for found in overridden.values()):
                remedy += f" Or add --config-dir {path.parent} to the end of the command line of {unit}."
            raise ConfigError(
                f"Nothing was written, since Nova reads other values after the block in {path}: {places}. {remedy}"
            )

    @property
    def errors(self) -> list[str]:
        """Why the scheduler would not start."""
        return [self._worded(finding) for finding in self._findings if finding.severity == ERROR]

    def _worded(self, finding: Finding) -> str:
        # The lines of our own file move with the block.
        is_ours = finding.source == self._target.file and finding.line
        return f"In {finding.source}: {finding.message}" if is_ours else str(finding)

    @property
    def lost_filters(self) -> list[str]:
        """Those that another file enables and our list leaves out, unless the task or the release removes them."""
        if ENABLED_FILTERS not in self._others.settings:
            return []
        release, declared = self.settings.release, self._others.declared_filters
        kept = {*self._after.enabled_filters, *(self._request.remove_filters or ())}
        return [
            name
            for name in dict.fromkeys(self._others.enabled_filters)
            if name not in kept and (name in declared or name not in FILTERS or release < FILTERS[name].gone)
        ]

    def result(self) -> dict[str, Any]:
        is_ours = ENABLED_FILTERS in self.settings.values
        return {
            "enabled_filters": self._after.enabled_filters,
            "filters_source": "task" if is_ours else self._after.source(ENABLED_FILTERS),
            "lost_filters": self.lost_filters,
            "rebuild": self._rebuild,
            "read_order": [str(entry) for entry in self._order.entries],
            "read_order_source": self._order.origin,
        }

    def objections(self, restarts: bool) -> Iterator[str]:
        """The scheduler would start, but would not do what the task or nova.conf says."""
        for name in self.lost_filters:
            effect = f" Without it, {_WHAT_ENDS[name]}." if name in _WHAT_ENDS else ""
            yield (
                f"{name} would be lost: {self._others.source(ENABLED_FILTERS)} enables it, and this task's list "
                f"replaces that one.{effect} Add it to enabled_filters, or name it in remove_filters."
            )
        inherited = set(metric_findings(self._others))
        yield from (finding.message for finding in metric_findings(self._after) if finding not in inherited)
        if self._order.origin == FROM_UNIT and self._order.doubt and self.block:
            yield self._order.doubt
        if restarts and not self._target.kolla:
            yield from self._if_read_last()

    def warnings(self) -> Iterator[str]:
        yield from self.settings.warnings
        for finding in self._findings:
            if finding.severity != ERROR and finding.code != "deprecated":
                yield self._worded(finding)
        if self._order.doubt and self.block:
            yield self._order.doubt
        yield from self._kolla() if self._target.kolla else self._if_read_last()

    def _if_read_last(self) -> Iterator[str]:
        if self._order.origin != ASSUMED:
            return
        for key, setting in self._after.settings.items():
            for found in self._after.differences(key, setting.winner, setting.losers[-1:]):
                if setting.winner.managed and found.source in self._order.entries and found.source != self._target.file:
                    yield (
                        f"{found.source} also sets {label(key)}, and wins if nova-scheduler is started with "
                        "--config-file but no --config-dir. Check its command line, and give the order as read_order."
                    )

    def _kolla(self) -> Iterator[str]:
        if self.settings.edits_inherited_filters and ENABLED_FILTERS not in self._others.settings:
            yield (
                "No override sets enabled_filters, so Nova's default list was edited. The result replaces any list "
                "in kolla-ansible's own template: with Blazar, declare and add BlazarFilter."
            )
        for reading in neighbours.per_host(self._target.file):
            for source, reason in reading.unreadable.items():
                yield f"{source} cannot be read ({reason}), so its settings were not considered."
            for key, theirs in Effective(reading, self.settings.release).settings.items():
                ours = self._after.winner(key)
                if ours and ours.managed and any(self._after.differences(key, ours, [theirs.winner])):
                    yield f"{theirs.winner.source} overrides {label(key)} for its host."
