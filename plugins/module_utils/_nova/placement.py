"""The extra specs that Nova turns into a request to Placement, which picks hosts before any filter runs."""

from __future__ import annotations

from collections.abc import Mapping

from .spec_values import TRUE, names_resource_or_trait

# From ResourceRequest in nova/scheduler/utils.py, and from request_filter.py. No values means any value.
_REQUESTS: dict[str, tuple[str, ...]] = {
    "accel:device_profile": (),
    "group_policy": (),
    "hw:cpu_policy": ("dedicated", "mixed"),
    "hw:cpu_thread_policy": ("isolate", "require"),
    "hw:ephemeral_encryption": TRUE,
    "hw:maxphysaddr_mode": (),
    "hw:mem_encryption": TRUE,
    "hw:pci_numa_affinity_policy": ("socket",),
    "hw:pmem": (),
    "hw:sound_model": ("virtio",),
    "hw:tpm_version": (),
    "hw:virtio_packed_ring": TRUE,
    "os:secure_boot": ("required",),
    "pci_passthrough:alias": (),  # With [filter_scheduler] pci_in_placement.
}
# These only alter the request that another spec makes.
_DETAILS = {
    "hw:cpu_dedicated_mask": "hw:cpu_policy",
    "hw:cpu_realtime": "hw:cpu_policy",
    "hw:cpu_realtime_mask": "hw:cpu_policy",
    "hw:emulator_threads_policy": "hw:cpu_policy",
    "hw:ephemeral_encryption_format": "hw:ephemeral_encryption",
    "hw:mem_encryption_model": "hw:mem_encryption",
    "hw:tpm_model": "hw:tpm_version",
    "hw:tpm_secret_security": "hw:tpm_version",
}


def left_to_placement(specs: Mapping[str, str]) -> list[str]:
    def asks(key: str) -> bool:
        text = specs.get(key, "").strip().lower()
        return key in _REQUESTS and bool(text) and text in (_REQUESTS[key] or (text,))

    return [key for key in specs if names_resource_or_trait(key) or asks(_DETAILS.get(key, key))]
