from __future__ import annotations

import builtins
import json
import os
from pathlib import Path

import pytest
import yaml

from ansible_collections.kindred.cluster.plugins.module_utils._software_config import findings, info
from ansible_collections.kindred.cluster.plugins.modules import software_config_info
from tests.support.stand_ins.heat_hosts import (
    BOOT,
    BOOT_PATHS,
    CACHE,
    CONFIG,
    FROM_HEAT,
    HOOKS,
    LOCAL,
    MAGNUM_UNIT,
    MARKS,
    SECRET,
    WEB,
    at,
    cached,
    lay,
    state,
)

pytestmark = pytest.mark.once

FIRST, SECOND = BOOT_PATHS
CONF = b"[DEFAULT]\ncommand = os-refresh-config\ncollectors = request\ncollectors = local\n"
HEALTHY = {FIRST: BOOT, SECOND: BOOT, CONFIG: CONF, f"{HOOKS}/script": b"#!/bin/sh\n", **cached(request=FROM_HEAT)}
ABSENT = object()
DONE = {f"{MARKS}/d1.json": WEB}


def look(root, changes, **options):
    files = {path: value for path, value in {**HEALTHY, **changes}.items() if value is not ABSENT}
    return info.run(str(lay(root, files)), **options)


def codes(report):
    return [finding["code"] for finding in report["findings"]]


def awaited(group, transport, **more):
    inputs = [{"name": name, "value": value} for name, value in {"deploy_signal_transport": transport, **more}.items()]
    return cached(request={**BOOT, "deployments": [{**WEB, "group": group, "inputs": inputs}]})


PROBLEM = {f"{MARKS}/d1.json": {**WEB, "outputs": [{"name": "problem", "error_output": True}, {"name": "log"}]}}
TRIPLEO = {"/usr/libexec/os-refresh-config/post-configure.d/99-refresh-completed": b""}
CASES = [
    ({}, []),
    (awaited("Heat::Ungrouped", "HEAT_SIGNAL"), ["signal_missing"]),
    (awaited("os-apply-config", "CFN_SIGNAL", deploy_signal_id="url"), ["signal_missing"]),
    (awaited("os-apply-config", "NO_SIGNAL"), []),
    ({**awaited("os-apply-config", "CFN_SIGNAL", deploy_signal_id="url"), **TRIPLEO}, []),
    ({**PROBLEM, f"{MARKS}/d1.notify.json": {"deploy_status_code": 0, "problem": SECRET}}, ["deployment_failed"]),
    ({**PROBLEM, f"{MARKS}/d1.notify.json": {"deploy_status_code": 0, "log": SECRET}}, []),
    ({LOCAL: BOOT}, ["local_data_is_file"]),
    ({f"{LOCAL}/x": BOOT, **cached(request=FROM_HEAT, x=BOOT)}, ["boot_data_in_local_data"]),
    ({f"{LOCAL}/x": {"deployments": None}}, ["deployments_shadowed"]),
    (
        cached(request={"deployments": [WEB, {"name": "x", "config": {}}]}, x={"deployments": []}),
        ["deployments_shadowed"],
    ),
    (cached(request=FROM_HEAT, x=BOOT), ["stale_cache"]),
    ({FIRST: ABSENT}, ["boot_data_missing"]),
    ({FIRST: {**BOOT, "password": SECRET}}, ["boot_data_disagrees"]),
    ({SECOND: None}, ["boot_data_is_directory"]),
    ({SECOND: ABSENT, LOCAL: None, **MAGNUM_UNIT}, ["local_data_would_be_moved", "boot_data_missing"]),
    ({LOCAL: None, **MAGNUM_UNIT}, []),
    ({FIRST: b""}, ["source_invalid"]),
    ({"/var/cache/heat-cfntools/last_metadata": b"\xef\xbb\xbf{}"}, ["source_invalid"]),
    ({f"{CACHE}/os_config_files.json": {"a": 1}}, ["source_list_invalid"]),
    ({f"{CACHE}/os_config_files.json": b"["}, ["source_list_invalid"]),
    ({f"{CACHE}/os_config_files.json": ABSENT}, ["nothing_collected"]),
    ({f"{LOCAL}/x": SECRET.encode()}, ["local_data_invalid"]),
    ({f"{LOCAL}/x": ({}, 0o602)}, ["local_data_world_writable"]),
    ({LOCAL: (None, 0o777)}, ["local_data_world_writable"]),
    ({f"{LOCAL}/x": Path("/bin/sh")}, ["local_data_dangling_symlink"]),
    ({f"{LOCAL}/a.json": {}, f"{LOCAL}/a.json~": {}}, ["local_data_backup_file"]),
    ({f"{LOCAL}/request": {}}, ["local_data_name_clash"]),
    ({f"{LOCAL}/request.json": {}}, []),
    ({f"{LOCAL}/.x": BOOT, f"{LOCAL}/sub/x": BOOT}, ["local_data_skipped"]),
    (
        {f"{LOCAL}/x": {}, CONFIG: b"[DEFAULT]\ncollectors = request\n"},
        ["local_collector_off", "config_will_be_overwritten"],
    ),
    ({CONFIG: b'[DEFAULT]\ncollectors = ["request"]\n'}, ["collectors_invalid", "config_will_be_overwritten"]),
    ({CONFIG: b"[DEFAULT]\n# collectors = request\n"}, ["collectors_default"]),
    ({CONFIG: CONF + f"[heat]\npassword = {SECRET}\n".encode()}, ["config_will_be_overwritten"]),
    ({CONFIG: CONF.replace(b"\n", b"\r\n") + b"[heat]\nregion_name =\n"}, []),
    ({CONFIG: (CONF, 0o644)}, ["credentials_exposed"]),
    ({f"{HOOKS}/script": ABSENT}, ["hook_missing"]),
    (DONE, ["deployment_unfinished"]),
    ({**DONE, f"{MARKS}/d1.notify.json": {"deploy_status_code": 2, "deploy_stderr": SECRET}}, ["deployment_failed"]),
]


