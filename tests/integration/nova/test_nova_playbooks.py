"""The role, the module and the Jinja plugins through real playbooks, with real Nova reading what they write."""

from __future__ import annotations

import importlib
import re

import pytest
import yaml

from tests.support.harness.examples import documented, examples
from tests.support.harness.playbook import run_tasks, task
from tests.support.harness.programs import ROOT, program
from tests.support.judges.nova import ask_nova, loading
from tests.support.stand_ins import stand_in_systemctl

DEPLOY = "Check the settings, write them and restart the scheduler"
REPORT = "Report the filters that run on a rebuild"
NOVA_CONF = "[DEFAULT]\ntransport_url = rabbit://nova:hunter2@127.0.0.1\n[scheduler]\nmax_attempts = 10\nworkers = 2\n"
LISTED = {"hypervisor_hostname": "c1", "state": "up", "status": "enabled"}
SETTINGS = {
    "release": 2026.2,
    "enabled_filters": ["ComputeFilter", "ImagePropertiesFilter", "IsolatedHostsFilter", "LicenceFilter", "RackFilter"],
    "custom_filters": [{"class_path": "acme.LicenceFilter", "run_on_rebuild": True}, {"class_path": "acme.RackFilter"}],
    "weighers": ["RAMWeigher", "MetricsWeigher", "acme.PowerWeigher"],
    "multipliers": {"ram": -1.5, "MetricsWeigher": 2},
    "options": {"filter_scheduler": {"isolated_hosts": ["$host", "b"]}, "scheduler": {"max_attempts": "{{ 2 + 3 }}"}},
    "custom_options": {"filter_scheduler": {"power_weight_multiplier": 3}},
}


def role(**variables):
    return {
        "ansible.builtin.include_role": {"name": "kindred.cluster.nova_scheduler"},
        "vars": {f"nova_scheduler_{name}": value for name, value in variables.items()},
    }


def results(run, name):
    return [record["result"] for record in run.records if record["task"] == name]


def test_nova_reads_what_the_role_writes_on_a_host_with_only_python_3_9(tmp_path):
    environment = stand_in_systemctl.install(tmp_path)
    nova_conf, folder = tmp_path / "nova.conf", tmp_path / "nova.conf.d"
    nova_conf.write_text(NOVA_CONF)
    stand_in_systemctl.describe(tmp_path, "/usr/bin/nova-scheduler")
    override = tmp_path / "kolla/nova/nova-scheduler.conf"
    override.parent.mkdir(parents=True)
    override.write_text(NOVA_CONF)
    drop_in = role(**SETTINGS, path=folder / "90.conf", service="nova-scheduler", settle=0)
    kolla = role(**SETTINGS, layout="kolla", path=override)
    play = {"environment": environment, "vars": {"ansible_python_interpreter": program("python-host", "python")}}
    dry = {"block": [drop_in], "check_mode": True}
    run = run_tasks(tmp_path, [dry, drop_in, drop_in, kolla, kolla], "--diff", play=play)

    assert run.returncode == 0, run.output
    checked, written, *_rest = done = results(run, DEPLOY)
    assert [result["changed"] for result in done] == [True, True, False, True, False]
    assert checked["diff"] == written["diff"]
    assert "+max_attempts = 5" in run.output
    assert "hunter2" not in run.output
    # ansible-core 2.16 warns of its own check of any role's arguments.
    assert run.output.count("DEPRECATION") == run.output.count("Using a mapping for `action`")
    assert (tmp_path / "restarts").read_text() == "active\n"
    assert (nova_conf.read_text(), override.read_text()) == (NOVA_CONF, NOVA_CONF + written["block"])
    assert run[REPORT]["msg"] == (
        "Run on a rebuild: ImagePropertiesFilter, IsolatedHostsFilter, LicenceFilter. "
        "Skipped: ComputeFilter, RackFilter."
    )

    by_default = ("load", [[], [str(nova_conf)], [str(folder)]])
    with_only_config_file = ("load", [[f"--config-file={nova_conf}"], [], [str(folder)]])
    *loads, shadowed = ask_nova([loading(nova_conf, folder), by_default, loading(override), with_only_config_file])
    for loaded in loads:
        assert loaded.get("filters") == SETTINGS["enabled_filters"], loaded
        assert loaded["on_rebuild"] == written["rebuild"]["run"]
        assert loaded["multipliers"] == {"RAMWeigher": -1.5, "MetricsWeigher": 2, "PowerWeigher": 1}
        assert loaded["values"]["filter_scheduler.isolated_hosts"] == ["$host", "b"]
        assert (loaded["values"]["scheduler.max_attempts"], loaded["values"]["scheduler.workers"]) == (5, 2)
    assert shadowed["values"]["scheduler.max_attempts"] == 10


