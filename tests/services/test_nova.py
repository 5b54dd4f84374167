"""The role nova_scheduler and match_capabilities, judged by a running nova-scheduler."""

from __future__ import annotations

import json

import pytest
import urllib3

from ansible_collections.kindred.cluster.plugins.module_utils._nova.capabilities import match_capabilities
from tests.support.harness.playbook import task
from tests.support.server import openstack
from tests.support.server.nova import API, HEALTH, NODES, UNIT, Nova
from tests.support.server.server import PATIENCE, Server, role

DEPLOY = "Check the settings, write them and restart the scheduler"
DROP_IN = "/etc/nova/nova.conf.d/90-scheduler.conf"
SPREAD = {"multipliers": {"ram": 10}}
# Each tells the hosts apart, by a field that the API shows up to microversion 2.87.
SHOWN = {
    "vcpus_total": ">= 16",
    "vcpus_used": "== 3",
    "total_usable_ram_mb": "<= 65536",
    "free_ram_mb": "65024",
    "free_disk_mb": ">= 92160",
    "disk_mb_used": "3072",
    "num_instances": "<= 5",
    "hypervisor_version": ">= 8000032",
    "hypervisor_hostname": "c3.example",
    "nodename": "s!= c2.example",
    "host": "c1",
    "host_ip": "127.0.0.32",
    "cpu_info": "<in> AMD",
    "cpu_info:vendor": "Intel",
    "cpu_info:features": "<all-in> aes avx2",
    "cpu_info:topology:cores": ">= 64",
}
SPECS = [{f"capabilities:{name}": value} for name, value in SHOWN.items()]
SPECS += [{"capabilities:vcpus": ">= 16"}, {"capabilities:running_vms": ">= 0"}, {"vcpus": "1"}]
SPECS += [{"vcpus_total": ">= 64"}, {"hw:maxphysaddr_bits": "43"}, {"capabilities:total_usable_disk_gb": "100"}]
HIDDEN = [{"capabilities:gpu": "t4"}, {"gpu": "h100"}, {"capabilities:supported_instances": "<in> kvm"}]


@pytest.fixture(scope="module")
def nova(tmp_path_factory):
    """With a scheduler that the role has started."""
    with Server(tmp_path_factory.mktemp("nova")) as server:
        services = Nova(server)
        assert not deploy(services, health_command=HEALTH, **SPREAD)["failed"], server.journal("--lines=40")
        yield services


def deploy(nova, settle=1, **settings):
    scheduler = role("nova_scheduler", release=34, service=UNIT, settle=settle, timeout=PATIENCE, **settings)
    return nova.server.play([scheduler])[DEPLOY]


@pytest.fixture(scope="module")
def listings(nova):
    """The hosts in each form that a user can get them in."""
    port = nova.server.forward(8774)

    def api(version):
        url, headers = (
            f"http://127.0.0.1:{port}/v2.1/os-hypervisors/detail",
            {"OpenStack-API-Version": f"compute {version}"},
        )
        return json.loads(urllib3.PoolManager().request("GET", url, headers=headers).data)

    def client(version, *words):
        options = ["--os-auth-type=none", f"--os-endpoint={API}", f"--os-compute-api-version={version}"]
        return json.loads(
            nova.server.run("openstack", *options, "hypervisor", *words, "-f", "json", env=openstack.ENVIRONMENT).stdout
        )

    def module(version):
        cloud = {"auth_type": "none", "auth": {"endpoint": API}, "compute_api_version": version}
        arguments = {"cloud": cloud, "service": "compute", "type": "hypervisor", "parameters": {"details": True}}
        step = task(
            "found", "openstack.cloud.resources", arguments, vars={"ansible_python_interpreter": openstack.PYTHON}
        )
        return nova.server.play([step]).ok("found")["resources"]

    return {
        **{version: api(version) for version in ("2.1", "2.53", "2.88")},
        "list": client("2.87", "list", "--long"),
        "show": [client("2.88", "show", "c2.example")],
        "openstack.cloud": module("2.87"),
    }


