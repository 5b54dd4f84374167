# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: software_config_write_files
short_description: Heat's software-config layout as cloud-init write_files
version_added: 0.1.0
author: kindred.cluster maintainers (!UNKNOWN)
description:
  - Gives the files that M(kindred.cluster.software_config_layout) would write, after the same checks of the
    documents, as entries for C(write_files) of a cloud-config. Each belongs to root and has mode C(0600).
  - The result holds the documents in base64, credentials included.
requirements:
  - jsonschema
options:
  _input:
    description: The local data. A key is a file name, and its value a mapping or JSON text. V(null) gives no file.
    type: dict
    required: true
  init_data:
    description:
      - The boot data, as a mapping or as JSON text, for both of its paths.
      - It also gives C(/etc/os-collect-config.conf), unless O(existing) has that file.
      - Leave it out when Heat boots the server, since Heat sends the boot data itself.
    type: raw
  existing:
    description:
      - Entries that you already have. They come first in the result.
      - A different entry for one of the layout's paths is an error, and so is one that writes C(local-data) as a file.
    type: list
    elements: dict
    default: []
  allow_shadowing:
    description: Accept local data that sets C(deployments) and so replaces those from Heat.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Build a cloud-config for a server that Heat boots
  ansible.builtin.set_fact:
    cloud_config:
      write_files: "{{ local_data | kindred.cluster.software_config_write_files }}"
  vars:
    local_data:
      50-tuning.json:
        os-collect-config:
          polling_interval: 10
"""

RETURN = r"""
_value:
  description: The entries for C(write_files) of a cloud-config.
  type: list
  elements: dict
"""

from typing import Any

from ..module_utils._software_config.first_boot import FileEntry, first_boot_files
from ..plugin_utils.templating import for_templates


def _entry(path: str, encoded: str) -> FileEntry:
    return {"path": path, "owner": "root:root", "permissions": "0600", "encoding": "b64", "content": encoded}


@for_templates
def software_config_write_files(
    local_data: Any, *, init_data: Any = None, existing: Any = None, allow_shadowing: Any = False
) -> list[FileEntry]:
    return first_boot_files(_entry, local_data, init_data, existing, allow_shadowing)


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"software_config_write_files": software_config_write_files}
