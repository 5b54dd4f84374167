"""Facts about API groups."""

from __future__ import annotations


def is_built_in(group: str) -> bool:
    """Whether the name is one of Kubernetes' own. A CRD's group needs a dot, and approval to end in .k8s.io."""
    return "." not in group or group.endswith(".k8s.io")
