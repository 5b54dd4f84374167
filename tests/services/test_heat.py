"""The role software_config and its modules, judged by real stacks."""

from __future__ import annotations

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.harness.playbook import BIN, task
from tests.support.harness.programs import BUILD
from tests.support.server import openstack
from tests.support.server.heat import AGENT, Heat, Stack, agent_programs, deployment
from tests.support.server.server import Server, role
from tests.support.stand_ins.heat_hosts import CONFIG, LOCAL

WAIT = "Wait for a running deployment, which the restart would kill"
INFO = task("info", "software_config_info")
SITE_TEMPLATE = {"/usr/libexec/os-apply-config/templates/etc/site.conf": "{{app.port}} {{site.rack}}"}


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("heat"), {**agent_programs(), **SITE_TEMPLATE}) as server:
        yield Heat(server)


@pytest.fixture
def heat(services):
    services.forget_the_server()
    services.server.write("/run/runs", "")
    return services


def agent_role(rack, **variables):
    return role(
        "software_config", **{"service": AGENT, "local_data": {"site.json": {"site": {"rack": rack}}}, **variables}
    )


def play(heat, *tasks):
    run = heat.server.play(list(tasks), "--diff")
    assert run.returncode == 0, run.output
    return run


def states(run):
    return {one["name"]: one["state"] for one in run.ok("info")["deployments"]}


def codes(run):
    return [one["code"] for one in run.ok("info")["findings"]]


def site(version, script="", signal="HEAT_SIGNAL"):
    return {
        **deployment("app", {"app": {"port": version}}, "os-apply-config", signal="NO_SIGNAL"),
        **deployment("web", f"#!/bin/sh\n{script}\necho v{version} >>/run/runs", signal=signal),
    }


def test_one_run_takes_a_new_server_to_a_complete_stack_and_no_restart_kills_its_update(heat):
    server, stack = heat.server, Stack(heat, site(1))
    attribute = stack.attribute()
    misspelt = server.play([agent_role(1, init_data=attribute, service="misspelt")])
    assert "misspelt" in misspelt.error("Check that the service exists")
    assert play(heat, {"block": [agent_role(1, init_data=attribute)], "check_mode": True}).changed
    assert (server.exists(CONFIG), server.show(AGENT, "ActiveState")) == (False, "inactive")

    first = play(heat, agent_role(1, init_data=attribute))
    stack.reach("CREATE_COMPLETE")
    assert attribute["heat"]["password"] not in first.output
    assert (server.read("/run/runs"), server.read("/etc/site.conf")) == ("v1\n", "1 1")
    assert server.run("stat", "--format=%a %U", CONFIG).stdout == "600 root\n"

    stack.update(site(2, "touch /run/started; until [ -e /run/may-end ]; do sleep 0.5; done"))
    stack.wait(lambda: server.exists("/run/started"))
    process = server.show(AGENT, "MainPID")
    (warning,) = play(heat, agent_role(2, hook_timeout=1))[WAIT]["warnings"]
    assert "After 1 s, the hook of the deployment web has not ended" in warning
    assert server.show(AGENT, "MainPID") == process

    with ThreadPoolExecutor() as pool:
        patient = pool.submit(play, heat, agent_role(3))
        try:
            stack.wait(lambda: patient.done() or "3" in server.read(f"{LOCAL}/site.json"))
            assert states(play(heat, INFO))["web"] == "started"
            assert (patient.done(), server.show(AGENT, "MainPID")) == (False, process)
        finally:
            server.write("/run/may-end", "")
    assert patient.result()[WAIT]["warnings"] == []
    assert server.show(AGENT, "MainPID") not in (process, "0")
    stack.reach("UPDATE_COMPLETE")
    stack.wait(lambda: server.read("/etc/site.conf") == "2 3")
    assert server.read("/run/runs") == "v1\nv2\n"

    process = server.show(AGENT, "MainPID")
    again = play(heat, agent_role(3, init_data=attribute), INFO)
    assert (again.changed, codes(again), server.show(AGENT, "MainPID")) == ([], [], process)
    assert states(again) == {"app": "templated", "web": "succeeded"}


