from __future__ import annotations

import base64
import copy
import datetime
import json
import random

import pytest
from ansible.errors import AnsibleFilterError

from ansible_collections.kindred.cluster.plugins.filter.software_config_ignition import software_config_ignition
from ansible_collections.kindred.cluster.plugins.filter.software_config_merge import software_config_merge
from ansible_collections.kindred.cluster.plugins.filter.software_config_write_files import software_config_write_files
from ansible_collections.kindred.cluster.plugins.module_utils._software_config import info, layout
from ansible_collections.kindred.cluster.plugins.module_utils._software_config.documents import canonical
from ansible_collections.kindred.cluster.plugins.module_utils._software_config.errors import Refusal
from ansible_collections.kindred.cluster.plugins.module_utils._software_config.schema import checked
from tests.support.judges.heat_agents import render_all
from tests.support.stand_ins.heat_hosts import BACKUPS, BOOT, BOOT_PATHS, CACHE, LOCAL, SECRET, lay, state

pytestmark = pytest.mark.once

SCALARS = [None, "", "text", "\u2603", 0, 1, 1.0, True, False, 2**70, [], [1], [{"a": 1}], {}]


def generated(rng, depth):
    if depth == 0 or rng.random() < 0.25:
        return rng.choice(SCALARS)
    return {key: generated(rng, depth - 1) for key in rng.sample(["a", "b", "A", "", "a.b"], rng.randint(0, 4))}


@pytest.mark.programs
def test_the_merge_agrees_with_os_apply_config_on_generated_cases():
    rng = random.Random(5)
    cases = [[generated(rng, 4) for source in range(rng.randint(0, 5))] for case in range(300)]
    untouched = copy.deepcopy(cases)
    rendered = render_all([([], [json.dumps(source).encode() for source in case]) for case in cases])
    assert [canonical(software_config_merge(case)) for case in cases] == [canonical(merged) for merged in rendered]
    assert len(set(map(canonical, rendered))) > 150
    assert cases == untouched


def test_the_merge_agrees_on_the_recorded_cases(shared):
    for case in shared("software-config/merge.json")["cases"]:
        assert canonical(software_config_merge(case["sources"])) == canonical(case["merged"]), case["name"]


def merged_by_info(root, contents):
    paths = [f"{CACHE}/{number}.json" for number in range(len(contents))]
    files = {path: content for path, content in zip(paths, contents, strict=True) if content is not None}
    report = info.run(str(lay(root, {**files, f"{CACHE}/os_config_files.json": paths})), show_values=True)
    return None if "source_invalid" in [finding["code"] for finding in report["findings"]] else report["merged"]


def test_files_are_read_as_in_the_recorded_cases(shared, tmp_path):
    for case in shared("software-config/merge.json")["file_cases"]:
        contents = [None if text is None else text.encode() for text in case["files"]]
        assert merged_by_info(tmp_path / case["name"], contents) == case.get("merged"), case["name"]


@pytest.mark.programs
def test_files_are_read_as_os_apply_config_reads_them(tmp_path):
    odd = [None, b"", b" \n", b"\xef\xbb\xbf{}", b'{"b": 1,}', b'{"b": 1, "b": 2}\r\n', b"null", b'{"b": Infinity}']
    cases = [[b'{"a": 1}', content] for content in odd]
    ours = [merged_by_info(tmp_path / str(number), case) for number, case in enumerate(cases)]
    assert ours == render_all([([], case) for case in cases])


def test_keys_merge_as_they_would_in_a_json_file():
    assert software_config_merge([{1: {"a": 1}}, {"1": {"b": 2}}]) == {"1": {"a": 1, "b": 2}}


@pytest.mark.parametrize("value", [{"a": 1}, "text", None])
def test_the_merge_wants_a_list(value):
    with pytest.raises(AnsibleFilterError, match="must be a list"):
        software_config_merge(value)


