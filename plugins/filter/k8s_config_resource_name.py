# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: k8s_config_resource_name
short_description: The name that append_hash gives a ConfigMap or Secret
version_added: 0.1.0
description:
  - Returns the name that M(kindred.cluster.k8s) gives the object with O(kindred.cluster.k8s#module:append_hash=true), for other objects to refer to.
author: kindred.cluster maintainers (!UNKNOWN)
options:
  _input:
    description: The definition of a ConfigMap or Secret.
    type: dict
    required: true
  hash_content:
    description: What is hashed, as in O(kindred.cluster.k8s#module:hash_content). Give the same value in both places.
    type: str
    default: all
    choices: [data, all]
    version_added: 0.2.0
"""

EXAMPLES = r"""
- name: Print the name that the settings get
  ansible.builtin.debug:
    msg: "{{ settings | kindred.cluster.k8s_config_resource_name }}"
  vars:
    settings:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: settings}
      data: {colour: green}
"""

RETURN = r"""
_value:
  description: The name, a dash and the hash.
  type: str
"""

from typing import Any, Callable

from ansible.errors import AnsibleFilterError

from ..module_utils._base.data import dig
from ..module_utils._objects.manifests import hashed_name
from ..plugin_utils.in_process import plain
from ..plugin_utils.templating import for_templates


def k8s_config_resource_name(definition: Any, hash_content: str = "all") -> str:
    body = plain(definition)
    if dig(body, "kind") not in ("ConfigMap", "Secret") or dig(body, "metadata", "name") is None:
        raise AnsibleFilterError("k8s_config_resource_name needs a ConfigMap or Secret with kind and metadata.name.")
    if hash_content not in ("data", "all"):
        raise AnsibleFilterError("hash_content must be data or all.")
    return hashed_name(body, hash_content == "all")


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"k8s_config_resource_name": for_templates(k8s_config_resource_name)}
