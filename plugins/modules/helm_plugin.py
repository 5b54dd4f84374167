#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: helm_plugin
short_description: Install, update or remove a Helm plugin
version_added: 0.2.0
description:
  - Manages a plugin of helm, for the user who runs the task.
  - If an install fails, the plugins are left as they were.
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.helm
  - kindred.cluster.helm.unused_connection
options:
  state:
    description:
      - V(present) installs O(plugin_path), V(latest) updates O(plugin_name), and V(absent) removes it.
      - Check mode cannot tell whether there is an update, so with V(latest) it reports a change.
    type: str
    choices: [absent, present, latest]
    default: present
  plugin_name:
    description: The name in the plugin's C(plugin.yaml). Required with O(state=absent) and O(state=latest).
    type: str
  plugin_path:
    description: A folder (or with Helm 4 an archive) on the host that runs the task, or the URL of a repository or archive. Required with O(state=present).
    type: str
  plugin_version:
    description: The version to install from a URL. An exact version replaces another one that is installed.
    type: str
  verify:
    description: Have Helm 4 check the plugin's signature. Helm 3 checks none.
    type: bool
    default: true
  keyring:
    description: The public keys for O(verify). Needs Helm 4.
    type: path
"""

EXAMPLES = r"""
- name: Install a plugin from a folder
  kindred.cluster.helm_plugin:
    plugin_path: plugins/hello

- name: Remove it
  kindred.cluster.helm_plugin:
    plugin_name: hello
    state: absent
"""

RETURN = r"""
msg:
  description: What was done.
  type: str
  returned: success
command:
  description: helm's command line, for reading. It holds no password.
  type: str
  returned: success
stdout:
  description: What helm printed. Empty if it did not run.
  type: str
  returned: success
stderr:
  description: What helm printed on its error stream.
  type: str
  returned: success
rc:
  description: helm's exit code; 0 if it did not run.
  type: int
  returned: success
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.helm_plugin import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
