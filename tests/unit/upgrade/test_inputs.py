"""A check sees all of its input, or says what it did not see."""

from __future__ import annotations

import json

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._tasks import k8s_kind_info, k8s_upgrade_info
from tests.support.cluster.manifests import config_map, manifest
from tests.support.harness.direct import call

pytestmark = pytest.mark.once

OLD = json.dumps(manifest("batch/v1beta1", "CronJob", "report"))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "good.json").write_text(json.dumps(config_map("good")))
    return tmp_path


def upgrade(release="1.29", **arguments):
    return call(k8s_upgrade_info.MODULE, {"kubernetes_version": release, "sources": ["manifest"], **arguments})


def kinds(**arguments):
    return call(k8s_kind_info.MODULE, {"kubernetes_version": "1.29", **arguments})


def test_subfolders_are_read_once_each_and_hidden_ones_are_not(folder):
    for name in ("jobs/nightly", ".github"):
        (folder / name).mkdir(parents=True)
        (folder / name / "old.yaml").write_text(OLD)
    (folder / "jobs/loop").symlink_to(folder)
    (folder / "jobs/kustomization.yaml").write_text("resources: [nightly/old.yaml]")
    result = upgrade(src=str(folder))
    assert [one["origin"] for one in result["findings"]] == [f"{folder}/jobs/nightly/old.yaml, line 1"]
    assert not result["all_clear"] and result["unchecked"] == []
    assert [one["status"] for one in kinds(src=str(folder))["documents"]] == ["served", "removed"]


def test_a_blank_file_among_others_is_not_all_clear(folder):
    (folder / "download.yaml").write_text("\n")
    assert [one["what"] for one in upgrade(src=str(folder))["unchecked"]] == [str(folder / "download.yaml")]
    assert "download.yaml" in kinds(src=str(folder))["msg"]


def test_no_documents_are_not_all_resolved():
    assert "holds no" in kinds(definition="# nothing")["msg"]


def test_past_the_catalogs_a_kind_that_they_lack_is_not_all_clear():
    result = upgrade("1.99", definition=manifest("apps/v1", "Deploymnt", "web"))
    assert [one["what"] for one in result["unchecked"]] == ["apps/v1 Deploymnt"]
