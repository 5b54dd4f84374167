"""A release's life with real containers: hooks, waits, failures and rollbacks."""

from __future__ import annotations

import pytest

from tests.support.harness import programs
from tests.support.judges.helm import write_files
from tests.support.node.fixtures import cluster, namespace, real_node
from tests.support.node.kubeadm import BUSYBOX

__all__ = ["cluster", "namespace", "real_node"]
pytestmark = pytest.mark.once

DEPLOYMENT = """\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  strategy: {type: Recreate}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      terminationGracePeriodSeconds: 0
      containers:
        - {name: web, image: "{{ .Values.image }}", imagePullPolicy: Never, command: [sleep, "3600"]}
"""
JOB = """\
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations: {helm.sh/hook: "pre-install,pre-upgrade"}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - {name: migrate, image: IMAGE, command: [sh, -c, "echo no such table; exit {{ .Values.exit }}"]}
"""


@pytest.fixture(autouse=True)
def workload(chart):
    values = f"greeting: hello\nimage: {BUSYBOX}\nexit: 0\n"
    files = {"templates/web.yaml": DEPLOYMENT, "templates/job.yaml": JOB.replace("IMAGE", BUSYBOX)}
    write_files(chart, {**files, "values.yaml": values})


def test_install_rest_upgrade_roll_back_and_remove(release, cluster, namespace, greeting):
    deployment = f"/apis/apps/v1/namespaces/{namespace}/deployments/web"
    assert release(atomic=True)["changed"]
    assert cluster.get(f"/apis/batch/v1/namespaces/{namespace}/jobs/migrate")["status"]["succeeded"] == 1
    assert cluster.get(deployment)["status"]["readyReplicas"] == 1
    assert not release(atomic=True)["changed"]
    good = {"values": {"greeting": "upgraded"}, "disable_hook": True}
    assert release(**good, wait=True)["status"]["revision"] == "2" and greeting() == "upgraded"

    failed = release(values={"image": "localhost/absent:1"}, disable_hook=True, atomic=True, timeout="20s", fails=True)
    assert "has been rolled back" in failed["msg"] and failed["changed"]
    assert f"Deployment {namespace}/web" in failed["msg"] and "ErrImageNeverPull" in failed["msg"]
    assert (failed["status"]["status"], greeting()) == ("deployed", "upgraded")
    assert not release(**good)["changed"]

    assert [release(state="absent", wait=True)["changed"] for _time in range(2)] == [True, False]
    assert cluster.get(deployment) is None


def test_a_failed_hook_is_named_and_the_release_is_tried_again(release, namespace):
    failed = release(values={"exit": 3}, wait_log_lines=5, fails=True)
    assert failed["msg"].startswith(f"Failed to install the release {namespace}/web: Hook Job {namespace}/migrate")
    assert "no such table" in failed["msg"] and "exited with 3" in failed["msg"]
    assert failed["changed"] and failed["status"]["status"] == "failed" and "values" not in failed["status"]
    again = release(values={"exit": 3}, disable_hook=True)
    assert again["changed"] and again["status"]["status"] == "deployed"


def test_a_stuck_release_gets_its_way_out(release, module, helm, chart, namespace, tmp_path):
    def pending():
        return module("helm_info", name="web", namespace=namespace, release_state=["pending"]).get("status")

    release(disable_hook=True)
    command = [helm.program, "upgrade", "web", chart, "-n", namespace, "--no-hooks", "--wait"]
    process = programs.start([*command, "--set=image=localhost/absent:1"], tmp_path / "helm.log")
    programs.eventually(pending, "the upgrade to start")
    programs.stop(process)
    stuck = release(fails=True)
    assert "is pending-upgrade at revision 2" in stuck["msg"] and not stuck["changed"]
    place = {"name": "web", "namespace": namespace}
    assert "helm_rollback and recover=true" in module("helm_rollback", **place, fails=True)["msg"]
    assert module("helm_rollback", **place, recover=True, wait=True)["status"]["status"] == "deployed"
    assert not release()["changed"]


def test_a_wait_ends_at_what_cannot_heal(release):
    release(disable_hook=True)
    failed = release(values={"image": "Not An Image"}, disable_hook=True, atomic=True, timeout="100s", fails=True)
    assert "will not be ready" in failed["msg"] and "InvalidImageName" in failed["msg"].splitlines()[0]
    assert "context canceled" in failed["msg"] and failed["status"]["status"] == "deployed"
