"""What an object's annotations and labels ask of the tool that installs it."""

from __future__ import annotations

import enum

from ..._base.data import Json, dig

KEEP = "kindred.cluster/keep"
_HELM_POLICY = "helm.sh/resource-policy"
_FLUX_PRUNE = "kustomize.toolkit.fluxcd.io/prune"
_ARGO_OPTIONS = "argocd.argoproj.io/sync-options"
_HELM_HOOK = "helm.sh/hook"
# Helm makes these only for `helm test`, `helm uninstall` and `helm rollback`.
_OTHER_HOOKS = {"test", "test-success", "test-failure", "pre-delete", "post-delete", "pre-rollback", "post-rollback"}


class Occasion(enum.Enum):
    """Why an object would be deleted, with the options of Argo CD that forbid it."""

    PRUNE = ("Prune",)
    REMOVAL = ("Delete",)
    RECREATION = ("Prune", "Delete")


def _words(body: Json | None, field: str, key: str) -> list[str]:
    return [word.strip().lower() for word in str(dig(body, "metadata", field, key) or "").split(",") if word.strip()]


def keep_marker(body: Json | None, occasion: Occasion) -> str | None:
    """The marker that forbids deleting the object, as a message names it."""
    for field, key, value in (
        ("annotations", KEEP, "true"),
        ("labels", KEEP, "true"),
        ("annotations", _HELM_POLICY, "keep"),
        ("annotations", _FLUX_PRUNE, "disabled"),
        ("labels", _FLUX_PRUNE, "disabled"),
    ):
        if value in _words(body, field, key):
            return f"{key}: {value}"
    # `confirm` asks for a person's approval, which a task cannot get.
    options = [f"{name}={value}" for name in occasion.value for value in ("false", "confirm")]
    given = _words(body, "annotations", _ARGO_OPTIONS)
    return next((f"{_ARGO_OPTIONS}: {option}" for option in options if option.lower() in given), None)


def hook_to_leave_out(body: Json) -> str | None:
    """What sort of hook the object is, if Helm would create it on neither an install nor an upgrade."""
    hooks = _words(body, "annotations", _HELM_HOOK)
    return f"a Helm {' and '.join(hooks)} hook" if hooks and _OTHER_HOOKS.issuperset(hooks) else None
