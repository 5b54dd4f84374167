"""What playbooks can name: python -m tests.support.harness.surface prints it, one line for each promise."""

from __future__ import annotations

import importlib
import json

import yaml

from tests.support.harness.programs import ROOT

_PLUGIN_TYPES = ("modules", "lookup", "filter", "test", "connection")
_PACKAGE = "ansible_collections.kindred.cluster.plugins"


def _options(owner, options):
    for name, spec in (options or {}).items():
        path = f"{owner} {name}"
        yield f"{path}: {spec.get('type', 'str')}"
        if not spec.get("required"):
            yield f"{path}: optional"
        if spec.get("default") is not None:
            yield f"{path}: default {json.dumps(spec['default'], sort_keys=True)}"
        yield from (f"{path}: alias {alias}" for alias in spec.get("aliases") or ())
        yield from (f"{path}: choice {choice}" for choice in spec.get("choices") or ())
        yield from _options(path, spec.get("suboptions") or spec.get("options"))


def _returned(owner, values):
    for name, spec in (values or {}).items():
        yield f"{owner} {name}"
        yield from _returned(f"{owner} {name}", spec.get("contains"))


def _fragment(name):
    """The options of a doc fragment. `ansible-test sanity` holds the documentation to the argument specs."""
    file, _dot, part = name.removeprefix("kindred.cluster.").partition(".")
    fragments = importlib.import_module(f"{_PACKAGE}.doc_fragments.{file}").ModuleDocFragment
    return yaml.safe_load(getattr(fragments, part.upper() or "DOCUMENTATION")).get("options") or {}


def _plugin(plugin_type, name):
    source = importlib.import_module(f"{_PACKAGE}.{plugin_type}.{name}")
    documentation, owner = yaml.safe_load(source.DOCUMENTATION), f"{plugin_type} {name}"
    options = {}
    for fragment in documentation.get("extends_documentation_fragment") or ():
        options |= _fragment(fragment) if fragment.startswith("kindred.") else {}
    for option, spec in (documentation.get("options") or {}).items():
        options[option] = {**options.get(option, {}), **spec}
    yield owner
    shared = _fragment("cluster")
    if all(options.get(option) == spec for option, spec in shared.items()):
        yield f"{owner} takes the cluster options"
        options = {option: spec for option, spec in options.items() if option not in shared}
    yield from _options(f"{owner} option", options)
    yield from _returned(f"{owner} returns", yaml.safe_load(getattr(source, "RETURN", "")))


def surface():
    lines = list(_options("cluster option", _fragment("cluster")))
    for plugin_type in _PLUGIN_TYPES:
        for path in (ROOT / "plugins" / plugin_type).glob("[a-z]*.py"):
            lines += _plugin(plugin_type, path.stem)
    for role in (ROOT / "roles").iterdir():
        for entry, spec in yaml.safe_load((role / "meta/argument_specs.yml").read_text())["argument_specs"].items():
            lines += _options(f"role {role.name} {entry}", spec["options"])
        lines += (f"role {role.name} sets {name}" for name in yaml.safe_load((role / "defaults/main.yml").read_text()))
    for group, members in yaml.safe_load((ROOT / "meta/runtime.yml").read_text())["action_groups"].items():
        lines += (f"group {group} holds {member}" for member in members)
    return sorted(set(lines))


if __name__ == "__main__":
    print("\n".join(surface()))
