"""The scheduler's filters, weighers and options in each Nova release, by major version."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from .errors import ConfigError, did_you_mean

OLDEST, NEWEST = 16, 34
_NEVER = NEWEST + 1
_SERIES = (
    "pike queens rocky stein train ussuri victoria wallaby xena yoga zed "
    "antelope bobcat caracal dalmatian epoxy flamingo gazpacho hibiscus"
)
_BY_NAME = {name: major for major, name in enumerate(_SERIES.split(), OLDEST)}
_ANTELOPE_YEAR = 2023
FILTER_PACKAGE = "nova.scheduler.filters."
ALL_FILTERS = f"{FILTER_PACKAGE}all_filters"
ALL_WEIGHERS = "nova.scheduler.weights.all_weighers"
FILTER_SCHEDULER, SCHEDULER, METRICS = SECTIONS = ("filter_scheduler", "scheduler", "metrics")
CLASS_PATH = re.compile(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)+", re.ASCII)

Key = tuple[str, str]
ENABLED_FILTERS = (FILTER_SCHEDULER, "enabled_filters")
AVAILABLE_FILTERS = (FILTER_SCHEDULER, "available_filters")
WEIGHT_CLASSES = (FILTER_SCHEDULER, "weight_classes")


def label(key: Key) -> str:
    return f"[{key[0]}] {key[1]}"


def class_name(path: str) -> str:
    return path.rpartition(".")[2]


def newer_warning(release: int) -> str:
    return f"Nova {release} is newer than this collection. The settings were checked against Nova {NEWEST}."


def parse_release(release: object) -> int:
    """Nova's major version, from its own version, OpenStack's (2024.1) or the name of the series."""
    text = str(release).strip().lower()
    if dated := re.fullmatch(r"(20\d\d)\.([12])", text):
        year, half = int(dated[1]), int(dated[2])
        major = _BY_NAME["antelope"] + 2 * (year - _ANTELOPE_YEAR) + half - 1 if year >= _ANTELOPE_YEAR else 0
    elif numbered := re.fullmatch(r"(\d\d)(\.\w+)*", text):
        major = int(numbered[1])
    else:
        major = _BY_NAME.get(text, 0)
    if major < OLDEST:
        raise ConfigError(
            f"{release!r} is not a Nova release from {OLDEST} (Pike) on. Give Nova's version (29 or 29.2.0), "
            f"OpenStack's (2024.1) or the series (caracal).{did_you_mean(text, _BY_NAME)}"
        )
    return major


@dataclass(frozen=True)
class Lifetime:
    since: int = OLDEST
    gone: int = _NEVER
    instead: str = ""

    def absence(self, name: str, release: int) -> str:
        """Why a release lacks this; nothing if it has it."""
        if release < self.since:
            return f"{name} came with Nova {self.since}, and this is Nova {release}. Remove it or correct the release."
        return f"{name} was removed in Nova {self.gone}. {self.instead}" if release >= self.gone else ""


@dataclass(frozen=True)
class Filter(Lifetime):
    on_rebuild_before: int = OLDEST

    def runs_on_rebuild(self, release: int) -> bool:
        return release < self.on_rebuild_before


@dataclass(frozen=True)
class Weigher(Lifetime):
    module: str = ""
    multiplier: Key = ("", "")


@dataclass(frozen=True)
class Option(Lifetime):
    kind: str = "text"
    minimum: int | None = None
    minimum_since: int = OLDEST
    choices: tuple[str, ...] = ()
    deprecated: int = _NEVER


_Name = TypeVar("_Name")
_Entry = TypeVar("_Entry", bound=Lifetime)


def present(table: Mapping[_Name, _Entry], release: int) -> dict[_Name, _Entry]:
    return {name: entry for name, entry in table.items() if entry.since <= release < entry.gone}


def _capacity(gone: int, resource: str, per_aggregate: bool = False) -> Filter:
    where = "on each compute node of the aggregate" if per_aggregate else "on the compute nodes"
    return Filter(gone=gone, instead=f"Placement does its work: drop it, and set {resource}_allocation_ratio {where}.")


_EXACT = Filter(gone=18, instead="Drop it, and give bare-metal flavors a resource class (resources:CUSTOM_NAME=1).")
_ON_REBUILD = Filter(on_rebuild_before=_NEVER)
FILTERS = {
    "AggregateCoreFilter": _capacity(22, "cpu", per_aggregate=True),
    "AggregateDiskFilter": _capacity(22, "disk", per_aggregate=True),
    "AggregateImagePropertiesIsolation": _ON_REBUILD,
    "AggregateInstanceExtraSpecsFilter": Filter(),
    "AggregateIoOpsFilter": Filter(),
    "AggregateMultiTenancyIsolation": Filter(),
    "AggregateNumInstancesFilter": Filter(),
    "AggregateRamFilter": _capacity(22, "ram", per_aggregate=True),
    "AggregateTypeAffinityFilter": Filter(),
    "AllHostsFilter": Filter(),
    "AvailabilityZoneFilter": Filter(gone=28, instead="Drop it: Placement's aggregates always enforce the zone."),
    "ComputeCapabilitiesFilter": Filter(),
    "ComputeFilter": Filter(),
    "CoreFilter": _capacity(20, "cpu"),
    "DifferentHostFilter": Filter(),
    "DiskFilter": _capacity(20, "disk"),
    "ExactCoreFilter": _EXACT,
    "ExactDiskFilter": _EXACT,
    "ExactRamFilter": _EXACT,
    "ImagePropertiesFilter": _ON_REBUILD,
    "IoOpsFilter": Filter(),
    "IsolatedHostsFilter": _ON_REBUILD,
    "JsonFilter": Filter(),
    "MetricsFilter": Filter(),
    "NUMATopologyFilter": Filter(on_rebuild_before=19),
    "NumInstancesFilter": Filter(),
    "PciPassthroughFilter": Filter(),
    "RamFilter": _capacity(20, "ram"),
    "RetryFilter": Filter(gone=22, instead="Drop it: alternate hosts replace it, up to [scheduler] max_attempts."),
    "SameHostFilter": Filter(),
    "ServerGroupAffinityFilter": Filter(),
    "ServerGroupAntiAffinityFilter": Filter(),
    "SimpleCIDRAffinityFilter": Filter(),
    "TrustedFilter": Filter(gone=17, instead="Drop it, and require a custom trait that trusted hosts carry."),
    "TypeAffinityFilter": Filter(gone=17, instead="Use AggregateTypeAffinityFilter."),
}


def out_of_tree(available: Sequence[str]) -> list[str]:
    """The names that these entries of available_filters add to Nova's own."""
    own = (*FILTERS, class_name(ALL_FILTERS))
    return [class_name(path) for path in available if not (path.startswith(FILTER_PACKAGE) and class_name(path) in own)]


