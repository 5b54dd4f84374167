"""What the tests of locks, claims, drains and taints share."""

from __future__ import annotations

import importlib
import json

import yaml

from ansible_collections.kindred.cluster.plugins.module_utils._ansible import k8s_lock
from tests.support import direct

ANNOTATION = "kindred.cluster/lock"
FAR, PAST = "2999-01-02T03:04:05Z", "2001-01-02T03:04:05Z"


def leases(namespace):
    return f"/apis/coordination.k8s.io/v1/namespaces/{namespace}/leases"


def admin(plane):
    return {"host": plane.url, "api_key": plane.tokens["admin"], "ca_cert": str(plane.authority.path)}


def stored(plane, namespace, name, part="holders"):
    """The names in a lock's record, expired ones too."""
    lease = plane.get(f"{leases(namespace)}/{name}")
    return [one["holder"] for one in json.loads(lease["metadata"]["annotations"][ANNOTATION])[part]] if lease else []


def entry(holder, expires=FAR, mode="exclusive"):
    return {"holder": holder, "mode": mode, "expires": expires}


def plant(plane, namespace, name, holders=(), waiting=()):
    record = json.dumps({"version": 1, "holders": holders, "waiting": waiting})
    plane.request("POST", leases(namespace), {"metadata": {"name": name, "annotations": {ANNOTATION: record}}})


def locker(connection, namespace):
    def lock(holder, check_mode=False, **options):
        arguments = {"name": "lock", "namespace": namespace, "holder": holder, "wait_timeout": 0, **options}
        return direct.call(k8s_lock.MODULE, {**connection, **arguments}, check_mode)

    return lock


def examples(module):
    return yaml.safe_load(
        importlib.import_module(f"ansible_collections.kindred.cluster.plugins.modules.{module}").EXAMPLES
    )
