"""The task's settings together with those of the other files."""

from __future__ import annotations

import time

import pytest

from tests.support.stand_ins.nova_hosts import FIVE, SOUND, UNIT, filters
from tests.support.stand_ins.stand_in_systemctl import describe

pytestmark = pytest.mark.once

ZONES, TENANTS = "AvailabilityZoneFilter", "AggregateMultiTenancyIsolation"
ALL = "available_filters = nova.scheduler.filters.all_filters\n"
RAM = {"multipliers": {"ram": 2}}


@pytest.mark.parametrize(
    ("nova_conf", "cause"),
    [
        (filters("ComputeFilter", ZONES), f"nova.conf, line 2: {ZONES} was removed in Nova 28"),
        (filters("ComputFilter"), "Did you mean ComputeFilter?"),
        (filters(*SOUND, available_filters="acme.RackFilter"), "ComputeFilter is not in [filter_scheduler] available"),
        ("[filter_scheduler]\nweight_classes = RAMWeigher", "Write nova.scheduler.weights.ram.RAMWeigher"),
        ("[scheduler]\nworkers = 2 # two", "workers is a whole number"),
        ("[scheduler]\nworkers = 2\n  password = hunter2", "workers is a whole number"),
        ("[database]\nhunter2", "line 2: The line is not a [section]"),
        ("\xef\xbb\xbf[DEFAULT]\n", "byte order mark"),
    ],
)
def test_a_restart_that_must_fail_is_not_tried(host, nova_conf, cause):
    host.put("nova.conf", nova_conf)
    for check_mode in (True, False):
        outcome = host.deploy(UNIT, check_mode=check_mode, **RAM)
        assert cause in outcome.failure
        assert "hunter2" not in repr(outcome)
        assert (outcome.result["changed"], host.path.exists(), host.record.exists()) == (False, False, False)
    assert host.restarts == []


def test_with_no_restart_due_the_same_fault_is_a_warning(host):
    host.put("nova.conf", filters(*SOUND, ZONES))
    for outcome in (host.deploy(**RAM), host.deploy(UNIT, **RAM)):
        (warning,) = outcome.warnings
        assert (outcome.failure, host.restarts) == ("", [])
        assert warning.startswith("The scheduler will fail at its next start.")


@pytest.mark.parametrize("given", [{"enabled_filters": SOUND}, {"remove_filters": [ZONES]}])
def test_a_fault_that_the_task_mends_is_no_obstacle(host, given):
    host.put("nova.conf", filters(*SOUND, ZONES))
    describe(host.root, "/usr/bin/nova-scheduler")
    outcome = host.deploy(UNIT, **given)
    assert (outcome.failure, outcome.warnings, outcome.result["enabled_filters"]) == ("", [], SOUND)
    assert host.restarts == ["active"]
    assert f"{ZONES} was removed" in host.deploy(UNIT).failure


@pytest.mark.parametrize(
    ("files", "given"),
    [
        ({"nova.conf": "[DEFAULT]\n# caf\xe9"}, {}),
        ({"nova.conf": filters(*SOUND, "NewFilter")}, {"release": 35}),
        ({"nova.conf": filters(*SOUND, "RackFilter", available_filters="acme.all_filters") + ALL}, {}),
        ({"nova.conf": filters(*SOUND, ZONES), "nova-scheduler.conf.d/a.conf/unreadable": ""}, {}),
    ],
)
def test_a_fault_that_is_not_certain_is_a_warning(host, files, given):
    for name, text in files.items():
        host.put(name, text)
    outcome = host.deploy(UNIT, **given, **RAM)
    assert (outcome.failure, host.restarts) == ("", ["active"])
    assert any("nova.conf, line 2" in warning for warning in outcome.warnings)


