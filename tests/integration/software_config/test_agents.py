"""What the modules say and do, held against the real agents."""

from __future__ import annotations

import json
from pathlib import Path

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._software_config import info, layout
from ansible_collections.kindred.cluster.plugins.module_utils._software_config.wanted import read_wanted
from tests.support.judges.heat_agents import collect, deployment_names, render
from tests.support.stand_ins.heat_hosts import (
    BACKUPS,
    BOOT,
    BOOT_PATHS,
    CONFIG,
    FROM_HEAT,
    HOOKS,
    LOCAL,
    WEB,
    at,
    faulty_host,
    lay,
)

pytestmark = pytest.mark.once

HEALTHY = {**dict.fromkeys(BOOT_PATHS, BOOT), f"{HOOKS}/script": b"", f"{LOCAL}/site.json": {"site": 1}}


def codes(root):
    return [finding["code"] for finding in info.run(str(root))["findings"]]


def repair(root, local_data=None):
    outcome = layout.run(str(root), read_wanted(None, local_data, False), BACKUPS)
    assert outcome.error is None
    return outcome.steps


def test_the_cache_stays_stale_after_a_repair_by_hand_until_the_module_clears_it(tmp_path):
    collect(faulty_host(lay(tmp_path, HEALTHY), "inside"))
    at(tmp_path, f"{LOCAL}/cfn-init-data").unlink()
    assert collect(tmp_path, "--force").returncode == 0
    assert deployment_names(render(tmp_path)) == []
    assert codes(tmp_path) == ["stale_cache"]

    assert repair(tmp_path)
    assert deployment_names(render(tmp_path)) == ["web"]
    assert collect(tmp_path, "--command=echo ran").stdout == "ran\n"
    assert "missing" not in [source["state"] for source in info.run(str(tmp_path))["sources"][1:]]
    assert codes(tmp_path) == repair(tmp_path) == []


def test_info_merges_what_the_agents_merge_and_a_removed_file_leaves_the_output(tmp_path):
    net = {"id": "d2", "name": "net", "group": "os-apply-config", "config": {"net": {"mtu": 9000, "vlan": 1}}}
    files = {f"{LOCAL}/Z": {"net": {"vlan": 2}, "site": 2}, f"{LOCAL}/site.json~": {"site": 3}}
    metadata = {**FROM_HEAT, "deployments": [WEB, net]}
    collect(lay(tmp_path, {**HEALTHY, **files}), metadata=metadata)
    report = info.run(str(tmp_path), show_values=True)
    assert report["merged"] == render(tmp_path)
    winners = {winner["key"]: Path(winner["source"]).name for winner in report["winners"]}
    assert [winners[key] for key in ("net.mtu", "net.vlan", "site")] == ["net.json", "Z.json", "site.json~.json"]
    assert codes(tmp_path) == ["local_data_backup_file"]

    repair(tmp_path, {"site.json~": None})
    collect(tmp_path, metadata=metadata)
    assert {key: render(tmp_path)[key] for key in ("net", "site")} == {"net": {"mtu": 9000, "vlan": 2}, "site": 1}


@pytest.mark.parametrize(
    ("files", "code", "crashes"),
    [
        ({f"{LOCAL}/x": b""}, "local_data_invalid", False),
        ({f"{LOCAL}/x": ({}, 0o666)}, "local_data_world_writable", False),
        ({f"{LOCAL}/x": Path("nowhere")}, "local_data_dangling_symlink", True),
    ],
)
def test_a_finding_tells_what_the_agent_does(tmp_path, files, code, crashes):
    done = collect(lay(tmp_path, {**HEALTHY, **files}))
    assert ("FileNotFoundError" in done.stderr) == bool(done.returncode) == crashes
    assert "site" not in render(tmp_path)
    assert codes(tmp_path)[0] == code


def test_a_file_named_like_the_transport_takes_its_place(tmp_path):
    collect(lay(tmp_path, {**HEALTHY, f"{LOCAL}/request": {"a": 1}}))
    assert deployment_names(render(tmp_path)) == []
    assert codes(tmp_path) == ["local_data_name_clash"]
    repair(tmp_path, {"request": None})
    collect(tmp_path)
    assert deployment_names(render(tmp_path)) == ["web"]


def test_a_cache_behind_the_link_var_run_is_cleared_for_the_agent(tmp_path):
    cache = at(tmp_path, "/var/run/os-collect-config")
    files = {"/run": (None, 0o755), "/var/run": Path("../run"), CONFIG: f"[DEFAULT]\ncachedir = {cache}".encode()}
    faulty_host(lay(tmp_path, {**HEALTHY, **files, "/var": (None, 0o755)}), "inside")

    def merged_names():
        assert collect(tmp_path, f"--cachedir={cache}").returncode == 0
        return [Path(path).name for path in json.loads((cache / "os_config_files.json").read_text())]

    assert "cfn-init-data.json" in merged_names()
    assert "/var/run/os-collect-config/request.json.last" in [step.path for step in repair(tmp_path)]
    assert merged_names() == ["heat_local.json", "request.json", "site.json.json"]
