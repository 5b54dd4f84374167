"""The file, its neighbours and the restart."""

from __future__ import annotations

import os

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._nova import files
from ansible_collections.kindred.cluster.plugins.module_utils._nova.service import Service
from tests.support.stand_ins.nova_hosts import FIVE, SOUND, UNIT, service

pytestmark = pytest.mark.once

FORMAT_1 = """\
# BEGIN kindred.cluster.nova_scheduler format 1 (Ansible rewrites this block)
[scheduler]
max_attempts = 5
# END kindred.cluster.nova_scheduler
"""
SIX = {"options": {"scheduler": {"max_attempts": 6}}}


def failing(how):
    return {"options": {"filter_scheduler": {"isolated_hosts": [how]}}}


def test_a_block_of_format_1_is_read_and_a_later_one_refused(host):
    host.put(host.path, FORMAT_1)
    outcome = host.deploy(**FIVE)
    assert (outcome.failure, outcome.result["changed"]) == ("", False)
    host.put(host.path, FORMAT_1.replace("format 1", "format 2"))
    assert "format 2, and this version reads format 1" in host.deploy(**FIVE).failure


def test_the_rest_of_the_file_its_mode_and_its_owner_are_kept(host):
    before, after = "# caf\xe9\r\n[database]\r\npassword = hunter2\r\n", "\n[api]\nx = 1"
    host.put(host.path, before + FORMAT_1.replace("\n", "\r\n") + after)
    host.path.chmod(0o640)
    owner = (1, 1) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown(host.path, *owner)
    outcome = host.deploy(**SIX)
    assert host.path.read_bytes().decode("latin-1") == before + FORMAT_1.replace("5", "6") + after
    assert (host.path.stat().st_mode & 0o777, host.path.stat().st_uid, host.path.stat().st_gid) == (0o640, *owner)
    assert "hunter2" not in repr(outcome)
    host.deploy()
    assert host.path.read_bytes().decode("latin-1") == before + after


def test_nova_can_read_a_new_file_under_a_strict_umask_and_no_settings_remove_it(host):
    umask = os.umask(0o077)
    try:
        host.deploy(**FIVE)
    finally:
        os.umask(umask)
    assert [path.stat().st_mode & 0o777 for path in (host.path.parent, host.path)] == [0o755, 0o644]
    assert host.deploy().result["changed"]
    assert list(host.path.parent.iterdir()) == []


def test_a_link_stays_a_link(host):
    host.put("real", "[api]")
    host.path.parent.mkdir()
    host.path.symlink_to(host.root / "real")
    host.deploy(**FIVE)
    assert (host.path.is_symlink(), (host.root / "real").read_text()) == (True, f"[api]\n{FORMAT_1}")


def test_a_failed_write_leaves_the_old_file_and_no_draft(host, monkeypatch):
    def full(_descriptor):
        raise OSError(28, "No space left on device")

    host.put(host.path, FORMAT_1)
    monkeypatch.setattr(os, "fsync", full)
    assert f"{host.path}: No space left on device" in host.deploy(**SIX).failure
    assert [path.read_text() for path in host.path.parent.iterdir()] == [FORMAT_1]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("nova.conf.d/90-scheduler.conf", FORMAT_1 * 2, "must have one"),
        ("nova.conf.d/90-scheduler.conf", FORMAT_1.rpartition("# END")[0], "must have one"),
        ("nova.conf.d/90-scheduler.conf", FORMAT_1 + "workers = 2\n", "would change section"),
        ("nova.conf.d/90-scheduler.conf", FORMAT_1 + "[scheduler]\nmax_attempts = 2\n", "reads other values after"),
        ("nova.conf.d/99-x.conf", "[Scheduler]\r\nmax_attempts: '2'\r\n", "99-x.conf. Remove them there"),
        ("nova-scheduler.conf.d/00.conf", "[scheduler]\nmax_attempts=2", "[scheduler] max_attempts in"),
        ("nova.conf.d/.90-scheduler.conf.pending", '{"format": 2, "block": ""}', "not a record of format 1"),
    ],
)
def test_nothing_is_written_where_it_would_not_count(host, name, text, message):
    host.put(name, text)
    before = files.read(host.path)
    assert message in host.deploy(UNIT, **SIX).failure
    assert (files.read(host.path), host.restarts) == (before, [])


