"""Which symlinks a repair follows."""

from __future__ import annotations

import os
from pathlib import Path

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._software_config import layout
from ansible_collections.kindred.cluster.plugins.module_utils._software_config.wanted import read_wanted
from tests.support.stand_ins.heat_hosts import BACKUPS, BOOT, CONFIG, FROM_HEAT, LOCAL, at, document, lay, state

pytestmark = pytest.mark.once

INSIDE = f"{LOCAL}/cfn-init-data"
UNDER_RUN = {
    CONFIG: b"[DEFAULT]\ncachedir = /var/run/kindred-test-cache\n",
    INSIDE: BOOT,
    "/run/kindred-test-cache/heat.json.last": FROM_HEAT,
}


@pytest.fixture(autouse=True)
def usual_umask():
    umask = os.umask(0o022)
    yield
    os.umask(umask)


def run(root, check_mode=False):
    return layout.run(str(root), read_wanted(None, {"site.json": {"site": 1}}, False), BACKUPS, check_mode)


@pytest.mark.parametrize("target", ["/run", "../run"])
def test_a_cache_under_var_run_is_cleared(tmp_path, target):
    lay(tmp_path, {**UNDER_RUN, "/var/run": Path(target)})
    planned, done = run(tmp_path, check_mode=True), run(tmp_path)
    assert (done.error, done.steps) == (None, planned.steps)
    assert list(at(tmp_path, "/run/kindred-test-cache").iterdir()) == []
    assert document(tmp_path, done.backups["/var/run/kindred-test-cache/heat.json.last"]) == FROM_HEAT
    assert (at(tmp_path, INSIDE).exists(), run(tmp_path).steps) == (False, [])


@pytest.mark.parametrize(
    ("link", "written"),
    [
        ("/var/lib/cloud", "data/cfn-init-data"),
        ("/var/backups", "kindred-software-config/format.json"),
        (LOCAL, "site.json"),
    ],
)
def test_an_absolute_link_is_followed_inside_the_root(tmp_path, link, written):
    root, outside = tmp_path / "root", lay(tmp_path / "outside", {})
    misplaced = f"{outside}/cfn-init-data" if link == LOCAL else INSIDE
    lay(root, {str(outside): None, link: outside, misplaced: BOOT})
    assert run(root).error is None
    assert (at(root, f"{outside}/{written}").is_file(), at(root, link).is_symlink()) == (True, True)
    assert (at(root, misplaced).exists(), state(outside), run(root).steps) == (False, {}, [])


REFUSALS = {
    "open folder": ({**UNDER_RUN, "/var/run": Path("/run"), "/var": (None, 0o777)}, "may write to /var."),
    "open folder on the way": (
        {**UNDER_RUN, "/var/run": Path("/srv/on"), "/srv/on": Path("/run"), "/srv": (None, 0o775)},
        "may write to /srv.",
    ),
    "out of the root": ({**UNDER_RUN, "/var/run": Path("../../run")}, "/var/run is a symlink that leads out"),
    "dangling": ({INSIDE: BOOT, "/var/lib/cloud": Path("/srv")}, "does not lead to a directory"),
    "loop": ({INSIDE: BOOT, "/var/lib/cloud": Path("cloud")}, "does not lead to a directory"),
    "backups into the cache": ({INSIDE: BOOT, "/var/backups": Path(LOCAL)}, "where the agents would read"),
    "boot data as local data": ({INSIDE: BOOT, "/var/lib/cloud/data": Path(LOCAL)}, "are the same directory"),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_an_unsafe_link_stops_the_repair(tmp_path, name):
    files, cause = REFUSALS[name]
    before = state(lay(tmp_path, files))
    assert cause in run(tmp_path).error
    assert state(tmp_path) == before


@pytest.mark.parametrize("owned", ["/var", "/var/run"])
def test_another_users_link_or_folder_stops_the_repair(tmp_path, monkeypatch, owned):
    def lstat(path, real=os.lstat, **options):
        status = real(path, **options)
        is_theirs = str(path) == str(at(tmp_path, owned))
        return os.stat_result((*status[:4], os.geteuid() + 1, *status[5:])) if is_theirs else status

    lay(tmp_path, {**UNDER_RUN, "/var/run": Path("/run")})
    monkeypatch.setattr(os, "lstat", lstat)
    assert f"since they own or may write to {owned}." in run(tmp_path).error
