"""Run a module's logic as an ordinary module, on any host."""

from __future__ import annotations

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from .module import HostModule, execute

# A definition can hold a Secret and a kubeconfig a key, and no_log on either would mask much else.
_NO_ARGUMENTS: dict[str, Any] = {"module_args": {}}


class _DiscreetModule(AnsibleModule):  # type: ignore[misc]
    """Keeps its arguments out of the host's system log and out of its result."""

    def log(self, msg: str, log_args: Any = None) -> None:
        pass

    def fail_json(self, msg: str, **values: Any) -> None:
        super().fail_json(msg, **{**values, "invocation": _NO_ARGUMENTS})


def run_as_module(module: HostModule) -> None:
    ansible = _DiscreetModule(argument_spec=module.options, supports_check_mode=True, **module.rules)
    task = module.task_type(ansible.params, ansible.check_mode, ansible._diff)
    task.ansible = ansible
    result = execute(module, task)
    for warning in task.warnings:
        ansible.warn(warning)
    if result.pop("failed", False):
        ansible.fail_json(**result)
    ansible.exit_json(**result, invocation=_NO_ARGUMENTS)