@pytest.mark.parametrize(
    ("init_data", "local_data", "cause"),
    [
        ([SECRET], {}, "init_data is not a mapping"),
        ({}, {}, "init_data is an empty mapping"),
        ("", {}, "init_data is empty"),
        (f"a: {SECRET}", {}, "init_data is not valid JSON"),
        ({"a": float("nan")}, {}, "NaN"),
        ({"a": SECRET.encode()}, {}, "type bytes"),
        ({"deployments": SECRET}, {}, "In init_data, deployments must be a list or null"),
        ({"os-collect-config": {"collectors": SECRET}}, {}, "os-collect-config.collectors must be a list"),
        ({"os-collect-config": {"collectors": [SECRET]}}, {}, "collectors.0 must be one of heat_local, ec2"),
        (None, {"a": {"os-collect-config": {"polling_interval": SECRET}}}, "must be a number of seconds"),
        (None, {"a": {"os-collect-config": {"heat": SECRET}}}, "In local_data['a'], os-collect-config.heat must be"),
        (None, [SECRET], "local_data must be a mapping"),
        (None, {"site": 1}, "local_data['site'] is not a mapping"),
        (None, {"a": {"deployments": None}}, "sets 'deployments'"),
        (None, {"a": '{"deployments": []}'}, "sets 'deployments'"),
        (None, {"../a": None}, "not a plain file name"),
        (None, {"a" * 246: {}}, "not a plain file name"),
        (None, {".a": {}}, "starts with a dot"),
        (None, {"request": {}}, "agent's own cache"),
        (None, {"os_config_files": {}}, "agent's own cache"),
        (None, {"cfn-init-data": {}}, "belongs in init_data"),
        (None, {"a.json.bak": {}}, "that of a backup"),
    ],
)
def test_bad_documents_are_refused_without_their_values(init_data, local_data, cause):
    with pytest.raises(Refusal) as refusal:
        checked(init_data, local_data, False)
    assert cause in str(refusal.value)
    assert SECRET not in str(refusal.value)


def test_documents_as_users_bring_them():
    nulled = {"os-collect-config": {"cfn": {"metadata_url": None}, "heat": None, "polling_interval": "10"}}
    wanted = checked(f"\ufeff{json.dumps(BOOT)}\r\n", {10: {"since": datetime.date(2024, 1, 2)}, "b": nulled}, False)
    assert wanted.init_data == BOOT
    assert wanted.local_data == {"10": {"since": "2024-01-02"}, "b": nulled}


def test_first_boot_files_are_those_that_the_module_writes(tmp_path):
    local_data = {"site.json": {"motd": "caf\u00e9 100% {{ x }}"}, "gone": None}
    layout.run(str(tmp_path), checked(BOOT, local_data, False), BACKUPS)
    written = {path: file for path, file in state(tmp_path).items() if file[1] is not None}
    assert len(written) == 4
    assert written == {
        entry["path"]: (entry["mode"], base64.b64decode(entry["contents"]["source"].removeprefix("data:;base64,")))
        for entry in software_config_ignition(local_data, init_data=BOOT)
    }
    assert written == {
        entry["path"]: (int(entry["permissions"], 8), base64.b64decode(entry["content"]))
        for entry in software_config_write_files(local_data, init_data=BOOT)
    }


@pytest.mark.parametrize("files", [software_config_ignition, software_config_write_files])
def test_first_boot_files_never_give_a_path_twice(files):
    ours = files({"a": {}})
    assert [entry["path"] for entry in ours] == [f"{LOCAL}/a"]
    assert files({"a": {}}, existing=[*ours, {"path": "/etc/motd"}]) == [*ours, {"path": "/etc/motd"}]
    for path, cause in [(BOOT_PATHS[0], "another entry"), (LOCAL, "as a file"), (f"{LOCAL}/cfn-init-data", "inside")]:
        with pytest.raises(AnsibleFilterError, match=cause):
            files({}, init_data=BOOT, existing=[{"path": path}])
    with pytest.raises(AnsibleFilterError, match="sets 'deployments'"):
        files({"a": BOOT})
    with pytest.raises(AnsibleFilterError, match="true or false"):
        files({"a": BOOT}, allow_shadowing="false")
    assert len(files({"a": BOOT}, allow_shadowing=True)) == 1
