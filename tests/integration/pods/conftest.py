from __future__ import annotations

import secrets
import shutil

import pytest

from tests.support.node import workloads
from tests.support.node.fixtures import cluster, namespace, real_node
from tests.support.node.python_image import add_python_image
from tests.support.node.stream_proxy import StreamProxy
from tests.support.node.workloads import container

__all__ = ["cluster", "namespace", "real_node"]

GNU_PROGRAMS = "sh cat chmod chown head id mkdir mv readlink rm sha256sum sleep stat tar"


@pytest.fixture
def proxy(real_node):
    with StreamProxy(real_node) as running:
        yield running


class Toolbox:
    """One Pod for all tests that need nothing special. `run` goes through kubectl, which is the judge."""

    def __init__(self, node):
        self._node = node
        self.namespace = node.new_namespace()
        self.options = {"namespace": self.namespace, "pod": "toolbox"}

    def run(self, script, name="main"):
        return self._node.kubectl("exec", "-n", self.namespace, "toolbox", "-c", name, "--", "sh", "-ec", script).stdout


@pytest.fixture(scope="session")
def toolbox(real_node):
    """Its containers share /data. `main` has no find, `gnu` has no md5sum, and `limited` has no capabilities."""
    # Debian's busybox shell finds its applets even where the image has no such file, so these two have another shell.
    real_node.add_image("localhost/no-find:1", programs=["/bin/sh"], without=["find", "xargs"])
    real_node.add_image("localhost/no-tar:1", programs=["/bin/sh"], without=["tar"])
    real_node.add_image("localhost/no-head:1", programs=["/bin/sh"], without=["head"])
    real_node.add_image("localhost/no-sh:1", without=["sh"])
    real_node.add_image(
        "localhost/gnu:1", programs=[shutil.which(name) for name in GNU_PROGRAMS.split()], busybox=False
    )
    add_python_image(real_node)
    data = {"name": "data", "mountPath": "/data"}
    containers = [
        container(image="localhost/no-find:1", volumeMounts=[data]),
        container("gnu", image="localhost/gnu:1", volumeMounts=[data]),
        container("no-tar", image="localhost/no-tar:1", volumeMounts=[data]),
        container("no-head", image="localhost/no-head:1"),
        container("no-sh", image="localhost/no-sh:1", command=["sleep", "86400"]),
        container("python", image="localhost/python:1", volumeMounts=[data]),
        container("limited", volumeMounts=[data], securityContext={"capabilities": {"drop": ["ALL"]}}),
    ]
    volumes = [{"name": "data", "emptyDir": {}}]
    box = Toolbox(real_node)
    real_node.request(
        "POST", f"/api/v1/namespaces/{box.namespace}/pods", workloads.pod("toolbox", *containers, volumes=volumes)
    )
    for one in containers:
        workloads.wait_for_state(real_node, box.namespace, "toolbox", one["name"])
    yield box
    real_node.request("DELETE", f"/api/v1/namespaces/{box.namespace}")


@pytest.fixture
def remote():
    """A path in the toolbox that does not exist yet."""
    return f"/data/{secrets.token_hex(4)}"


@pytest.fixture
def grant(real_node):
    """Give the user `limited` the verbs on the resources, in a namespace."""

    def give(place, verbs, resources):
        name = secrets.token_hex(4)
        real_node.kubectl("create", "role", name, "-n", place, f"--verb={verbs}", f"--resource={resources}")
        real_node.kubectl("create", "rolebinding", name, "-n", place, f"--role={name}", "--user=limited")

    return give