def test_the_scheduler_picks_the_hosts_that_are_predicted_from_each_listing(nova, listings):
    known = dict.fromkeys(listings, 0)
    for specs in SPECS + HIDDEN:
        picked = nova.select(specs)
        assert isinstance(picked, list), picked
        for form, hosts in listings.items():
            verdicts = {one["name"].removesuffix(".example"): one["passes"] for one in match_capabilities(hosts, specs)}
            is_known = None not in verdicts.values()
            assert not is_known or verdicts == {name: name in picked for name in verdicts}, (form, specs, picked)
            assert not (is_known and specs in HIDDEN)
            assert len(verdicts) == (1 if form == "show" else len(NODES))
            known[form] += is_known
    assert known == {
        "2.1": len(SPECS),
        "2.53": len(SPECS),
        "2.88": 8,
        "list": 10,
        "show": 8,
        "openstack.cloud": len(SPECS),
    }


@pytest.mark.parametrize(
    ("key", "value"),
    [("hw:tpm_version", "2.0"), ("hw:pmem", "SMALL"), ("os:secure_boot", "required"), ("os:secure_boot", "optional")],
)
def test_where_placement_rules_out_every_host_the_spec_is_named(nova, listings, key, value):
    (verdict, *_others) = match_capabilities(listings["2.53"], {key: value})
    assert verdict["passes"]
    assert verdict["left_to_placement"] == ([] if nova.select({key: value}) else [key])


def test_the_roles_settings_spread_and_pack_and_a_rebuild_runs_the_filters_that_it_reports(nova):
    spread = deploy(nova, **SPREAD)
    assert nova.select() == ["c3", "c2", "c1"]
    assert "ComputeCapabilitiesFilter" in spread["rebuild"]["skipped"]
    assert nova.select({"capabilities:gpu": "h100"}, rebuild_on="c1") == ["c1"]
    assert "ImagePropertiesFilter" in spread["rebuild"]["run"]
    assert nova.select(rebuild_on="c1", image={"hw_architecture": "aarch64"}) == []

    limit = {"filter_scheduler": {"max_instances_per_host": 10}}
    pack = {"add_filters": ["NumInstancesFilter"], "multipliers": {"ram": -10}, "options": limit}
    packed = deploy(nova, **pack)
    assert (packed["restarted"], packed["read_order_source"], packed["warnings"]) == (True, "service", [])
    assert nova.select() == ["c1", "c2"]
    process = nova.server.show(UNIT, "MainPID")
    assert (deploy(nova, **pack)["changed"], nova.server.show(UNIT, "MainPID")) == (False, process)


def test_a_filter_that_cannot_be_imported_is_rolled_back(nova):
    before, hosts = nova.server.read(DROP_IN), nova.select()
    result = deploy(nova, 15, add_filters=["AbsentFilter"], custom_filters=[{"class_path": "acme.AbsentFilter"}])
    assert (result["failed"], result["rolled_back"]) == (True, True)
    assert "the scheduler runs again" in result["msg"]
    assert "No module named 'acme'" in nova.server.journal(f"--unit={UNIT}")
    assert (nova.server.read(DROP_IN), nova.select()) == (before, hosts)


def test_a_metric_that_would_fail_every_request_is_foreseen(nova):
    metrics = {"weight_setting": ["cpu.percent=-1.0"]}
    assert "fails every request" in deploy(nova, options={"metrics": metrics})["msg"]
    assert not deploy(nova, options={"metrics": {**metrics, "required": True}})["failed"]
    assert nova.select() == "ComputeHostMetricNotFound"
    assert not deploy(nova, options={"metrics": {**metrics, "required": False}})["failed"]
    assert sorted(nova.select()) == sorted(NODES)