@pytest.mark.parametrize(
    ("name", "given", "message"),
    [
        ("nova.conf", {}, "belongs to your deployment tool"),
        ("nova.conf.d/a.ini", {}, "only the visible *.conf"),
        ("nova.conf.d/a.conf", {"order": ["/nowhere"]}, "is in read_order"),
        ("nova/a.conf", {"layout": "kolla"}, "kolla-ansible would not read"),
        ("nova/nova-scheduler.conf", {"layout": "kolla", "using": UNIT}, "kolla-ansible reconfigure"),
        ("d/a.conf", {"using": service("nova-sheduler")}, "load state is not-found"),
        ("d/a.conf", {"using": service(restart=["true"])}, "needs health_command"),
        ("d/a.conf", {"using": service(health=["true"])}, "only run after a restart"),
        ("d/a.conf", {"using": service("nova-scheduler", settle=60)}, "less than timeout"),
    ],
)
def test_a_wrong_place_or_service_is_refused_first(host, name, given, message):
    host.path = host.root / name
    assert message in host.deploy(**given, **FIVE).failure
    assert not host.path.exists()


def test_a_later_file_that_agrees_is_no_obstacle(host):
    host.put("nova.conf.d/99.conf", "[filter_scheduler]\nram_weight_multiplier = 2\nisolated_hosts = a,\n  b\n")
    outcome = host.deploy(multipliers={"ram": 2.0}, options={"filter_scheduler": {"isolated_hosts": ["a", "b"]}})
    assert (outcome.failure, outcome.result["changed"]) == ("", True)


@pytest.mark.parametrize(
    ("nova_conf", "given", "warning"),
    [
        ("", {"enabled_filters": ["ComputeFilter"]}, "No enabled filter runs on a rebuild"),
        ("", {"enabled_filters": ["ComputeFilter", "IsolatedHostsFilter"]}, "not check the new image's properties"),
        ("", {"enabled_filters": ["ImagePropertiesFilter"]}, "hosts that are down"),
        ("", {"weighers": ["CPUWeigher"], "multipliers": {"ram": 2}}, "RAMWeigher is not among the weighers"),
        ("", {"options": {"scheduler": {"enable_isolated_aggregate_filtering": True}}}, "skips the request"),
        ("[filter_scheduler]\nisolated_hosts = a", {"enabled_filters": SOUND}, "Enable IsolatedHostsFilter"),
        ("[filter_scheduler]\nenabled_filters = ComputeFilter", {}, "No enabled filter runs on a rebuild"),
        ("[filter_scheduler]\nenabled_filters = {{ mine }}", {}, "is not known"),
        (f"[filter_scheduler]\nenabled_filters = RetryFilter,{','.join(SOUND)}", {}, "removed in Nova 22"),
        ("[scheduler]\nmax_atempts = 2", {}, "Did you mean [scheduler] max_attempts?"),
        ("[DEFAULT]\nscheduler_default_filters = a", {}, "[DEFAULT] scheduler_default_filters is an old name"),
        ("[scheduler]\nmax_attempts = 2", FIVE, "wins if nova-scheduler is started with --config-file"),
    ],
)
def test_warnings(host, nova_conf, given, warning):
    host.put("nova.conf", nova_conf)
    (found,) = host.deploy(**given).warnings
    assert warning in found


def test_a_given_order_settles_who_wins(host):
    host.put("nova.conf", "[scheduler]\nmax_attempts = 2")
    order = [str(host.path.parent), str(host.root / "nova.conf")]
    assert "reads other values after" in host.deploy(order=order, **FIVE).failure
    outcome = host.deploy(order=order[::-1], **FIVE)
    assert (outcome.failure, outcome.warnings) == ("", [])


def test_kolla_ansibles_other_overrides_are_considered(host):
    host.path = host.root / "nova/nova-scheduler.conf"
    host.put("global.conf", "{% if x %}\n[filter_scheduler]\nenabled_filters = ComputeFilter,Mine\n{% endif %}\n")
    host.put("nova/control1/nova.conf", "[scheduler]\nmax_attempts = 2")
    outcome = host.deploy(layout="kolla", **FIVE)
    assert outcome.result["rebuild"] == {"run": [], "skipped": ["ComputeFilter"], "unknown": ["Mine"]}
    assert outcome.result["filters_source"] == str(host.root / "global.conf")
    assert "control1/nova.conf overrides [scheduler] max_attempts" in outcome.warnings[-1]


