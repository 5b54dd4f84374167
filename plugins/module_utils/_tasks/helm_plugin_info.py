"""The helm_plugin_info module."""

from __future__ import annotations

from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._base.data import Json
from .._helm.plugins import Plugins
from . import helm_options

OPTIONS: Json = {**helm_options.PROGRAM, **helm_options.UNUSED_CONNECTION, "plugin_name": {"type": "str"}}


def run(task: Task) -> Outcome:
    with helm_options.program(task) as helm:
        ran, installed = helm.run(["plugin", "list"]), Plugins(helm).installed()
    listed = [
        {"name": name, "version": plugin.version, "description": plugin.description}
        for name, plugin in installed.items()
        if task.options["plugin_name"] in (None, name)
    ]
    return Outcome(values={**ran.result, "plugin_list": listed})


MODULE = Module("helm_plugin_info", OPTIONS, run)
