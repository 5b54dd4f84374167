"""Uninstall a release."""

from __future__ import annotations

from .changes import Change, carry_out
from .program import Ran, flags
from .releases import Slot
from .troubles import Onlooker


def remove(slot: Slot, keep_history: bool, wait: bool, timeout: str | None, no_hooks: bool) -> Change:
    latest = slot.revision()
    if latest is None or (latest.status == "uninstalled" and keep_history):
        return Change(False, latest, Ran(slot.helm.path))
    wanted = {"keep-history": keep_history, "wait": wait, "timeout": timeout, "no-hooks": no_hooks}
    arguments = slot.arguments(["uninstall"], flags(wanted))
    if slot.cluster.check_mode:
        slot.helm.require()
        change = Change(True, latest, Ran(slot.helm.command(arguments)))
    else:
        change = carry_out(slot, arguments, Onlooker(slot, latest.revision, wait, latest), latest, "uninstall")
    if latest.status != "uninstalled" and not change.failure:
        change.before = latest
    return change
