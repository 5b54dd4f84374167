"""Hosts as Nova's API and its clients list them, under the names that the scheduler has for their fields."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, Callable

# A field of the scheduler's HostState -> its names in the API, in openstacksdk and in `openstack hypervisor list`.
_SAME_VALUE = {
    "hypervisor_hostname": ("hypervisor_hostname", "name", "Hypervisor Hostname"),
    "hypervisor_type": ("hypervisor_type", "Hypervisor Type"),
    "hypervisor_version": ("hypervisor_version",),
    "host_ip": ("host_ip", "Host IP"),
    "vcpus_total": ("vcpus", "vCPUs"),
    "vcpus_used": ("vcpus_used", "vCPUs Used"),
    "total_usable_ram_mb": ("memory_mb", "memory_size", "Memory MB"),
    "free_ram_mb": ("free_ram_mb", "memory_free"),
    "total_usable_disk_gb": ("local_gb", "local_disk_size"),
    "num_instances": ("running_vms",),
}
_FREE_DISK, _LEAST_DISK = ("free_disk_gb", "local_disk_free"), ("disk_available_least", "disk_available")
_USED_DISK = ("local_gb_used", "local_disk_used")
HOST_STATE_FIELDS = (
    *_SAME_VALUE,
    "aggregates",
    "allocation_candidates",
    "cell_uuid",
    "cpu_allocation_ratio",
    "cpu_info",
    "disk_allocation_ratio",
    "disk_mb_used",
    "failed_builds",
    "free_disk_mb",
    "host",
    "instances",
    "limits",
    "metrics",
    "nodename",
    "num_io_ops",
    "numa_topology",
    "pci_stats",
    "ram_allocation_ratio",
    "service",
    "stats",
    "supported_instances",
    "updated",
    "uuid",
)
# Names that only a listing has -> the nearest field of the scheduler's.
LISTING_ONLY = {
    **{name: field for field, names in _SAME_VALUE.items() for name in names if name != field},
    **dict.fromkeys((*_FREE_DISK, *_LEAST_DISK), "free_disk_mb"),
    **dict.fromkeys(_USED_DISK, "disk_mb_used"),
    **dict.fromkeys(("memory_mb_used", "memory_used"), "free_ram_mb"),
    "current_workload": "num_io_ops",
    "id": "uuid",
    "service_host": "host",
}


def is_listed(host: Mapping[str, Any]) -> bool:
    if "hypervisor_hostname" in host:
        return "state" in host and "status" in host and "nodename" not in host
    return "Hypervisor Hostname" in host or "service_details" in host


def host_state(listed: Mapping[str, Any], read: Callable[[Mapping[str, Any], str], Any]) -> dict[str, Any]:
    """The fields that the listing tells. A client gives null or an empty value for one that its microversion lacks."""

    def first(*names: str) -> Any:
        return next((value for name in names if (value := read(listed, name)) not in (None, "", {})), None)

    state = {field: first(*names) for field, names in _SAME_VALUE.items()}
    service, identity, cpu = first("service", "service_details"), first("id", "ID"), first("cpu_info")
    free, least, used = first(*_FREE_DISK), first(*_LEAST_DISK), first(*_USED_DISK)
    state.update(
        nodename=state["hypervisor_hostname"],
        host=read(service, "host") if isinstance(service, Mapping) else first("service_host"),
        uuid=identity if "-" in str(identity) else None,  # A row's number before microversion 2.53.
        cpu_info=json.dumps(dict(cpu.items())) if isinstance(cpu, Mapping) else cpu,
    )
    if isinstance(free, int):
        state["free_disk_mb"] = 1024 * (min(free, least) if isinstance(least, int) else free)
    if isinstance(used, int):
        state["disk_mb_used"] = 1024 * used
    return {field: value for field, value in state.items() if value is not None}
