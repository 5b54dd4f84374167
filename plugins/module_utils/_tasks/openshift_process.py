"""The openshift_process module."""

from __future__ import annotations

import json
import os
from dataclasses import replace

from .._ansible import inputs, options
from .._ansible.module import Outcome
from .._ansible.results import run_batch
from .._ansible.task import Module, Task
from .._base import documents
from .._base.data import Json, dig
from .._base.errors import Failure
from .._base.files import read_file
from .._base.wording import some
from .._discovery import legacy
from .._objects import manifests
from .._objects.manifests import Defaults, Manifest
from .._openshift import template_parameters, templates
from .._openshift.live_values import LiveValues, manifests_of
from .._openshift.templates import Template
from .._operations.batch import Intent
from .._operations.cluster import READ
from .._operations.edit import fetch
from .._operations.turns import Item
from . import openshift

OPTIONS = {
    **options.CLUSTER,
    **options.DEFINITION,
    **options.WAIT,
    "name": {"type": "str"},
    "namespace": {"type": "str"},
    "namespace_target": {"type": "str"},
    "parameters": {"type": "dict"},
    "parameter_file": {"type": "raw"},
    "state": {"type": "str", "default": "rendered", "choices": ["absent", "present", "rendered"]},
}


def run(task: Task) -> Outcome:
    given = task.options
    supplied = _supplied_values(task)
    template = _template(task)
    parameters = template_parameters.settle(template.parameters, supplied, task.warn)
    if given["state"] == "rendered":
        return Outcome(values=_rendered(template, parameters.values()))
    if given["namespace"] and not (given["name"] or given["namespace_target"]):
        raise Failure(
            "namespace only says where a Template is found by name. Set namespace_target to place the objects."
        )
    live = LiveValues(task.cluster, template, parameters, given["namespace_target"])
    if unfindable := live.recover():
        message = (
            f"Objects are named after the generated parameters {some(sorted(unfindable))}, so those of an earlier run "
            "cannot be found. Give them in parameters."
        )
        if given["state"] == "absent":
            raise Failure(message)
        task.warn(message)
    if given["state"] == "present":
        live.check()
    _learn_secrets(task, template, live.values)
    items = [Item(one) for one in manifests_of(template.render(live.values), given["namespace_target"])]
    for item in items:
        task.redactor.learn_object(item.manifest.body)
    intent = Intent(live if given["state"] == "present" else None, patience=options.patience(task))
    outcome = run_batch(task, items, intent)
    return openshift.discreet(task, replace(outcome, values={**outcome.values, **_rendered(template, live.values)}))


def _template(task: Task) -> Template:
    given = task.options
    if given["name"]:
        identity = {"apiVersion": openshift.api_version(task.cluster, "Template"), "kind": "templates"}
        manifest = Manifest({**identity, "metadata": {"name": given["name"], "namespace": given["namespace"]}}, "")
        return Template.of(Manifest(fetch(task.cluster, task.cluster.target(manifest, READ)), ""))
    found = manifests.manifests(inputs.read_documents(task), Defaults(kind="Template"))
    if len(found) != 1:
        raise Failure(f"Give one Template in name, definition or src; found {len(found)} objects. Loop over several.")
    return Template.of(found[0])


def _supplied_values(task: Task) -> dict[str, str]:
    source, from_file = task.options["parameter_file"], {}
    if isinstance(source, dict) and inputs.TEXT_OF_FILE in source:
        from_file = template_parameters.parse_file(source["text"], source[inputs.TEXT_OF_FILE])
    elif source and not isinstance(source, str):
        raise Failure("parameter_file must be a path. Give a mapping of values in parameters.")
    elif source:
        text = documents.decode(read_file(os.path.expanduser(source), "parameter_file"), source)
        from_file = template_parameters.parse_file(text, source)
    direct = {
        str(name): value if isinstance(value, str) else json.dumps(value)
        for name, value in (task.options["parameters"] or {}).items()
        if value is not None
    }
    return {**from_file, **direct}


def _rendered(template: Template, values: dict[str, str]) -> Json:
    resources = [_in_own_group(body) for body in template.render(values)]
    return {"resources": resources, "message": templates.as_text(template.message, values)}


def _in_own_group(body: Json) -> Json:
    group = legacy.GROUP_OF_KIND.get(str(body["kind"]).removesuffix("List"))
    return {**body, "apiVersion": f"{group}/v1"} if group and body.get("apiVersion") == "v1" else body


def _learn_secrets(task: Task, template: Template, values: dict[str, str]) -> None:
    """What a Template can generate is mostly a password, whoever gave the value; but not if it names an object."""
    names = json.dumps([[dig(body, "metadata", key) for key in ("name", "namespace")] for body in template.objects])
    for parameter in template.parameters:
        name = str(parameter.get("name") or "")
        if parameter.get("generate") and f"${{{name}}}" not in names:
            task.redactor.learn(values[name])


MODULE = Module("openshift_process", OPTIONS, run, {"mutually_exclusive": [("name", "resource_definition", "src")]})
