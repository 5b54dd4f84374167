"""Uninstall a release."""

from __future__ import annotations

from .program import Ran, flags
from .releases import Slot
from .transitions import Transition, carry_out
from .troubles import Onlooker
from .waiting import Waits


def remove(slot: Slot, keep_history: bool, waits: Waits, timeout: str | None, no_hooks: bool) -> Transition:
    latest = slot.revision()
    if latest is None or (latest.status == "uninstalled" and keep_history):
        return Transition(False, latest, Ran(slot.helm.path))
    wanted = {"keep-history": keep_history, "wait": waits.is_on, "timeout": timeout, "no-hooks": no_hooks}
    arguments = slot.arguments(["uninstall"], flags(wanted))
    if slot.cluster.check_mode:
        slot.helm.require()
        change = Transition(True, latest, Ran(slot.helm.command(arguments)))
    else:
        change = carry_out(slot, arguments, Onlooker(slot, latest.revision, waits, latest), latest, "uninstall")
    if latest.status != "uninstalled" and not change.failure:
        change.before = latest
    return change
