from __future__ import annotations

import errno
import fcntl
import json
import os
from pathlib import Path

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._software_config import layout
from ansible_collections.kindred.cluster.plugins.module_utils._software_config.errors import Refusal
from ansible_collections.kindred.cluster.plugins.module_utils._software_config.wanted import read_wanted
from tests.support.stand_ins.heat_hosts import (
    BACKUPS,
    BOOT,
    BOOT_PATHS,
    CACHE,
    CONFIG,
    FROM_HEAT,
    LOCAL,
    MAGNUM_UNIT,
    MARKS,
    SECRET,
    WEB,
    at,
    cached,
    document,
    lay,
    state,
)

pytestmark = pytest.mark.once

FIRST, SECOND = BOOT_PATHS
INSIDE = f"{LOCAL}/cfn-init-data"
OTHER = {**BOOT, "password": f"other-{SECRET}"}
PLACED = dict.fromkeys(BOOT_PATHS, BOOT)
SITE = {"site.json": {"site": 1}}


def run(root, init_data=None, local_data=None, allow=False, backup_dir=BACKUPS, check_mode=False):
    return layout.run(str(root), read_wanted(init_data, local_data, allow), backup_dir, check_mode)


def repaired(root, **options):
    outcome = run(root, **options)
    assert outcome.error is None
    return outcome


MIGRATIONS = {
    "file": ({LOCAL: (BOOT, 0o644), **cached(request=FROM_HEAT)}, {"local_data": SITE}),
    "inside": (
        {INSIDE: BOOT, CONFIG: (b"[DEFAULT]\n", 0o644), **cached(request=FROM_HEAT, **{"cfn-init-data": BOOT})},
        {"local_data": SITE},
    ),
    "two inside": ({f"{LOCAL}/a": json.dumps(BOOT, indent=4).encode(), f"{LOCAL}/b": BOOT, SECOND: BOOT}, {}),
    "under a managed name": ({f"{LOCAL}/site.json": BOOT, **cached(request=FROM_HEAT)}, {"local_data": SITE}),
    "new boot data": ({**PLACED, INSIDE: BOOT}, {"init_data": OTHER}),
    "stale only": ({**PLACED, LOCAL: None, **cached(request=FROM_HEAT, gone=BOOT)}, {}),
    "removal": (
        {**PLACED, LOCAL: (None, 0o777), f"{LOCAL}/old": {"a": 1}, **cached(request=FROM_HEAT, old={"a": 1})},
        {"local_data": {"old": None}},
    ),
}


def killed_at(moment, root, options):
    """Run in a child that dies, with no clean-up, before its `moment`-th call that changes or flushes a file."""
    child = os.fork()
    if child:
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, 9)
        return status == 9
    calls = iter(range(moment))

    def fatal(function):
        def call(*arguments, **keywords):
            if next(calls, None) is None:
                os._exit(9)
            return function(*arguments, **keywords)

        return call

    status = 1
    try:
        for name in ("fdopen", "fsync", "mkdir", "rename", "unlink", "chmod", "chown"):
            setattr(os, name, fatal(getattr(os, name)))
        repaired(root, **options)
        status = 0
    finally:
        os._exit(status)


def contents(root):
    return {content for mode, content in state(root).values() if content is not None}


@pytest.mark.parametrize("name", MIGRATIONS)
def test_killed_anywhere_and_run_again_it_ends_the_same_and_loses_no_byte(tmp_path, monkeypatch, name):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)  # A killed process loses no page that it wrote.
    files, options = MIGRATIONS[name]
    whole = lay(tmp_path / "whole", files)
    original = contents(whole)
    steps = repaired(whole, **options).steps
    assert original <= contents(whole)
    moment = 0
    while killed_at(moment, root := lay(tmp_path / str(moment), files), options):
        assert original <= contents(root), moment
        repaired(root, **options)
        assert state(root) == state(whole), moment
        moment += 1
    assert moment > len(steps) > 0


@pytest.mark.parametrize("name", MIGRATIONS)
def test_check_mode_gives_the_same_plan_and_a_second_run_none(tmp_path, name):
    files, options = MIGRATIONS[name]
    before = state(lay(tmp_path, files))
    planned = repaired(tmp_path, check_mode=True, **options).result(with_diff=True)
    assert state(tmp_path) == before
    assert repaired(tmp_path, **options).result(with_diff=True) == planned
    assert SECRET not in json.dumps(planned)
    assert repaired(tmp_path, **options).steps == []
    assert [document(tmp_path, path) for path in BOOT_PATHS] == [options.get("init_data", BOOT)] * 2
    for path, backup in planned["backups"].items():
        assert state(tmp_path)[backup] == (0o600, before[path][1])


