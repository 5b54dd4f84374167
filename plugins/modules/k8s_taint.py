#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_taint
short_description: Add or remove the taints of a node
version_added: 0.1.0
description:
  - A key and an effect together name a taint, as in kubectl. Adding one that the node has with another value sets the value.
  - A taint that another writer adds at the same moment is not lost.
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.cluster
options:
  name:
    description: The name of the node.
    type: str
    required: true
  state:
    description: Whether the node is to have the O(taints).
    type: str
    choices: [present, absent]
    default: present
  taints:
    description: The taints to add or remove.
    type: list
    elements: dict
    required: true
    suboptions:
      key:
        description: The taint's key. It must be given.
        type: str
      value:
        description: The taint's value. It plays no part in a removal.
        type: str
      effect:
        description: What becomes of Pods that do not tolerate the taint. Needed to add one; a removal without it takes every taint of the key.
        type: str
        choices: [NoSchedule, NoExecute, PreferNoSchedule]
  replace:
    description: With O(state=present), remove every other taint, those that Kubernetes set too.
    type: bool
    default: false
seealso:
  - module: kindred.cluster.k8s_drain
"""

EXAMPLES = r"""
- name: Keep a node for GPU work
  kindred.cluster.k8s_taint:
    name: node-1
    taints:
      - {key: dedicated, value: gpu, effect: NoSchedule}

- name: Leave it with this taint and no other
  kindred.cluster.k8s_taint:
    name: node-1
    replace: true
    taints:
      - {key: retiring, effect: PreferNoSchedule}

- name: Remove a key, whatever its effects
  kindred.cluster.k8s_taint:
    name: node-1
    state: absent
    taints:
      - key: retiring
"""

RETURN = r"""
result:
  description:
    - The Node, with field names in snake case as C(kubernetes.core) has them, such as C(api_version) and C(status.node_info).
    - Empty with O(state=absent).
  returned: success
  type: dict
taints:
  description: All the taints of the node after the task, as the API gives them.
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.k8s_taint import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