def test_the_rebuild_report_follows_the_release(host):
    reports = [host.deploy(release=release, enabled_filters=["NUMATopologyFilter"]) for release in (18, 19)]
    assert [outcome.result["rebuild"]["run"] for outcome in reports] == [["NUMATopologyFilter"], []]


def test_an_old_name_in_nova_conf_counts_while_nova_reads_it(host):
    host.put("nova.conf", "[DEFAULT]\nscheduler_default_filters = ComputeFilter")
    assert [host.deploy(release=release).result["rebuild"]["run"] for release in (23, 24)] == [[], [SOUND[1]]]


def test_a_filter_that_is_only_made_available_has_no_known_rebuild_flag(host):
    outcome = host.deploy(enabled_filters=["F"], options={"filter_scheduler": {"available_filters": ["acme.F"]}})
    assert outcome.result["rebuild"] == {"run": [], "skipped": [], "unknown": ["F"]}


def test_only_a_real_change_restarts(host):
    assert host.deploy(UNIT, check_mode=True, **FIVE).result["restarted"]
    assert not host.path.parent.exists()
    assert [host.deploy(UNIT, **FIVE).result["restarted"] for _run in range(2)] == [True, False]
    assert (host.restarts, list(host.path.parent.iterdir())) == (["active"], [host.path])


@pytest.mark.parametrize(
    ("how", "cause", "timing"),
    [
        ("Dies", "nova-scheduler stopped", {}),
        ("Loops", "died and was started again", {"settle": 0.1}),
        ("Hangs", "is still activating", {"timeout": 4}),
    ],
)
def test_a_scheduler_that_does_not_stay_up_gets_the_old_file(host, how, cause, timing):
    host.put(host.path, "[api]")
    outcome = host.deploy(service("nova-scheduler", **timing), **failing(how))
    assert cause in outcome.failure
    assert "runs again" in outcome.failure
    assert (outcome.result["rolled_back"], host.restarts[1:], host.record.exists()) == (True, ["active"], False)
    assert host.path.read_text() == (host.root / "running" / host.path.name).read_text() == "[api]"


def test_a_scheduler_that_stays_down_is_not_called_ok_on_the_next_run(host):
    host.put("nova.conf.d/10.conf", "# Dies")
    assert "STILL DOWN" in host.deploy(UNIT, **FIVE).failure
    assert not host.path.exists()
    assert "STILL DOWN" in host.deploy(UNIT).failure


def test_a_run_that_was_cut_off_is_finished_by_the_next(host, monkeypatch):
    def cut_off(_service):
        raise KeyboardInterrupt

    host.put(host.path, FORMAT_1)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Service, "restart", cut_off)
        host.deploy(UNIT, **failing("Dies"))
    assert host.deploy(UNIT, **failing("Dies")).result["rolled_back"]
    assert host.path.read_text() == FORMAT_1


def test_a_record_of_format_1_is_read(host):
    host.put(host.path, FORMAT_1)
    host.put(host.record, '{"format": 1, "block": ""}')
    assert host.deploy(UNIT, **FIVE).result["restarted"]
    assert (host.path.read_text(), host.record.exists()) == (FORMAT_1, False)


def test_commands_take_the_place_of_systemd_and_no_password_is_shown(host):
    restart = ["sh", "-c", '! grep -q Dies "$0" || { echo no rabbit://nova:hunter2@mq; exit 3; }', str(host.path)]
    using = service(restart=restart, health=["true"])
    assert host.deploy(using, **FIVE).result["restarted"]
    assert "sh ended with status 3 (no rabbit://********@mq)" in host.deploy(using, **failing("Dies")).failure
    unhealthy = service(restart=["true"], health=["grep", "-q", "= 5", str(host.path)], timeout=2)
    assert "grep ended with status 1" in host.deploy(unhealthy, **SIX).failure
    assert host.path.read_text() == FORMAT_1
