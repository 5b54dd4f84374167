"""The nova_scheduler_config module."""

from __future__ import annotations

from dataclasses import fields

from .._ansible.module import HostModule, HostTask, Outcome
from .._base.errors import Failure
from .._nova.deploy import deploy
from .._nova.order import Target
from .._nova.service import Service
from .._nova.settings import Request

OPTIONS = {
    "release": {"type": "raw", "required": True},
    "enabled_filters": {"type": "list", "elements": "str"},
    "add_filters": {"type": "list", "elements": "str"},
    "remove_filters": {"type": "list", "elements": "str"},
    "custom_filters": {
        "type": "list",
        "elements": "dict",
        "options": {
            "class_path": {"type": "str", "required": True},
            "run_on_rebuild": {"type": "bool", "default": False},
        },
    },
    "weighers": {"type": "list", "elements": "str"},
    "multipliers": {"type": "dict"},
    "options": {"type": "dict"},
    "custom_options": {"type": "dict"},
    "layout": {"type": "str", "choices": ["config_dir", "kolla"], "default": "config_dir"},
    "path": {"type": "path"},
    "read_order": {"type": "list", "elements": "path"},
    "service": {"type": "str"},
    "restart_command": {"type": "list", "elements": "str"},
    "health_command": {"type": "list", "elements": "str"},
    "settle": {"type": "float", "default": 15},
    "timeout": {"type": "float", "default": 120},
}


def run(task: HostTask) -> Outcome:
    given = {**task.options, "unit": task.options["service"]}
    request, target, service = ({f.name: given[f.name] for f in fields(kind)} for kind in (Request, Target, Service))
    done = deploy(Request(**request), Target(**target), Service(**service), task.check_mode)
    for warning in done.warnings:
        task.warn(warning)
    if done.failure:
        return Outcome(done.result["changed"], done.result, failure=Failure(done.failure))
    return Outcome(done.result["changed"], done.result, done.diff)


MODULE = HostModule("nova_scheduler_config", OPTIONS, run)