def test_the_role_refuses_warns_and_rolls_back(tmp_path):
    path = tmp_path / "nova.conf.d/90.conf"
    dies = {"enabled_filters": ["Dies"], "custom_filters": [{"class_path": "acme.Dies"}]}
    steps = [
        role(release=34, path=path, enabled_filters=["RamFilter", "ComputFilter"]),
        role(release=34, path=path, service="nova-scheduler", settle=0, **dies),
    ]
    play = {"environment": stand_in_systemctl.install(tmp_path), "ignore_errors": True}
    refused, rolled_back = results(run_tasks(tmp_path, steps, play=play), DEPLOY)
    assert (refused["failed"], refused["changed"]) == (True, False)
    assert re.search(r"(?s)RamFilter was removed in Nova 20.*Did you mean ComputeFilter\?", refused["msg"])
    assert (rolled_back["failed"], rolled_back["rolled_back"], path.exists()) == (True, True, False)
    assert "No enabled filter runs on a rebuild" in rolled_back["warnings"][0]


def test_a_crash_is_foreseen_explained_and_mended_with_the_filters_of_nova_conf_kept(tmp_path):
    environment = stand_in_systemctl.install(tmp_path)
    nova_conf, folder = tmp_path / "nova.conf", tmp_path / "nova.conf.d"
    nova_conf.write_text(
        f"{NOVA_CONF}[filter_scheduler]\nenabled_filters = ComputeFilter,AvailabilityZoneFilter,JsonFilter\n"
        "available_filters = acme.RackFilter\navailable_filters = nova.scheduler.filters.all_filters\n"
    )
    stand_in_systemctl.describe(tmp_path, f"/usr/bin/nova-scheduler --config-file {nova_conf} --config-dir {folder}")
    folder.mkdir()
    common = {"path": folder / "90.conf", "service": "nova-scheduler"}
    edits = {"add_filters": ["RackFilter"], "remove_filters": ["AvailabilityZoneFilter"]}
    steps = [
        task("before", "nova_scheduler_info", {**common, "release": 27, "target_release": 34}),
        role(**common, release=34, settle=0, multipliers={"ram": 2}),
        *[role(**common, release=34, settle=0, **edits)] * 2,
        task("after", "nova_scheduler_info", {**common, "release": 34}, check_mode=True),
    ]
    variables = {"ansible_python_interpreter": program("python-host", "python")}
    run = run_tasks(tmp_path, steps, play={"environment": environment, "ignore_errors": True, "vars": variables})

    stopped, mended, again = results(run, DEPLOY)
    assert run.ok("before")["target"]["findings"][0]["message"] in stopped["msg"]
    assert [result["changed"] for result in (stopped, mended, again)] == [False, True, False]
    assert (tmp_path / "restarts").read_text() == "active\n"
    assert run.ok("after")["settings"]["filter_scheduler"]["enabled_filters"]["overrides"] == [str(nova_conf)]
    assert "hunter2" not in run.output
    crashed, loaded = ask_nova([loading(nova_conf), loading(nova_conf, folder)])
    assert "AvailabilityZoneFilter" in crashed["error"]
    assert loaded["filters"] == run["after"]["enabled_filters"] == ["ComputeFilter", "JsonFilter", "RackFilter"]