def is_open_ended(available: Sequence[str]) -> bool:
    """Whether an entry is an out-of-tree function, which can return filters of any name."""
    return any(name.islower() for name in out_of_tree(available))


def default_filters(release: int) -> list[str]:
    return [
        *(["RetryFilter"] if release < 20 else []),
        *(["AvailabilityZoneFilter"] if release < 24 else []),
        "ComputeFilter",
        "ComputeCapabilitiesFilter",
        "ImagePropertiesFilter",
        "ServerGroupAntiAffinityFilter",
        "ServerGroupAffinityFilter",
    ]


def _weigher(module: str, stem: str = "", since: int = OLDEST) -> Weigher:
    return Weigher(since, module=module, multiplier=(FILTER_SCHEDULER, f"{stem or module}_weight_multiplier"))


WEIGHERS = {
    "BuildFailureWeigher": _weigher("compute", "build_failure"),
    "CPUWeigher": _weigher("cpu", since=18),
    "CrossCellWeigher": _weigher("cross_cell", "cross_cell_move", since=21),
    "DiskWeigher": _weigher("disk"),
    "HypervisorVersionWeigher": _weigher("hypervisor_version", since=28),
    "ImagePropertiesWeigher": _weigher("image_props", since=31),
    "IoOpsWeigher": _weigher("io_ops"),
    "MetricsWeigher": Weigher(module="metrics", multiplier=(METRICS, "weight_multiplier")),
    "NumInstancesWeigher": _weigher("num_instances", since=28),
    "PCIWeigher": _weigher("pci"),
    "RAMWeigher": _weigher("ram"),
    "ServerGroupSoftAffinityWeigher": _weigher("affinity", "soft_affinity"),
    "ServerGroupSoftAntiAffinityWeigher": _weigher("affinity", "soft_anti_affinity"),
}


def weigher_class(name: str) -> str:
    return f"nova.scheduler.weights.{WEIGHERS[name].module}.{name}"


