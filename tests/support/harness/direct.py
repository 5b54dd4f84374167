"""Call a module's logic without a playbook, for sweeps of very many cases."""

from __future__ import annotations

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ansible_collections.kindred.cluster.plugins.module_utils._ansible.module import execute
from ansible_collections.kindred.cluster.plugins.module_utils._ansible.task import Task


def call(module, arguments, check_mode=False):
    """The task's result, always with failed and warnings, and with the diff."""
    validation = ArgumentSpecValidator(module.options, **module.rules).validate(arguments)
    assert not validation.error_messages, validation.error_messages
    task = Task(validation.validated_parameters, check_mode, diff_mode=True)
    return {"failed": False, **execute(module, task), "warnings": task.warnings}
