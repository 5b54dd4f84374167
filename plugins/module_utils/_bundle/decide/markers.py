"""What an object's annotations and labels ask of the tool that installs it."""

from __future__ import annotations

import enum
import re

from ..._base.data import Json, dig

KEEP = "kindred.cluster/keep"
_HELM_POLICY = "helm.sh/resource-policy"
_FLUX_PRUNE = "kustomize.toolkit.fluxcd.io/prune"
_ARGO_OPTIONS = "argocd.argoproj.io/sync-options"
_HELM_HOOK = "helm.sh/hook"
# Helm makes these only for `helm test`, `helm uninstall` and `helm rollback`.
_OTHER_HOOKS = {"test", "test-success", "test-failure", "pre-delete", "post-delete", "pre-rollback", "post-rollback"}
_ARGO_HOOK = "argocd.argoproj.io/hook"
_OTHER_ARGO_HOOKS = {"skip", "syncfail", "predelete", "postdelete"}
WAVE = "kindred.cluster/wave"
_ARGO_WAVE, _HELM_WEIGHT = "argocd.argoproj.io/sync-wave", "helm.sh/hook-weight"
_ON_UPGRADE = {"pre-install": -1, "pre-upgrade": -1, "post-install": 1, "post-upgrade": 1}
# An upgrade's hook expects the release to be there, so on an install it comes last.
_ON_INSTALL = {**_ON_UPGRADE, "pre-upgrade": 2, "post-upgrade": 3}
_ARGO_PHASES = {"presync": -1, "sync": 0, "postsync": 1}
_INTEGER = re.compile(r"[+-]?[0-9]{1,18}")

# Before, among or after the objects that are no hooks; and a number within that.
Wave = tuple[int, int]
ORDINARY: Wave = (0, 0)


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
    """What sort of hook the object is, if its own tool would create it on neither an install nor an upgrade."""
    for tool, hooks, others in (
        ("a Helm", _words(body, "annotations", _HELM_HOOK), _OTHER_HOOKS),
        ("an Argo CD", _argo_hooks(body), _OTHER_ARGO_HOOKS),
    ):
        if hooks and others.issuperset(hooks):
            return f"{tool} {' and '.join(hooks)} hook"
    return None


def _argo_hooks(body: Json) -> list[str]:
    return _words(body, "annotations", _ARGO_HOOK)


def is_a_hook(body: Json) -> bool:
    return bool(_argo_hooks(body) or _words(body, "annotations", _HELM_HOOK))


def helm_hooks(body: Json) -> set[str]:
    """Its install and upgrade hooks, unless a wave of ours or a hook of Argo CD overrules them."""
    is_overruled = _argo_hooks(body) or number(body, WAVE) is not None
    return set() if is_overruled else _ON_UPGRADE.keys() & _words(body, "annotations", _HELM_HOOK)


def is_only_for_an_install(body: Json) -> bool:
    return {hook.partition("-")[2] for hook in helm_hooks(body)} == {"install"}


def name_of_hook(body: Json) -> str | None:
    """Hooks are commonly named by generateName, so that each run of their own tool makes a new one."""
    prefix = dig(body, "metadata", "generateName")
    return prefix.rstrip("-.") if isinstance(prefix, str) and is_a_hook(body) else None


def number(body: Json, key: str) -> int | None:
    text = str(dig(body, "metadata", "annotations", key)).strip()
    return int(text) if _INTEGER.fullmatch(text) else None


def wave(body: Json, is_upgrade: bool = False) -> Wave | None:
    """None if the object asks for no place in the order. Helm and Argo CD take a number that they cannot read as 0."""
    if (own := number(body, WAVE)) is not None:
        return 0, own
    phases = [_ARGO_PHASES[hook] for hook in _argo_hooks(body) if hook in _ARGO_PHASES]
    phases += [(_ON_UPGRADE if is_upgrade else _ON_INSTALL)[hook] for hook in helm_hooks(body)]
    numbers = [number(body, _ARGO_WAVE), number(body, _HELM_WEIGHT) if phases else None]
    found = next((one for one in numbers if one is not None), None)
    return None if found is None and not phases else (min(phases, default=0), found or 0)