@pytest.mark.parametrize(("name", "path"), [("file", LOCAL), ("inside", INSIDE)])
def test_backups_come_first_and_the_misplaced_file_goes_last(tmp_path, name, path):
    files, options = MIGRATIONS[name]
    original = at(lay(tmp_path, files), path).read_bytes()
    steps = repaired(tmp_path, **options).steps
    is_backup = [step.action.value == "back_up" for step in steps]
    assert is_backup == sorted(is_backup, reverse=True)
    assert steps[-1].path == path
    after = state(tmp_path)
    assert after[FIRST] == after[SECOND] == (0o600, original)
    assert f"{CACHE}/request.json.last" not in after
    assert not [name for name in after if name.startswith(f"{CACHE}/cfn-init-data")]
    assert os.listdir(at(tmp_path, LOCAL)) == ["site.json"]


REFUSALS = {
    "copies disagree": ({FIRST: BOOT, LOCAL: OTHER}, {}, f"{FIRST} and {LOCAL} disagree at password"),
    "true is not 1": ({FIRST: {"a": 1}, SECOND: {"a": True}}, {}, "disagree at a"),
    "a third version": ({FIRST: BOOT, SECOND: OTHER}, {"init_data": {**BOOT, "a": 1}}, "disagree at password"),
    "bad JSON": ({LOCAL: f'{{"a": {SECRET}}}'.encode()}, {}, f"{LOCAL} is not valid JSON (line 1, column 7"),
    "bad JSON despite init_data": ({FIRST: b"{"}, {"init_data": BOOT}, f"{FIRST} is not valid JSON"),
    "empty": ({FIRST: b"", LOCAL: BOOT}, {}, f"{FIRST} is empty"),
    "BOM": ({INSIDE: b"\xef\xbb\xbf{}"}, {}, "byte order mark"),
    "Latin-1": ({INSIDE: BOOT, f"{LOCAL}/a": b'"\xe9"'}, {}, f"{LOCAL}/a is not UTF-8"),
    "a list": ({LOCAL: [1]}, {}, "holds no JSON object"),
    "linked boot data": ({FIRST: BOOT, SECOND: Path(FIRST)}, {}, f"{SECOND} is a symlink"),
    "linked local file": ({f"{LOCAL}/site.json": Path("/a"), "/a": {}}, {"local_data": SITE}, "json is a symlink"),
    "linked misplaced file": ({**PLACED, INSIDE: Path(FIRST)}, {}, f"{INSIDE} is a symlink"),
    "linked credentials": ({f"{LOCAL}/a": Path("/a"), "/a": ({"token": 1}, 0o640)}, {}, f"{LOCAL}/a is a symlink"),
    "no way to back up": ({LOCAL: BOOT, f"{CACHE}/heat.json.last": None}, {}, "last is a directory, so it cannot"),
    "dangling": ({INSIDE: BOOT, f"{LOCAL}/a": Path("/nowhere")}, {}, "leads nowhere"),
    "loop": ({INSIDE: BOOT, f"{LOCAL}/a": Path("a")}, {}, "leads nowhere"),
    "file as parent": ({LOCAL: BOOT, "/var/lib/cloud": b"x"}, {}, "/var/lib/cloud is not a directory"),
    "directory as local file": ({f"{LOCAL}/site.json": None}, {"local_data": SITE}, "site.json is a directory"),
    "moved directory": ({SECOND: None}, {"init_data": BOOT}, "move the files in it back"),
    "would be moved": (MAGNUM_UNIT, {}, "heat-container-agent.service would move"),
    "shadowing file": ({**PLACED, f"{LOCAL}/a": {"deployments": []}}, {}, f"{LOCAL}/a sets 'deployments'"),
    "named like a collector": ({**PLACED, f"{LOCAL}/request": {}}, {}, "overwrites the agent's cache"),
    "named like a deployment": (
        cached(request={"deployments": [{"name": "site.json", "config": {}}]}),
        {"local_data": SITE},
        "cache of the deployment",
    ),
    "world-writable file": ({f"{LOCAL}/a": ({}, 0o666)}, {}, "a is world-writable"),
    "world-writable directory": ({LOCAL: (None, 0o777), f"{LOCAL}/a": {}}, {}, "does not name (a)"),
    "backups in local-data": ({LOCAL: BOOT}, {"backup_dir": f"/srv/..{LOCAL}/old"}, f"lies in {CACHE}"),
    "relative backups": ({LOCAL: BOOT}, {"backup_dir": "old"}, "not the absolute path"),
    "later backup format": (
        {LOCAL: BOOT, f"{BACKUPS}/format.json": {"format": "kindred.cluster.software_config.backup", "version": 2}},
        {},
        "Upgrade kindred.cluster",
    ),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_refusal_names_the_cause_and_changes_nothing(tmp_path, name):
    files, options, cause = REFUSALS[name]
    before = state(lay(tmp_path, files))
    error = run(tmp_path, **options).error
    assert cause in error
    assert error.endswith("Nothing was changed.")
    assert SECRET not in error
    assert run(tmp_path, check_mode=True, **options).error == error
    assert state(tmp_path) == before


@pytest.mark.parametrize("root", ["", "relative", "/no/such/root"])
def test_the_root_must_be_an_existing_absolute_directory(root):
    assert "not the absolute path of a directory" in run(root, check_mode=True).error


def test_a_pipe_is_refused_without_being_opened(tmp_path):
    os.mkfifo(at(lay(tmp_path, {LOCAL: None}), f"{LOCAL}/pipe"))
    assert "pipe is not a regular file" in run(tmp_path).error


def test_a_second_run_at_the_same_time_is_refused(tmp_path):
    descriptor = os.open(tmp_path, os.O_RDONLY)
    fcntl.flock(descriptor, fcntl.LOCK_EX)
    assert "Another run holds the lock" in run(tmp_path).error
    os.close(descriptor)


def test_a_folder_that_cannot_be_written_stops_it_before_the_first_step(tmp_path, monkeypatch):
    before = state(lay(tmp_path, {LOCAL: BOOT}))
    monkeypatch.setattr(os, "access", lambda path, mode: not path.endswith(CACHE))  # Root may write anywhere.
    assert f"{LOCAL} cannot be changed" in run(tmp_path).error
    assert state(tmp_path) == before


def test_a_full_disk_reports_the_steps_done_and_keeps_the_misplaced_file(tmp_path, monkeypatch):
    rename = os.rename

    def full(source, target):
        if target.endswith(SECOND):
            raise OSError(errno.ENOSPC, "No space left on device")
        rename(source, target)

    monkeypatch.setattr(os, "rename", full)
    outcome = run(lay(tmp_path, {LOCAL: BOOT}))
    assert f"write {SECOND} failed: No space left on device" in outcome.error
    assert outcome.steps[-1].path == FIRST
    assert document(tmp_path, LOCAL) == document(tmp_path, outcome.backups[LOCAL]) == BOOT
    assert os.listdir(at(tmp_path, SECOND).parent) == []


def test_a_poll_just_before_the_last_step_leaves_no_stale_cache(tmp_path, monkeypatch):
    files, _options = MIGRATIONS["inside"]
    carry_out = layout.carry_out

    def with_a_poll(tree, step):
        if step.path == INSIDE:
            lay(tmp_path, cached(request=FROM_HEAT, **{"cfn-init-data": BOOT}))
        carry_out(tree, step)

    monkeypatch.setattr(layout, "carry_out", with_a_poll)
    repaired(lay(tmp_path, files))
    assert not {f"{CACHE}/request.json.last", f"{CACHE}/cfn-init-data.json"} & set(state(tmp_path))


def test_init_data_settles_a_dispute_between_two_copies(tmp_path):
    outcome = repaired(lay(tmp_path, {FIRST: BOOT, SECOND: OTHER}), init_data=OTHER)
    assert document(tmp_path, FIRST) == OTHER
    assert document(tmp_path, outcome.backups[FIRST]) == BOOT


def test_a_healthy_host_is_left_alone(tmp_path):
    templated = {"name": "net", "group": "os-apply-config", "config": {"mtu": 9000}}
    files = {
        FIRST: json.dumps(dict(reversed(BOOT.items())), indent=8).encode(),
        SECOND: BOOT,
        CONFIG: b"[request]\nmetadata_url = theirs\n[local]\npath = /srv/more\n",
        "/srv/more/extra": {},
        f"{LOCAL}/theirs": ({"rack": 4}, 0o644),
        f"{LOCAL}/linked": Path("/srv/more/extra"),
        f"{LOCAL}/.hidden": b"not JSON",
        f"{LOCAL}/folder/cfn-init-data": BOOT,
        **cached(request={"deployments": [templated]}, net={"mtu": 9000}, theirs={"rack": 4}, extra={}),
    }
    assert repaired(lay(tmp_path, files), init_data=BOOT).steps == []


def test_marks_of_deployments_stay(tmp_path):
    repaired(lay(tmp_path, {**MIGRATIONS["inside"][0], f"{MARKS}/d1.json": WEB}))
    assert document(tmp_path, f"{MARKS}/d1.json") == WEB


def test_the_cache_is_found_where_the_config_puts_it(tmp_path):
    files = {INSIDE: BOOT, CONFIG: b"[DEFAULT]\ncachedir = '/srv/cache/'\n", "/srv/cache/heat.json.last": FROM_HEAT}
    assert "/srv/cache/heat.json.last" in repaired(lay(tmp_path, files)).backups
    assert os.listdir(tmp_path / "srv/cache") == []


def test_files_with_credentials_end_up_private(tmp_path):
    files = {
        **dict.fromkeys(BOOT_PATHS, (BOOT, 0o644)),
        CONFIG: (b"[DEFAULT]\ncollectors = local\n", 0o644),
        "/var/cache/heat-cfntools/last_metadata": (BOOT, 0o640),
        f"{LOCAL}/db": ({"users": [{"db_password": SECRET}]}, 0o644),
        f"{LOCAL}/site.json": ({"site": 1}, 0o666),
    }
    outcome = repaired(lay(tmp_path, files), local_data=SITE)
    assert {step.action.value for step in outcome.steps} == {"restrict"}
    assert {state(tmp_path)[path][0] for path in files} == {0o600}


def test_a_directory_of_another_user_is_taken_over(tmp_path, monkeypatch):
    folder = at(lay(tmp_path, {**PLACED, LOCAL: None}), LOCAL)
    if os.geteuid() == 0:
        os.chown(folder, 65534, -1)
        assert repaired(tmp_path).steps
        assert folder.stat().st_uid == 0
    else:  # A plain user cannot give a directory away, so only the plan can be shown.
        monkeypatch.setattr(os, "geteuid", lambda: 0)
        assert [step.path for step in repaired(tmp_path, check_mode=True).steps] == [LOCAL]


def test_modes_do_not_follow_the_umask(tmp_path):
    previous = os.umask(0o077)
    try:
        repaired(lay(tmp_path, {LOCAL: BOOT}))
    finally:
        os.umask(previous)
    modes = {path: state(tmp_path)[path][0] for path in ("/var/backups", "/var/lib/cloud", BACKUPS, LOCAL)}
    assert list(modes.values()) == [0o755, 0o755, 0o700, 0o700]


def test_shadowing_on_purpose_is_not_taken_for_boot_data(tmp_path):
    lay(tmp_path, {**PLACED, f"{LOCAL}/theirs": {"deployments": [WEB]}})
    repaired(tmp_path, local_data={"off.json": OTHER}, allow=True)
    assert repaired(tmp_path, local_data={"off.json": OTHER}, allow=True).steps == []
    assert sorted(os.listdir(at(tmp_path, LOCAL))) == ["off.json", "theirs"]


def test_null_removes_a_file_that_would_stop_the_run(tmp_path):
    files = {**PLACED, f"{LOCAL}/a.json~": b"{", f"{LOCAL}/request": {}, **cached(request=FROM_HEAT)}
    repaired(lay(tmp_path, files), local_data={"a.json~": None, "request": None})
    assert os.listdir(at(tmp_path, LOCAL)) == []
    assert document(tmp_path, f"{CACHE}/request.json") == FROM_HEAT


def test_null_removes_a_file_that_shadows_on_purpose_with_the_shape_of_boot_data(tmp_path):
    repaired(lay(tmp_path, {**PLACED, f"{LOCAL}/off.json": OTHER}), local_data={"off.json": None})
    assert os.listdir(at(tmp_path, LOCAL)) == []
    assert document(tmp_path, FIRST) == BOOT


def test_null_for_the_only_copy_of_the_boot_data_still_moves_it(tmp_path):
    repaired(lay(tmp_path, {INSIDE: BOOT}), local_data={"cfn-init-data": None})
    assert document(tmp_path, FIRST) == BOOT
    assert os.listdir(at(tmp_path, LOCAL)) == []


def test_warnings(tmp_path):
    outcome = repaired(lay(tmp_path, {f"{LOCAL}/a.json.bak": {}}))
    assert outcome.init_data_source is None
    assert "a.json.bak looks like a backup" in outcome.warnings[0]
    assert "No boot data" in outcome.warnings[1]


def test_the_diff_shows_key_paths(tmp_path):
    lay(tmp_path, {**PLACED, f"{LOCAL}/a": {"db": {"password": "old", "user": "u"}, "gone": 1}})
    outcome = repaired(tmp_path, local_data={"a": {"db": {"password": SECRET, "user": "u"}, "x.y": [1]}})
    expected = f'write {LOCAL}/a\n~ db.password\n- gone\n+ "x.y"'
    assert outcome.result(with_diff=True)["diff"]["prepared"].endswith(expected)


def test_a_backup_folder_of_version_1_is_added_to(tmp_path):
    sample = {
        f"{BACKUPS}/format.json": b'{"format": "kindred.cluster.software_config.backup", "version": 1}',
        f"{BACKUPS}/var/lib/os-collect-config/local-data.1": b'{"earlier": true}',
    }
    outcome = repaired(lay(tmp_path, {**sample, LOCAL: BOOT}))
    assert outcome.backups == {LOCAL: f"{BACKUPS}/var/lib/os-collect-config/local-data.2"}
    assert {path: at(tmp_path, path).read_bytes() for path in sample} == sample


@pytest.mark.parametrize("files", [{}, {CONFIG: (b"[DEFAULT]\n# As packaged.\ncommand = mine\n", 0o644)}])
def test_a_new_server_gets_a_private_config_from_the_attribute_of_a_deployed_server(tmp_path, files):
    tuning = {"tuning.json": {"os-collect-config": {"polling_interval": 10}}}
    repaired(lay(tmp_path, files), init_data=BOOT["os-collect-config"], local_data=tuning)
    assert document(tmp_path, FIRST) == BOOT
    assert state(tmp_path)[CONFIG] == (
        0o600,
        f"[DEFAULT]\ncommand = {'mine' if files else 'os-refresh-config'}\npolling_interval = 10\n"
        "collectors = request\ncollectors = local\n"
        f"[request]\nmetadata_url = {BOOT['os-collect-config']['request']['metadata_url']}\n".encode(),
    )
    assert repaired(tmp_path, init_data=BOOT).steps == []


def test_corrected_boot_data_reaches_the_config_but_what_heat_has_set_since_stays(tmp_path):
    for url in ("mistyped", "right"):
        repaired(tmp_path, init_data={"request": {"metadata_url": url}})
    assert at(tmp_path, CONFIG).read_text().endswith("[request]\nmetadata_url = right\n")
    at(tmp_path, CONFIG).write_text("[request]\nmetadata_url = rotated\n")
    assert repaired(tmp_path, init_data={"request": {"metadata_url": "right"}}).steps == []


def test_an_image_gets_an_empty_config_whose_mode_os_apply_config_will_keep(tmp_path):
    repaired(tmp_path)
    assert state(tmp_path)[CONFIG] == (0o600, b"")


def test_a_line_break_in_the_boot_data_cannot_add_an_option(tmp_path):
    outcome = run(tmp_path, init_data={"request": {"metadata_url": f"{SECRET}\n[DEFAULT]\ncommand = x"}})
    assert "os-collect-config.request.metadata_url" in outcome.error
    assert (SECRET in outcome.error, state(tmp_path)) == (False, {})


@pytest.mark.parametrize(
    "init_data",
    [
        {"deployments": []},
        {"metadata": BOOT},
        {"os-collect-config": {"heat": {"user_id": None}}},
        {"collectors": ["heat"]},
    ],
)
def test_boot_data_that_configures_nothing_is_refused(init_data):
    with pytest.raises(Refusal, match="does not tell the agent"):
        read_wanted(init_data, None, False)