@pytest.mark.platform
def test_the_jinja_plugins_on_ansibles_own_values(tmp_path):
    match = "kindred.cluster.match_capabilities"
    variables = {
        "size": 8,
        "fleet": [
            {"host": "{{ 'h' ~ 1 }}", "n": "{{ size }}", "flags": ["a", "{{ size }}"], "stats": {"on": "{{ true }}"}}
        ],
        "literal": [{"host": "h1", "n": 8, "flags": ["a", 8], "stats": {"on": True}}],
        "specs": {"n": ">= {{ size }}", "flags": "['a', 8]", "capabilities:on": "True"},
        "listed": {
            "hypervisors": [
                {**LISTED, "vcpus": "{{ size }}", "cpu_info": {"features": ["a{{ size }}"], "t": {"n": [1]}}}
            ]
        },
        "large": {"capabilities:vcpus_total": ">= 8", "capabilities:cpu_info:features": "['a8']"},
        "linux": {"capabilities:system": "Linux", "capabilities:python:version:major": ">= 3"},
    }
    expressions = {
        "templated": f"fleet | {match}(specs)",
        "literal": f"literal | {match}(specs)",
        "rebuild": f"fleet | {match}({{'n': '1'}}, rebuild=true)",
        "listed": f"listed | {match}(large)",
        "facts": f"[ansible_facts] | {match}(linux)",
        "inventory": f"[hostvars.localhost] | {match}({{'capabilities:ansible_facts:system': 'Linux'}})",
        "raises": "'16Gi' is kindred.cluster.extra_spec('>= 8')",
        "undefined": f"[{{'n': nowhere}}] | {match}(specs)",
        "lint": "{'capability:x': '> 4'} | kindred.cluster.lint_extra_specs | map(attribute='code')",
    }
    steps = [task(name, "ansible.builtin.debug", {"msg": f"{{{{ {text} }}}}"}) for name, text in expressions.items()]
    facts = {"ansible.builtin.setup": {"gather_subset": ["!all", "!min", "python"]}}
    system = {"ansible.builtin.set_fact": {"system": "Linux", "cacheable": True}}
    run = run_tasks(tmp_path, [facts, system, *steps], play={"vars": variables})
    values = {"n": "8", "flags": "['a', 8]", "capabilities:on": "True"}
    verdicts = {key: {"status": "passed", "value": value, "reason": ""} for key, value in values.items()}
    assert run.ok("templated")["msg"] == [
        {"name": "h1", "passes": True, "reason": "", "specs": verdicts, "left_to_placement": []}
    ]
    assert run.ok("literal")["msg"] == run["templated"]["msg"]
    assert [run.ok(name)["msg"][0]["passes"] for name in ("rebuild", "listed", "facts", "inventory")] == [True] * 4
    assert run["inventory"]["msg"][0]["name"] == "localhost"
    assert "the value '16Gi' cannot be read as one" in run.error("raises")
    assert "'nowhere' is undefined" in run.error("undefined")
    assert run.ok("lint")["msg"] == ["misspelt_scope", "unknown_operator"]


@pytest.mark.once
def test_the_examples_run(tmp_path):
    plugins = ("test.extra_spec", "filter.match_capabilities", "filter.lint_extra_specs")
    steps = examples(*plugins) + documented("docs/nova.md")
    paths = {"config_dir": tmp_path / "nova.conf.d/90.conf", "kolla": tmp_path / "kolla/nova/nova-scheduler.conf"}
    steps += examples("nova_scheduler_config", "nova_scheduler_info")
    for step in steps:
        for module, more in (("config", {"settle": 0}), ("info", {})):
            arguments = step.get(f"kindred.cluster.nova_scheduler_{module}", {})
            arguments.update(path=paths[arguments.get("layout", "config_dir")], **more)
    for play in documented("roles/nova_scheduler/README.md"):
        (entry,) = play["roles"]
        path = paths[entry["vars"].get("nova_scheduler_layout", "config_dir")]
        variables = {**entry["vars"], "nova_scheduler_path": path, "nova_scheduler_settle": 0}
        steps.append({"ansible.builtin.include_role": {"name": entry["role"]}, "vars": variables})
    run = run_tasks(tmp_path, steps, play={"environment": stand_in_systemctl.install(tmp_path)})
    assert run.returncode == 0, run.output
    assert len(run.changed) == 6
    assert [record["result"]["warnings"] for record in run.records if record["result"]["warnings"]] == []


@pytest.mark.once
def test_the_role_has_each_option_of_the_module():
    module = importlib.import_module(
        "ansible_collections.kindred.cluster.plugins.module_utils._tasks.nova_scheduler_config"
    )
    folder = ROOT / "roles/nova_scheduler"
    specs = yaml.safe_load((folder / "meta/argument_specs.yml").read_text())["argument_specs"]["main"]["options"]
    passed = yaml.safe_load((folder / "tasks/main.yml").read_text())[0]["kindred.cluster.nova_scheduler_config"]
    defaults = yaml.safe_load((folder / "defaults/main.yml").read_text())
    assert passed == {name: f"{{{{ nova_scheduler_{name} }}}}" for name in module.OPTIONS}
    for name, option in module.OPTIONS.items():
        spec = specs[f"nova_scheduler_{name}"]
        assert (spec["type"], spec.get("default") or None) == (option["type"], option.get("default"))
        assert defaults.get(f"nova_scheduler_{name}") == spec.get("default")
