"""The modules' options. The controller's side and the host's side both check them."""

from __future__ import annotations

from .findings import Config
from .lint import RULES

CONFIG_OPTIONS: Config = {
    "dest": {"type": "path"},
    "src": {"type": "path"},
    "content": {"type": "str"},
    "config": {"type": "dict"},
    "profiles": {
        "type": "list",
        "elements": "dict",
        "options": {
            "name": {"type": "str", "required": True},
            "preset": {"type": "str", "choices": ["spread", "binpack"]},
            "resources": {
                "type": "list",
                "elements": "dict",
                "options": {"name": {"type": "str", "required": True}, "weight": {"type": "int", "default": 1}},
            },
            "overrides": {"type": "dict"},
        },
    },
    "defaults": {"type": "dict"},
    "kubernetes_version": {"type": "str"},
    "feature_gates": {"type": "dict"},
    "extra_plugins": {"type": "list", "elements": "str"},
    "scheduler": {"type": "str", "choices": ["main", "second"]},
    "binary": {"type": "path"},
    "strict": {"type": "bool", "default": False},
    "ignore": {"type": "list", "elements": "str", "choices": list(RULES)},
    "mode": {"type": "raw"},
    "owner": {"type": "str"},
    "group": {"type": "str"},
}
CONFIG_RULES: Config = {
    "mutually_exclusive": [("src", "content", "config"), ("src", "content", "profiles")],
}

INFO_OPTIONS: Config = {
    "url": {"type": "str", "default": "https://127.0.0.1:10259"},
    "kubeconfig": {"type": "path"},
    "token": {"type": "str", "no_log": True},
    "client_cert": {"type": "path"},
    "client_key": {"type": "path", "no_log": False},
    "ca_cert": {"type": "path"},
    "validate_certs": {"type": "bool"},
    "timeout": {"type": "float", "default": 10},
    "config": {"type": "raw"},
    "previous": {"type": "dict"},
}
INFO_RULES: Config = {
    "mutually_exclusive": [("kubeconfig", "token"), ("kubeconfig", "client_cert")],
    "required_together": [("client_cert", "client_key")],
}
