"""nova-scheduler as a unit of the test server, with RabbitMQ, Placement and Nova's API. Compute nodes are only rows."""

from __future__ import annotations

import json
import subprocess

from tests.support.harness.programs import BUILD, installed
from tests.support.server import openstack
from tests.support.server.openstack import BIN, ini, sqlite
from tests.support.server.server import PATIENCE

# Nova logs this once its RPC server listens. Until the first time, a request would be lost.
HEALTH = ["sh", "-c", "journalctl --unit=nova-scheduler | grep -q 'Join ServiceGroup'"]
UNIT, API = "nova-scheduler", "http://127.0.0.1:8774/v2.1"


def _node(name, vcpus, memory, vendor, features, instances, **stats):
    cpu = {"arch": "x86_64", "vendor": vendor, "features": features, "topology": {"cores": vcpus}}
    return {
        "hypervisor_hostname": f"{name}.example",
        "hypervisor_type": "QEMU",
        "hypervisor_version": 8000000 + vcpus,
        "host_ip": f"127.0.0.{vcpus}",
        "cpu_info": json.dumps({**cpu, "maxphysaddr": {"mode": "emulate", "bits": 39 + vcpus // 8}}),
        "vcpus": vcpus,
        "vcpus_used": instances,
        "memory_mb": memory,
        "memory_mb_used": 512,
        "free_ram_mb": memory - 512,
        "local_gb": 100,
        "local_gb_used": instances,
        "free_disk_gb": 100 - instances,
        "disk_available_least": 90 + instances,
        "running_vms": instances,
        "current_workload": 0,
        # Without an uptime here, the API would ask nova-compute for it.
        "stats": {"num_instances": str(instances), "uptime": "1", **stats},
        "metrics": "[]",
        "numa_topology": None,
        **{f"{kind}_allocation_ratio": 1.0 for kind in ("cpu", "ram", "disk")},
    }


NODES = {
    "c1": _node("c1", 8, 16384, "Intel", ["aes"], 0),
    "c2": _node("c2", 32, 65536, "Intel", ["aes", "avx2"], 3, gpu="t4"),
    "c3": _node("c3", 64, 262144, "AMD", ["aes", "avx2"], 12, gpu="h100"),
}
_NOVA_CONF = {
    "DEFAULT": {
        "transport_url": "rabbit://guest:guest@127.0.0.1:5672/",
        "state_path": "/var/lib/nova",
        "service_down_time": 86400,
        "rpc_response_timeout": PATIENCE,
        "long_rpc_timeout": PATIENCE,
        "debug": True,
    },
    "oslo_messaging_rabbit": {"heartbeat_timeout_threshold": 0},
    "api_database": sqlite("/var/lib/nova/api.db"),
    "database": sqlite("/var/lib/nova/cell.db"),
    "placement": {"auth_type": "admin_token", "token": "admin", "endpoint": "http://127.0.0.1:8778"},
    "scheduler": {"workers": 1},
}
_PLACEMENT_CONF = {
    "api": {"auth_strategy": "noauth2"},
    "placement_database": {**sqlite("/run/placement.db"), "sync_on_startup": True},
}


class Nova:
    """Starts all but the scheduler, whose unit is left stopped."""

    def __init__(self, server):
        self.server = server
        self._start_rabbitmq()
        server.write("/etc/placement/placement.conf", ini(_PLACEMENT_CONF))
        openstack.serve(server, "placement")
        server.write("/etc/nova/nova.conf", ini(_NOVA_CONF))
        server.write(
            "/etc/nova/api-paste.ini", (BIN.parent / "etc/nova/api-paste.ini").read_text().replace(" authtoken ", " ")
        )
        server.run("install", "-d", "--owner=nova", "/var/lib/nova")
        as_nova = ["setpriv", "--reuid=nova", "--regid=nova", "--clear-groups"]
        self._conductor = server.popen(
            [*as_nova, openstack.PYTHON, openstack.INSIDE / "conductor.py"],
            env={**openstack.ENVIRONMENT, "HOME": "/var/lib/nova"},
            stdout=subprocess.PIPE,
            text=True,
        )
        server.await_port(8778, "placement")
        self._ask("fill", NODES)
        openstack.serve(server, "nova_api", User="nova")
        # As Ubuntu has it, systemd calls it active before it has read anything.
        server.add_unit(UNIT, BIN / UNIT, User="nova", Restart="on-failure", Environment=openstack.UNIT_ENVIRONMENT)
        server.await_port(5672, "rabbitmq")
        server.await_port(8774, "nova_api")

    def _start_rabbitmq(self):
        home = installed(BUILD / "programs/rabbitmq")
        settings = {"listeners.tcp.1": "127.0.0.1:5672", "handshake_timeout": PATIENCE * 1000, "heartbeat": 0}
        settings |= {"disk_free_limit.absolute": "1MB", "distribution.listener.interface": "127.0.0.1"}
        self.server.write("/etc/rabbitmq.conf", "".join(f"{name} = {value}\n" for name, value in settings.items()))
        variables = [f"PATH={home}/bin:/usr/bin", "HOME=/root", "ERL_EPMD_ADDRESS=127.0.0.1"]
        variables += [
            "RABBITMQ_CONFIG_FILE=/etc/rabbitmq.conf",
            "RABBITMQ_MNESIA_BASE=/run/rabbitmq",
            "RABBITMQ_LOGS=-",
        ]
        # One scheduler thread, which does not spin while it waits.
        variables += ['"RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS=+S 1:1 +sbwt none +sbwtdcpu none +sbwtdio none"']
        self.server.start("rabbitmq", home / "lib/rabbitmq/sbin/rabbitmq-server", Environment=" ".join(variables))

    def _ask(self, *question):
        print(json.dumps(question), file=self._conductor.stdin, flush=True)
        answer = self._conductor.stdout.readline()
        assert answer, self.server.journal("--lines=40")
        return json.loads(answer)

    def select(self, extra_specs=None, rebuild_on=None, image=None):
        """The hosts that the running scheduler offers, best first, or the name of its exception."""
        return self._ask("select", extra_specs or {}, rebuild_on, image or {})
