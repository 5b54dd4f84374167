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
    "feature_gates": {"type": "dict", "default": {}},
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

# The config's options in the modules of a rollout.
SOURCE_OPTIONS: Config = {
    **{name: CONFIG_OPTIONS[name] for name in ("config", "kubernetes_version", "extra_plugins", "strict", "ignore")},
    "profiles": CONFIG_OPTIONS["profiles"],
    "src": {"type": "str"},
    "binary": {"type": "str"},
    "feature_gates": {"type": "dict", "default": {}},
}
CANARY_OPTIONS: Config = {
    "namespace": {"type": "str", "default": "default"},
    "image": {"type": "str", "default": "registry.k8s.io/pause:3.10"},
    "pod_spec": {"type": "dict", "default": {}},
    "timeout": {"type": "int", "default": 180},
}
HOST_OPTIONS: Config = {
    **SOURCE_OPTIONS,
    "step": {
        "type": "str",
        "default": "check",
        "choices": ["check", "write", "verify", "restore", "verify_restored", "finish"],
    },
    "setup": {"type": "str", "required": True, "choices": ["kubeadm", "service"]},
    "plan": {"type": "dict"},
    "previous": {"type": "dict"},
    "unproven": {"type": "list", "elements": "str"},
    "endpoint": {
        "type": "dict",
        "apply_defaults": True,
        "options": {name: spec for name, spec in INFO_OPTIONS.items() if name not in ("config", "previous")},
        **INFO_RULES,
    },
    "timeout": {"type": "int", "default": 180},
    "config_path": {"type": "str", "default": "/etc/kubernetes/kube-scheduler-config.yaml"},
    "state_dir": {"type": "str", "default": "/var/lib/kindred-cluster/kube-scheduler"},
    "manifest_path": {"type": "str", "default": "/etc/kubernetes/manifests/kube-scheduler.yaml"},
    "service": {"type": "str", "default": "kube-scheduler"},
    "log_command": {"type": "list", "elements": "str"},
    "request": {"type": "dict"},
}
