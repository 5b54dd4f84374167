#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_restart
short_description: Restart the Pods of a Deployment, DaemonSet, StatefulSet or DeploymentConfig
version_added: 0.2.0
description:
  - Starts a rollout that replaces the Pods, as C(kubectl rollout restart) does.
  - A DeploymentConfig gets a new rollout with the images that it has now, and no annotation.
  - Every run restarts and reports a change, so use it in a handler or with C(when).
  - A paused workload, or one with the update strategy C(OnDelete) or a partition that holds back every Pod, fails the task,
    since none of its Pods would be replaced.
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.cluster
  - kindred.cluster.cluster.kind
  - kindred.cluster.cluster.name
  - kindred.cluster.cluster.wait
  - kindred.cluster.wait_logs
options:
  kind:
    description: V(Deployment), V(DaemonSet), V(StatefulSet) or V(DeploymentConfig), or another name of one of them, such as V(deploy).
    required: true
  name:
    description: The workload to restart. It must exist. Give this or O(label_selectors).
  label_selectors:
    description: Restarts the workloads of the namespace that match all of these. If none does, the task warns and changes nothing.
    type: list
    elements: str
    default: []
seealso:
  - module: kindred.cluster.k8s_rollback
"""

EXAMPLES = r"""
- name: Restart a Deployment and wait for its new Pods
  kindred.cluster.k8s_restart:
    kind: Deployment
    namespace: shop
    name: web
    wait: true

- name: Restart the Deployments of one tier
  kindred.cluster.k8s_restart:
    kind: Deployment
    namespace: shop
    label_selectors: [tier=front]
"""

RETURN = r"""
restarted:
  description: One entry for each workload that was restarted.
  returned: unless the task fails before it gets to a workload
  type: list
  elements: dict
  contains:
    changed:
      description: Whether the workload was changed.
      type: bool
    result:
      description: The workload as the server has it.
      type: dict
    duration:
      description: The seconds that the wait took.
      returned: with O(wait=true)
      type: int
restarted_at:
  description: The time that was written to the Pod template's annotation C(kubectl.kubernetes.io/restartedAt).
  returned: with RV(restarted)
  type: str
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.k8s_restart import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
