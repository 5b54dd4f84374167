"""The k8s_service module."""

from __future__ import annotations

from .._ansible import inputs, options
from .._ansible.module import Outcome
from .._ansible.results import run_batch
from .._ansible.task import Module, Task
from .._base.data import Json, dig, group_of, with_metadata
from .._base.documents import Document
from .._base.errors import Failure
from .._objects import manifests
from .._objects.manifests import Defaults, Manifest
from .._operations import strategies
from .._operations.batch import Intent
from .._operations.turns import Item

OPTIONS = {
    **options.CLUSTER,
    **options.DEFINITION,
    **options.WAIT,
    "name": {"type": "str", "required": True},
    "namespace": {"type": "str"},
    "state": {"type": "str", "default": "present", "choices": ["absent", "present"]},
    "type": {"type": "str", "choices": ["NodePort", "ClusterIP", "LoadBalancer", "ExternalName"]},
    "ports": {"type": "list", "elements": "dict"},
    "selector": {"type": "dict"},
    "force": {"type": "bool", "default": False},
    "apply": {"type": "bool", "default": False},
    "merge_type": options.text_list(choices=["json", "merge", "strategic-merge"]),
}


def run(task: Task) -> Outcome:
    if not task.options["name"]:
        raise Failure("name is empty. Give the name of the Service.")
    return run_batch(task, [Item(_service(task))], Intent(_strategy(task.options), patience=options.patience(task)))


def _service(task: Task) -> Manifest:
    given = task.options
    documents = inputs.read_documents(task) or [Document({}, "")]
    found = manifests.manifests(documents, Defaults("v1", "Service"))
    if len(found) != 1 or found[0].kind != "Service" or group_of(found[0].body):
        raise Failure("The definition must be one Service of apiVersion v1. Use k8s for anything else.")
    body = found[0].body
    if not isinstance(body.get("spec") or {}, dict) or not isinstance(dig(body, "spec", "selector") or {}, dict):
        raise Failure("The definition's spec and spec.selector must be mappings.")
    spec = {**(body.get("spec") or {}), **{key: given[key] for key in ("type", "ports") if given[key] is not None}}
    if given["selector"]:
        spec["selector"] = {**(spec.get("selector") or {}), **given["selector"]}
    names = {key: given[key] for key in ("name", "namespace") if given[key]}
    return Manifest(with_metadata({**body, "spec": spec}, **names), found[0].origin)


def _strategy(given: Json) -> strategies.Strategy | None:
    if given["state"] == "absent":
        return None
    if given["apply"]:
        return strategies.ClientSideApply()
    merge_types = [one for one in given["merge_type"] or [] if one != "json"]
    if given["merge_type"] and not merge_types:
        raise Failure("A Service's definition is not a JSON patch. Use merge_type: merge, or k8s_json_patch.")
    return strategies.Replace() if given["force"] else strategies.Patch(merge_types)


MODULE = Module("k8s_service", OPTIONS, run, {"mutually_exclusive": [("merge_type", "apply")]})
