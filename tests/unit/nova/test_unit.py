"""The unit's command line decides which files count."""

from __future__ import annotations

import subprocess
import sys

import pytest

from tests.support.stand_ins.nova_hosts import FIVE, UNIT, service
from tests.support.stand_ins.stand_in_systemctl import describe

pytestmark = pytest.mark.once

PROGRAM = "/opt/nova/bin/nova-scheduler"
TWO = "[scheduler]\nmax_attempts = 2\n"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--config-file {0}/nova.conf", "Or add --config-dir {0}/nova.conf.d to the end"),
        ("--config-dir {0}/nova.conf.d --config-file=nova.conf", "max_attempts in {0}/nova.conf"),
        ("--config-dir={0}/bin", "Nova would not read {0}/nova.conf.d/90-scheduler.conf"),
        ("--config-file {0}/gone.conf", "command line needs {0}/gone.conf"),
    ],
)
def test_a_drop_in_without_effect_is_refused(host, flags, message):
    host.put("nova.conf", TWO)
    describe(host.root, f"{PROGRAM} {flags.format(host.root)}", WorkingDirectory=f"!{host.root}")
    assert message.format(host.root) in host.deploy(UNIT, **FIVE).failure
    assert (host.path.exists(), host.restarts) == (False, [])


@pytest.mark.parametrize("flags", ["", "--debug --config-file {0}/nova.conf --config-dir {0}/link --log-file=/x"])
def test_a_known_command_line_leaves_no_doubt(host, flags):
    host.put("nova.conf", TWO)
    host.path.parent.mkdir()
    (host.root / "link").symlink_to("nova.conf.d")
    describe(host.root, f"/usr/bin/python3 {PROGRAM} {flags.format(host.root)}")
    outcome = host.deploy(UNIT, **FIVE)
    assert (outcome.failure, outcome.warnings, outcome.result["read_order_source"]) == ("", [], "service")


@pytest.mark.parametrize(
    ("command", "properties"),
    [
        ("/etc/init.d/nova-scheduler systemd-start", {}),
        ("{0}/wrapper/nova-scheduler", {}),
        (f"{PROGRAM} $OPTIONS", {}),
        (f"{PROGRAM} --config-file /my files/nova.conf", {}),
        ("/usr/bin/podman run nova-scheduler --config-dir /inside", {}),
        (f"{PROGRAM} --config-dir /inside", {"RootDirectory": "/srv/nova"}),
    ],
)
def test_a_command_line_that_is_not_the_schedulers_own_is_not_trusted(host, command, properties):
    host.put("nova.conf", TWO)
    host.put("wrapper/nova-scheduler", "#!/bin/sh\n")
    describe(host.root, command.format(host.root), MainPID=0, **properties)
    outcome = host.deploy(UNIT, check_mode=True, **FIVE)
    assert outcome.result["read_order_source"] == "default"
    assert "wins if nova-scheduler is started with --config-file" in outcome.failure
    order = [str(host.root / "nova.conf"), str(host.path.parent)]
    assert host.deploy(UNIT, order=order, check_mode=True, **FIVE).failure == ""


@pytest.mark.parametrize("titled", [False, True])
def test_behind_an_init_script_the_running_process_tells(host, titled):
    script = host.put("nova-scheduler", "import sys; sys.stdin.read()")
    words = [str(script), f"--config-file={host.put('nova.conf', TWO)}"]
    command = [f"nova-scheduler: master process [{' '.join(words)}]"] if titled else [sys.executable, *words]
    with subprocess.Popen(command, executable="cat" if titled else None, stdin=subprocess.PIPE) as process:
        describe(host.root, "/etc/init.d/nova-scheduler systemd-start", MainPID=process.pid)
        outcome = host.deploy(UNIT, **FIVE)
    assert "reads other values after" in outcome.failure


def test_read_order_wins_with_a_warning_where_the_unit_disagrees(host):
    nova_conf = host.put("nova.conf", TWO)
    describe(host.root, f"{PROGRAM} --config-file {nova_conf}")
    outcome = host.deploy(UNIT, order=[str(nova_conf), str(host.path.parent)], **FIVE)
    assert outcome.failure == ""
    assert f"gives another order: {host.path}, {nova_conf}." in outcome.warnings[0]


def test_a_tree_in_which_nova_does_not_look_is_refused(host):
    describe(host.root, PROGRAM, Environment="HOME=/var/lib/nova")
    assert f"Nova does not look in {host.root}" in host.deploy(UNIT, **FIVE).failure
    assert not host.path.exists()


def test_a_file_that_the_unit_names_is_not_removed(host):
    describe(host.root, f"{PROGRAM} --config-file {host.path}")
    assert host.deploy(UNIT, **FIVE).failure == ""
    assert f"command line needs {host.path}" in host.deploy(UNIT).failure
    assert host.path.exists()


@pytest.mark.parametrize(
    ("script", "is_refused"),
    [("kill -HUP $(cat pid)", True), ("systemctl reload nova", True), ("ctl reload && ctl restart nova", False)],
)
def test_a_reload_is_refused(host, script, is_refused):
    outcome = host.deploy(service(restart=["sh", "-c", script], health=["true"]), check_mode=True, **FIVE)
    assert ("cannot start one that has died" in outcome.failure) == is_refused


def test_a_scheduler_that_is_still_loading_has_not_settled(host):
    state = host.root / "state"
    loads_then_dies = f"""
import pathlib, time
while not pathlib.Path({str(host.root / "restarts")!r}).read_text(): pass
end = time.monotonic() + 2
while time.monotonic() < end: pass
pathlib.Path({str(state)!r}).write_text("failed")
"""
    with subprocess.Popen([sys.executable, "-c", loads_then_dies]) as process:
        describe(host.root, PROGRAM, MainPID=process.pid)
        try:
            outcome = host.deploy(service("nova-scheduler", settle=0.1), **FIVE)
        finally:
            process.kill()
    assert outcome.result["rolled_back"]
