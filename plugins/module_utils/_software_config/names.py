# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The paths and names that Heat's agents use, as seen from inside the server."""

from __future__ import annotations

import re

BOOT_DATA_NAME = "cfn-init-data"
CLOUD_BOOT_DATA = "/var/lib/cloud/data/cfn-init-data"
BOOT_DATA = ("/var/lib/heat-cfntools/cfn-init-data", CLOUD_BOOT_DATA)
LAST_METADATA = "/var/cache/heat-cfntools/last_metadata"
CACHE = "/var/lib/os-collect-config"
LOCAL_DATA = "/var/lib/os-collect-config/local-data"
CONFIG = "/etc/os-collect-config.conf"
SOURCE_LIST_NAME = "os_config_files"
OLD_SOURCE_LIST = "/var/run/os-collect-config/os_config_files.json"
DEPLOYED = ("/var/lib/heat-config/deployed", "/var/run/heat-config/deployed")
HOOKS = ("/usr/libexec/heat-config/hooks", "/var/lib/heat-config/hooks")
# The first is the agent's usual command. It runs the second, which runs each hook and then signals Heat.
HOOK_RUNNERS = ("os-refresh-config", "55-heat-config")
# TripleO's images signal deployments that have no hook, if they come with a URL to signal.
SIGNALLERS = tuple(
    f"{folder}/post-configure.d/99-refresh-completed"
    for folder in ("/usr/libexec/os-refresh-config", "/opt/stack/os-config-refresh")
)
UNITS = "/etc/systemd/system"
AGENT_FOLDERS = (
    CACHE,
    "/var/lib/heat-cfntools",
    "/var/lib/heat-config",
    "/var/lib/cloud",
    "/var/cache/heat-cfntools",
    "/var/run/os-collect-config",
    "/run/os-collect-config",
)

AGENT_KEY = "os-collect-config"
DEPLOYMENTS = "deployments"
COLLECTORS = ("heat_local", "ec2", "cfn", "heat", "request", "local", "zaqar")
TRANSPORTS = ("cfn", "heat", "request", "zaqar")
# A local file is cached as NAME.json, beside the files that the agent keeps under these names.
RESERVED_NAMES = (*COLLECTORS, SOURCE_LIST_NAME)
# Deployments of these groups have no hook: the agent caches their config as a source of its own.
TEMPLATE_GROUPS = ("os-apply-config", "Heat::Ungrouped")

_BACKUP_ENDING = re.compile(r"(~|\.(bak|backup|old|orig|save|rpmsave|rpmnew|dpkg-[a-z]+))$")


def looks_like_backup(name: str) -> bool:
    return bool(_BACKUP_ENDING.search(name))


def is_within(path: str, folder: str) -> bool:
    return (path + "/").startswith(folder.rstrip("/") + "/")
