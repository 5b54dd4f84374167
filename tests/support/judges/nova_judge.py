"""Real Nova's answers. This runs in Nova's own environment, and starts no service.

python nova_judge.py < QUESTIONS    a JSON list of [function, arguments]; prints the list of answers
"""

from __future__ import annotations

import importlib
import json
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
        "scopes": sorted({name.split(":")[0] for name in _validators() if ":" in name}),
    }


def _validators():
    validators = nova("api.validation.extra_specs.validators")
    validators.load_validators()
    return validators.VALIDATORS


def load(arguments, default_files=(), default_folders=()):
    """Parse a command line's files, and load filters and weighers as the scheduler does, less its database."""
    conf = nova("conf").CONF
    conf(arguments, default_config_files=list(default_files), default_config_dirs=list(default_folders))
    manager_class = nova("scheduler.host_manager").HostManager
    in_database = dict.fromkeys(("refresh_cells_caches", "_init_aggregates", "_init_instance_info"), mock.DEFAULT)
    try:
        values = {f"{section}.{option.name}": conf[section][option.name] for section, option in _options()}
        with mock.patch.multiple(manager_class, **in_database):
            manager = manager_class()
    except (ImportError, ValueError, nova("exception").NovaException) as error:
        return {"error": f"{type(error).__name__}: {error}"}
    idle_host = nova("scheduler.host_manager").HostState("h1", "n1", "cell")
    return {
        "values": values,
        "filters": [type(loaded).__name__ for loaded in manager.enabled_filters],
        "on_rebuild": [type(loaded).__name__ for loaded in manager.enabled_filters if loaded.RUN_ON_REBUILD],
        "multipliers": {type(loaded).__name__: loaded.weight_multiplier(idle_host) for loaded in manager.weighers},
    }


if __name__ == "__main__":
    stay_on_this_host()
    nova("objects").register_all()
    json.dump([globals()[function](*arguments) for function, arguments in json.load(sys.stdin)], sys.stdout)
