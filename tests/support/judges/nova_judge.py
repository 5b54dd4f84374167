"""Real Nova's answers. This runs in Nova's own environment, and starts no service.

python nova_judge.py < QUESTIONS    a JSON list of [function, arguments]; prints the list of answers
"""

from __future__ import annotations

import functools
import importlib
import json
import re
import sys
from unittest import mock


def nova(name):
    return importlib.import_module(f"nova.{name}")


def stay_on_this_host():
    """Importing nova.conf would open a socket to an outside address, to learn the host's own."""
    netutils = importlib.import_module("oslo_utils.netutils")
    netutils.get_my_ipv4 = lambda: "127.0.0.1"
    netutils.get_my_ipv6 = lambda: "::1"

    def refuse(event, arguments):
        if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo"):
            raise SystemExit(f"Nova tried to use the network: {event} {arguments}")

    sys.addaudithook(refuse)


def _or_none(function, *arguments):
    try:
        return function(*arguments)
    except (AttributeError, IndexError, OverflowError, TypeError, ValueError):
        return None


def match(value, requirement):
    """Null where Nova raises."""
    return _or_none(nova("scheduler.filters.extra_specs_ops").match, value, requirement)


def host_state_defaults():
    return vars(nova("scheduler.host_manager").HostState("h1", "n1", "cell"))


def passes(host, extra_specs, rebuild):
    """Null where Nova raises."""
    objects = nova("objects")
    state = nova("scheduler.host_manager").HostState("h1", "n1", "cell")
    vars(state).update(host)
    request = objects.RequestSpec(
        flavor=objects.Flavor(extra_specs=extra_specs),
        scheduler_hints={"_nova_check_type": ["rebuild"]} if rebuild else {},
    )
    capabilities = nova("scheduler.filters.compute_capabilities_filter").ComputeCapabilitiesFilter()
    return _or_none(lambda: bool(list(capabilities.filter_all([state], request))))


def _options():
    return [(group.name, option) for group, options in nova("conf.scheduler").list_opts().items() for option in options]


def _class_path(kind):
    return f"{kind.__module__}.{kind.__name__}"


def tables():
    return {
        "version": nova("version").version_string(),
        "options": [
            {
                "key": [section, option.name],
                "type": type(option).__name__,
                "minimum": getattr(option.type, "min", None),
                "maximum": getattr(option.type, "max", None),
                "choices": sorted(getattr(option.type, "choices", None) or ()),
                "deprecated": option.deprecated_for_removal,
                "default": option.default,
            }
            for section, option in _options()
        ],
        "filters": {kind.__name__: kind.RUN_ON_REBUILD for kind in nova("scheduler.filters").all_filters()},
        "weighers": sorted(map(_class_path, nova("scheduler.weights").all_weighers())),
        "metrics": sorted(nova("objects.fields").MonitorMetricType.ALL),
        "host_fields": sorted(name for name in host_state_defaults() if name[0] != "_"),
        "scopes": sorted({name.split(":")[0] for name in _validators() if ":" in name}),
    }


def _validators():
    validators = nova("api.validation.extra_specs.validators")
    validators.load_validators()
    return validators.VALIDATORS


def spec_rules():
    facts = ("min", "max", "enum", "pattern")
    return {
        name: {"type": one.value["type"].__name__, **{fact: one.value[fact] for fact in facts if fact in one.value}}
        for name, one in _validators().items()
    }


@functools.cache
def _api():
    """Its patterns are more than re's cache holds, and would be compiled anew for each question."""
    for validator in _validators().values():
        validator.name_regex = re.compile(validator.name_regex)
    return nova("api.validation.extra_specs.validators")


def api_accepts(key, value):
    try:
        _api().validate(key, value)
    except nova("exception").ValidationError:
        return False
    return True


def asks_placement(key):
    return bool(nova("scheduler.utils").ResourceRequest.XS_KEYPAT.match(key))


def placement_request(extra_specs):
    """What the scheduler asks of Placement for such a flavor. Null where Nova refuses the flavor."""
    objects, prefilters = nova("objects"), nova("scheduler.request_filter")
    flavor = objects.Flavor(
        name="f", flavorid="1", vcpus=4, memory_mb=64, root_gb=1, ephemeral_gb=0, swap=0, extra_specs=extra_specs
    )
    image = objects.ImageMeta(id="0" * 32, name="i", properties=objects.ImageMetaProps(hw_firmware_type="uefi"))
    request = objects.RequestSpec(flavor=flavor, image=image, is_bfv=False, requested_resources=[], pci_requests=None)
    needs_a_cloud = (prefilters.map_az_to_placement_aggregate, prefilters.owner_nova_filter)
    try:
        for prefilter in prefilters.ALL_REQUEST_FILTERS:
            if prefilter not in needs_a_cloud:
                prefilter(None, request)
        return nova("scheduler.utils").ResourceRequest.from_request_spec(request).to_querystring()
    except nova("exception").NovaException:
        return None


def every_option():
    """Of Nova and of the libraries whose options it has registered by now."""
    conf = nova("conf").CONF
    groups = {"DEFAULT": [name for name in conf if not isinstance(conf[name], conf.GroupAttr)]}
    return {**groups, **{name: list(conf[name]) for name in conf if name not in groups["DEFAULT"]}}


def _parse(arguments, default_files, default_folders):
    """The last file in which the parser met each option. get_location() knows only the last file of each section."""
    parser, sources = importlib.import_module("oslo_config.cfg").ConfigParser, {}

    def note(self, key, value, assign=parser.assignment):
        assign(self, key, value)
        sources[f"{self.section.lower()}.{key}"] = self.filename

    with mock.patch.object(parser, "assignment", note):
        nova("conf").CONF(
            arguments, default_config_files=list(default_files), default_config_dirs=list(default_folders)
        )
    return sources


def load(arguments, default_files=(), default_folders=()):
    """Parse a command line's files, and load filters and weighers as the scheduler does, less its database."""
    conf = nova("conf").CONF
    refusal = importlib.import_module("oslo_config.cfg").Error
    manager_class = nova("scheduler.host_manager").HostManager
    in_database = dict.fromkeys(("refresh_cells_caches", "_init_aggregates", "_init_instance_info"), mock.DEFAULT)
    try:
        sources = _parse(arguments, default_files, default_folders)
        # oslo.service reads every option at the start, to log it.
        values = {f"{section}.{option.name}": conf[section][option.name] for section, option in _options()}
        with mock.patch.multiple(manager_class, **in_database):
            manager = manager_class()
    except (ImportError, ValueError, refusal, nova("exception").NovaException) as error:
        return {"error": f"{type(error).__name__}: {error}"}
    idle_host = nova("scheduler.host_manager").HostState("h1", "n1", "cell")
    return {
        "values": values,
        "sources": sources,
        "filters": [type(loaded).__name__ for loaded in manager.enabled_filters],
        "on_rebuild": [type(loaded).__name__ for loaded in manager.enabled_filters if loaded.RUN_ON_REBUILD],
        "multipliers": {type(loaded).__name__: loaded.weight_multiplier(idle_host) for loaded in manager.weighers},
    }


if __name__ == "__main__":
    stay_on_this_host()
    nova("objects").register_all()
    json.dump([globals()[function](*arguments) for function, arguments in json.load(sys.stdin)], sys.stdout)
