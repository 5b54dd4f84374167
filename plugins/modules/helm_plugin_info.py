#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: helm_plugin_info
short_description: List the plugins of Helm
version_added: 0.2.0
description:
  - Returns the plugins that are installed for the user who runs the task.
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.helm
  - kindred.cluster.helm.unused_connection
options:
  plugin_name:
    description: Return only the plugin of this name.
    type: str
"""

EXAMPLES = r"""
- name: List the plugins
  kindred.cluster.helm_plugin_info:
  register: plugins
"""

RETURN = r"""
plugin_list:
  description: The plugins.
  type: list
  returned: success
  elements: dict
  contains:
    name:
      description: The plugin's name.
      type: str
    version:
      description: Its version.
      type: str
    description:
      description: Its description.
      type: str
command:
  description: helm's command line, for reading. It holds no password.
  type: str
  returned: success
stdout:
  description: What C(helm plugin list) printed.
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
from ..module_utils._tasks.helm_plugin_info import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
