"""What each folder may import, and where the knowledge of other programs' insides is kept."""

from __future__ import annotations

import ast
import re
from pathlib import Path

import pytest

from tests.support.harness.programs import ROOT

pytestmark = pytest.mark.once

PACKAGE = ["ansible_collections", "kindred", "cluster", "plugins"]
OBJECTS = {"_base", "_objects"}
CORE = OBJECTS | {"_client", "_discovery", "_operations"}
ON_A_CLUSTER = {"_bundle", "_maintenance", "_openshift", "_workloads", "_pods", "_helm", "_upgrade"}
ON_A_HOST = {"_kube_scheduler", "_nova", "_software_config", "_redirect"}
TASKS = CORE | ON_A_CLUSTER | ON_A_HOST | {"_validation", "_sandbox", "_ansible", "_tasks", "ansible"}
# "ansible" is ansible-core, and "network" is any of NETWORK.
MAY_IMPORT = {
    "_base": {"ssl"},
    "_objects": {"_base"},
    "_client": OBJECTS | {"network", "ssl"},
    "_discovery": OBJECTS | {"_client"},
    "_operations": CORE,
    **dict.fromkeys(ON_A_CLUSTER, CORE),
    **dict.fromkeys(ON_A_HOST, OBJECTS),
    "_openshift": CORE | {"network", "ssl"},  # The OAuth server is no API server.
    "_upgrade": CORE | {"_helm"},  # It reads Helm's release records.
    "_validation": CORE | {"_upgrade", "network"},  # It asks the catalogs, and reads the kubernetes package's models.
    "_sandbox": {"_base", "network"},  # It talks only to the server that it started.
    "_kube_scheduler": CORE | {"network", "ssl"},  # It reads the scheduler's own port, and checks against the cluster.
    "_ansible": CORE | {"ansible", "network"},  # It downloads `src`.
    "_tasks": TASKS,
    "plugin_utils": TASKS,
    "modules": {"_tasks", "_ansible"},
    **dict.fromkeys(["action", "lookup", "filter", "test", "connection"], TASKS | {"plugin_utils"}),
    "doc_fragments": set(),
}
NETWORK = ("urllib3", "kubernetes", "openshift", "requests", "websocket", "socket", "http", "urllib.request")
PRIVATE_NAMES = re.compile(
    r"\._(task|loader|templar|connection|play_context|display|execute_module|remove_tmp_path|shell|no_log_values"
    r"|get_file_contents|compute_environment_string|find_needle|shared_loader_obj)\b|ansible\._internal|\b_supports_"
)


def imported(source, package):
    """The dotted name of all that `source` imports, by a statement or by a call."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) - node.level + 1] if node.level else []
            yield from (".".join(filter(None, [*start, node.module, alias.name])) for alias in node.names)
        elif isinstance(node, ast.Call) and re.search(r"\b(require|import_module|__import__)$", ast.unparse(node.func)):
            yield from (one.value for one in node.args[:1] if isinstance(one, ast.Constant))


def folder_of(parts):
    return parts[1] if parts[0] == "module_utils" else parts[0]


def layer_of(name):
    parts = name.split(".")
    if parts[:4] == PACKAGE:
        return folder_of(parts[4:])
    if f"{name}.".startswith(tuple(f"{one}." for one in NETWORK)):
        return "network"
    return parts[0] if parts[0] in ("ansible", "ssl") else None


def trespasses(path, source):
    folder = folder_of(path.parts)
    found = imported(source, [*PACKAGE, *path.parent.parts])
    return [name for name in found if layer_of(name) not in {None, folder, *MAY_IMPORT[folder]}]


def sources():
    found = {path.relative_to(ROOT / "plugins"): path.read_text() for path in (ROOT / "plugins").rglob("*.py")}
    assert len(found) > 200
    return found


def test_each_folder_imports_only_what_it_may():
    assert {str(path): found for path, source in sources().items() if (found := trespasses(path, source))} == {}


@pytest.mark.parametrize(
    ("folder", "source"),
    [
        ("_objects", "from ansible_collections.kindred.cluster.plugins.module_utils._client import client"),
        ("_objects", "import ansible_collections.kindred.cluster.plugins.module_utils._operations.read"),
        ("_objects", "from .. import _client"),
        ("_objects", "import http.client"),
        ("_objects", "from urllib import request"),
        ("_objects", "def f():\n    require('urllib3')"),
        ("_nova", "from .._ansible.task import Task"),
        ("_nova", "from ansible.module_utils.basic import AnsibleModule"),
        ("_bundle", "from .._maintenance import lock"),
        ("_bundle/below", "from ..._tasks.k8s import MODULE"),
        ("_operations", "from ...plugin_utils import action"),
    ],
)
def test_a_forbidden_import_is_seen_however_it_is_written(folder, source):
    assert trespasses(Path("module_utils", folder, "new.py"), source)


def test_the_private_names_of_ansible_core_are_in_one_file():
    users = [
        path for path, source in sources().items() if "module_utils" not in path.parts and PRIVATE_NAMES.search(source)
    ]
    assert users == [Path("plugin_utils/ansible_core.py")]
