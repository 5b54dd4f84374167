"""What becomes of a kind in one Kubernetes release, and how to say so."""

from __future__ import annotations

import enum
from dataclasses import dataclass

from .._base.data import Json
from .._discovery.catalog import Resource
from .._discovery.resolver import Resolution
from . import history, releases
from .history_table import OLDEST

_WITHOUT_SUCCESSOR = {
    "PodSecurityPolicy": "Move to Pod Security Admission or to an admission webhook, then delete it.",
    "ComponentStatus": "Ask the server's /livez and /readyz instead.",
}


class Standing(enum.Enum):
    SERVED = "served"
    DEPRECATED = "deprecated"
    REMOVED = "removed"
    NOT_YET_SERVED = "not_yet_served"
    OFF_BY_DEFAULT = "off_by_default"
    # The catalog is complete where the kind would be, and lacks it.
    NOT_SERVED = "not_served"
    # The catalog cannot tell, as with a custom kind whose CRD it was not given.
    UNKNOWN = "unknown"
    AMBIGUOUS = "ambiguous"
    UNAVAILABLE = "unavailable"


@dataclass(frozen=True)
class Verdict:
    standing: Standing
    resolution: Resolution
    problem: str = ""
    remedy: str = ""
    # The resource that is meant, whether or not the release serves it.
    subject: Resource | None = None
    replacement: Resource | None = None

    @property
    def report(self) -> str:
        return f"{self.problem} {self.remedy}".strip()

    @property
    def facts(self) -> Json:
        """The replacement and the releases, as return values."""
        own, other = (one and history.of(one) for one in (self.subject, self.replacement))
        return {
            "deprecated_in": releases.text(own.deprecated) if own else None,
            "removed_in": releases.text(own.removed) if own else None,
            "replacement": self.replacement.api_version if self.replacement else None,
            "replacement_kind": self.replacement.kind if self.replacement else None,
            "replacement_since": releases.text(other.arrived or OLDEST) if other else None,
        }


def problem_of(lifetime: history.Lifetime, standing: Standing, release: int) -> str:
    name = f"{lifetime.resource.api_version} {lifetime.resource.kind}"
    if standing is Standing.REMOVED:
        return f"{name} was removed in Kubernetes 1.{lifetime.removed}."
    if standing is Standing.NOT_YET_SERVED:
        return f"{name} is not in Kubernetes 1.{release}: it arrives in 1.{lifetime.arrived}."
    if standing is Standing.OFF_BY_DEFAULT:
        return f"{name} is off by default in Kubernetes 1.{release}."
    end = f", and is removed in 1.{lifetime.removed}" if lifetime.removed else ""
    return f"{name} is deprecated since Kubernetes 1.{lifetime.deprecated}{end}."


def remedy_of(subject: Resource, standing: Standing, replacement: Resource | None) -> str:
    switch_on = "Switch it on in kube-apiserver, with --runtime-config and its feature gate."
    if replacement is None:
        if standing is Standing.OFF_BY_DEFAULT:
            return switch_on
        if standing is Standing.NOT_YET_SERVED:
            return "No earlier version has this kind."
        return _WITHOUT_SUCCESSOR.get(subject.kind, "No other version replaces it: stop using this kind.")
    kind = "" if replacement.kind == subject.kind else f" {replacement.kind}"
    since = ""
    if lifetime := history.of(replacement):
        arrived = f"1.{lifetime.arrived}" if lifetime.arrived else f"1.{OLDEST} or earlier"
        since = f" (served since {arrived}{'' if lifetime.on_by_default else ', off by default'})"
    return f"Write {replacement.api_version}{kind}{since}."
