"""OpenShift 3 cannot run here, so its discovery is replayed."""

from __future__ import annotations

import pytest

from tests.support.cluster.manifests import manifest
from tests.support.harness.playbook import run_tasks, task
from tests.support.stand_ins.replay_server import ReplayServer, openshift_3_6


def create(server, kind, **options):
    definition = manifest("v1", kind, "web", {"namespace": "shop"})
    return {"host": server.url, "api_key": "some-token", "definition": definition, **options}


@pytest.mark.parametrize(
    ("release", "configs", "templates"),
    [
        ("written", "/apis/apps.openshift.io/v1", "/apis/template.openshift.io/v1"),
        ("3.3", "/oapi/v1", "/oapi/v1"),
        ("3.6", "/apis/apps.openshift.io/v1", "/apis/template.openshift.io/v1"),
        ("3.11", "/apis/apps.openshift.io/v1", "/apis/template.openshift.io/v1"),
    ],
)
def test_legacy_kinds_reach_the_right_url(shared, tmp_path, release, configs, templates):
    with ReplayServer(
        openshift_3_6() if release == "written" else shared(f"discovery/openshift-{release}.json")
    ) as server:
        done = run_tasks(
            tmp_path,
            [
                task("strict", "k8s", create(server, "DeploymentConfig", on_ambiguity="fail")),
                task(
                    "checked",
                    "k8s",
                    create(server, "BuildConfig" if release != "written" else "ConfigMap"),
                    check_mode=True,
                ),
                task("config", "k8s", create(server, "DeploymentConfig")),
                task("template", "k8s", create(server, "Template")),
                task("checked_delete", "k8s", create(server, "Template", state="absent"), check_mode=True),
            ],
        )
    # These servers would carry a dry run out, so check mode must send none.
    assert done.changed == ["checked", "config", "template", "checked_delete"]
    assert {path: body["apiVersion"] for path, body in server.objects.items()} == {
        f"{root}/namespaces/shop/{plural}/web": root.removeprefix("/apis/").removeprefix("/oapi/")
        for root, plural in ((configs, "deploymentconfigs"), (templates, "templates"))
    }
    assert "is ambiguous" in done.error("strict")
    if release in ("written", "3.6"):
        assert [one["path"] for one in done["strict"]["candidates"]] == [
            "/apis/apps.openshift.io/v1/deploymentconfigs",
            "/oapi/v1/deploymentconfigs",
            "/oapi/v1/generatedeploymentconfigs",
        ]
        assert "matches 3 resources; using apps.openshift.io/v1" in done["config"]["warnings"][0]
