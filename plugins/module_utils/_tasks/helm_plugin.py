"""The helm_plugin module."""

from __future__ import annotations

import os

from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._base.data import Json
from .._helm.plugins import Plugins
from . import helm_options

OPTIONS: Json = {
    **helm_options.PROGRAM,
    **helm_options.UNUSED_CONNECTION,
    "state": {"type": "str", "choices": ["absent", "present", "latest"], "default": "present"},
    "plugin_name": {"type": "str"},
    "plugin_path": {"type": "str"},
    "plugin_version": {"type": "str"},
    "verify": helm_options.switch(True),
    "keyring": {"type": "path", "no_log": False},
}
RULES = {
    "required_if": [
        ("state", "present", ["plugin_path"]),
        ("state", "absent", ["plugin_name"]),
        ("state", "latest", ["plugin_name"]),
    ]
}


def run(task: Task) -> Outcome:
    options, name = task.options, task.options["plugin_name"]
    with helm_options.program(task) as helm:
        plugins = Plugins(helm, task.check_mode)
        if options["state"] == "present":
            source = os.path.expanduser(options["plugin_path"] or "")
            step = plugins.install(source, name, options["plugin_version"], options["verify"], options["keyring"])
        else:
            step = plugins.update(name) if options["state"] == "latest" else plugins.remove(name)
    before, after = ({"name": one.name, "version": one.version} if one else {} for one in (step.before, step.after))
    diff = {"before": before, "after": after} if before != after else None
    return Outcome(step.changed, {**step.ran.result, "msg": step.message}, diff)


MODULE = Module("helm_plugin", OPTIONS, run, RULES)
