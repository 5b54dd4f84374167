"""Kubernetes releases. One is held as its minor number: 1.29 is 29."""

from __future__ import annotations

import re

from .._base.errors import Failure
from .history_table import NEWEST, OLDEST

_VERSION = re.compile(r"[vV]?([0-9]{1,4})\.([0-9]{1,4})(?:[.+-]\S*)?")
# OpenShift 4.16 runs Kubernetes 1.29.
_OPENSHIFT_OFFSET = 13


def text(release: int | None) -> str | None:
    return None if release is None else f"1.{release}"


def of_server(version: object) -> int | None:
    """The release in a version such as v1.29.4-eks-036c24b, or None."""
    parts = _VERSION.fullmatch(str(version).strip())
    return int(parts[2]) if parts and int(parts[1]) == 1 else None


def wanted(version: str) -> int:
    """The release that the option kubernetes_version names."""
    release, parts = of_server(version), _VERSION.fullmatch(version.strip())
    if release is None:
        hint = ""
        if parts and parts[1] == "4":
            hint = f" OpenShift 4.{parts[2]} runs Kubernetes 1.{int(parts[2]) + _OPENSHIFT_OFFSET}."
        raise Failure(f'kubernetes_version "{version}" is not a Kubernetes release. Write one such as "1.29".{hint}')
    if release < OLDEST:
        lost_zero = f" If you mean 1.{release}0, put it in quotes: YAML reads 1.{release}0 as the number 1.{release}."
        raise Failure(
            f"kubernetes_version 1.{release} is older than the oldest catalog, 1.{OLDEST}."
            + (lost_zero if OLDEST <= release * 10 < 100 else " For an older cluster, use a catalog saved from it.")
        )
    return release


def caveat(release: int) -> str | None:
    if release <= NEWEST:
        return None
    return (
        f"Kubernetes 1.{release} is newer than the newest catalog, so it is taken to be 1.{NEWEST} without the APIs "
        "whose removal was announced by then. Later additions and deprecations are not known."
    )
