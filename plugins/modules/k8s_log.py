#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_log
short_description: Read the log of a Pod or a workload
version_added: 0.1.0
description:
  - Returns the log of one Pod, as C(kubectl logs) does. Bytes that are not UTF-8 become U+FFFD.
  - The task fails if the node no longer has the log.
  - Of the Pods that a workload or O(label_selectors) select, it takes one that has started, is not being deleted, runs and is ready,
    as far as there is one, and of those the newest.
  - A Pod of a workload's newest revision comes first, even if it is not ready. If none of them has started, the task reads an older one and warns.
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.cluster
  - kindred.cluster.cluster.kind
options:
  kind:
    description: Pod, or any kind with a C(spec.selector), such as Deployment, Job, Service or DeploymentConfig.
    type: str
    default: Pod
  name:
    description: The name of the Pod or workload. Give this or O(label_selectors).
    type: str
  namespace:
    description: The namespace. Left out, that of the kubeconfig's context is used.
    type: str
  label_selectors:
    description: Label selectors that all must match the Pod.
    type: list
    elements: str
    default: []
  container:
    description: The container. The default is the one in the Pod's annotation C(kubectl.kubernetes.io/default-container), or else the first.
    type: str
  all_containers:
    description: Whether to return the logs of all containers, one after another.
    type: bool
  init_containers:
    description:
      - Whether O(all_containers) also reads the init containers and sidecars. Their logs come first.
      - Containers that have not started are then left out, so this works on a Pod that is stuck in its initialization.
    type: bool
    default: false
    version_added: 0.2.0
  previous:
    description: Whether to read the container's run before its last restart.
    type: bool
    default: false
  since_seconds:
    description: Read only the lines of this many last seconds.
    type: str
  tail_lines:
    description: Read only this many last lines of each container. A negative number reads all.
    type: int
"""

EXAMPLES = r"""
- name: Read the end of the log of one web Pod
  kindred.cluster.k8s_log:
    kind: Deployment
    name: web
    tail_lines: 100
  register: web_log

- name: Read the last five minutes of all containers of a Pod
  kindred.cluster.k8s_log:
    label_selectors: [app=web]
    all_containers: true
    since_seconds: "300"
"""

RETURN = r"""
log:
  description: The log.
  returned: success
  type: str
log_lines:
  description: The log split at each line feed. After a last line feed comes an empty item.
  returned: success
  type: list
  elements: str
pod:
  description: The name of the Pod that was read.
  returned: success
  type: str
candidates:
  description: Every resource that the kind matches, as in RV(kindred.cluster.k8s_kind_info#module:candidates).
  returned: when a kind cannot be resolved
  type: list
  elements: dict
unavailable:
  description: The group versions that could not be read and may serve the kind.
  returned: when a kind cannot be resolved
  type: list
  elements: str
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.k8s_log import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
