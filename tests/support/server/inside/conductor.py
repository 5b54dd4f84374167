"""Fills Nova's databases and Placement with compute nodes, then asks the scheduler for hosts as nova-conductor does.

Each line of stdin is a JSON list of a function and its arguments, and gets one line of JSON in answer.
"""

from __future__ import annotations

import json
import os
import sys
import uuid
from importlib import import_module

import_module("nova.monkey_patch").patch(backend="threading")
config, exception, objects = (import_module(f"nova.{name}") for name in ("config", "exception", "objects"))
config.parse_args(["conductor"])
objects.register_all()
ADMIN = import_module("nova.context").RequestContext("user", "project", is_admin=True)


def _placement(method, path, body=None):
    headers = {"X-Auth-Token": "admin", "OpenStack-API-Version": "placement 1.36"}
    import_module("requests").request(
        method, f"http://127.0.0.1:8778/{path}", json=body, headers=headers
    ).raise_for_status()


def _add_node(cell, name, facts):
    identity = str(uuid.uuid4())
    service = objects.Service(ADMIN, host=name, binary="nova-compute", topic="compute", report_count=0)
    service.create()
    node = objects.ComputeNode(ADMIN, uuid=identity, host=name, service_id=service.id, mapped=1, **facts)
    node.supported_hv_specs = [objects.HVSpec(arch="x86_64", hv_type="kvm", vm_mode="hvm")]
    node.create()
    objects.HostMapping(ADMIN, host=name, cell_mapping=cell).create()
    totals = {"VCPU": node.vcpus, "MEMORY_MB": node.memory_mb, "DISK_GB": node.local_gb}
    parts = {"inventories": {kind: {"total": total} for kind, total in totals.items()}, "traits": ["OWNER_NOVA"]}
    _placement("POST", "resource_providers", {"name": node.hypervisor_hostname, "uuid": identity})
    for generation, (part, value) in enumerate(parts.items()):
        body = {"resource_provider_generation": generation, part: value}
        _placement("PUT", f"resource_providers/{identity}/{part}", body)


def fill(nodes):
    for database in ("api", "main"):
        import_module("nova.db.migration").db_sync(database=database)
    places = {"transport_url": config.CONF.transport_url, "database_connection": config.CONF.database.connection}
    cell = objects.CellMapping(ADMIN, uuid=str(uuid.uuid4()), name="cell1", **places)
    cell.create()
    for name, facts in nodes.items():
        _add_node(cell, name, facts)


def select(extra_specs, rebuild_on, image):
    """The chosen host and then its alternates, or the name of the exception in the scheduler."""
    instance = str(uuid.uuid4())
    sizes = {"vcpus": 1, "memory_mb": 64, "root_gb": 1, "ephemeral_gb": 0, "swap": 0}
    flavor = objects.Flavor(id=1, flavorid="1", name="f", extra_specs=extra_specs, **sizes)
    spec = objects.RequestSpec.from_components(
        ADMIN, instance, {"properties": image}, flavor, None, None, {}, None, None, project_id="project", user_id="user"
    )
    if rebuild_on:
        spec.scheduler_hints, spec.force_hosts = {"_nova_check_type": ["rebuild"]}, [rebuild_on]
    scheduler = import_module("nova.scheduler.rpcapi").SchedulerAPI()
    try:
        (chosen,) = scheduler.select_destinations(ADMIN, spec, [instance], return_objects=True, return_alternates=True)
    except exception.NoValidHost:
        return []
    except (exception.NovaException, ValueError) as error:
        return type(error).__name__.removesuffix("_Remote")
    if not rebuild_on:
        _placement("DELETE", f"allocations/{instance}")
    return [selection.service_host for selection in chosen]


if __name__ == "__main__":
    answers, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin:
        function, *arguments = json.loads(line)
        print(json.dumps(globals()[function](*arguments)), file=answers, flush=True)
    os._exit(0)  # oslo.messaging's threads never end.
