#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: kube_scheduler_canary
short_description: Prove that scheduler profiles bind Pods
version_added: 0.2.0
author: kindred.cluster maintainers (!UNKNOWN)
description:
  - Creates a Pod for each profile, waits until each is bound to a node, and deletes them again. It reports no change.
  - Only the leader among a scheduler's replicas binds Pods, so this says nothing about the standbys.
  - It also deletes the canaries that a killed run left in the namespace, so do not run two at once there.
extends_documentation_fragment:
  - kindred.cluster.cluster
attributes:
  check_mode:
    description: Sends the Pods as a dry run, and fails if they would be refused.
    support: full
  diff_mode:
    description: It leaves nothing changed.
    support: N/A
    details: There is nothing to show.
options:
  profiles:
    description: The C(schedulerName) of each Pod.
    type: list
    elements: str
    default: [default-scheduler]
  namespace:
    description: The namespace of the canary Pods.
    type: str
    default: default
  image:
    description: Their image. A canary is deleted as soon as it is bound, so it need not start.
    type: str
    default: registry.k8s.io/pause:3.10
  pod_spec:
    description: Fields that replace those of their C(spec), such as C(tolerations).
    type: dict
    default: {}
  timeout:
    description: The seconds that they have to get bound.
    type: int
    default: 180
"""

EXAMPLES = r"""
- name: See that the cluster schedules
  kindred.cluster.kube_scheduler_canary:
    timeout: 60
"""

RETURN = r"""
nodes:
  description: The node that each profile chose. Empty in check mode.
  returned: success
  type: dict
  sample: {default-scheduler: worker-1}
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.kube_scheduler_canary import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
