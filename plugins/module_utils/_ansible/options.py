"""Sets of options that modules share, and the values that the layers below make of them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ansible.module_utils.errors import AnsibleFallbackNotFound

from .._base.data import Json
from .._base.errors import Failure
from .._client.settings import Connection
from .._objects import hidden_fields, paths
from .task import Task

if TYPE_CHECKING:
    from .._objects.readiness import Wanted
    from .._operations.wait import Patience


def _first_set(*variables: str) -> str:
    for variable in variables:
        if os.environ.get(variable):
            return os.environ[variable]
    raise AnsibleFallbackNotFound


def _from_environment(options: Json, prefix: str = "K8S_AUTH_") -> Json:
    """Let each option fall back on the variable named after it or after an alias. An empty variable is unset."""
    return {
        name: {**spec, "fallback": (_first_set, [prefix + one.upper() for one in [*spec.get("aliases", []), name]])}
        for name, spec in options.items()
    }


def text_list(**more: Any) -> Json:
    return {"type": "list", "elements": "str", **more}


_PROXY_HEADERS = {
    "proxy_basic_auth": {"type": "str", "no_log": True},
    "basic_auth": {"type": "str", "no_log": True},
    "user_agent": {"type": "str"},
}

# Every module of the action group takes these; the doc fragment `cluster` documents them.
CLUSTER: Json = {
    **_from_environment(
        {
            "kubeconfig": {"type": "raw"},
            "context": {"type": "str"},
            "host": {"type": "str"},
            "api_key": {"type": "str", "no_log": True},
            "username": {"type": "str"},
            "password": {"type": "str", "no_log": True},
            "validate_certs": {"type": "bool", "aliases": ["verify_ssl"]},
            "ca_cert": {"type": "path", "aliases": ["ssl_ca_cert"]},
            "client_cert": {"type": "path", "aliases": ["cert_file"]},
            "client_key": {"type": "path", "aliases": ["key_file"], "no_log": False},
            "proxy": {"type": "str"},
            "no_proxy": {"type": "str"},
            "persist_config": {"type": "bool"},
            "impersonate_user": {"type": "str"},
            "impersonate_groups": text_list(),
            "request_timeout": {"type": "float", "default": Connection.request_timeout},
        }
    ),
    "proxy_headers": {
        "type": "dict",
        "apply_defaults": True,
        "options": _from_environment(_PROXY_HEADERS, "K8S_AUTH_PROXY_HEADERS_"),
    },
    "concurrency": {"type": "int", "default": Connection.concurrency},
    "on_ambiguity": {"type": "str", "choices": ["resolve", "fail"], "default": "resolve"},
    "prefer_groups": text_list(),
}

KIND: Json = {"api_version": {"type": "str", "aliases": ["api", "version"]}, "kind": {"type": "str"}}
NAME: Json = {**KIND, "name": {"type": "str"}, "namespace": {"type": "str"}}
DEFINITION: Json = {
    "resource_definition": {"type": "raw", "aliases": ["definition", "inline"]},
    "src": {"type": "path", "excludes": ["resource_definition"]},
}
TEMPLATE: Json = {"template": {"type": "raw"}}
# What a bundle and the checks read, with inputs.read_input. `src` goes with any one of the others.
MANIFESTS: Json = {
    "resource_definition": DEFINITION["resource_definition"],
    "src": {"type": "raw"},
    "template": {"type": "raw", "excludes": ["resource_definition"]},
    "kustomize": {"type": "str", "excludes": ["resource_definition", "template"]},
}
HIDDEN_FIELDS: Json = {"hidden_fields": text_list()}
WAIT_LOGS: Json = {"wait_log_lines": {"type": "int", "default": 0}}
WAIT: Json = {
    **WAIT_LOGS,
    "wait": {"type": "bool"},
    "wait_sleep": {"type": "int", "default": 5},
    "wait_timeout": {"type": "int", "default": 120},
    "wait_condition": {
        "type": "dict",
        "options": {
            "type": {"type": "str"},
            "status": {"type": "str", "default": "True", "choices": ["True", "False", "Unknown"]},
            "reason": {"type": "str"},
        },
    },
}
WAIT_FIELDS: Json = {
    "wait_fields": {
        "type": "list",
        "elements": "dict",
        "options": {"path": {"type": "str", "required": True}, "value": {"type": "raw"}},
    }
}
DELETE_OPTIONS: Json = {
    "delete_options": {
        "type": "dict",
        "options": {
            "propagationPolicy": {"type": "str", "choices": ["Foreground", "Background", "Orphan"]},
            "gracePeriodSeconds": {"type": "int"},
            "preconditions": {"type": "dict", "options": {"resourceVersion": {"type": "str"}, "uid": {"type": "str"}}},
        },
    }
}


def given(values: Json | None) -> Json:
    """Suboptions without those that the task left out."""
    present = {key: given(value) if isinstance(value, dict) else value for key, value in (values or {}).items()}
    return {key: value for key, value in present.items() if value is not None}


def patience(task: Task) -> Patience | None:
    """The options of WAIT; None if the task does not wait."""
    options = task.options
    wanted = options["wait_condition"] or {}
    has_goal = wanted.get("type") or options.get("wait_fields")
    if not (has_goal if options["wait"] is None else options["wait"]):
        return None
    if wanted and not wanted["type"] and (wanted["reason"] or wanted["status"] != "True"):
        raise Failure("wait_condition needs type, such as Available, to go with its status or reason.")

    from .._operations.wait import Patience

    goal = wanted_state(wanted, options.get("wait_fields"), hidden_fields.parse(options.get("hidden_fields")))
    return Patience(options["wait_timeout"], options["wait_sleep"], goal, options["wait_log_lines"])


def wanted_state(condition: Json | None, fields: list[Json] | None, hidden: Sequence[paths.Path] = ()) -> Wanted | None:
    """What a wait_condition and wait_fields ask for."""
    from .._objects.readiness.wanted import WantedCondition, WantedField, WantedFields

    def wanted_field(entry: Json) -> WantedField:
        path = paths.parse(entry["path"], "wait_fields")
        return WantedField(entry["path"], path, entry["value"], any(paths.may_overlap(path, one) for one in hidden))

    named = (
        condition
        and condition["type"]
        and WantedCondition(condition["type"], condition["status"], condition["reason"] or None)
    )
    return WantedFields(tuple(map(wanted_field, fields)), named or None) if fields else named or None
