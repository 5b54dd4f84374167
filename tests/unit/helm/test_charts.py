"""A chart's digest covers what helm loads, and nothing else."""

from __future__ import annotations

import io
import tarfile
from pathlib import Path

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._base.errors import Failure
from ansible_collections.kindred.cluster.plugins.module_utils._helm import charts, pulling
from tests.support.judges.helm import VERSIONS, Helm, write_chart, write_files

pytestmark = pytest.mark.once

NAMES = ["a.txt", "a1.md", "b.md", "docs/a.txt", "docs/deep/c.md", "sub/docs", "sub/top", "top", "x*", "templates/.hid"]


@pytest.mark.parametrize(
    "rules",
    ["", "*.txt\r\n# top\r\n", "docs/", "/top", "docs/*.txt", "[a-b]?.md\n[^a].md", "x\\*", "\ufefftop", "![^d]*"],
)
@pytest.mark.programs
def test_a_folder_and_the_archive_that_helm_makes_of_it_agree(rules, tmp_path):
    chart = write_chart(tmp_path / "shop", {**{name: name for name in NAMES}, ".helmignore": rules})
    archive = Helm("helm-4", tmp_path / "helm").package(chart, tmp_path)
    assert charts.read(chart).digest == charts.read(archive).digest


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.programs
def test_packing_rewrites_the_metadata_and_the_subcharts_to_no_effect(version, tmp_path):
    helm = Helm(version, tmp_path / "helm")
    metadata = (
        "# Ours\nname: shop\napiVersion: v2\nversion: 1.0.0\nappVersion: 7\ndescription: |\n  Two\n  lines\nowner: us\n"
    )
    chart = write_chart(tmp_path / "shop", {"Chart.yaml": metadata, "values.yaml": "\ufeffa: 1\n", "charts/_off/x": ""})
    helm.package(write_chart(tmp_path / "cache"), f"{chart}/charts")
    assert charts.read(chart).digest == charts.read(helm.package(chart, tmp_path)).digest


def test_every_part_counts(tmp_path):
    chart = write_chart(tmp_path / "shop")
    write_chart(f"{chart}/charts/cache")
    digests = [charts.read(chart).digest]
    for name in ["values.yaml", "templates/new.yaml", "crds/one.yaml", "files/motd", "charts/cache/values.yaml"]:
        digests.append(charts.read(write_files(chart, {name: "other: text\n"})).digest)
    text = Path(chart, "Chart.yaml").read_text()
    digests.append(charts.read(write_files(chart, {"Chart.yaml": text.replace("7.1", "7.2")})).digest)
    assert len(set(digests)) == len(digests)


def test_a_huge_file_and_a_loop_of_links_are_refused(tmp_path):
    chart = Path(write_chart(tmp_path / "shop"))
    (chart / "loop").symlink_to(chart)
    with pytest.raises(Failure, match="Cannot read the chart"):
        charts.read(str(chart))
    (chart / "loop").unlink()
    with open(chart / "dump", "wb") as file:
        file.truncate(charts.MOST_BYTES)
    with pytest.raises(Failure, match="larger than 100 MiB"):
        charts.read(str(chart))


def test_an_archive_is_not_unpacked_outside_its_folder(tmp_path):
    with tarfile.open(tmp_path / "shop.tgz", "w:gz") as archive:
        archive.addfile(tarfile.TarInfo("shop/../outside"), io.BytesIO())
    with pytest.raises(Failure, match="leads out of its folder"):
        pulling.extract(str(tmp_path / "shop.tgz"), str(tmp_path / "shop"))
    assert not (tmp_path / "outside").exists()
