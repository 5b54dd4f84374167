"""Ask the server who a task is, and make the credentials to ask with."""

from __future__ import annotations

import base64
import sys

from tests.support.harness.playbook import task

REVIEW = {"definition": {"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}}


def who(name, environment=None, **options):
    return task(name, "k8s", {**REVIEW, **options}, environment=environment or {})


def user(result):
    return result["result"]["status"]["userInfo"]["username"]


def inline(path):
    return base64.b64encode(path.read_bytes()).decode()


def plugin(folder, name, source):
    """A kubeconfig user whose credential plugin is the Python `source`."""
    (folder / name).write_text(f"#!{sys.executable}\nimport json, os, sys\n{source}")
    (folder / name).chmod(0o755)
    return {
        "exec": {
            "apiVersion": "client.authentication.k8s.io/v1",
            "command": str(folder / name),
            "env": [{"name": "GIVEN", "value": "yes"}],
        }
    }
