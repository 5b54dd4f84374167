"""The types of a kubeconfig's fields. Unchecked, the text "false" would turn certificate checks off."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .._base.data import Json

# A shape is str, bool, a list of one shape, or a mapping of keys to shapes. This key stands for all others.
_ANY_KEY = "*"
_USER_TEXTS = ("token", "tokenFile", "username", "password", "as", "as-uid")
_PEM_TEXTS = ("client-certificate", "client-certificate-data", "client-key", "client-key-data")
_CLUSTER_TEXTS = ("server", "tls-server-name", "proxy-url", "certificate-authority", "certificate-authority-data")
_SHAPES: dict[str, Json] = {
    "context": {"cluster": str, "user": str, "namespace": str},
    "cluster": {**dict.fromkeys(_CLUSTER_TEXTS, str), "insecure-skip-tls-verify": bool, "extensions": [{}]},
    "user": {
        **dict.fromkeys(_USER_TEXTS + _PEM_TEXTS, str),
        "as-groups": [str],
        "as-user-extra": {_ANY_KEY: [str]},
        "exec": {"command": str, "args": [str], "env": [{"name": str, "value": str}], "provideClusterInfo": bool},
        "auth-provider": {"name": str, "config": {_ANY_KEY: str}},
    },
}


def misfits(section: str, fields: Json) -> list[str]:
    """What is of the wrong type in a cluster, user or context. No value is quoted: it may be a credential."""
    return list(_misfits(fields, _SHAPES[section], ""))


def _misfits(value: Any, shape: Any, path: str) -> Iterator[str]:
    if value is None:
        return
    if shape is bool and not isinstance(value, bool):
        yield f"{path} must be true or false, without quotes"
    elif shape is str and isinstance(value, (dict, list)):
        yield f"{path} must be text"
    elif isinstance(shape, (dict, list)) and not isinstance(value, type(shape)):
        yield f"{path} must be a {'list' if isinstance(shape, list) else 'mapping'}"
    elif isinstance(shape, list):
        for number, item in enumerate(value):
            yield from _misfits(item, shape[0], f"{path}[{number}]")
    elif isinstance(shape, dict):
        for key, item in value.items():
            yield from _misfits(item, shape.get(key, shape.get(_ANY_KEY)), f"{path}.{key}" if path else key)