@pytest.mark.parametrize(
    ("transport", "signal", "place", "code"),
    [
        ("POLL_SERVER_CFN", "CFN_SIGNAL", f"{LOCAL}/cfn-init-data", "boot_data_in_local_data"),
        ("POLL_SERVER_HEAT", "HEAT_SIGNAL", LOCAL, "local_data_is_file"),
    ],
)
def test_a_stack_that_hangs_on_misplaced_boot_data_completes_after_the_role(heat, transport, signal, place, code):
    server, stack = heat.server, Stack(heat, site(1, signal=signal), transport)
    server.write(place, {**stack.metadata(), "deployments": []})
    server.run("os-apply-config", "--metadata", place, env=openstack.ENVIRONMENT)
    server.run("systemctl", "start", AGENT)
    committed = "/var/lib/os-collect-config/cfn.json.last"
    stack.wait(lambda: server.exists(committed) or server.show(AGENT, "ActiveState") == "failed")
    assert (stack.status, server.read("/run/runs")) == ("CREATE_IN_PROGRESS", "")

    run = play(heat, INFO, agent_role(4))
    assert {code, "credentials_exposed"} <= set(codes(run))
    stack.reach("CREATE_COMPLETE")
    assert (server.read("/run/runs"), server.read("/etc/site.conf")) == ("v1\n", "1 4")


def test_each_deployments_state_is_what_heat_makes_of_it(heat):
    problem = [{"name": "problem", "error_output": True}]
    resources = {
        **deployment("no_group", "#!/bin/sh\necho ran >>/run/runs", None),
        **deployment("template", {"app": {"port": 1}}, "os-apply-config"),
        **deployment("fine", "#!/bin/sh\n", outputs=problem),
        # Last by its name, since Heat cancels the others when one fails.
        **deployment(
            "wrong",
            "#!/bin/sh\nuntil [ -e /run/may-fail ]; do sleep 0.5; done; : >$heat_outputs_path.problem",
            outputs=problem,
        ),
    }
    stack = Stack(heat, resources)
    play(heat, agent_role(1, init_data=stack.metadata()))
    stack.wait(lambda: stack.resources()["fine"] == "CREATE_COMPLETE")
    assert [stack.resources()[name] for name in ("no_group", "template")] == ["CREATE_IN_PROGRESS"] * 2
    heat.server.write("/run/may-fail", "")
    stack.wait(lambda: stack.resources()["wrong"] == "CREATE_FAILED")

    run = play(heat, INFO)
    hung = dict.fromkeys(("no_group", "template"), "never_signalled")
    assert states(run) == {**hung, "fine": "succeeded", "wrong": "failed"}
    assert sorted(codes(run)) == ["deployment_failed", "signal_missing", "signal_missing"]
    assert heat.server.read("/run/runs") == ""


def test_a_play_that_a_hook_runs_neither_waits_for_itself_nor_restarts_its_agent(heat):
    heat.server.write(
        "/run/play.yml", json.dumps([{"hosts": "localhost", "gather_facts": False, "tasks": [agent_role(5)]}])
    )
    ansible = f"env -u PYTHONPATH LC_ALL=C.UTF-8 ANSIBLE_COLLECTIONS_PATH={BUILD}/collections {BIN}/ansible-playbook"
    script = f"#!/bin/sh\nuntil [ -e /run/may-play ]; do sleep 0.5; done; {ansible} /run/play.yml >/run/runs 2>&1"
    stack = Stack(heat, deployment("ansible", script))
    play(heat, agent_role(1, init_data=stack.attribute()))
    process = heat.server.show(AGENT, "MainPID")
    heat.server.write("/run/may-play", "")
    stack.reach("CREATE_COMPLETE")
    assert "a restart would kill it" in heat.server.read("/run/runs")
    assert (heat.server.show(AGENT, "MainPID"), "5" in heat.server.read(f"{LOCAL}/site.json")) == (process, True)
