"""What the states of all hosts say about a rollout as a whole."""

from __future__ import annotations

from collections.abc import Sequence

from ..findings import Config
from ..release import DEFAULT_PROFILE

_NO_MESSAGE = "Unknown error"  # What Ansible says of a task that fails by its failed_when or until.


def summary(hosts: Sequence[Config]) -> Config:
    plans = [host["plan"] for host in hosts if host.get("plan")]
    waiting = next((host for host in hosts if not host.get("passed") or host.get("failure")), None)
    due = [host for host in hosts if host.get("plan", {}).get("due")]
    return {
        "checked": len(plans) == len(hosts),
        "due": [host["name"] for host in due],
        "config_paths": sorted({plan["config_path"] for plan in plans}),
        "common_profiles": _common_profiles(plans),
        "turn": waiting["name"] if waiting else "",
        "proven": [host["name"] for host in due if host.get("proven")],
        "unproven": [host["name"] for host in due if not host.get("proven")],
        "report": _report(waiting, hosts) if waiting else "",
    }


def _common_profiles(plans: Sequence[Config]) -> list[str]:
    """Those that the leader serves, whether it has its old config or its new one."""
    served = [plan["served_profiles"] for plan in plans if plan["served_profiles"]] or [[DEFAULT_PROFILE]]
    lists = [*(plan["profiles"] for plan in plans), *served]
    return [name for name in lists[0] if all(name in other for other in lists)]


def _report(stopper: Config, hosts: Sequence[Config]) -> str:
    lines = [f"The scheduler's rollout failed on {stopper['name']}."]
    if stopper.get("failure"):
        lines.append(_cause(stopper["failure"]))
    else:
        lines.append("The host was lost, and may be half changed. Run again when it is back.")
    if stopper.get("log"):
        lines += ["The log ends with:", stopper["log"]]
    for host in reversed(hosts):
        if host.get("rollback_failure"):
            lines.append(
                f"{host['name']}: THE ROLLBACK FAILED TOO. {_cause(host['rollback_failure'])} "
                "The record of the old state is kept. Remove the cause and run again."
            )
        elif host.get("rollback"):
            lines.append(f"{host['name']}: rolled back. {host['rollback']}")
    return "\n".join(lines)


def _cause(failure: Config) -> str:
    results = failure["result"].get("results") or [failure["result"]]
    messages = [str(one.get("msg", "")) for one in results if one.get("failed")]
    said = " ".join(message for message in messages if _NO_MESSAGE not in message)
    return f'Step "{failure["task"]}": {said or "it failed."}'
