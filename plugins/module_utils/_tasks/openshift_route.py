"""The openshift_route module."""

from __future__ import annotations

import os
import re
from typing import Any

from .._ansible import options
from .._ansible.module import Outcome
from .._ansible.results import run_batch
from .._ansible.task import Module, Task
from .._base import documents
from .._base.data import Json
from .._base.errors import Failure
from .._base.files import read_file
from .._client.errors import ApiError
from .._objects.manifests import Manifest
from .._operations import read, strategies
from .._operations.batch import Intent
from .._operations.turns import Item
from . import openshift

_PEM_FIELDS = {
    "ca_certificate": "caCertificate",
    "certificate": "certificate",
    "key": "key",
    "destination_ca_certificate": "destinationCACertificate",
}
_INSECURE_POLICIES = {"allow": "Allow", "redirect": "Redirect", "disallow": None}

OPTIONS = {
    **options.CLUSTER,
    **options.WAIT,
    "service": {"type": "str", "aliases": ["svc"]},
    "name": {"type": "str"},
    "namespace": {"type": "str"},
    "state": {"type": "str", "default": "present", "choices": ["absent", "present"]},
    "force": {"type": "bool", "default": False},
    "labels": {"type": "dict"},
    "annotations": {"type": "dict"},
    "hostname": {"type": "str"},
    "path": {"type": "str"},
    "port": {"type": "str"},
    "wildcard_policy": {"type": "str", "choices": ["Subdomain"]},
    "termination": {"type": "str", "default": "insecure", "choices": ["edge", "passthrough", "reencrypt", "insecure"]},
    "tls": {
        "type": "dict",
        "options": {
            **{name: {"type": "str"} for name in _PEM_FIELDS},
            "key": {"type": "str", "no_log": True},
            "insecure_policy": {"type": "str", "default": "disallow", "choices": list(_INSECURE_POLICIES)},
        },
    },
}


class _PatchAway(strategies.Patch):
    """A null takes a field from a Route that exists, and is left out of a new one."""

    def creation(self, body: Json) -> strategies.Request:
        return super().creation(options.given(body))


def run(task: Task) -> Outcome:
    given, is_present = task.options, task.options["state"] == "present"
    name = given["name"] or given["service"]
    if not name or (is_present and not given["service"]):
        raise Failure("service is required, or with state: absent at least name.")
    metadata = options.given({"name": name, **{key: given[key] for key in ("namespace", "labels", "annotations")}})
    spec = _spec(task) if is_present else {}
    body = {
        "apiVersion": openshift.api_version(task.cluster, "Route"),
        "kind": "Route",
        "metadata": metadata,
        "spec": spec,
    }
    strategy = None if not is_present else strategies.Replace() if given["force"] else _PatchAway(["merge"])
    item = Item(Manifest(options.given(body) if given["force"] else body, ""))
    outcome = run_batch(task, [item], Intent(strategy, patience=options.patience(task)))
    return openshift.discreet(task, outcome)


def _spec(task: Task) -> Json:
    given, tls = task.options, _tls(task)
    port = _port(task)
    optional = {
        "host": given["hostname"],
        "path": given["path"],
        "wildcardPolicy": given["wildcard_policy"],
        "port": port and {"targetPort": port},
    }
    spec = {key: value for key, value in optional.items() if value}
    return {"to": {"kind": "Service", "name": given["service"]}, "tls": tls, **spec}


def _port(task: Task) -> Any:
    given, cluster = task.options, task.cluster
    if given["port"]:  # As text, a number would be taken for a port's name.
        return int(given["port"]) if re.fullmatch(r"[0-9]{1,9}", given["port"]) else given["port"]
    services = cluster.resolve("Service", "v1")
    namespace = cluster.namespace_for(services, given["namespace"])
    try:
        service = read.get(cluster, services, namespace, given["service"])
    except ApiError as error:
        raise error.within(f"Failed to read the port of Service {namespace}/{given['service']}; set port") from None
    if service is None and task.check_mode:
        task.warn(f"There is no Service {given['service']}. Check mode assumes that an earlier task creates it.")
        return None
    if service is None:
        raise Failure(
            f"There is no Service {namespace}/{given['service']}. "
            "You need to provide the 'port' argument when exposing a non-existent service."
        )
    ports = [one for one in service["spec"].get("ports") or [] if one.get("protocol", "TCP") == "TCP"]
    return (ports[0].get("name") or ports[0].get("targetPort")) if ports else None


def _tls(task: Task) -> Json | None:
    termination, given = task.options["termination"], options.given(task.options["tls"])
    if termination == "insecure":
        if any(map(given.get, _PEM_FIELDS)) or given.get("insecure_policy") == "redirect":
            raise Failure("tls is given, but the Route would serve plain HTTP. Set termination to edge or reencrypt.")
        return None
    policy = given.get("insecure_policy", "disallow")
    if termination == "passthrough" and policy == "allow":
        raise Failure("A passthrough Route cannot allow plain HTTP. Set tls.insecure_policy to redirect or disallow.")
    tls = {"termination": termination, "insecureEdgeTerminationPolicy": _INSECURE_POLICIES[policy]}
    for option, field in _PEM_FIELDS.items():
        if not given.get(option):
            continue
        if termination == "passthrough":
            raise Failure(f"A passthrough Route does not end TLS, so it takes no tls.{option}. Use edge or reencrypt.")
        if termination == "edge" and option == "destination_ca_certificate":
            raise Failure(
                f"An edge Route reaches its Pods without TLS. Set termination to reencrypt, or leave tls.{option} out."
            )
        tls[field] = _pem(task, option, given[option])
    return tls


def _pem(task: Task, option: str, value: str) -> str:
    path = os.path.expanduser(value)
    if "-----BEGIN" not in value and os.path.isfile(path):
        value = documents.decode(read_file(path, f"tls.{option} file"), path)
    if "-----BEGIN" not in value:
        raise Failure(f"tls.{option} is neither PEM text nor the path of a PEM file on the host that the task runs on.")
    if "PRIVATE KEY" in value:
        task.redactor.learn(value)
    return value


MODULE = Module("openshift_route", OPTIONS, run)