def test_an_unknown_filter_with_which_the_scheduler_runs_is_a_vendors(host):
    def starts_now():
        describe(host.root, "/usr/bin/nova-scheduler", ExecMainStartTimestampMonotonic=time.monotonic_ns() // 1000)
        time.sleep(0.05)  # A file's times are coarse.

    starts_now()
    host.put("nova.conf", filters(*SOUND, "VendorFilter"))
    assert "has no filter VendorFilter" in host.deploy(UNIT, **RAM).failure
    starts_now()
    outcome = host.deploy(UNIT, **RAM)
    assert (outcome.failure, len(outcome.warnings), host.restarts) == ("", 1, ["active"])


@pytest.mark.parametrize(
    ("nova_conf", "release", "warning"),
    [
        ("[filter_schedular]\nenabled_filters = a\nb = c", 34, "[filter_schedular] and all its options. Did you mean"),
        ("[filter-scheduler]\nhost_subset_size = 2", 34, "Did you mean [filter_scheduler]?"),
        ("[DEFAULT]\nenabled_filters = a", 34, "wrong section. Move it to [filter_scheduler]"),
        ("[DEFAULT]\nenabled_filters = a", 16, "wrong section. Move it to [filter_scheduler]"),
        ("[DEFAULT]\nmax_attempts = 2", 34, "wrong section. Move it to [scheduler]"),
        ("[libvirt]\nisolated_hosts = a", 34, "[libvirt] isolated_hosts is in the wrong section"),
    ],
)
def test_what_nova_ignores_gets_a_warning(host, nova_conf, release, warning):
    host.put("nova.conf", nova_conf)
    (found,) = host.deploy(release=release, **RAM).warnings
    assert warning in found


def test_a_filter_that_another_file_declares_is_accepted(host):
    host.put("nova.conf", f"[filter_scheduler]\navailable_filters = acme.RackFilter\n{ALL}")
    outcome = host.deploy(UNIT, enabled_filters=[*SOUND, "RackFilter"])
    assert (outcome.failure, outcome.warnings, outcome.result["rebuild"]["unknown"]) == ("", [], ["RackFilter"])
    assert "available_filters" not in outcome.result["block"]
    assert "Did you mean RackFilter?" in host.deploy(add_filters=["RakFilter"]).failure


def test_kolla_ansible_keeps_only_the_last_files_declarations(host):
    host.path = host.root / "nova/nova-scheduler.conf"
    host.put("nova.conf", f"[filter_scheduler]\navailable_filters = acme.RackFilter\n{ALL}")
    given = {"layout": "kolla", "enabled_filters": [*SOUND, "RackFilter"]}
    assert host.deploy(**given).failure == ""
    assert "no filter RackFilter" in host.deploy(**given, custom_filters=[{"class_path": "a.F"}]).failure


def test_a_filter_of_nova_conf_is_dropped_only_by_name(host):
    host.put("nova.conf", filters(*SOUND, TENANTS, "JsonFilter", ZONES))
    outcome = host.deploy(enabled_filters=SOUND)
    assert (outcome.result["lost_filters"], host.path.exists()) == ([TENANTS, "JsonFilter"], False)
    assert f"{TENANTS} would be lost: {host.root}/nova.conf" in outcome.failure
    assert "any project can use" in outcome.failure
    assert "JsonFilter would be lost" in host.deploy(enabled_filters=SOUND, remove_filters=[TENANTS]).failure
    assert host.deploy(enabled_filters=SOUND, remove_filters=[TENANTS, "JsonFilter"]).failure == ""


@pytest.mark.parametrize(
    ("metrics", "given", "cause"),
    [
        ({}, {}, "One host that does not report cpu.percent fails every request"),
        ({"required": False}, {}, ""),
        ({"required": True}, {}, ""),
        ({}, {"add_filters": ["MetricsFilter"]}, ""),
        ({}, {"weighers": ["RAMWeigher"]}, ""),
        ({"weight_setting": ["cpu.precent=1"], "required": True}, {}, "Did you mean cpu.percent?"),
        ({"weight_setting": ["load=1"], "required": False}, {"add_filters": ["MetricsFilter"]}, "No host can report"),
    ],
)
def test_metrics_that_would_fail_every_request_are_refused(host, metrics, given, cause):
    outcome = host.deploy(options={"metrics": {"weight_setting": ["cpu.percent=-1.0"], **metrics}}, **given)
    assert cause in outcome.failure
    assert host.path.exists() == (not outcome.failure) == (not cause)


def test_metrics_that_nova_conf_requires_are_only_reported(host):
    host.put("nova.conf", "[metrics]\nweight_setting = cpu.percent=-1.0")
    outcome = host.deploy(**RAM)
    assert (outcome.failure, len(outcome.warnings)) == ("", 1)
    assert [finding["code"] for finding in host.info()["findings"]] == ["metric_required"]


def test_added_and_removed_filters_follow_nova_conf(host):
    edits = {"add_filters": ["NUMATopologyFilter", "ComputeFilter"], "remove_filters": ["JsonFilter"]}
    host.put("nova.conf", filters("JsonFilter", *SOUND))
    first, again = host.deploy(**edits), host.deploy(**edits)
    assert (first.result["enabled_filters"], again.result["changed"]) == ([*SOUND, "NUMATopologyFilter"], False)
    host.put("nova.conf", filters(*SOUND, TENANTS))
    assert host.deploy(**edits).result["enabled_filters"] == [*SOUND, TENANTS, "NUMATopologyFilter"]
    host.put("nova.conf", filters("NUMATopologyFilter", *SOUND))
    assert (host.deploy(**edits).result["filters_source"], host.path.exists()) == (f"{host.root}/nova.conf", False)
    host.put("nova.conf", "")
    assert host.deploy(**edits).result["enabled_filters"][-2:] == ["ServerGroupAffinityFilter", "NUMATopologyFilter"]


@pytest.mark.parametrize(
    ("nova_conf", "given", "message"),
    [
        ("", {"add_filters": ["NumaTopologyFilter"]}, "Did you mean NUMATopologyFilter?"),
        ("", {"add_filters": [ZONES]}, "removed in Nova 28"),
        ("", {"remove_filters": ["ComputFilter"]}, "not enabled. Did you mean ComputeFilter?"),
        ("", {"add_filters": ["JsonFilter"], "remove_filters": ["JsonFilter"]}, "in both"),
        (filters(*SOUND), {"remove_filters": SOUND}, "is empty"),
        (filters("$mine"), {"add_filters": ["JsonFilter"]}, "give the whole list as enabled_filters"),
    ],
)
def test_a_wrong_edit_of_the_filters_is_refused(host, nova_conf, given, message):
    host.put("nova.conf", nova_conf)
    assert message in host.deploy(**given).failure
    assert not host.path.exists()


def test_an_old_name_in_a_later_file_overrides_the_block_while_nova_reads_it(host):
    host.put("nova.conf.d/99.conf", "[DEFAULT]\nscheduler_max_attempts = 2\nram_weight_multiplier = 3")
    assert "max_attempts in" in host.deploy(release=23, **FIVE).failure
    assert "ram_weight_multiplier in" in host.deploy(release=23, **RAM).failure
    assert host.deploy(release=24, **FIVE, **RAM).failure == ""