_ARCHITECTURES = (
    "aarch64 alpha armv6 armv7b armv7l cris i686 ia64 lm32 m68k microblaze microblazeel mips mips64 mips64el mipsel "
    "openrisc parisc parisc64 ppc ppc64 ppc64le ppcemb ppcle s390 s390x sh4 sh4eb sparc sparc64 unicore32 x86_64 "
    "xtensa xtensaeb"
)
_BARE_METAL = "Drop it: bare-metal nodes are scheduled by resource class."
_ONE_DRIVER = "Drop it: the filter scheduler is the only driver."
_OPTIONS_BY_SECTION = {
    FILTER_SCHEDULER: {
        "aggregate_image_properties_isolation_namespace": Option(deprecated=33),
        "aggregate_image_properties_isolation_separator": Option(deprecated=33),
        "available_filters": Option(kind="lines"),
        "baremetal_enabled_filters": Option(kind="list", deprecated=OLDEST, gone=18, instead=_BARE_METAL),
        "build_failure_weight_multiplier": Option(kind="number"),
        "cpu_weight_multiplier": Option(kind="number", since=18),
        "cross_cell_move_weight_multiplier": Option(kind="number", since=21),
        "disk_weight_multiplier": Option(kind="number"),
        "enabled_filters": Option(kind="list"),
        "host_subset_size": Option(kind="integer", minimum=1),
        "hypervisor_version_weight_multiplier": Option(kind="number", since=28),
        "image_properties_default_architecture": Option(choices=tuple(_ARCHITECTURES.split()), since=17),
        "image_props_weight_multiplier": Option(kind="number", since=31),
        "image_props_weight_setting": Option(kind="weights", since=31),
        "io_ops_weight_multiplier": Option(kind="number"),
        "isolated_hosts": Option(kind="list"),
        "isolated_images": Option(kind="list"),
        "max_instances_per_host": Option(kind="integer", minimum=1),
        "max_io_ops_per_host": Option(kind="integer", minimum=0, minimum_since=23),
        "num_instances_weight_multiplier": Option(kind="number", since=28),
        "pci_in_placement": Option(kind="boolean", since=27),
        "pci_weight_multiplier": Option(kind="number", minimum=0),
        "ram_weight_multiplier": Option(kind="number"),
        "restrict_isolated_hosts_to_isolated_images": Option(kind="boolean"),
        "shuffle_best_same_weighed_hosts": Option(kind="boolean", since=17),
        "soft_affinity_weight_multiplier": Option(kind="number", minimum=0, minimum_since=19),
        "soft_anti_affinity_weight_multiplier": Option(kind="number", minimum=0, minimum_since=19),
        "track_instance_changes": Option(kind="boolean"),
        "use_baremetal_filters": Option(kind="boolean", deprecated=OLDEST, gone=18, instead=_BARE_METAL),
        "weight_classes": Option(kind="list"),
    },
    SCHEDULER: {
        "discover_hosts_in_cells_interval": Option(kind="integer", minimum=-1),
        "driver": Option(deprecated=21, gone=23, instead=_ONE_DRIVER),
        "enable_isolated_aggregate_filtering": Option(kind="boolean", since=20),
        "host_manager": Option(choices=("host_manager", "ironic_host_manager"), gone=18, instead=_BARE_METAL),
        "image_metadata_prefilter": Option(kind="boolean", since=21),
        "limit_tenants_to_placement_aggregate": Option(kind="boolean", since=18),
        "max_attempts": Option(kind="integer", minimum=1),
        "max_placement_results": Option(kind="integer", minimum=1, since=17),
        "periodic_task_interval": Option(kind="integer", gone=23, instead=_ONE_DRIVER),
        "placement_aggregate_required_for_tenants": Option(kind="boolean", since=18),
        "query_placement_for_availability_zone": Option(
            kind="boolean", since=18, deprecated=24, gone=28, instead="Drop it: Placement is always asked."
        ),
        "query_placement_for_image_type_support": Option(kind="boolean", since=20),
        "query_placement_for_routed_network_aggregates": Option(kind="boolean", since=23),
        "workers": Option(kind="integer", minimum=0, since=18),
    },
    METRICS: {
        "required": Option(kind="boolean"),
        "weight_multiplier": Option(kind="number"),
        "weight_of_unavailable": Option(kind="number"),
        "weight_setting": Option(kind="weights"),
    },
}
# All that a compute host can report: Nova's MonitorMetricType.
METRIC_NAMES = (
    "cpu.frequency",
    "cpu.percent",
    *(f"cpu.{state}.{unit}" for state in ("user", "kernel", "idle", "iowait") for unit in ("time", "percent")),
    "numa.membw.max",
    "numa.membw.current",
)
OPTIONS = {(section, name): entry for section, table in _OPTIONS_BY_SECTION.items() for name, entry in table.items()}
_OLD_NAMES_GONE = 24
OLD_NAMES = {
    "scheduler_available_filters": AVAILABLE_FILTERS,
    "scheduler_default_filters": ENABLED_FILTERS,
    "scheduler_host_subset_size": (FILTER_SCHEDULER, "host_subset_size"),
    "scheduler_max_attempts": (SCHEDULER, "max_attempts"),
    "scheduler_tracks_instance_changes": (FILTER_SCHEDULER, "track_instance_changes"),
    "scheduler_weight_classes": WEIGHT_CLASSES,
}
_ONCE_IN_DEFAULT = (
    "aggregate_image_properties_isolation_namespace",
    "aggregate_image_properties_isolation_separator",
    "disk_weight_multiplier",
    "io_ops_weight_multiplier",
    "isolated_hosts",
    "isolated_images",
    "max_instances_per_host",
    "max_io_ops_per_host",
    "ram_weight_multiplier",
    "restrict_isolated_hosts_to_isolated_images",
)


def read_as(key: Key, release: int) -> Key:
    """The option that an assignment sets. Older releases still read some under [DEFAULT]."""
    section, name = key
    if section != "DEFAULT" or release >= _OLD_NAMES_GONE:
        return key
    return (FILTER_SCHEDULER, name) if name in _ONCE_IN_DEFAULT else OLD_NAMES.get(name, key)
