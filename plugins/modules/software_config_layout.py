#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: software_config_layout
short_description: Put Heat's software-config data on the paths where its agents expect it
version_added: 0.1.0
author: kindred.cluster maintainers (!UNKNOWN)
description:
  - Puts the boot data at C(/var/lib/heat-cfntools/cfn-init-data) and C(/var/lib/cloud/data/cfn-init-data), makes
    C(/var/lib/os-collect-config/local-data) a directory, and writes your own files there.
  - Writes C(/etc/os-collect-config.conf) from that data if it is missing or names nothing to poll, and for new O(init_data).
  - Repairs a host where C(local-data) is a file or holds the boot data, and clears the stale cache that this leaves.
  - Looks at everything first. Copies of the boot data that disagree, invalid JSON or an unsafe symlink stop it
    with nothing changed.
  - Follows a symlink to a directory, such as C(/var/run), if it stays inside O(root) and only root can change it.
  - Backs up each file that it replaces or removes, writes atomically, and removes the misplaced file last. A run that
    was cut short is completed by the next.
  - Gives mode C(0600) to the files that it writes, and to the agents' other files that hold credentials.
requirements:
  - jsonschema, on the controller
options:
  root:
    description:
      - The directory that stands for C(/), such as a mounted image or a chroot. It must exist.
      - All other paths, in options and results, are as seen from inside it.
    type: path
    default: /
  init_data:
    description:
      - The boot data, as a mapping or as JSON text. It replaces what the host has.
      - It is a server's metadata, or its attribute C(os_collect_config). Data that names nothing to poll is refused.
      - Without it, the host's own copy is used. If there is none, the task warns and writes no boot data.
    type: raw
  local_data:
    description:
      - Files for the C(local-data) directory. A key is a file name, and its value a mapping or JSON text.
      - The value V(null) removes the file and its cached copies. Files that are not named stay.
    type: dict
    default: {}
  allow_shadowing:
    description:
      - Accept local data, given or already on the host, that sets C(deployments) and so replaces those from Heat.
    type: bool
    default: false
  backup_dir:
    description: Where backups go, inside O(root) and outside the agents' folders.
    type: str
    default: /var/backups/kindred-software-config
attributes:
  check_mode:
    description: Returns the steps that a real run would take.
    support: full
  diff_mode:
    description: Shows each step with the key paths that it changes, never their values.
    support: full
seealso:
  - module: kindred.cluster.software_config_info
"""

EXAMPLES = r"""
- name: Repair the layout, with the boot data that the host has
  kindred.cluster.software_config_layout:

- name: Prepare an image, and take an old file out of it
  kindred.cluster.software_config_layout:
    root: /mnt/image
    local_data:
      50-tuning.json:
        os-collect-config:
          polling_interval: 10
      old-site.json: null
"""

RETURN = r"""
steps:
  description: What was done, in order; in check mode, what would be. After a failure, the steps that were completed.
  returned: always
  type: list
  elements: dict
  contains:
    action:
      description: The kind of step. V(restrict) changes only the mode, and the owner of a directory.
      type: str
      choices: [back_up, write, restrict, create_directory, replace_with_directory, remove]
    path:
      description: The file or directory that the step makes, changes or removes.
      type: str
    reason:
      description: Why, in words.
      type: str
backups:
  description: For each file that was replaced or removed, the path of its backup.
  returned: always
  type: dict
  sample:
    /var/lib/os-collect-config/local-data: /var/backups/kindred-software-config/var/lib/os-collect-config/local-data.1
init_data_source:
  description: Where the boot data came from. V(init_data), a path, or V(null) if there is none.
  returned: always
  type: str
  sample: /var/lib/os-collect-config/local-data
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.software_config_layout import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