@pytest.mark.parametrize(("changes", "expected"), CASES, ids=["+".join(case[1]) or "healthy" for case in CASES])
def test_findings(tmp_path, changes, expected):
    report = look(tmp_path, changes)
    assert codes(report) == expected
    assert SECRET not in json.dumps(report)


def test_a_directory_of_another_user(tmp_path, monkeypatch):
    folder = at(lay(tmp_path, {LOCAL: None}), LOCAL)
    if os.geteuid() == 0:
        os.chown(folder, 65534, -1)
    else:
        monkeypatch.setattr(os, "geteuid", lambda: 0)
    assert codes(look(tmp_path, {})) == ["local_data_wrong_owner"]


def test_files_that_cannot_be_read(tmp_path, monkeypatch):
    lay(tmp_path, {**HEALTHY, **DONE, f"{LOCAL}/x": {}})
    real_open = open

    def denying(path, *arguments):  # No mode keeps root out.
        if path.endswith(("/x", "/d1.json")):
            raise PermissionError
        return real_open(path, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(builtins, "open", denying)
        report = info.run(str(tmp_path))
    assert codes(report) == ["unreadable", "unreadable"]
    assert report["deployments"][0]["state"] == "unknown"


def test_every_finding_is_tested_and_documented():
    tested = {code for changes, expected in CASES for code in expected} | {"unreadable", "local_data_wrong_owner"}
    documented = yaml.safe_load(software_config_info.RETURN)["findings"]["contains"]["code"]["choices"]
    assert tested == set(findings.CATALOG) == set(documented)


def sent(**fields):
    return cached(request={"deployments": [{**WEB, **fields}]})


def component(action):
    config = {"configs": [{"actions": ["CREATE"], "tool": "script", "config": ""}]}
    return sent(group="component", config=config, inputs=[{"name": "deploy_action", "value": action}])


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, "pending"),
        ({f"{HOOKS}/script": ABSENT, "/var/lib/heat-config/hooks/script": b""}, "pending"),
        (sent(group="puppet"), "no_hook"),
        (sent(group="os-apply-config"), "templated"),
        (component("CREATE"), "pending"),
        (component("DELETE"), "skipped"),
        ({f"{CACHE}/os_config_files.json": ABSENT}, "not_merged"),
        (cached(request=FROM_HEAT, x=BOOT), "shadowed"),
        (DONE, "started"),
        ({"/var/run": Path("/run"), "/run/heat-config/deployed/d1.json": WEB}, "started"),
        ({**DONE, f"{MARKS}/d1.notify.json": {}}, "succeeded"),
        ({**DONE, f"{MARKS}/d1.notify.json": {"deploy_status_code": "0"}}, "succeeded"),
        ({**DONE, f"{MARKS}/d1.notify.json": {"deploy_status_code": -9}}, "failed"),
    ],
)
def test_state_of_a_deployment(tmp_path, changes, expected):
    assert [(item["name"], item["state"]) for item in look(tmp_path, changes)["deployments"]] == [("web", expected)]


def test_sources_and_winners(tmp_path):
    site = {"os-collect-config": {"collectors": ["request", "local"]}, "a.b": {}}
    changes = {f"{LOCAL}/site": site, f"{LOCAL}/text": "x", **cached(request=FROM_HEAT, site=site, text="x")}
    report = look(tmp_path, changes, show_values=True)
    request, local = f"{CACHE}/request.json", f"{CACHE}/site.json"
    assert [tuple(source.values()) for source in report["sources"]] == [
        ("/var/cache/heat-cfntools/last_metadata", "fallback", None, "missing"),
        (FIRST, "fallback", None, "merged"),
        (SECOND, "fallback", None, "merged"),
        (request, "collector", None, "merged"),
        (local, "local", f"{LOCAL}/site", "merged"),
        (f"{CACHE}/text.json", "local", f"{LOCAL}/text", "ignored"),
    ]
    assert [tuple(winner.values()) for winner in report["winners"]][:3] == [
        ('"a.b"', local, [], {}),
        ("deployments", request, [FIRST, SECOND], [WEB]),
        ("os-collect-config.collectors", local, [FIRST, SECOND, request], ["request", "local"]),
    ]


def test_an_empty_root_is_reported_and_left_empty(tmp_path):
    assert codes(info.run(str(tmp_path))) == ["boot_data_missing", "boot_data_missing", "nothing_collected"]
    assert state(tmp_path) == {}
