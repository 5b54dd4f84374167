"""What a collection holds that stands in for kubernetes.core, community.okd or operator_sdk.util and leads to this one.

A plain redirect of a module would not do. A short name such as `k8s` would reach the module but not its action, and
other collections borrow the original's actions for their own modules. So each module is a copy that names its action.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Union

from .._base import documents
from .._base.data import Json
from .._base.files import read_file

OURS = "kindred.cluster"
# Each name below the collection's folder: a file's content, or where a link leads.
Tree = dict[str, Union[bytes, Path]]

# For each collection that is stood in for: its action groups that go by another name here, its retired modules,
# and the `only` modules to route if it is not all plugins.
PEERS: dict[str, Json] = {
    "kubernetes.core": {
        "groups": {},
        "retired": {"k8s_facts": "kubernetes.core.k8s_info", "k8s_auth": "community.okd.openshift_auth"},
    },
    "community.okd": {"groups": {"k8s": "okd"}, "retired": {"k8s_auth": "community.okd.openshift_auth"}},
    "operator_sdk.util": {"groups": {}, "retired": {}, "only": ["k8s_status"]},
}
_NOT_ROUTED = ("__init__", "redirect")
_NO_PLUGINS = ("modules", "action", "module_utils", "plugin_utils", "doc_fragments", "__pycache__")
_PACKAGE = f"ansible_collections.{OURS}.plugins"
_PRELOADER = '''"""Written by {ours}.redirect.

Ansible imports this file while it reads the playbook. Each action that is imported here is one that no task has to import.
"""

import contextlib
import importlib

for name in {names}:
    with contextlib.suppress(ImportError):
        importlib.import_module("{package}.action." + name)
'''


def plugin_names(collection: Path, sort: str) -> list[str]:
    return sorted(path.stem for path in (collection / "plugins" / sort).glob("*.py") if path.stem not in _NOT_ROUTED)


def _routed(peer: str, ours: Path, sort: str) -> list[str]:
    return [name for name in plugin_names(ours, sort) if name in PEERS[peer].get("only", [name])]


def tree_of(peer: str, ours: Path, original: Path | None) -> Tree:
    """All that we do not offer is a link into `original`."""
    tree: Tree = dict(_links(original)) if original else {}
    for name in _routed(peer, ours, "modules"):
        source = read_file(ours / "plugins/modules" / f"{name}.py", "module")
        tree[f"plugins/modules/{name}.py"] = re.sub(rb"(?m)^(\s*from )\.\.", rb"\1%s." % _PACKAGE.encode(), source)
    grouped = {name for names in _runtime(ours).get("action_groups", {}).values() for name in names}
    actions = [name for name in _routed(peer, ours, "action") if name in grouped]
    tree["plugins/modules/__init__.py"] = _PRELOADER.format(ours=OURS, package=_PACKAGE, names=actions).encode()
    tree["meta/runtime.yml"] = json.dumps(_routing(peer, ours, original), indent=2, default=str).encode() + b"\n"
    return tree


def _links(original: Path) -> Iterator[tuple[str, Path]]:
    for folder in ("", "meta", "plugins", "plugins/modules"):
        for path in sorted((original / folder).glob("[!.]*")):
            name = str(path.relative_to(original))
            if name not in ("meta", "plugins", "plugins/modules") and path.name != "__pycache__":
                yield name, path


def _runtime(collection: Path | None) -> Json:
    if not collection or not (path := collection / "meta/runtime.yml").exists():
        return {}
    found = documents.parse(documents.decode(read_file(path, "file"), str(path)), str(path))
    return found[0].value if found and isinstance(found[0].value, dict) else {}


def _routing(peer: str, ours: Path, original: Path | None) -> Json:
    own, theirs = _runtime(ours), _runtime(original)
    routes = {sort: dict(entries or {}) for sort, entries in (theirs.get("plugin_routing") or {}).items()}
    actions = plugin_names(ours, "action")
    modules = routes.setdefault("modules", {})
    modules.update({name: {"redirect": target} for name, target in PEERS[peer]["retired"].items()})
    for name in _routed(peer, ours, "modules"):
        modules[name] = {"action_plugin": f"{OURS}.{name}" if name in actions else "ansible.builtin.normal"}
    for folder in sorted((ours / "plugins").iterdir()):
        for name in [] if folder.name in _NO_PLUGINS else _routed(peer, ours, folder.name):
            routes.setdefault(folder.name, {})[name] = {"redirect": f"{OURS}.{name}"}
    groups = dict(theirs.get("action_groups") or {})
    for own_group, members in () if "only" in PEERS[peer] else own["action_groups"].items():
        group = PEERS[peer]["groups"].get(own_group, own_group)
        # In the originals, the defaults of no other group reach a Helm task.
        names = [name for name in members if own_group == "helm" or name not in own["action_groups"]["helm"]]
        groups[group] = [*names, *(name for name in groups.get(group, ()) if name not in names)]
    return {**theirs, "requires_ansible": own["requires_ansible"], "action_groups": groups, "plugin_routing": routes}
