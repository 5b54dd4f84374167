"""What a wait and k8s_log say of a rollout that goes wrong, against a real kubelet."""

from __future__ import annotations

import pytest

from tests.support.cluster.manifests import workload
from tests.support.node.workloads import IDLE, container

pytestmark = pytest.mark.once


def web(script=IDLE, **fields):
    body = workload("Deployment", "web")
    body["spec"]["template"]["spec"] = {
        "terminationGracePeriodSeconds": 0,
        "containers": [container("main", script) | fields],
    }
    return body


def test_a_crash_loop_leads_and_its_log_is_the_one_that_is_read(ok, run):
    ok("k8s", definition=web(f"echo old; {IDLE}"), wait=True)
    broken = web("echo one; echo two; exit 7", readinessProbe={"exec": {"command": ["false"]}})
    quiet = run("k8s", definition=broken, wait=True, wait_timeout=6)["msg"]
    first = quiet.splitlines()[0]
    assert "Timed out" in first and "exited with 7" in first and "old Pods" not in first
    assert "old Pods" in quiet and "two" not in quiet
    for module, options in {
        "k8s_info": {"kind": "deploy", "name": "web", "wait": True},
        "k8s_bundle": {"name": "web", "definition": broken},
    }.items():
        told = run(module, **options, wait_timeout=1, wait_log_lines=1)["msg"]
        assert "Log of container main" in told and "\n    two" in told and "\n    one" not in told
    assert ok("k8s_log", kind="deploy", name="web")["log"] == "one\ntwo\n"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [({"image": "No-Such-Image"}, "InvalidImageName"), ({"securityContext": {"runAsNonRoot": True}}, "runAsNonRoot")],
)
def test_what_cannot_heal_ends_the_wait_and_does_not_end_the_next(ok, run, fields, cause):
    ok("k8s", definition=web(f"echo old; {IDLE}"), wait=True)
    first = run("k8s", definition=web(**fields), wait=True)["msg"].splitlines()[0]
    assert "will not be ready: Pod web-" in first and cause in first
    log = ok("k8s_log", kind="deploy", name="web")
    assert log["log"] == "old\n" and cause in log["warnings"][0]
    slow = {"readinessProbe": {"exec": {"command": ["true"]}, "initialDelaySeconds": 3, "periodSeconds": 1}}
    ok("k8s", definition=web(**slow, securityContext={"runAsNonRoot": False}), wait=True)
