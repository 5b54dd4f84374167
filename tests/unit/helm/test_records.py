"""Helm's records, and our label on them."""

from __future__ import annotations

import base64
import gzip
import json

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._helm import charts, records, stamps
from ansible_collections.kindred.cluster.plugins.module_utils._helm.deploying import Wanted
from ansible_collections.kindred.cluster.plugins.module_utils._helm.values import File, Values
from tests.support.judges.helm import write_files

pytestmark = pytest.mark.once


def test_a_stored_label_of_format_1_still_matches_its_chart_and_values(tmp_path):
    """If this fails, every release that users have installed would be upgraded once for nothing."""
    files = {
        "Chart.yaml": "name: shop\nversion: 1.0.0\n",
        "templates/a.yaml": "a: 1\n",
        "charts/b/Chart.yaml": "name: b",
    }
    values = Values([File("any", "a: 1\n")], {"b": 2}, [("raw", "c=3")])
    label = "v1.4.479f9820a7997d6c3383d5b2.233f62f4a36a123164d5c260"
    release = records.Release({"version": 4}, {"kindred.cluster/digest": label})
    assert stamps.of(release) == Wanted(charts.read(write_files(tmp_path, files)), values).stamp(1)


@pytest.mark.parametrize(
    ("label", "description", "counts"),
    [
        ("v1.4.aa.bb", "Upgrade complete", True),
        ("v1.3.aa.bb", "Upgrade complete", False),
        ("v1.2.aa.bb", "Rollback to 2", True),
        ("v1.1.aa.bb", "Rollback to 2", False),
        ("v3.4.aa.bb", "Upgrade complete", False),
    ],
)
def test_a_label_counts_only_for_the_revision_that_it_was_made_for(label, description, counts):
    release = records.Release({"version": 4, "info": {"description": description}}, {stamps.LABEL: label})
    assert stamps.of(release) == (stamps.Stamp("aa", "bb", 1) if counts else None)


@pytest.mark.parametrize("content", [b"", b"[]", b"{}", gzip.compress(json.dumps({"info": {}}).encode(), mtime=0)[:14]])
def test_what_is_no_release_is_named(content):
    stored = {"metadata": {"name": "odd", "namespace": "shop"}, "data": {"release": base64.b64encode(content).decode()}}
    with pytest.raises(records.Unreadable, match="ConfigMap shop/odd"):
        records.Record(records.CONFIG_MAPS, stored).decode()
